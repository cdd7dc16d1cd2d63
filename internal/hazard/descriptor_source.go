package hazard

import (
	"slices"

	"github.com/ptx-lsp/ptx-lsp/internal/facts"
	"github.com/ptx-lsp/ptx-lsp/internal/ir"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
)

// matrixDescriptors are the operands that describe a matrix in shared memory.
var matrixDescriptors = []string{"adesc", "bdesc", "sdesc"}

// describes reports whether a matrix instruction has a descriptor that is made from a variable.
func describes(p *pass, at ir.InstrID, v ir.VariableID) bool {
	return takesDescriptors(p.Opcode(at)) &&
		slices.ContainsFunc(matrixDescriptors, func(name string) bool { return madeFrom(p, p.Named(at, name), 0) == v })
}

// madeFrom returns a shared variable whose address went into an operand, or 0.
func madeFrom(p *pass, o *ir.Operand, depth int) ir.VariableID {
	if v := p.ValueOf(o).Variable; p.Variables[v].Space == isa.Shared {
		return v
	}
	if !o.IsRead() || depth == 2*facts.MaxProofDepth || !p.Spend(4) {
		return 0
	}
	if at := p.Writer(o.Def); at != ir.None && p.Opcode(at).Pure() {
		for _, source := range p.Operands(at) {
			if source.Is(ir.Written) {
				continue
			}
			source.Flags = 0
			if v := madeFrom(p, &source, depth+1); v != 0 {
				return v
			}
		}
	}
	return 0
}
