package flow

import (
	"cmp"
	"context"
	"slices"

	"github.com/ptx-lsp/ptx-lsp/index"
)

// Stats describes one kernel or function as it is written, without those that it calls.
type Stats struct {
	Function index.Symbol

	// Incomplete says that some statements have errors, and are missing from the figures.
	Incomplete bool

	// Live is nil if the function is too tangled to follow within the budget.
	Live *Live

	SharedBytes    int64 // of the static variables that it uses, with padding
	DynamicShared  bool  // it also uses shared memory that the launch sizes
	LocalBytes     int64
	ParameterBytes int64

	Instructions int
	Mix          []Count // most frequent first
}

// Live is the most registers that hold a value still needed, at any one point.
// It is an estimate before allocation: ptxas removes, adds and reorders instructions.
type Live struct {
	Registers  int // in units of 32 bits
	Predicates int
}

// Count is how often an instruction is written, by its name without modifiers.
type Count struct {
	Name  string
	Count int
}

// Describe returns the stats of the functions that have these scopes, in their
// order and without prototypes. The only error is that of ctx.
func Describe(ctx context.Context, ix *index.Index, bodies ...index.Scope) ([]*Stats, error) {
	stats := make([]*Stats, len(bodies))
	lowerEach(ctx, ix, bodies, func(i int, f *function) { stats[i] = f.stats() })
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(stats, func(s *Stats) bool { return s == nil }), nil
}

func (f *function) stats() *Stats {
	s := &Stats{Function: f.symbol, Instructions: int(f.impliedReturn()), Mix: f.mix()}
	if blocks := f.pressures(); blocks != nil {
		var peak pressure
		for _, b := range blocks {
			peak = peak.atLeast(b.peak)
		}
		s.Live = &Live{peak.registers, peak.predicates}
	}
	s.Incomplete = f.incomplete
	variables := slices.Clone(f.variables[1:])
	slices.SortFunc(variables, func(a, b variable) int { return a.symbol.Span().Start - b.symbol.Span().Start })
	for _, v := range variables {
		switch {
		case v.isDynamic():
			s.DynamicShared = true
		case v.space == shared:
			s.SharedBytes = v.placedAfter(s.SharedBytes)
		case v.space == local:
			s.LocalBytes = v.placedAfter(s.LocalBytes)
		}
	}
	for symbol := range f.body.Symbols() {
		if symbol.Kind() == index.Parameter {
			v := describeVariable(symbol)
			s.ParameterBytes = v.placedAfter(s.ParameterBytes)
		}
	}
	return s
}

// pressures builds the graph, and returns the result of liveness.
func (f *function) pressures() []blockPressure {
	if !f.buildGraph() || !f.linkDefinitions() {
		return nil
	}
	return f.liveness()
}

// placedAfter returns where v ends if it follows that many bytes.
func (v *variable) placedAfter(bytes int64) int64 { return (bytes+v.align-1)/v.align*v.align + v.size }

func (f *function) mix() []Count {
	byOpcode := make([]int, len(f.opcodes))
	for _, instr := range f.instructions[:f.impliedReturn()] {
		byOpcode[instr.opcode]++
	}
	byName := map[string]int{}
	for i, count := range byOpcode {
		if name := f.opcodes[i].name; count > 0 && name != "" {
			byName[name] += count
		}
	}
	mix := make([]Count, 0, len(byName))
	for name, count := range byName {
		mix = append(mix, Count{name, count})
	}
	slices.SortFunc(mix, func(a, b Count) int { return cmp.Or(b.Count-a.Count, cmp.Compare(a.Name, b.Name)) })
	return mix
}
