package hazard

import (
	"testing"

	"github.com/ptx-lsp/ptx-lsp/internal/ir"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/testenv"
)

// The search for races passes over pure instructions.
func TestNoPureInstructionSynchronizesOrAccesses(t *testing.T) {
	for m := range testenv.PlainestMatches() {
		op := &ir.Opcode{Match: m}
		if op.Pure() && (op.Protocol != 0 || op.Action == isa.DoFence || ir.IsCall(op) || ir.IsPlainAccess(op)) {
			t.Errorf("%s has no effect in the table", m)
		}
	}
}
