package flow

import (
	"fmt"
	"math/bits"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
)

const (
	shuffleClamp diag.Code = "shuffle-clamp"
	memberMask   diag.Code = "member-mask"
)

func (f *function) checkWarpOperands() {
	for at := range f.each(setOf(shuffle, elect, warpCollective)) {
		if f.role(at) == shuffle {
			f.checkClamp(at)
		}
		f.checkMemberMask(at)
	}
}

// The fields of shfl's operand c. The bits between them are ignored.
const (
	clampBits   = 0x001f
	ignoredBits = 0x00e0
	segmentBits = 0x1f00
)

func (f *function) checkClamp(at instrID) {
	operand := f.named(at, "c")
	c, ok := f.constantOf(operand)
	if lane, fixed := f.constantOf(f.named(at, "b")); !ok || fixed && lane&clampBits == 0 {
		return // With b = 0, no clamp changes the result.
	}
	var r report
	var meant int64
	switch up := f.opcode(at).spelling.Has("up"); {
	case !up && c&clampBits == 0 && c&ignoredBits != 0:
		meant = c&segmentBits | clampBits
		r = f.warn(shuffleClamp, f.operandSpan(at, operand),
			"shfl reads only the low five bits of this clamp, so %d acts as 0 and threads get their own value back; it is the last lane, 31, not the width", c&^segmentBits)
	case up && c&(clampBits|segmentBits) == clampBits:
		r = f.warn(shuffleClamp, f.operandSpan(at, operand),
			"for shfl.up the clamp is the lowest lane to read from, so with 31 threads get their own value back; for a whole warp it is 0")
	default:
		return
	}
	if operand.kind == integerOperand {
		r.fix(fmt.Sprintf("Change the clamp to %d", meant), diag.Replace(f.operandSpan(at, operand), fmt.Sprint(meant)))
	}
}

func (f *function) checkMemberMask(at instrID) {
	operand := f.named(at, "membermask")
	n, ok := f.constantOf(operand)
	mask := uint32(n)
	if !ok || bits.OnesCount32(mask) == warpSize {
		return
	}
	// With no declared block, there may be no more threads than the mask or a guard names.
	s := f.smallSample()
	threads, existing := s.executing(at, firstTurn), s.threads()
	if !f.launch.declared {
		if !f.isOneDimensional() {
			return
		}
		if existing = max(1, bits.Len32(mask)); threads.highest(warpSize) < warpSize-1 {
			existing = warpSize
		}
	}
	for thread := range existing {
		if lane := thread % warpSize; threads.of(thread) == present && mask>>lane&1 == 0 && !f.dependsOnLaunch(at) {
			f.warn(memberMask, f.operandSpan(at, operand), "lane %d executes this %s but is not in its member mask 0x%08x, which makes the behaviour undefined",
				lane, f.opcode(at).name, mask)
			return
		}
	}
}
