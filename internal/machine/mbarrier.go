package machine

import (
	"fmt"
	"slices"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/phrase"
)

func init() {
	define(decodeMbarrierInit, isa.DoMbarrierInit)
	define(onMbarrier(func(w *Warp, b *mbarrier, _ Lanes) { delete(b.block.mbarriers, b.address) }), isa.DoMbarrierInval)
	define(decodeMbarrierUpdate, isa.DoMbarrierExpect, isa.DoMbarrierComplete, isa.DoMbarrierArrive,
		isa.DoMbarrierArriveExpect, isa.DoMbarrierArriveDrop, isa.DoMbarrierArriveDropExpect)
	define(decodeMbarrierWait, isa.DoMbarrierTestWait, isa.DoMbarrierTestWaitParity, isa.DoMbarrierTryWait, isa.DoMbarrierTryWaitParity)
	define(func(in *Instruction) step {
		return func(w *Warp, lanes Lanes) {
			token := w.source(in.operands[1], 0)
			for lane := range lanes.All() {
				w.set(in.operands[0], 1<<lane, token.row[lane]&maxArrivals, token.Taint)
			}
		}
	}, isa.DoMbarrierPendingCount)
	define(func(in *Instruction) step {
		return onMbarrier(func(w *Warp, b *mbarrier, lanes Lanes) {
			w.set(in.operands[0], lanes, bit(b.init.in.Has("layout::v1") == in.Has("layout::v1")), Taint{})
		})(in)
	}, isa.DoMbarrierCheckLayout)
}

const (
	maxArrivals = 1<<20 - 1
	// mbarrierMark stands in the memory of an mbarrier, so that a store over it shows.
	mbarrierMark = 0x6d62_6172_7269_6572
)

// An mbarrier lives beside the eight bytes that it takes in shared memory.
type mbarrier struct {
	block   *Block
	address uint64
	name    string
	init    act
	agent   Agent // of the work that completes on it
	started uint32

	count, pending int
	phase          int  // how many have completed
	expected, done int  // transactions in this phase
	unsized        bool // a copy of unknown size has landed in it
	inFlight       int
	guessed        Guesses

	clock, completed clock // of this phase, and of the last
	arrivals         []act // of this phase: the first by each instruction
	lastArrivals     []act
	waiters          []act         // that saw the last phase complete
	seen             map[*Warp]int // how many phases were over when a warp last passed
	stale            []act         // the waits that passed last with no new phase to see
}

// An act is what some lanes of a warp did at one time.
type act struct {
	warp  *Warp
	in    *Instruction
	lanes Lanes
	time  uint32
	call  *Instruction // in the kernel, if it was in a function
}

func (w *Warp) act(lanes Lanes) act { return act{w, w.in, lanes, w.order.time, w.frame.firstCall()} }

// follows reports whether an act happens before what some lanes do now.
func (w *Warp) follows(earlier act, lanes Lanes) bool {
	if earlier.warp != w {
		return w.IsAfter(earlier.warp.Agent(), earlier.time, false)
	}
	if !w.AllMetSince(earlier.time) {
		for lane := range lanes.All() {
			if !w.LaneIsAfter(lane, earlier.lanes.First(), earlier.time) {
				return false
			}
		}
	}
	return true
}

func mbarrierName(e extent) string {
	switch {
	case len(e.Data) == 8:
		return e.Name
	case len(e.Data) <= 512:
		return fmt.Sprintf("%s[%d]", e.Name, e.offset/8)
	default:
		return fmt.Sprintf("%s+%d", e.Name, e.offset)
	}
}

func (b *mbarrier) describe(from *Warp) string {
	if b.block != from.Block {
		return fmt.Sprintf("`%s` of block %s", b.name, b.block)
	}
	return "`" + b.name + "`"
}

// mbarrierExtent checks the address that a lane gives for an mbarrier.
func (w *Warp) mbarrierExtent(o *operand, lane int) extent {
	a, space := &w.worker.access, o.space()
	// An mbarrier can only be shared, so a GPU reads just the low bits of a generic address. Triton relies on that.
	if w.addresses(a, o, 1<<lane, 8, false); space == isa.Generic && a.Address[lane] < localBase {
		space = isa.SharedCluster
	}
	e := w.resolveExtent(a, space, lane, 8)
	if e.Region == nil {
		w.doubt("the address of the mbarrier is not known")
	}
	if e.Space != isa.Shared {
		w.fail(w.fault(diag.WrongAddressSpace, "%s gives an address in .%s memory, but an mbarrier lies in shared memory", w.Describe(1<<lane), e.Space))
	}
	return e
}

// inBlock returns the bytes at the same place in another block of the cluster.
func (w *Warp) inBlock(e extent, rank int, lanes Lanes) extent {
	blocks := w.Block.Cluster.Blocks
	if rank >= len(blocks) {
		w.fail(w.fault(diag.OutOfBounds, "%s names the block of rank %d, but the cluster has %s", w.Describe(lanes), rank, phrase.Counted(len(blocks), "block")).dependsOn(guessed(GuessedCluster)))
	}
	if e.Region != nil {
		e.Region = nearest(blocks[rank].regions, blocks[rank].sharedBase()+e.Base&lowBits(rankShift))
	}
	if blocks[rank] != w.Block {
		w.visit(blocks[rank], lanes)
	}
	return e
}

// mbarrierAt returns the mbarrier in an extent. If there is none yet it
// returns nil, and the caller parks: the fault is then that of the order.
func (w *Warp) mbarrierAt(e extent, lanes Lanes) *mbarrier {
	b := e.Block.mbarriers[e.Base+e.offset]
	if b == nil {
		w.poll.missing = e
		return nil
	}
	if !w.follows(b.init, lanes) && !w.Reported(diag.UnsynchronizedMbarrier, w.in, b.init.in) {
		f := w.fault(diag.UnsynchronizedMbarrier, "%s may use %s before it is initialised: no barrier lies in between", w, b.describe(w))
		w.Report(f.Against(b.init.warp, b.init.in, "%s initialises it here", b.init.warp.Describe(b.init.lanes)))
	}
	if e.load(e.offset, 8) != mbarrierMark && e.stateOf(e.offset, 8) == known {
		f := w.fault(MbarrierMisuse, "%s uses %s, but a store has overwritten it", w, b.describe(w))
		w.fail(f.Against(b.init.warp, b.init.in, "it was initialised here").dependsOn(e.taint))
	}
	b.guessed |= e.taint.Guessed
	return b
}

// mbarriersOf returns the mbarrier that a lane names, or with a mask of ranks those at its place in these blocks.
// It returns nil if one is not yet initialised.
func (w *Warp) mbarriersOf(o, mask *operand, lanes Lanes) (barriers []*mbarrier) {
	e := w.mbarrierExtent(o, lanes.First())
	ranks := Lanes(1) << e.Block.Rank
	if mask != nil {
		value, _ := w.uniform(mask, lanes)
		ranks, barriers = Lanes(value), []*mbarrier{}
	}
	for rank := range ranks.All() {
		b := w.mbarrierAt(w.inBlock(e, rank, lanes), lanes)
		if b == nil {
			return nil
		}
		barriers = append(barriers, b)
	}
	return barriers
}

// onMbarrier makes a step that acts once for each mbarrier, with the lanes that name it.
func onMbarrier(do func(w *Warp, b *mbarrier, lanes Lanes)) decoder {
	return func(in *Instruction) step {
		address, mask := in.operand("mbar"), in.operand("ctaMask")
		return func(w *Warp, lanes Lanes) {
			for rest := lanes; rest != 0; {
				_, same := w.source(address, 0).group(rest, lowBits(32))
				if mask != nil {
					_, same = w.source(mask, 0).group(same, lowBits(32))
				}
				barriers := w.mbarriersOf(address, mask, same)
				if barriers == nil {
					w.park(same)
				}
				for _, b := range barriers {
					do(w, b, same)
				}
				rest &^= same
			}
		}
	}
}

func decodeMbarrierInit(in *Instruction) step {
	address, count := in.operand("mbar"), in.operand("count")
	return func(w *Warp, lanes Lanes) {
		for rest := lanes; rest != 0; {
			_, same := w.source(address, 0).group(rest, lowBits(32))
			e := w.mbarrierExtent(address, same.First())
			arrivals, taint := w.uniform(count, same)
			if arrivals == 0 || arrivals > maxArrivals {
				w.fail(w.fault(MbarrierMisuse, "%s gives an mbarrier a count of %d, but it must be 1 to %d", w.Describe(same), arrivals, maxArrivals).dependsOn(taint))
			}
			b := &mbarrier{block: e.Block, address: e.Base + e.offset, name: mbarrierName(e), init: w.act(same),
				count: int(arrivals), pending: int(arrivals), guessed: taint.Guessed, seen: map[*Warp]int{}}
			if b.block.mbarriers == nil {
				b.block.mbarriers = map[uint64]*mbarrier{}
			}
			if old := b.block.mbarriers[b.address]; old != nil {
				old.checkUnused(w)
			}
			b.block.mbarriers[b.address] = b
			e.store(e.offset, 8, mbarrierMark)
			e.setState(e.offset, 8, known)
			w.tellSync(Initialises, same, nil, b.name, 0)
			w.Block.Cluster.changes++
			rest &^= same
		}
	}
}

// checkUnused reports an init that may wipe out an arrival.
func (b *mbarrier) checkUnused(w *Warp) {
	for _, arrival := range slices.Concat(b.arrivals, b.lastArrivals) {
		if arrival.warp != w && !w.follows(arrival, 0) && !w.Reported(diag.UnsynchronizedMbarrier, arrival.in, w.in) {
			f := arrival.warp.NewFault(diag.UnsynchronizedMbarrier, arrival.in, "%s may use %s before it is initialised: no barrier lies in between", arrival.warp, b.describe(arrival.warp))
			w.Report(f.Against(w, w.in, "%s initialises it here", w))
		}
	}
}

func decodeMbarrierUpdate(in *Instruction) step {
	token, count, transactions := in.operand("state"), in.operand("count"), in.operand("txCount")
	arrives, drops, completes := in.Steps.Has(isa.StepArrive), in.Steps.Has(isa.StepDrop), in.Steps.Has(isa.StepComplete)
	staysOpen := in.Has("noComplete")
	return onMbarrier(func(w *Warp, b *mbarrier, lanes Lanes) {
		phase := b.phase
		if arrives {
			w.tellArrival(Arrives, lanes, b)
		}
		for lane := range lanes.All() {
			if lane == lanes.First() || b.phase != phase {
				phase = b.phase
				b.note(w.act(lanes))
				w.signal(&b.clock, in.Ordering)
			}
			if transactions != nil {
				bytes, taint := w.uniform(transactions, 1<<lane)
				if b.guessed |= taint.Guessed; completes {
					b.done += int(bytes)
				} else if b.expected += int(bytes); b.expected-b.done > maxArrivals {
					w.fail(w.fault(MbarrierMisuse, "%s expects %d bytes, but an mbarrier counts only to %d", b.describe(w), b.expected, maxArrivals).dependsOn(guessed(b.guessed)))
				}
			}
			arrivals := bit(arrives)
			if count != nil {
				arrivals, _ = w.uniform(count, 1<<lane)
			}
			if drops {
				b.count -= int(arrivals)
			}
			w.set(token, 1<<lane, uint64(b.phase)<<32|uint64(b.pending), Taint{})
			if b.arrive(w.act(1<<lane), int(arrivals)); staysOpen && b.phase != phase {
				w.fail(w.fault(MbarrierMisuse, "this arrival completes phase %d of %s, though it says .noComplete", phase, b.describe(w)))
			}
		}
	})(in)
}

func (b *mbarrier) note(arrival act) {
	if !slices.ContainsFunc(b.arrivals, func(other act) bool { return other.in == arrival.in && other.warp == arrival.warp }) {
		b.arrivals = append(b.arrivals, arrival)
	}
}

// arrive counts arrivals, and completes the phase if nothing else is missing.
func (b *mbarrier) arrive(by act, arrivals int) {
	w := by.warp
	w.Block.Cluster.changes++
	if arrivals > b.pending {
		f := w.NewFault(MbarrierMisuse, by.in, "%s arrives at %s, whose phase %d has %d of its %s left to make", w.Describe(by.lanes), b.describe(w), b.phase, b.pending, phrase.Counted(b.count, "arrival"))
		w.fail(f.Against(b.init.warp, b.init.in, "the count is set here").dependsOn(guessed(b.guessed)))
	}
	if b.pending -= arrivals; b.pending > 0 || b.expected != b.done && (!b.unsized || b.inFlight > 0) {
		return
	}
	b.checkNothingInFlight()
	for _, waiter := range b.waiters {
		if late := waiter.warp; b.clock.at(w.Block.Cluster.executed(late.Agent())) < waiter.time && !late.Reported(MbarrierOvertaken, waiter.in, by.in) {
			f := late.NewFault(MbarrierOvertaken, waiter.in, "%s may miss %s of %s and wait for ever: nothing keeps the next phase from completing first",
				late, phaseName(b.phase-1), b.describe(late))
			if w.run.Guess != nil && b.awaitedWork() {
				f.Severity = diag.Info
				f.Append(", though that takes a whole asynchronous operation")
			}
			late.Report(f.Against(w, by.in, "%s completes phase %d here", w, b.phase).dependsOn(guessed(b.guessed)))
		}
	}
	b.completed = append(b.completed[:0], b.clock...)
	b.arrivals, b.lastArrivals, b.waiters = b.lastArrivals[:0], b.arrivals, b.waiters[:0]
	b.phase, b.pending, b.expected, b.done, b.unsized = b.phase+1, b.count, 0, 0, false
}

// awaitedWork reports whether the phase has waited for asynchronous work that the last one had not.
// Kernels in wide use count on a spinning warp to look at least once in such a time.
func (b *mbarrier) awaitedWork() bool {
	c := b.block.Cluster
	for agent := c.executed(Agent(c.warps)); agent < len(b.clock); agent++ {
		if b.clock[agent] > b.completed.at(agent) {
			return true
		}
	}
	return false
}

func phaseName(phase int) string {
	if phase < 0 {
		return "the state before phase 0"
	}
	return fmt.Sprint("phase ", phase)
}

func (b *mbarrier) checkNothingInFlight() {
	for _, s := range b.block.Cluster.inFlight {
		if w := s.by.warp; s.mbarrier == b && s.bytes != 0 {
			f := w.NewFault(diag.TransactionMismatch, s.by.in, "phase %d of %s completes while this copy is in flight: it expects only %s", b.phase, b.describe(w), phrase.Counted(b.expected, "byte"))
			for _, arrival := range b.arrivals {
				if arrival.in.Steps.Has(isa.StepExpect) || f.Other == nil && arrival == b.arrivals[len(b.arrivals)-1] {
					f.Against(arrival.warp, arrival.in, "%s arrives here", arrival.warp)
				}
			}
			f.Note(b.init.in.Span(), "it is initialised here, for %s", phrase.Counted(b.count, "arrival"))
			w.fail(f.dependsOn(guessed(b.guessed)))
		}
	}
}

// A poll is what a warp last tested in vain.
type poll struct {
	polled  bool   // since its last branch back
	changes uint64 // of the cluster, at that branch
	moved   bool   // in its last turn

	flag   *Instruction // a volatile or atomic read in this turn
	global bool

	mbarrier *mbarrier // whose wait failed in this turn
	wait     act
	phase    int       // that it had then
	refused  *mbarrier // whose wait failed on purpose
	missing  extent    // where no mbarrier is yet
}

func decodeMbarrierWait(in *Instruction) step {
	done, parity, token := in.operand("done"), in.operand("parity"), in.operand("state")
	return onMbarrier(func(w *Warp, b *mbarrier, lanes Lanes) {
		for rest := lanes; rest != 0; {
			var over bool
			var same Lanes
			if parity != nil {
				value, taint := w.uniform(parity, rest)
				_, same = w.source(parity, 0).group(rest, 1)
				over, b.guessed = int(value&1) != b.phase&1, b.guessed|taint.Guessed
			} else {
				value, _ := w.uniform(token, rest)
				_, same = w.source(token, 0).group(rest, 1<<32)
				over = int(value>>32&1) != b.phase&1
			}
			w.set(done, same, bit(w.wait(b, same, over)), Taint{})
			w.set(in.operand("reported"), same, 0, Taint{})
			w.set(in.operand("report"), same, 0, Taint{})
			rest &^= same
		}
	})(in)
}

// wait tests a phase. A wait that could have come too early fails once, so that a missing loop shows.
func (w *Warp) wait(b *mbarrier, lanes Lanes, over bool) bool {
	p := &w.poll
	if !over {
		p.polled, p.changes = true, w.Block.Cluster.changes
		p.mbarrier, p.wait, p.refused, p.phase = b, w.act(lanes), b, b.phase
		return false
	}
	if (p.refused != b || p.phase < b.phase-1) && !w.knows(b.completed) {
		p.refused, p.phase = b, b.phase-1
		return false
	}
	if p.mbarrier == b {
		p.mbarrier = nil
	}
	w.acquire(b.completed, lanes)
	b.seen[w] = b.phase
	w.tensor.waited = w.order.time
	b.stale = slices.DeleteFunc(b.stale, func(other act) bool { return other.warp == w })
	i := slices.IndexFunc(b.waiters, func(other act) bool { return other.warp == w })
	if i < 0 {
		b.waiters = append(b.waiters, w.act(lanes))
		w.Block.Cluster.changes++
	}
	if b.phase == 0 || i >= 0 && b.waiters[i].in == w.in && b.waiters[i].lanes&lanes != 0 {
		b.stale = append(b.stale, w.act(lanes))
	}
	w.tellSync(Passes, lanes, nil, b.name, b.phase-1)
	return true
}

// knows reports whether all that a clock holds has happened before what the warp does now.
func (w *Warp) knows(other clock) bool {
	c := w.Block.Cluster
	for i := c.executed(0); i < len(other); i++ {
		if other[i] > w.order.clock.at(i) && i != c.executed(w.Agent()) {
			return false
		}
	}
	return true
}
