package flow

import (
	"slices"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
)

const (
	missingWait       diag.Code = "missing-wait"
	missingProxyFence diag.Code = "missing-proxy-fence"
)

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
	loop := r.blocks[r.blockOf(target.at)].loop
	hazard := func(at instrID, p phase, lap blockID) bool {
		if !plainAccesses.has(r.role(at)) {
			return false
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
			return r.touchesPending(target, later, lap, !r.has(copyWait, barrierWait, call))
		}
	}
	h, found := r.find(search{from: target.at, advance: advance, hazard: hazard, anyThread: true})
	switch {
	case !found:
	case h.phase == landed:
		later, w, _ := r.conflict(target, hit{h.at, 0, h.lap})
		r.reportRace(target, later, w)
	case r.first(missingWait, int(r.blockOf(h.at))<<20|int(target.address.variable)):
		later, _ := r.sharedAccess(h.at, touching)
		r.warn(missingWait, r.addressSpan(later), "a cp.async into this part of %s may still be in flight, so the data is unpredictable: %s",
			r.place(later), whyPending(h.phase, "cp.async")).note(r.opcodeSpan(target.at), "the copy")
	}
}

func (f *function) checkBulkCopy(target access) {
	if op := f.opcode(target.at); op.wordWith("multicast") != "" || f.has(mapToPeer) {
		return
	}
	h, found := f.find(search{from: target.at, advance: f.until(barrierWait), anyThread: true, hazard: func(at instrID, _ phase, lap blockID) bool {
		if !plainAccesses.has(f.role(at)) {
			return false
		}
		later, ok := f.sharedAccess(at, touching)
		return ok && f.touchesPending(target, later, lap, !f.has(barrierWait, call))
	}})
	if found {
		later, _ := f.sharedAccess(h.at, touching)
		f.warn(missingWait, f.addressSpan(later), "a bulk copy into this part of %s may still be in flight, so the data is unpredictable: nothing has waited on its mbarrier since",
			f.place(later)).note(f.opcodeSpan(target.at), "the copy")
	}
}

// checkProxyFences reports ordinary stores that an operation of the async proxy reads with no fence between.
func (f *function) checkProxyFences() {
	if !f.has(bulkCopy, tensorCopy, warpgroupMultiply, tensorMultiply) {
		return
	}
	advance := func(at instrID, p phase) phase {
		if f.role(at) == call || f.fencesSharedProxy(at) {
			return settled
		}
		return p
	}
	neverFences := !f.has(call) && !slices.ContainsFunc(slices.Collect(f.each(setOf(proxyFence))), f.fencesSharedProxy)
	described := map[instrID][]variableID{}
	if neverFences {
		described = f.describedVariables()
	}
	for at := range f.each(setOf(store, atomic)) {
		stored, ok := f.sharedAccess(at, writing)
		if !ok {
			continue
		}
		h, found := f.find(search{from: at, advance: advance, anyThread: true, hazard: func(at instrID, _ phase, lap blockID) bool {
			if f.role(at) != bulkCopy && f.role(at) != tensorCopy {
				return slices.Contains(described[at], stored.address.variable)
			}
			source, ok := f.sharedAccess(at, reading)
			if ok && neverFences && f.role(at) == tensorCopy && !f.variables[source.address.variable].isDynamic() {
				source.bytes = max(source.bytes, f.variables[source.address.variable].size) // The tensor map knows how much.
			}
			return ok && f.touchesPending(stored, source, lap, neverFences)
		}})
		if found && f.first(missingProxyFence, int(stored.address.variable)) {
			r := f.warn(missingProxyFence, f.opcodeSpan(h.at), "%s reads %s through the async proxy, and with no fence.proxy.async it may miss the ordinary stores before it",
				f.opcode(h.at).name, f.place(stored)).note(f.addressSpan(stored), "the store")
			f.offerProxyFence(r, at, h)
		}
	}
}

func (f *function) fencesSharedProxy(at instrID) bool {
	op := f.opcode(at)
	return op.role == proxyFence && op.space != global && op.wordWith("async") != ""
}

// offerProxyFence puts the fence before the barrier that hands the data over, so that every writer executes it.
func (f *function) offerProxyFence(r report, stored instrID, h hit) {
	place := h.at
	for at := range f.between(stored, h.at, h.lap) {
		if f.role(at) == blockBarrier && f.alwaysBefore(at, h.at) {
			place = at
		}
	}
	f.insertBefore(r, place, "fence.proxy.async.shared::cta;")
}

// describedVariables returns the shared variables that each matrix instruction's descriptors
// are made from. It leaves out those that a bulk copy fills: a store there may be about something else.
func (f *function) describedVariables() map[instrID][]variableID {
	filled := map[variableID]bool{}
	for at := range f.each(setOf(bulkCopy, tensorCopy)) {
		if target, ok := f.findAccess(at, writing); ok && target.space == shared {
			filled[target.address.variable] = true
		}
	}
	described := map[instrID][]variableID{}
	for at := range f.each(setOf(warpgroupMultiply, tensorMultiply)) {
		for _, name := range [...]string{"adesc", "bdesc", "sdesc"} {
			if v := f.madeFrom(f.named(at, name), 0); v != 0 && !filled[v] && !filled[0] {
				described[at] = append(described[at], v)
			}
		}
	}
	return described
}

// madeFrom returns a shared variable whose address went into an operand, or 0.
func (f *function) madeFrom(o *operand, depth int) variableID {
	if v := f.valueOf(o).variable; f.variables[v].space == shared {
		return v
	}
	if !o.isRead() || depth == 2*maxProofDepth || !f.spend(4) {
		return 0
	}
	if at := f.writer(o.def); at != none && f.opcode(at).pure() {
		for _, source := range f.operands(at) {
			if source.is(written) {
				continue
			}
			source.flags = 0
			if v := f.madeFrom(&source, depth+1); v != 0 {
				return v
			}
		}
	}
	return 0
}
