package hazard

import (
	"fmt"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/ir"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
)

const shuffleClamp diag.Code = "shuffle-clamp"

var shuffleClampRule = rule{codes: []diag.Code{shuffleClamp}, run: checkClamps}

// checkClamps reports a shfl whose clamp makes every lane read from itself.
func checkClamps(p *pass) {
	for at := range p.Reachable(ir.Does(isa.DoShuffle)) {
		checkClamp(p, at)
	}
}

// The fields of shfl's operand c. The bits between them are ignored.
const (
	clampBits   = 0x001f
	ignoredBits = 0x00e0
	segmentBits = 0x1f00
)

func checkClamp(p *pass, at ir.InstrID) {
	operand := p.Named(at, "c")
	c, ok := p.ConstantOf(operand)
	if lane, fixed := p.ConstantOf(p.Named(at, "b")); !ok || fixed && lane&clampBits == 0 {
		return // With b = 0, no clamp changes the result.
	}
	var r *diag.Finding
	var meant int64
	switch up := p.Opcode(at).Is(isa.ShufflesUp); {
	case !up && c&clampBits == 0 && c&ignoredBits != 0:
		meant = c&segmentBits | clampBits
		r = p.warn(shuffleClamp, p.OperandSpan(at, operand),
			"shfl reads only the low five bits of this clamp, so %d acts as 0 and threads get their own value back; it is the last lane, 31, not the width", c&^segmentBits)
	case up && c&(clampBits|segmentBits) == clampBits:
		r = p.warn(shuffleClamp, p.OperandSpan(at, operand),
			"for shfl.up the clamp is the lowest lane to read from, so with 31 threads get their own value back; for a whole warp it is 0")
	default:
		return
	}
	if operand.Kind == ir.IntegerOperand {
		r.Fix(fmt.Sprintf("Change the clamp to %d", meant), diag.Replace(p.OperandSpan(at, operand), fmt.Sprint(meant)))
	}
}
