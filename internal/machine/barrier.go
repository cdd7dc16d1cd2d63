package machine

import (
	"fmt"
	"slices"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/phrase"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
)

func init() {
	define(decodeBarrier, isa.DoBarrierSync, isa.DoBarrierArrive, isa.DoBarrierReduce)
	define(always((*Warp).arriveAtCluster), isa.DoClusterArrive)
	define(always((*Warp).waitForCluster), isa.DoClusterWait)
	define(decodeSetRegisters, isa.DoRaiseRegisters, isa.DoLowerRegisters)
}

// A namedBarrier is one of the 16 of a block. It counts warps.
type namedBarrier struct {
	expected               int   // warps; 0 for all that have not exited
	arrived                Lanes // by their index
	count                  int
	arrivals, lastArrivals []act
	clock                  clock
	phase                  int
	guessed                Guesses
	// These are for bar.red.
	ayes, voters int
	votes        Taint
}

// barrierArrival is a warp's wait at a named barrier.
type barrierArrival struct {
	at           *namedBarrier // nil if it does not wait
	id, phase    int
	over         bool
	ayes, voters int
	votes        Taint
}

var barrierNames = func() (names [16]string) {
	for id := range names {
		names[id] = fmt.Sprint("barrier ", id)
	}
	return names
}()

func decodeBarrier(in *Instruction) step {
	counts, needsAll := in.Has("popc"), in.Has("and")
	operands := &barrierOperands{in.operand("id"), in.operand("threads"), in.operand("id").written.Kind() == sem.IntegerOperand}
	return func(w *Warp, lanes Lanes) {
		m, ok := w.gather(lanes, w.Live)
		if !ok {
			return
		}
		if w.arrival.at == nil {
			w.arrive(&m, operands)
		}
		if in.Action != isa.DoBarrierArrive {
			arrival := &w.arrival
			if !arrival.over {
				w.parkFor(lanes, w.Live)
				return
			}
			if in.Action == isa.DoBarrierReduce {
				result := uint64(arrival.ayes)
				if !counts {
					result = bit(arrival.ayes == arrival.voters || !needsAll && arrival.ayes > 0)
				}
				m.give("d", arrival.votes, func(int) uint64 { return result })
			}
			w.tellSync(Passes, m.lanes, in, barrierNames[arrival.id], arrival.phase)
			*arrival = barrierArrival{}
		}
		m.disperse()
	}
}

type barrierOperands struct {
	id, threads  *operand
	isConstantID bool
}

func (w *Warp) arrive(m *meeting, operands *barrierOperands) {
	in, lanes := w.in, m.parties[0].lanes
	id, taint := w.uniform(operands.id, lanes)
	expected := 0
	if o := operands.threads; o != nil {
		threads, more := w.uniform(o, lanes)
		if taint.Guessed |= more.Guessed; threads%WarpSize != 0 {
			w.fail(w.fault(BarrierMisuse, "%s counts %d threads at a barrier, which is no multiple of 32", w, threads).dependsOn(taint))
		}
		expected = int(threads / WarpSize)
	}
	if id >= uint64(len(w.Block.barriers)) {
		w.fail(w.fault(BarrierMisuse, "%s names barrier %d, but a block has only 0 to 15", w, id).dependsOn(taint))
	}
	if len(m.parties) > 1 || !operands.isConstantID {
		ids := m.take("id")
		if _, same := ids.group(m.lanes, lowBits(32)); same != m.lanes && ids.Unsure()&m.lanes == 0 {
			w.fail(w.fault(diag.DivergentBarrier, "in %s, %s name another barrier than %s, but a warp arrives as a whole", w, m.lanes&^same, same))
		}
	}
	b := &w.Block.barriers[id]
	if b.count == 0 {
		b.expected, b.guessed = expected, 0
	} else if all := len(w.Block.Warps); expected != b.expected && max(expected, b.expected) != all || expected*b.expected != 0 && expected != b.expected {
		threads := func(warps int) string {
			if warps == 0 {
				return "the whole block"
			}
			return phrase.Counted(warps*WarpSize, "thread")
		}
		first := b.arrivals[0]
		f := w.fault(BarrierMisuse, "%s comes to barrier %d for %s, while %s is there for %s", w, id, threads(expected), first.warp, threads(b.expected))
		w.fail(f.Against(first.warp, first.in, "%s arrives here", first.warp).dependsOn(taint))
	}
	if b.arrived.Has(w.Index) && !w.Reported(BarrierMisuse, in, nil) {
		w.Report(w.fault(BarrierMisuse, "%s arrives at barrier %d again before its earlier arrival was used, and so takes the place of another warp", w, id))
	}
	b.checkLastPhaseEnded(w, id)
	b.arrivals = append(b.arrivals, w.act(m.lanes))
	b.arrived, b.count, b.guessed = b.arrived|1<<w.Index, b.count+1, b.guessed|taint.Guessed
	if in.Action == isa.DoBarrierReduce {
		votes := m.take("c")
		b.ayes, b.voters = b.ayes+(votes.truth()&m.lanes).Count(), b.voters+m.lanes.Count()
		all := votes.spread(m.lanes)
		b.votes.add(&all, AllLanes)
	}
	if in.Action != isa.DoBarrierArrive {
		w.arrival = barrierArrival{at: b, id: int(id), phase: b.phase}
	}
	w.order.allMet = w.order.time
	w.release(&b.clock)
	w.Block.Cluster.changes++
	w.tellSync(Arrives, m.lanes, in, barrierNames[id], b.phase)
	b.completeIfFull(w.Block)
}

// checkLastPhaseEnded reports a warp that did not wait last time, and could be back before all the others have come.
func (b *namedBarrier) checkLastPhaseEnded(w *Warp, id uint64) {
	if !slices.ContainsFunc(b.lastArrivals, func(a act) bool { return a.warp == w && a.in.Action == isa.DoBarrierArrive }) {
		return
	}
	for _, late := range b.lastArrivals {
		if late.in.Action != isa.DoBarrierArrive && !w.follows(late, 0) && !w.Reported(BarrierMisuse, late.in, w.in) {
			f := late.warp.NewFault(BarrierMisuse, late.in, "%s may come too late to barrier %d: nothing keeps %s from arriving there twice first, and so taking its place", late.warp, id, w)
			w.Report(f.Against(w, w.in, "%s arrives here again", w).dependsOn(guessed(b.guessed)))
		}
	}
}

// needs returns how many warps must arrive.
func (b *namedBarrier) needs(block *Block) int {
	if b.expected == 0 || b.expected == len(block.Warps) {
		needs := block.live
		for index := range b.arrived.All() {
			needs += int(bit(block.Warps[index].Live == 0))
		}
		return needs
	}
	return b.expected
}

func (b *namedBarrier) completeIfFull(block *Block) {
	if b.count == 0 || b.count < b.needs(block) {
		return
	}
	if b.count < len(block.Warps) && b.needs(block) != b.expected { // an exit counts as an arrival
		b.clock.join(block.exited, 0)
	}
	for _, w := range block.Warps {
		if arrival := &w.arrival; arrival.at == b && !arrival.over {
			arrival.over, arrival.ayes, arrival.voters, arrival.votes = true, b.ayes, b.voters, b.votes
			w.acquire(b.clock, w.Live)
		}
	}
	clear(b.clock)
	*b = namedBarrier{clock: b.clock, phase: b.phase + 1, arrivals: b.lastArrivals[:0], lastArrivals: b.arrivals}
}

// A clusterBarrier counts threads.
type clusterBarrier struct {
	expected, arrived int
	phase             int
	clock, completed  clock
}

// clusterArrival is the lanes of a warp that have arrived at the cluster barrier and not yet waited.
type clusterArrival struct{ counted, released Lanes }

const clusterBarrierName = "the cluster barrier"

func (w *Warp) arriveAtCluster(lanes Lanes) {
	c := w.Block.Cluster
	if again := lanes & w.cluster.counted; again != 0 {
		w.fail(w.fault(BarrierMisuse, "%s arrives at the cluster barrier again, with no barrier.cluster.wait in between", w.Describe(again)))
	}
	w.cluster.counted, w.cluster.released = w.cluster.counted|lanes, w.cluster.released&^lanes
	c.barrier.arrived += lanes.Count()
	c.changes++
	w.signal(&c.barrier.clock, w.in.Ordering)
	w.tellSync(Arrives, lanes, nil, clusterBarrierName, c.barrier.phase)
	c.completeBarrierIfFull()
}

func (w *Warp) leaveClusterBarrier(lanes Lanes) {
	c := w.Block.Cluster
	c.barrier.expected -= lanes.Count()
	c.barrier.arrived -= (lanes & w.cluster.counted).Count()
	if lanes&^w.cluster.counted != 0 && w.run.program.Actions.Has(isa.DoClusterWait) {
		w.signal(&c.barrier.clock, isa.Relaxed)
	}
	w.cluster.counted &^= lanes
	c.completeBarrierIfFull()
}

func (c *Cluster) completeBarrierIfFull() {
	b := &c.barrier
	if b.arrived == 0 || b.arrived < b.expected {
		return
	}
	b.arrived, b.phase, b.completed = 0, b.phase+1, append(b.completed[:0], b.clock...)
	for _, w := range c.Warps {
		w.cluster = clusterArrival{released: w.cluster.released | w.cluster.counted}
	}
}

func (w *Warp) waitForCluster(lanes Lanes) {
	b := &w.Block.Cluster.barrier
	if early := lanes &^ w.cluster.released; early != 0 {
		w.park(lanes)
		return
	}
	w.cluster.released &^= lanes
	w.acquire(b.completed, lanes)
	w.tellSync(Passes, lanes, nil, clusterBarrierName, b.phase-1)
}

// startingRegisters returns how many registers ptxas gives each thread of a
// kernel that uses setmaxnreg, or 0 if it cannot tell, and so ignores those.
func (p *Program) startingRegisters() int {
	tuning := p.Kernel.Tuning()
	if tuning.MaxRegisters > 0 {
		return int(tuning.MaxRegisters)
	}
	threads := max(tuning.RequiredThreads.Size(), tuning.MaxThreads.Size())
	if threads == 0 {
		return 0
	}
	return int(isa.RegistersForWarps((threads + WarpSize - 1) / WarpSize * max(1, tuning.MinBlocks)))
}

func (w *Warp) registerCount() int {
	if w.registers == 0 && w.run.program.Actions.Has(isa.DoRaiseRegisters) {
		w.registers = (w.run.program.startingRegisters() + 7) / 8 * 8
	}
	return w.registers
}

func decodeSetRegisters(in *Instruction) step {
	count := in.operands[0].constant()
	return func(w *Warp, lanes Lanes) {
		more := count - w.registerCount()
		switch {
		case w.registers == 0 || more > 0 != (in.Action == isa.DoRaiseRegisters):
		case more > w.Block.pool:
			w.park(lanes)
		default:
			w.Block.pool, w.registers = w.Block.pool-more, count
			w.Block.Cluster.changes++
		}
	}
}
