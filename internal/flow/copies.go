package flow

import (
	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

const missingWait diag.Code = "missing-wait"

// The phases of an operation that completes in a group. The low bits count the commits since it began.
const (
	maxCommits phase = 6
	waitedPast phase = 8  // a wait has come that left it pending
	landed     phase = 15 // it is complete for its own thread
)

func (p phase) commits() phase { return p &^ waitedPast }

// advanceGroup follows commit_group and wait_group.
func (f *function) advanceGroup(at instrID, p phase, commit, wait role) phase {
	switch f.role(at) {
	case call:
		return settled
	case commit:
		if p.commits() == maxCommits {
			return settled // The pipeline is deeper than we count.
		}
		return p + 1
	case wait:
		if allowed, ok := f.constantOf(f.operand(at, 0)); !ok || int64(p.commits()) > allowed {
			return settled
		}
		return p | waitedPast
	default:
		return p
	}
}

// whyPending words what a group still lacks.
func whyPending(p phase, family string) string {
	switch {
	case p.commits() == 0:
		return "no " + family + ".commit_group and " + family + ".wait_group have come since"
	case p&waitedPast == 0:
		return "no " + family + ".wait_group has come since"
	default:
		return "the " + family + ".wait_group between lets its group stay pending"
	}
}

func (f *function) checkCopies() {
	if !f.has(asyncCopy, bulkCopy, tensorCopy) {
		return
	}
	r := f.racing()
	for at := range f.each(setOf(asyncCopy, bulkCopy, tensorCopy)) {
		switch target, ok := f.sharedAccess(at, writing); {
		case !ok:
			f.checkBulkSource(at)
		case f.role(at) == asyncCopy:
			r.checkAsyncCopy(target)
		default:
			f.checkBulkCopy(target)
		}
	}
}

// touchesPending reports whether an instruction touches what an unfinished operation uses.
// If the function never waits at all, it is enough that it may.
func (f *function) touchesPending(pending, later access, lap blockID, neverWaits bool) bool {
	if later.address.variable != pending.address.variable {
		return false
	}
	return f.overlaps(pending, later, lap) || neverWaits && !f.variables[later.address.variable].isDynamic() && !f.apart(pending, later, lap)
}

func (r racing) checkAsyncCopy(target access) {
	advance := func(at instrID, p phase) phase {
		if p == landed {
			if r.synchronize(at, 0) != 0 {
				return settled
			}
			return p
		}
		if r.role(at) == barrierWait || r.role(at) == barrierOther {
			return settled // An mbarrier can track the copy.
		}
		if p = r.advanceGroup(at, p, copyCommit, copyWait); p == settled && r.role(at) == copyWait && !r.mayBeAlone() {
			return landed
		}
		return p
	}
	loop, neverWaits := r.blocks[r.blockOf(target.at)].loop, !r.has(copyWait, barrierWait, call)
	hazard := func(at instrID, p phase, lap blockID) bool {
		if !plainAccesses.has(r.role(at)) {
			return neverWaits && r.describes(at, target.address.variable)
		}
		later, ok := r.sharedAccess(at, touching)
		switch {
		case !ok:
			return false
		case p == landed:
			_, _, found := r.conflict(target, hit{at, 0, lap})
			return found
		case p&waitedPast != 0 && !r.inLoop(r.blockOf(at), loop) && !r.invariant(target.address.term, loop, 0):
			return false // The address is known for the loop's first turn, and the count for its last.
		default:
			return r.touchesPending(target, later, lap, neverWaits)
		}
	}
	h, found := r.find(search{from: target.at, advance: advance, hazard: hazard, anyThread: true})
	switch {
	case !found:
	case h.phase == landed:
		later, w, _ := r.conflict(target, hit{h.at, 0, h.lap})
		r.reportRace(target, later, w)
	case r.first(missingWait, stretch{r.blockOf(h.at), target.address.variable}):
		r.warn(missingWait, r.touchSpan(h.at), "a cp.async into this part of %s may still be in flight, so the data is unpredictable: %s",
			r.place(target), whyPending(h.phase, "cp.async")).note(r.opcodeSpan(target.at), "the copy")
	}
}

func (f *function) checkBulkCopy(target access) {
	if op := f.opcode(target.at); op.wordWith("multicast") != "" || f.has(mapToPeer) {
		return
	}
	neverWaits := !f.has(barrierWait, call)
	fillsAll := target.address.isExact() && target.bytes == f.variables[target.address.variable].size
	h, found := f.find(search{from: target.at, advance: f.until(barrierWait), anyThread: true, hazard: func(at instrID, _ phase, lap blockID) bool {
		if !plainAccesses.has(f.role(at)) {
			return (neverWaits || fillsAll) && f.describes(at, target.address.variable)
		}
		later, ok := f.sharedAccess(at, touching)
		return ok && f.touchesPending(target, later, lap, neverWaits)
	}})
	if found {
		f.warn(missingWait, f.touchSpan(h.at), "a bulk copy into this part of %s may still be in flight, so the data is unpredictable: nothing has waited on its mbarrier since",
			f.place(target)).note(f.opcodeSpan(target.at), "the copy")
	}
}

// checkBulkSource reports a store into shared memory that a bulk copy may still be reading.
func (f *function) checkBulkSource(copying instrID) {
	source, ok := f.sharedAccess(copying, reading)
	if !ok || !f.opcode(copying).spelling.Has("bulk_group") {
		return
	}
	h, found := f.find(search{from: copying, advance: f.until(bulkWait), anyThread: true, hazard: func(at instrID, _ phase, lap blockID) bool {
		later, ok := f.sharedAccess(at, writing)
		return ok && plainAccesses.has(f.role(at)) && f.touchesPending(source, later, lap, false)
	}})
	if found && f.first(missingWait, stretch{f.blockOf(h.at), source.address.variable}) {
		f.warn(missingWait, f.touchSpan(h.at), "a bulk copy may still be reading this part of %s, so it can send the new data: no cp.async.bulk.wait_group has come since",
			f.place(source)).note(f.opcodeSpan(copying), "the copy")
	}
}

// touchSpan returns the address through which an instruction touches shared memory, or else its opcode.
func (f *function) touchSpan(at instrID) syntax.Span {
	if a, ok := f.sharedAccess(at, touching); ok {
		return f.addressSpan(a)
	}
	return f.opcodeSpan(at)
}
