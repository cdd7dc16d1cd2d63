package facts

import (
	"slices"

	"github.com/ptx-lsp/ptx-lsp/internal/ir"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
)

// MayBeCorrelated reports whether two of the literals are computed from a common
// source in ways that neither the prover nor a sample can relate, as n%4 == 0 and n-1 < 3 are.
func (f *Facts) MayBeCorrelated(literals []ir.Literal) bool {
	p := prover{Facts: f}
	for _, l := range literals {
		p.assume(l, 0)
	}
	// Logic that assume has taken apart is judged by its parts.
	facts := slices.DeleteFunc(p.facts, func(l ir.Literal) bool {
		at := f.Writer(l.Def)
		if f.Defs[l.Def].Kind != ir.ByInstruction {
			return false
		}
		r := f.Opcode(at).Computes
		return r == isa.DoMov || r == isa.DoNot || r == isa.DoAnd && l.Holds || r == isa.DoOr && !l.Holds
	})
	sources := make([][]ir.DefID, len(facts))
	for i, fact := range facts {
		sources[i] = f.sourcesOf(fact.Def)
		for j, other := range facts[:i] {
			common := slices.ContainsFunc(sources[i], func(def ir.DefID) bool { return slices.Contains(sources[j], def) })
			if common && f.Spend(len(sources[i])) && !p.relates(fact, other) {
				return true
			}
		}
	}
	return f.Exhausted()
}

// relates reports whether we understand how one fact bears on another.
func (p *prover) relates(a, b ir.Literal) bool {
	inLoop := func(l ir.Literal) bool { return p.Blocks[p.DefiningBlock(l.Def)].Loop != ir.None }
	if !p.ValueOfDef(a.Def).Is(Opaque) && !p.ValueOfDef(b.Def).Is(Opaque) && !inLoop(a) && !inLoop(b) {
		return true
	}
	at := p.Writer(a.Def)
	if at == ir.None || p.Opcode(at).Computes != isa.DoSetp {
		return false
	}
	_, ok := p.knownComparison(b, p.comparisonAt(at))
	return ok
}

const maxSources = 48

// sourcesOf returns the nearest definitions that went into def, without constants.
func (f *Facts) sourcesOf(def ir.DefID) (sources []ir.DefID) {
	add := func(def ir.DefID) {
		if def != ir.Undefined && !f.ValueOfDef(def).IsConstant() && len(sources) < maxSources && !slices.Contains(sources, def) {
			sources = append(sources, def)
		}
	}
	add(def)
	for i := 0; i < len(sources) && f.Spend(8); i++ {
		switch at := f.Writer(sources[i]); {
		case f.Defs[sources[i]].Kind == ir.ByPhi:
			for _, argument := range f.Arguments(sources[i]) {
				add(argument)
			}
			// Which argument arrives is decided by a branch.
			if decision := f.Decision(f.Blocks[f.DefiningBlock(sources[i])].Dominator.Parent); decision != nil && decision.IsRead() {
				add(decision.Def)
			}
		case at != ir.None && f.Opcode(at).Pure():
			for _, o := range f.Operands(at) {
				if o.IsRead() {
					add(o.Def)
				}
			}
		}
	}
	return sources
}
