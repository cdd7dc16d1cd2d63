package flow

import "github.com/ptx-lsp/ptx-lsp/internal/diag"

const unsynchronizedMbarrier diag.Code = "unsynchronized-mbarrier"

// checkBarrierSetup reports an mbarrier that one thread can use before another has initialised it.
func (f *function) checkBarrierSetup() {
	r := f.racing()
	r.lockstep = false
	advance := func(at instrID, p phase) phase {
		if _, isUse := f.findAccess(at, onMbarrier); isUse && f.role(at) != barrierWait {
			return p // The thread that sets it up may use it at once.
		}
		if f.role(at) == elect {
			return p // It chooses the thread that goes on.
		}
		return r.synchronize(at, p)
	}
	for at := range f.each(setOf(barrierInit)) {
		setup, ok := f.sharedAccess(at, onMbarrier)
		if !ok {
			continue
		}
		early := func(at instrID, p phase, lap blockID) (access, witness, bool) {
			use, ok := f.sharedAccess(at, onMbarrier)
			if !ok || f.role(at) == barrierInit {
				return use, witness{}, false
			}
			w, found := r.findThreads(setup, use, lap, p == warpMet, r.mayBeAlone())
			return use, w, found
		}
		h, found := f.find(search{from: at, advance: advance, anyThread: true, hazard: func(at instrID, p phase, lap blockID) bool {
			_, _, found := early(at, p, lap)
			return found
		}})
		if !found || !f.first(unsynchronizedMbarrier, setup.address.variable) {
			continue
		}
		use, w, _ := early(h.at, h.phase, h.lap)
		report := f.warn(unsynchronizedMbarrier, f.addressSpan(use), "thread %d can use the mbarrier in %s before thread %d has initialised it, so it can hang or pass too early",
			w.second.thread, f.place(use), w.first.thread)
		report.note(f.opcodeSpan(at), "thread %d initialises it here, and no barrier follows", w.first.thread)
		f.offerBarrier(report, at, h.at)
	}
}
