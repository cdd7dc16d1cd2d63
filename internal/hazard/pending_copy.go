package hazard

import (
	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/facts"
	"github.com/ptx-lsp/ptx-lsp/internal/ir"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

var pendingCopyRule = rule{codes: []diag.Code{diag.MissingWait, diag.SharedRace}, needs: copiesAsynchronously, run: checkCopies}

var (
	copiesAsynchronously = ir.Either(ir.Does(isa.DoAsyncCopy), isBulkOrTensorCopy)
	waitsForAsyncCopies  = ir.Plays(isa.AsyncCopyProtocol, isa.StepWait)
)

// checkCopies reports the use of shared memory that an asynchronous copy may still be using.
func checkCopies(p *pass) {
	r := newRaceFinder(p)
	for at := range p.Reachable(copiesAsynchronously) {
		switch target, ok := p.SharedAccess(at, facts.Writing); {
		case !ok:
			checkBulkSource(p, at)
		case p.Action(at) == isa.DoAsyncCopy:
			r.checkAsyncCopy(target)
		default:
			checkBulkCopy(p, target)
		}
	}
}

// touchesPending reports whether an instruction touches what an unfinished operation uses.
// If the function never waits at all, it is enough that it may.
func touchesPending(p *pass, pending, later facts.Access, repeated ir.BlockID, neverWaits bool) bool {
	if later.Address.Variable != pending.Address.Variable {
		return false
	}
	return p.samples.Overlaps(pending, later, repeated) || neverWaits && !p.Variables[later.Address.Variable].IsDynamic() && !p.samples.Apart(pending, later, repeated)
}

func (r raceFinder) checkAsyncCopy(target facts.Access) {
	advance := func(at ir.InstrID, ph phase) phase {
		if ph == landed {
			if r.synchronize(at, 0) != 0 {
				return settled
			}
			return ph
		}
		if op := r.Opcode(at); usesMbarrier(op) && !expectsBytes(op) {
			return settled // An mbarrier can track the copy.
		}
		if ph = advanceGroup(r.pass, at, ph, isa.AsyncCopyProtocol); ph == settled && waitsForAsyncCopies(r.Opcode(at)) && !r.mayBeAlone() {
			return landed
		}
		return ph
	}
	loop, neverWaits := r.LoopOf(target.At), !r.Has(ir.Either(waitsForAsyncCopies, ir.WaitsOnMbarrier, ir.IsCall))
	hazard := func(at ir.InstrID, ph phase, repeated ir.BlockID) bool {
		if !ir.IsPlainAccess(r.Opcode(at)) {
			return neverWaits && describes(r.pass, at, target.Address.Variable)
		}
		later, ok := r.SharedAccess(at, facts.Touching)
		switch {
		case !ok:
			return false
		case ph == landed:
			_, _, found := r.conflict(target, hit{at, 0, repeated})
			return found
		case ph&waitedPast != 0 && !r.InLoop(r.BlockOf(at), loop) && !r.Invariant(target.Address.Term, loop):
			return false // The address is known for the loop's first iteration, and the count for its last.
		default:
			return touchesPending(r.pass, target, later, repeated, neverWaits)
		}
	}
	h, found := r.find(search{from: target.At, advance: advance, hazard: hazard, anyThread: true})
	switch {
	case !found:
	case h.phase == landed:
		later, w, _ := r.conflict(target, hit{h.at, 0, h.repeated})
		r.reportRace(target, later, w)
	case r.isFirst(diag.MissingWait, variableInBlock{r.BlockOf(h.at), target.Address.Variable}):
		r.warn(diag.MissingWait, touchSpan(r.pass, h.at), "a cp.async into this part of %s may still be in flight, so the data is unpredictable: %s",
			r.variableName(target), whyPending(h.phase, "cp.async")).Note(r.OpcodeSpan(target.At), "the copy")
	}
}

func checkBulkCopy(p *pass, target facts.Access) {
	if op := p.Opcode(target.At); op.Is(isa.Multicast) || p.Has(mapsToPeer) {
		return
	}
	neverWaits := !p.Has(ir.Either(ir.WaitsOnMbarrier, ir.IsCall))
	fillsAll := target.Address.IsExact() && target.Bytes == p.Variables[target.Address.Variable].Size
	h, found := p.find(search{from: target.At, advance: p.until(ir.WaitsOnMbarrier), anyThread: true, hazard: func(at ir.InstrID, _ phase, repeated ir.BlockID) bool {
		if !ir.IsPlainAccess(p.Opcode(at)) {
			return (neverWaits || fillsAll) && describes(p, at, target.Address.Variable)
		}
		later, ok := p.SharedAccess(at, facts.Touching)
		return ok && touchesPending(p, target, later, repeated, neverWaits)
	}})
	if found {
		p.warn(diag.MissingWait, touchSpan(p, h.at), "a bulk copy into this part of %s may still be in flight, so the data is unpredictable: nothing has waited on its mbarrier since",
			p.variableName(target)).Note(p.OpcodeSpan(target.At), "the copy")
	}
}

// checkBulkSource reports a store into shared memory that a bulk copy may still be reading.
func checkBulkSource(p *pass, copying ir.InstrID) {
	source, ok := p.SharedAccess(copying, facts.Reading)
	if !ok || !p.Opcode(copying).Is(isa.InBulkGroup) {
		return
	}
	h, found := p.find(search{from: copying, advance: p.until(ir.Does(isa.DoBulkWait)), anyThread: true, hazard: func(at ir.InstrID, _ phase, repeated ir.BlockID) bool {
		later, ok := p.SharedAccess(at, facts.Writing)
		return ok && ir.IsPlainAccess(p.Opcode(at)) && touchesPending(p, source, later, repeated, false)
	}})
	if found && p.isFirst(diag.MissingWait, variableInBlock{p.BlockOf(h.at), source.Address.Variable}) {
		p.warn(diag.MissingWait, touchSpan(p, h.at), "a bulk copy may still be reading this part of %s, so it can send the new data: no cp.async.bulk.wait_group has come since",
			p.variableName(source)).Note(p.OpcodeSpan(copying), "the copy")
	}
}

// touchSpan returns the address through which an instruction touches shared memory, or else its opcode.
func touchSpan(p *pass, at ir.InstrID) syntax.Span {
	if a, ok := p.SharedAccess(at, facts.Touching); ok {
		return p.addressSpan(a)
	}
	return p.OpcodeSpan(at)
}
