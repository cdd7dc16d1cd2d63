package flow

import (
	"slices"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
)

const (
	tensorMemoryLeak diag.Code = "tensor-memory-leak"
	mixedCtaGroup    diag.Code = "mixed-cta-group"
)

func (f *function) checkTensorMemory() {
	f.checkCtaGroups()
	for at := range f.each(setOf(tensorAlloc, tensorLoad, tensorStore, tensorMultiply)) {
		switch f.role(at) {
		case tensorAlloc:
			f.checkFreed(at)
		case tensorLoad:
			f.checkTensorLoad(at)
		case tensorStore:
			f.checkTensorWrite(at, tensorStoreWait, setOf(tensorLoad, tensorMultiply), "no tcgen05.wait::st has come since")
		default:
			f.checkTensorWrite(at, barrierWait, setOf(tensorLoad), "nothing has waited on the mbarrier of a tcgen05.commit since")
		}
	}
}

func (f *function) checkCtaGroups() {
	first := instrID(none)
	for at := range f.each(allRoles) {
		group := f.opcode(at).ctaGroup
		switch {
		case group == "":
		case first == none:
			first = at
		case group != f.opcode(first).ctaGroup:
			f.warn(mixedCtaGroup, f.opcodeSpan(at), "this instruction has .%s, but all tcgen05 instructions of a kernel must agree, and ptxas refuses to compile the mixture", group).
				note(f.opcodeSpan(first), "this one has .%s", f.opcode(first).ctaGroup)
			return
		}
	}
}

func (f *function) endsKernel(at instrID) bool {
	return f.isKernel && (f.role(at) == leave || f.role(at) == exitThread)
}

func (f *function) checkFreed(alloc instrID) {
	// Another warp may be the one that frees it.
	own := f.conditions(alloc)
	for at := range f.each(setOf(tensorFree)) {
		theirs := slices.DeleteFunc(f.conditions(at), func(l literal) bool { return !f.values[l.def].is(mayVary) })
		if !f.implies(own, theirs) {
			return
		}
	}
	h, found := f.find(search{from: alloc, advance: f.until(tensorFree), hazard: func(at instrID, _ phase, _ blockID) bool {
		return f.endsKernel(at) && (!f.has(tensorFree) || !f.mayBeOneWarp(at, own))
	}})
	if found {
		f.warn(tensorMemoryLeak, f.opcodeSpan(alloc), "the kernel can end without a tcgen05.dealloc for this tensor memory, which PTX requires; later allocations can block or the launch can fail").
			note(f.opcodeSpan(h.at), "it ends here")
	}
}

// mayBeOneWarp reports whether an instruction is under a further condition that may leave other warps out.
func (f *function) mayBeOneWarp(at instrID, given []literal) bool {
	return slices.ContainsFunc(f.conditions(at), func(l literal) bool { return f.values[l.def].is(mayVary) && !slices.Contains(given, l) })
}

// tensorAddress returns the tensor memory that an instruction loads, stores or accumulates in.
func (f *function) tensorAddress(at instrID) *operand {
	if o := f.named(at, "taddr"); o != &missingOperand {
		return o
	}
	return f.named(at, "d")
}

func (f *function) sameColumns(first, second instrID, lap blockID) bool {
	a := f.tensorAddress(first)
	return f.sameOperand(a, f.tensorAddress(second), 0) && (lap == none || f.invariant(f.valueOf(a).term, lap, 0))
}

// checkTensorLoad reports a tcgen05.ld whose columns are overwritten or given up before its wait.
// Reading its registers early is not itself wrong: the hardware keeps that dependency.
func (f *function) checkTensorLoad(load instrID) {
	advance := f.until(tensorLoadWait)
	h, found := f.find(search{from: load, advance: advance, hazard: func(at instrID, _ phase, lap blockID) bool {
		r := f.role(at)
		return r == tensorFree || r == tensorMultiply && f.sameColumns(load, at, lap) || f.endsKernel(at) && !f.has(tensorLoadWait)
	}})
	if !found || !f.first(missingWait, h.at) {
		return
	}
	// The wait belongs before the first use, if that comes earlier.
	place := h.at
	if use, ok := f.find(search{from: load, advance: advance, hazard: func(at instrID, _ phase, _ blockID) bool {
		return slices.ContainsFunc(f.operands(at), func(o operand) bool { return o.isRead() && f.writer(o.def) == load })
	}}); ok && f.precedes(use.at, h.at) {
		place = use.at
	}
	r := f.warn(missingWait, f.opcodeSpan(place), "no tcgen05.wait::ld follows the tcgen05.ld before its tensor memory is overwritten or given up, so it may load other data")
	if r.note(f.opcodeSpan(load), "the load"); place != h.at {
		r.note(f.opcodeSpan(h.at), "the memory is overwritten or given up by this point")
	}
	if f.blockOf(place) == f.blockOf(load) {
		f.insertBefore(r, place, "tcgen05.wait::ld.sync.aligned;")
	}
}

// checkTensorWrite reports the use of columns that an asynchronous instruction may still be writing.
func (f *function) checkTensorWrite(write instrID, wait role, users roleSet, why string) {
	h, found := f.find(search{from: write, advance: f.until(wait), anyThread: true, hazard: func(at instrID, _ phase, lap blockID) bool {
		return users.has(f.role(at)) && f.sameColumns(write, at, lap)
	}})
	if found {
		f.warn(missingWait, f.opcodeSpan(h.at), "the %s into this tensor memory may still be running, so the data is unpredictable: %s", f.opcode(write).name, why).
			note(f.opcodeSpan(write), "started here")
	}
}
