package hazard

import (
	"math/bits"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/ir"
	"github.com/ptx-lsp/ptx-lsp/internal/sample"
)

var memberMaskRule = rule{codes: []diag.Code{diag.MemberMask}, needs: isWarpCollective, run: checkMemberMasks}

// checkMemberMasks reports a lane that executes a collective instruction whose mask leaves it out.
func checkMemberMasks(p *pass) {
	for at := range p.Reachable(isWarpCollective) {
		checkMemberMask(p, at)
	}
}

func checkMemberMask(p *pass, at ir.InstrID) {
	operand := p.Named(at, "membermask")
	n, ok := p.ConstantOf(operand)
	mask := uint32(n)
	if !ok || bits.OnesCount32(mask) == ir.WarpSize {
		return
	}
	// With no declared block, there may be no more threads than the mask or a guard names.
	s := p.samples.Small()
	threads, existing := s.Executing(at, sample.First), s.Threads()
	if !p.Launch().Declared {
		if !p.IsOneDimensional() {
			return
		}
		if existing = max(1, bits.Len32(mask)); threads.Highest(ir.WarpSize) < ir.WarpSize-1 {
			existing = ir.WarpSize
		}
	}
	for thread := range existing {
		if lane := thread % ir.WarpSize; threads.Of(thread) == sample.Present && mask>>lane&1 == 0 && !p.dependsOnLaunch(at) {
			p.warn(diag.MemberMask, p.OperandSpan(at, operand), "lane %d executes this %s but is not in its member mask 0x%08x, which makes the behaviour undefined",
				lane, p.Opcode(at).Name, mask)
			return
		}
	}
}
