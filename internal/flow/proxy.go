package flow

import (
	"slices"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
)

const missingProxyFence diag.Code = "missing-proxy-fence"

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
	filled := f.filledByCopies()
	for at := range f.each(setOf(store, atomic)) {
		stored, ok := f.sharedAccess(at, writing)
		if !ok {
			continue
		}
		h, found := f.find(search{from: at, advance: advance, anyThread: true, hazard: func(at instrID, _ phase, lap blockID) bool {
			if f.role(at) != bulkCopy && f.role(at) != tensorCopy {
				// If a copy fills the variable, the store may be about something else in it.
				return neverFences && !filled[0] && !filled[stored.address.variable] && f.describes(at, stored.address.variable)
			}
			source, ok := f.sharedAccess(at, reading)
			if ok && neverFences && f.role(at) == tensorCopy && !f.variables[source.address.variable].isDynamic() {
				source.bytes = max(source.bytes, f.variables[source.address.variable].size) // The tensor map knows how much.
			}
			return ok && f.touchesPending(stored, source, lap, neverFences)
		}})
		if found && f.first(missingProxyFence, stored.address.variable) {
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

// filledByCopies returns the shared variables that bulk copies write. Variable 0 stands for an unknown one.
func (f *function) filledByCopies() map[variableID]bool {
	filled := map[variableID]bool{}
	for at := range f.each(setOf(bulkCopy, tensorCopy)) {
		if target, ok := f.findAccess(at, writing); ok && target.space == shared {
			filled[target.address.variable] = true
		}
	}
	return filled
}

// describes reports whether a matrix instruction has a descriptor that is made from a variable.
func (f *function) describes(at instrID, v variableID) bool {
	return (f.role(at) == warpgroupMultiply || f.role(at) == tensorMultiply) &&
		slices.ContainsFunc([]string{"adesc", "bdesc", "sdesc"}, func(name string) bool { return f.madeFrom(f.named(at, name), 0) == v })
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
