// Package summary describes one function as it is written: its figures, and a drawing of its control flow.
// It never judges the code, and never looks into the functions that it calls.
package summary

import (
	"cmp"
	"context"
	"slices"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/facts"
	"github.com/ptx-lsp/ptx-lsp/internal/ir"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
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
	ir.LowerEach(ctx, sem.NewModule(ix, sem.Options{}), bodies, func(i int, f *ir.Func) { stats[i] = statsOf(f) })
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(stats, func(s *Stats) bool { return s == nil }), nil
}

func statsOf(f *ir.Func) *Stats {
	s := &Stats{Function: f.Source.Symbol, Instructions: int(f.ImpliedReturn()), Mix: mix(f)}
	if blocks := pressures(f); blocks != nil {
		var peak facts.Pressure
		for _, b := range blocks {
			peak = peak.AtLeast(b.Peak)
		}
		s.Live = &Live{peak.Registers, peak.Predicates}
	}
	s.Incomplete = f.Incomplete
	variables := slices.Clone(f.Variables[1:])
	slices.SortFunc(variables, func(a, b ir.Variable) int { return a.Symbol.Span().Start - b.Symbol.Span().Start })
	for _, v := range variables {
		switch {
		case v.IsDynamic():
			s.DynamicShared = true
		case v.Space == isa.Shared:
			s.SharedBytes = placedAfter(s.SharedBytes, v.Align, v.Size)
		case v.Space == isa.Local:
			s.LocalBytes = placedAfter(s.LocalBytes, v.Align, v.Size)
		}
	}
	for v := range f.Source.Parameters() {
		s.ParameterBytes = placedAfter(s.ParameterBytes, max(1, v.Align), v.Bytes())
	}
	return s
}

// pressures builds the graph, and returns the result of liveness.
func pressures(f *ir.Func) []facts.BlockPressure {
	if !f.Link() {
		return nil
	}
	return facts.Of(f).Liveness()
}

// placedAfter returns where a variable ends if it follows that many bytes.
func placedAfter(bytes, align, size int64) int64 { return (bytes+align-1)/align*align + size }

func mix(f *ir.Func) []Count {
	byName := map[string]int{}
	for at := range f.ImpliedReturn() {
		if name := f.Opcode(at).Name; name != "" {
			byName[name]++
		}
	}
	mix := make([]Count, 0, len(byName))
	for name, count := range byName {
		mix = append(mix, Count{name, count})
	}
	slices.SortFunc(mix, func(a, b Count) int { return cmp.Or(b.Count-a.Count, cmp.Compare(a.Name, b.Name)) })
	return mix
}
