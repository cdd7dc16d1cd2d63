package facts

import (
	"slices"

	"github.com/ptx-lsp/ptx-lsp/internal/ir"
)

// Implies reports whether all of wanted surely hold if given do.
func (f *Facts) Implies(given, wanted []ir.Literal) bool {
	return !slices.ContainsFunc(wanted, func(l ir.Literal) bool {
		return !slices.Contains(given, l) && f.Possible(append(slices.Clip(given), l.Opposite()), nil)
	})
}

// Arrival says by which predecessor a path entered a block, and so what its phis are.
type Arrival struct {
	Block ir.BlockID
	Edge  int
}

// Possible reports whether the literals could all hold on a path with these arrivals. It takes
// integers not to wrap round, so it errs towards false, which in every rule means silence.
func (f *Facts) Possible(literals []ir.Literal, arrivals []Arrival) bool {
	p := prover{Facts: f, arrivals: arrivals}
	for _, l := range literals {
		p.assume(l, 0)
	}
	for i, fact := range p.facts {
		if p.tested = i; p.constant(fact.Def, 0).Is(!fact.Holds) {
			return false
		}
	}
	return !f.Exhausted()
}
