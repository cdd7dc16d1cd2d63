package flow

import (
	"fmt"
	"slices"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/parallel"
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

// checkRaces starts its searches in parts of a large function at once, since they are most of
// the work. The parts have a fixed size, so that the result is the same on every machine.
func (f *function) checkRaces() {
	const partSize = 1 << 14
	if f.racing().mayBeAlone() {
		return
	}
	accesses := slices.Collect(f.each(plainAccesses))
	count := 1 + len(f.instructions)/partSize
	if count == 1 {
		f.checkRacesFrom(accesses)
		return
	}
	found := make([][]diag.Finding, count)
	parallel.For(count, func(i int) {
		part := *f
		part.scratch, part.allowed = scratch{}, f.allowed/count
		part.refill()
		part.checkRacesFrom(accesses[i*len(accesses)/count : (i+1)*len(accesses)/count])
		found[i] = part.findings
	})
	all := slices.Concat(found...)
	diag.Sort(all)
	all = slices.CompactFunc(all, func(a, b diag.Finding) bool { return a.Span == b.Span })
	f.findings = append(f.findings, all[:min(len(all), maxFindings-len(f.findings))]...)
}

func (f *function) checkRacesFrom(accesses []instrID) {
	r := f.racing()
	for _, at := range accesses {
		if f.exhausted() {
			return
		}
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

func (r racing) reportRace(first, second access, w witness) {
	if !r.first(sharedRace, stretch{r.blockOf(second.at), first.address.variable}) {
		return
	}
	verbs := map[role]string{load: "reads", store: "writes", asyncCopy: "writes", atomic: "updates"}
	outcome := "so it may see the old value"
	if r.role(second.at) == store || r.role(first.at) == load {
		outcome = "so it may do so too early"
	}
	earlier, later := fmt.Sprint("thread ", w.first.thread), fmt.Sprint("thread ", w.second.thread)
	if w.first.thread == none {
		earlier, later = "another thread", "a thread"
	}
	report := r.warn(sharedRace, r.addressSpan(second), "%s %s a part of %s that %s %s, with no barrier between, %s",
		later, verbs[r.role(second.at)], r.place(first), earlier, verbs[r.role(first.at)], outcome)
	report.note(r.addressSpan(first), "%s %s it here", earlier, verbs[r.role(first.at)])
	r.offerBarrier(report, first.at, second.at)
}

// offerBarrier offers a barrier before second where all threads are sure to reach it.
func (f *function) offerBarrier(r report, first, second instrID) {
	id := f.blockOf(second)
	if f.isKernel && f.postDominates(id, entry) && f.blocks[id].loop == none && f.precedes(first, second) {
		f.insertBefore(r, second, "bar.sync 0;")
	}
}
