package hazard

import (
	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/facts"
	"github.com/ptx-lsp/ptx-lsp/internal/ir"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/sample"
)

var unsynchronizedMbarrierRule = rule{codes: []diag.Code{diag.UnsynchronizedMbarrier}, run: checkBarrierSetup}

// checkBarrierSetup reports an mbarrier that one thread can use before another has initialised it.
func checkBarrierSetup(p *pass) {
	r := newRaceFinder(p)
	r.lockstep = false
	advance := func(at ir.InstrID, ph phase) phase {
		if _, isUse := p.FindAccess(at, facts.OnMbarrier); isUse && !ir.WaitsOnMbarrier(p.Opcode(at)) {
			return ph // The thread that sets it up may use it at once.
		}
		if p.Action(at) == isa.DoElect {
			return ph // It chooses the thread that goes on.
		}
		return r.synchronize(at, ph)
	}
	for at := range p.Reachable(ir.Does(isa.DoMbarrierInit)) {
		setup, ok := p.SharedAccess(at, facts.OnMbarrier)
		if !ok {
			continue
		}
		early := func(at ir.InstrID, ph phase, repeated ir.BlockID) (facts.Access, sample.Witness, bool) {
			use, ok := p.SharedAccess(at, facts.OnMbarrier)
			if !ok || p.Action(at) == isa.DoMbarrierInit {
				return use, sample.Witness{}, false
			}
			w, found := r.findThreads(setup, use, repeated, ph == warpMet, r.mayBeAlone())
			return use, w, found
		}
		h, found := p.find(search{from: at, advance: advance, anyThread: true, hazard: func(at ir.InstrID, ph phase, repeated ir.BlockID) bool {
			_, _, found := early(at, ph, repeated)
			return found
		}})
		if !found || !p.isFirst(diag.UnsynchronizedMbarrier, setup.Address.Variable) {
			continue
		}
		use, w, _ := early(h.at, h.phase, h.repeated)
		report := p.warn(diag.UnsynchronizedMbarrier, p.addressSpan(use), "thread %d can use the mbarrier in %s before thread %d has initialised it, so it can hang or pass too early",
			w.Second.Thread, p.variableName(use), w.First.Thread)
		report.Note(p.OpcodeSpan(at), "thread %d initialises it here, and no barrier follows", w.First.Thread)
		offerBarrier(p, report, at, h.at)
	}
}
