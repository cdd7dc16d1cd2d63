// Package summary describes one function as it is written: its figures, and a drawing of its control flow.
// It never judges the code, and never looks into the functions that it calls.
package summary

import (
	"context"
	"slices"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/check"
	"github.com/ptx-lsp/ptx-lsp/internal/facts"
	"github.com/ptx-lsp/ptx-lsp/internal/ir"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
	"github.com/ptx-lsp/ptx-lsp/internal/toolchain"
	"github.com/ptx-lsp/ptx-lsp/syntax"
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

	// Assembled is what ptxas reports. It is for a caller that has run ptxas to set.
	Assembled *toolchain.Usage

	module *sem.Module
}

// Live is the most registers that hold a value still needed, at any one point.
// It is an estimate before allocation: ptxas removes, adds and reorders instructions.
type Live struct {
	Registers  int // in units of 32 bits
	Predicates int
}

// Describe returns the stats of the functions that have these scopes, in their
// order and without prototypes. The only error is that of ctx.
func Describe(ctx context.Context, ix *index.Index, bodies ...index.Scope) ([]*Stats, error) {
	stats := make([]*Stats, len(bodies))
	module := sem.NewModule(ix, sem.Options{})
	ir.LowerEach(ctx, module, bodies, func(i int, f *ir.Func) { stats[i] = statsOf(module, f) })
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return slices.DeleteFunc(stats, func(s *Stats) bool { return s == nil }), nil
}

func statsOf(module *sem.Module, f *ir.Func) *Stats {
	s := &Stats{Function: f.Source.Symbol, Instructions: int(f.ImpliedReturn()), Mix: mix(f), module: module}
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

// Lowest returns the lowest header that the function's own text allows, if any does. It checks that text again.
func (s *Stats) Lowest() (check.Lowest, bool) {
	span := syntax.Span{Start: s.Function.Declaration().Span().Start, End: s.Function.Body().Span().End}
	return check.LowestFor(s.module.Index, span)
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
