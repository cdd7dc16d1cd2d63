package dryrun

import (
	"context"
	"slices"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/machine"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
)

// tryWarps returns a clean run with an unusual number of warps, such as 16 that consume and one that produces.
// It is for a kernel that states no bound, and whose faults may come of counting its threads.
func (s *search) tryWarps(ctx context.Context, best *trial) *trial {
	usual, bound := s.blocks(), s.program.Kernel.Tuning().MaxThreads.Size()
	if len(usual) == 1 || bound > 0 && bound < isa.MaxBlockThreads || best.fatal() == nil && !s.program.Actions.Has(isa.DoMbarrierInit) {
		return nil
	}
	limit := s.steps + 4*int64(s.budget)
	for threads := int64(3 * machine.WarpSize); threads < isa.MaxBlockThreads && s.steps < limit && ctx.Err() == nil; threads += machine.WarpSize {
		if slices.Contains(usual, line(threads)) {
			continue
		}
		t := s.try(ctx, shape{block: line(threads), cluster: best.cluster})
		isClean := !slices.ContainsFunc(t.Faults, func(f *machine.Fault) bool { return f.Severity <= diag.Warning })
		if isClean && t.misfit() == 0 && t.reached() >= best.reached()*15/16 { // and leaves no role idle
			return t
		}
	}
	return nil
}

// tryTiny returns a run of less than a warp that fits, if the best one has too many threads for an array or a member mask.
func (s *search) tryTiny(ctx context.Context, best *trial) *trial {
	f := best.fatal()
	if f == nil || f.Hang || f.Code != diag.MemberMask && (f.Code != diag.OutOfBounds || !f.At.Effects.Has(isa.Store)) ||
		len(s.blocks()) == 1 || slices.ContainsFunc(s.program.Code, needsWholeWarp) {
		return nil
	}
	tiny := []sem.Extent{line(16), line(8), line(4)}
	if best.block[1] > 1 {
		tiny = []sem.Extent{{3, 3, 1}, {2, 2, 1}}
	} else if f.Lane > 1 {
		tiny = slices.Insert(tiny, 0, line(int64(f.Lane)))
	}
	for _, block := range tiny {
		if t := s.try(ctx, shape{block, best.cluster, true}); t.misfit() == 0 {
			return t
		}
	}
	return nil
}

func needsWholeWarp(in *machine.Instruction) bool {
	if in.Protocol != isa.WarpProtocol {
		return in.Effects.Has(isa.Aligned) && in.Protocol != isa.BarrierProtocol
	}
	for _, o := range in.View.Operands() {
		if mask, ok := o.Integer(); ok && o.Want != nil && o.Want.Name == "membermask" {
			return mask>>16&0xffff != 0
		}
	}
	return false
}
