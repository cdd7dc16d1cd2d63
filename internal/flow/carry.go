package flow

import (
	"slices"

	"github.com/ptx-lsp/ptx-lsp/internal/isa"
)

// checkCarry reports a read of the carry flag that comes before every write of it.
func (f *function) checkCarry() {
	if !f.isKernel || !slices.ContainsFunc(f.opcodes, func(op *opcode) bool { return op.effects.Has(isa.CarryIn) }) {
		return
	}
	for _, id := range f.order {
		for at := f.blocks[id].first; at < f.blocks[id].past; at++ {
			switch op := f.opcode(at); {
			case op.effects.Has(isa.CarryIn) && f.blocks[id].loop == none:
				f.warn(unsetRegister, f.opcodeSpan(at), "%s reads the carry flag before an instruction with .cc sets it, so the flag is arbitrary", op.name)
				return
			case op.effects.Has(isa.CarryOut):
				return
			}
		}
	}
}
