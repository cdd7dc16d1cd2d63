package hazard

import (
	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/facts"
	"github.com/ptx-lsp/ptx-lsp/internal/ir"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/sample"
)

var divergentCollectiveRule = rule{codes: []diag.Code{diag.DivergentCollective}, needs: needsWholeWarp, run: checkCollectives}

const warpgroupSize = 4 * ir.WarpSize

// needsWholeWarp leaves out the barriers, which do not wait for threads that have exited.
func needsWholeWarp(op *ir.Opcode) bool { return op.Effects.Has(isa.Aligned) && !isBarrier(op) }

// checkCollectives reports an .aligned instruction that only a part of a warp or warpgroup executes.
func checkCollectives(p *pass) {
	if !p.Launch().Declared && !p.IsOneDimensional() {
		return // Which threads share a warp depends on the launch.
	}
	for at := range p.Reachable(needsWholeWarp) {
		cause, ok := threadCondition(p, at)
		if !ok {
			continue
		}
		size, group := ir.WarpSize, "warp"
		if isWgmma(p.Opcode(at)) {
			size, group = warpgroupSize, "warpgroup"
		}
		present, absent, found := findSplit(p, at, size)
		if !found || !p.runs(at) {
			continue
		}
		for _, o := range p.Operands(at) {
			if o.IsWrite() {
				p.isFirst(diag.UnsetRegister, o.Register()) // That the other threads lack the result is no second mistake.
			}
		}
		if p.isFirst(diag.DivergentCollective, cause) {
			r := p.warn(diag.DivergentCollective, p.OpcodeSpan(at), "thread %d executes this %s and thread %d does not, but the whole %s must, so it can hang or give wrong results",
				present, p.Opcode(at).Name, absent, group)
			if writer := p.Writer(cause.Def); writer != ir.None {
				r.Note(p.Statement(writer).Span(), "this condition depends on the thread")
			}
		}
	}
}

// threadCondition returns the nearest condition of an instruction that is computed from the thread's index.
func threadCondition(p *pass, at ir.InstrID) (ir.Literal, bool) {
	for _, l := range p.Conditions(at) {
		if p.ValueOfDef(l.Def).Is(facts.Varies) {
			return l, true
		}
	}
	return ir.Literal{}, false
}

// findSplit returns two threads of one group, of which only the first executes an instruction.
// Without a declared block, the smallest and the largest must both show it: tid < ntid/2 splits only one.
func findSplit(p *pass, at ir.InstrID, size int) (present, absent int, found bool) {
	if !p.Launch().Declared {
		if _, _, found = splitIn(p.samples.Of(facts.Shape{X: size, Y: 1, Z: 1}), at, size); !found {
			return 0, 0, false
		}
	}
	return splitIn(p.samples.Large(), at, size)
}

func splitIn(s *sample.Block, at ir.InstrID, size int) (present, absent int, found bool) {
	threads := s.Executing(at, sample.First)
	s.Spend(len(threads) / 8)
	for thread := range threads {
		if thread%size == 0 {
			present, absent = ir.None, ir.None
		}
		switch how := threads.Of(thread); {
		case how == sample.Present && present == ir.None:
			present = thread
		case how == sample.Absent && absent == ir.None:
			absent = thread
		}
		if present != ir.None && absent != ir.None {
			return present, absent, true
		}
	}
	return 0, 0, false
}
