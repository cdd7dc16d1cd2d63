package flow

import (
	"slices"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
)

const sharedRace diag.Code = "shared-race"

// warpMet is the phase in which the lanes of a warp have waited for each other, but the warps have not.
const warpMet phase = 1

var plainAccesses = setOf(load, store, atomic)

// racing holds what the searches for races in one function share.
type racing struct {
	*function
	manyWarps bool // the kernel requires more than one warp
	lockstep  bool // the target runs the lanes of a warp together
}

func (f *function) racing() racing {
	var lockstep bool
	for word := range f.ix.Directive(".target").Children() {
		if target, ok := isa.ParseTarget(word.Text()); ok {
			lockstep = target.Number() < 70
		}
	}
	return racing{f, f.launch.required && f.launch.shape.threads() > warpSize, lockstep}
}

// synchronize advances past anything that could order the accesses of two threads.
func (r racing) synchronize(at instrID, p phase) phase {
	switch op := r.opcode(at); {
	case setOf(blockBarrier, otherBarrier, barrierWait, barrierExpect, barrierOther, call).has(op.role),
		op.strong, op.role == memoryFence && r.has(atomic):
		return settled
	case op.role == shuffle, op.role == warpCollective, op.role == elect, op.effects.Has(isa.Aligned):
		if !r.manyWarps {
			return settled
		}
		return warpMet
	default:
		return p
	}
}

// mayBeAlone reports whether the code could be meant for one thread: it never asks which it is.
func (r racing) mayBeAlone() bool {
	return !r.launch.declared && r.specials&(1<<tidX|1<<tidY|1<<tidZ|1<<laneID) == 0
}

func (f *function) checkRaces() {
	r := f.racing()
	if r.mayBeAlone() {
		return
	}
	for at := range f.each(plainAccesses) {
		if first, ok := f.sharedAccess(at, touching); ok && !f.opcode(at).strong && (!first.address.is(opaque) || !first.address.is(mayVary)) {
			r.checkRace(first)
		}
	}
}

func (r racing) checkRace(first access) {
	s := search{from: first.at, advance: r.synchronize, anyThread: true, hazard: func(at instrID, p phase, lap blockID) bool {
		if !plainAccesses.has(r.role(at)) {
			return false
		}
		_, _, found := r.conflict(first, hit{at, p, lap})
		return found
	}}
	h, found := r.find(s)
	if !found {
		h, found = r.findOnOtherWay(s)
	}
	if found {
		second, w, _ := r.conflict(first, h)
		r.reportRace(first, second, w)
	}
}

// findOnOtherWay searches the code that other threads run at the same time as s.from, having branched off just before.
func (r racing) findOnOtherWay(s search) (hit, bool) {
	way := r.blocks[r.blockOf(s.from)].decided
	if way == none {
		return hit{}, false
	}
	fork := &r.blocks[r.blocks[way].dominator.parent]
	if len(fork.succs) != 2 || !r.valueOf(r.guard(fork.last())).is(varies) {
		return hit{}, false
	}
	other := fork.succs[1-slices.Index(fork.succs, way)]
	if r.blocks[other].decided != other || r.blocks[other].order < r.blocks[way].order {
		return hit{}, false
	}
	for at := range r.between(fork.last(), s.from, none) {
		if s.advance(at, 0) != 0 {
			return hit{}, false
		}
	}
	hazard := s.hazard
	s.hazard = func(at instrID, p phase, lap blockID) bool {
		return lap == none && r.dominates(other, r.blockOf(at)) && hazard(at, p, lap)
	}
	return r.findFrom(s, other, r.blocks[other].first)
}

// conflict looks for two threads of which one reads what the other writes.
func (r racing) conflict(first access, h hit) (access, witness, bool) {
	op := r.opcode(h.at)
	if a, b := r.role(first.at), op.role; a == b || op.strong {
		return access{}, witness{}, false
	}
	second, ok := r.sharedAccess(h.at, touching)
	if !ok || second.address.variable != first.address.variable {
		return access{}, witness{}, false
	}
	if first.address.is(mayVary) && first.address.offset == second.address.offset && r.sharesBase(first, second, h.lap) {
		return access{}, witness{}, false // Each thread has its own slot.
	}
	if h.lap == none && r.smallSample().keepsToItself(first, second) {
		return access{}, witness{}, false
	}
	met := h.phase == warpMet || (op.effects | r.opcode(first.at).effects).Has(isa.Aligned)
	// A thread that has stored the common value itself reads the same, whoever wins.
	harmless := first.writes && !first.reads && op.role == load && !r.valueOf(r.operand(first.at, 1)).is(varies)
	w, found := r.findThreads(first, second, h.lap, met, harmless)
	return second, w, found
}

// findThreads looks for two different threads that make the accesses to the same bytes.
// If met, they must be in different warps. If alone, the second must not make the first access too.
func (r racing) findThreads(first, second access, lap blockID, met, alone bool) (witness, bool) {
	relative, ok := r.comparable(first, second, lap)
	if !ok || met && !r.manyWarps {
		return witness{}, false
	}
	look := func(s *sample, exists func(witness) bool) (witness, bool) {
		own := s.footprint(first, firstTurn, relative).touches
		return s.findWitness(first, second, lap, func(w witness) bool {
			a, b := w.first, w.second
			switch {
			case a.thread == b.thread, (met || r.lockstep) && a.thread/warpSize == b.thread/warpSize, !exists(w):
				return false
			case !a.sure && !b.sure && !first.address.is(varies) && !second.address.is(varies):
				return false // Both may be the work of one thread that we cannot name.
			case alone:
				_, isWriter := slices.BinarySearchFunc(own, touch{offset: a.offset, thread: b.thread}, compareTouches)
				return !isWriter
			default:
				return true
			}
		})
	}
	small := r.smallSample()
	if r.lockstep && !r.launch.declared && r.isOneDimensional() {
		small = r.sampleOf(shape{2 * warpSize, 1, 1})
	}
	w, found := look(small, func(witness) bool { return true })
	if found || r.launch.declared || !r.isOneDimensional() {
		return w, found
	}
	large := r.largeSample()
	last := max(r.lastNamedThread(large, first.at, firstTurn), r.lastNamedThread(large, second.at, turnOf(lap)))
	mustSupply := first.writes && second.reads && lap == none && r.isOnlyWrite(first, second.at)
	if last < small.threads() && !mustSupply {
		return witness{}, false
	}
	return look(large, func(w witness) bool {
		return int(w.second.thread) <= last && (mustSupply || int(w.first.thread) <= last)
	})
}

// lastNamedThread returns a thread that the block is sure to have, going by the
// conditions of an instruction: nobody tests for tid < 128 in a block of 64.
func (r racing) lastNamedThread(s *sample, at instrID, when moment) int {
	if highest := s.executing(at, when).highest(s.threads()); highest < s.threads()-warpSize {
		return max(highest+1, warpSize-1)
	}
	return warpSize - 1
}

// isOnlyWrite reports whether nothing but a could have written its variable before an instruction,
// so that what is read there must come from a, however large that makes the block.
func (r racing) isOnlyWrite(a access, before instrID) bool {
	for at := range r.between(none, before, none) {
		if at == a.at {
			continue
		}
		other, ok := r.findAccess(at, writing)
		if r.role(at) == call || ok && (other.space == shared || other.space == generic) && (other.address.variable == 0 || other.address.variable == a.address.variable) {
			return false
		}
	}
	return r.isKernel && r.blocks[r.blockOf(before)].loop == none && !r.exhausted()
}

func (r racing) reportRace(first, second access, w witness) {
	if !r.first(sharedRace, stretch{r.blockOf(second.at), first.address.variable}) {
		return
	}
	verbs := map[role]string{load: "reads", store: "writes", asyncCopy: "writes", atomic: "updates"}
	outcome := "so it may see the old value"
	if r.role(second.at) == store || r.role(first.at) == load {
		outcome = "so it may do so too early"
	}
	report := r.warn(sharedRace, r.addressSpan(second), "thread %d %s a part of %s that thread %d %s, with no barrier between, %s",
		w.second.thread, verbs[r.role(second.at)], r.place(first), w.first.thread, verbs[r.role(first.at)], outcome)
	report.note(r.addressSpan(first), "thread %d %s it here", w.first.thread, verbs[r.role(first.at)])
	r.offerBarrier(report, first.at, second.at)
}

// offerBarrier offers a barrier before second where all threads are sure to reach it.
func (f *function) offerBarrier(r report, first, second instrID) {
	id := f.blockOf(second)
	if f.isKernel && f.postDominates(id, entry) && f.blocks[id].loop == none && f.precedes(first, second) {
		f.insertBefore(r, second, "bar.sync 0;")
	}
}
