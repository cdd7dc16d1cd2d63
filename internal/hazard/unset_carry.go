package hazard

import (
	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/ir"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
)

var unsetCarryRule = rule{codes: []diag.Code{diag.UnsetRegister}, needs: readsCarry, run: checkCarry}

func readsCarry(op *ir.Opcode) bool { return op.Effects.Has(isa.CarryIn) }

// checkCarry reports a read of the carry flag that comes before every write of it.
func checkCarry(p *pass) {
	if !p.IsKernel {
		return
	}
	for _, id := range p.Order {
		for at := p.Blocks[id].First; at < p.Blocks[id].Past; at++ {
			switch op := p.Opcode(at); {
			case readsCarry(op) && p.Blocks[id].Loop == ir.None:
				p.warn(diag.UnsetRegister, p.OpcodeSpan(at), "%s reads the carry flag before an instruction with .cc sets it, so the flag is arbitrary", op.Name)
				return
			case op.Effects.Has(isa.CarryOut):
				return
			}
		}
	}
}
