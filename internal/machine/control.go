package machine

import (
	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
)

func init() {
	define(func(in *Instruction) step {
		return func(w *Warp, lanes Lanes) { w.jump(lanes, in.Targets[0]) }
	}, isa.DoBranch)
	define(decodeIndexedBranch, isa.DoIndexedBranch)
	define(always((*Warp).exit), isa.DoExit)
	define(always(func(w *Warp, lanes Lanes) {
		w.fail(w.fault(Trap, "%s executes %s", w.Describe(lanes), w.in.View.Name()))
	}), isa.DoTrap, isa.DoBreakpoint)
	// These change only how fast a kernel is, or concern other grids.
	define(always(func(*Warp, Lanes) {}), isa.DoSleep, isa.DoPerformanceEvent, isa.DoGridDependency, isa.DoPrefetch,
		isa.DoApplyPriority, isa.DoBulkApplyPriority, isa.DoBulkPrefetch, isa.DoTensorPrefetch, isa.DoTensorApplyPriority, isa.DoDiscard)
	define(func(in *Instruction) step {
		return func(w *Warp, lanes Lanes) { w.set(in.operands[0], lanes, 0, Taint{}) }
	}, isa.DoCreatePolicy)
}

func always(s step) decoder { return func(*Instruction) step { return s } }

func (w *Warp) jump(lanes Lanes, pc int) {
	back := w.in.ClosesLoop(w.run.program.Code[pc])
	yields := back && w.spins()
	if lanes == w.lanes && !yields && (!back || len(w.paths) == 0 && w.loops > 0) {
		w.pc = pc
	} else {
		w.move(path{lanes: lanes, pc: pc, frame: w.frame, waiting: yields})
	}
}

// spins counts a branch back, and reports whether the lanes should let others run first.
func (w *Warp) spins() bool {
	p, changes := &w.poll, w.Block.Cluster.changes
	idle := p.polled && p.changes == changes
	p.polled, p.changes, w.loop = false, changes, w.in
	if w.loops--; w.loops == 0 && len(w.paths) > 0 && w.Block.Cluster.idleRounds > 0 {
		w.loops, idle = turnLoops, true // they may wait for other lanes of this warp
	}
	return idle
}

func decodeIndexedBranch(in *Instruction) step {
	index := in.operands[0]
	return func(w *Warp, lanes Lanes) {
		r := w.source(index, 0)
		sure := w.decides(r, lanes, index, "picks the target")
		for lanes != 0 {
			i, same := r.group(lanes, lowBits(32))
			if i >= uint64(len(in.Targets)) && sure {
				w.fail(w.fault(diag.OutOfBounds, "%s picks target %d of a list of %d", w.Describe(same), i, len(in.Targets)).dependsOn(r.in(same)))
			}
			w.jump(same, in.Targets[i%uint64(len(in.Targets))])
			lanes &^= same
		}
	}
}

// group returns the value in the first of some lanes, and those of them that hold the same.
func (r *register) group(lanes Lanes, mask uint64) (value uint64, same Lanes) {
	value = r.row[lanes.First()] & mask
	for lane, other := range &r.row {
		same |= Lanes(bit(other&mask == value)) << lane
	}
	return value, same & lanes
}

// decides reports whether a value that steers the lanes can be trusted.
func (w *Warp) decides(r *register, lanes Lanes, o *operand, use string) bool {
	if r.Unsure()&lanes == 0 {
		return true
	}
	if taint := r.in(lanes); w.run.Guess == nil {
		w.reportUnwritten(&taint, o, use)
	}
	w.Doubtful, w.worker.result.UsedStandIn = true, true
	return false
}

func (w *Warp) exit(lanes Lanes) {
	w.lanes &^= lanes
	w.Live &^= lanes
	w.stop = -1
	for i := range w.paths { // they may have waited for these lanes
		w.paths[i].waiting = false
	}
	w.Block.Cluster.changes++
	w.leaveClusterBarrier(lanes)
	if w.Live == 0 {
		w.Block.retire(w)
	}
}
