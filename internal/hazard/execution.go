package hazard

import (
	"slices"

	"github.com/ptx-lsp/ptx-lsp/internal/facts"
	"github.com/ptx-lsp/ptx-lsp/internal/ir"
)

// runs reports whether some execution reaches an instruction, for all we know.
// Unrolled loops leave accesses behind conditions that are never true.
func (p *pass) runs(at ir.InstrID) bool {
	return p.Possible(p.Conditions(at), nil) && (p.LoopOf(at) != ir.None || p.samples.MayReach(at))
}

// dependsOnLaunch reports whether an instruction is under a condition that a sample cannot compute.
func (p *pass) dependsOnLaunch(at ir.InstrID) bool {
	return slices.ContainsFunc(p.Conditions(at), func(l ir.Literal) bool { return p.ValueOfDef(l.Def).Is(facts.Opaque) })
}

// dependsOnOwnData reports whether an instruction is under a condition on what each thread has loaded for itself.
func (p *pass) dependsOnOwnData(at ir.InstrID) bool {
	var isLoaded func(def ir.DefID, depth int) bool
	isLoaded = func(def ir.DefID, depth int) bool {
		writer := p.Writer(def)
		if writer == ir.None || !p.ValueOfDef(def).Is(facts.MayVary) || depth == facts.MaxProofDepth || !p.Spend(4) {
			return false
		}
		return ir.IsLoad(p.Opcode(writer)) || slices.ContainsFunc(p.Operands(writer), func(o ir.Operand) bool { return o.IsRead() && isLoaded(o.Def, depth+1) })
	}
	return slices.ContainsFunc(p.Conditions(at), func(l ir.Literal) bool { return isLoaded(l.Def, 0) })
}

// perThreadConditions returns those of an instruction's conditions that could differ between threads.
func (p *pass) perThreadConditions(at ir.InstrID) []ir.Literal {
	return slices.DeleteFunc(p.Conditions(at), func(l ir.Literal) bool { return !p.ValueOfDef(l.Def).Is(facts.MayVary) })
}
