package hazard

import (
	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/facts"
	"github.com/ptx-lsp/ptx-lsp/internal/ir"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
)

var missingProxyFenceRule = rule{codes: []diag.Code{diag.MissingProxyFence}, needs: ir.Either(isBulkOrTensorCopy, isWgmma, isTcgen05Producer), run: checkProxyFences}

// checkProxyFences reports ordinary stores that an operation of the async proxy reads with no fence between.
func checkProxyFences(p *pass) {
	neverFences := !p.Has(ir.IsCall) && !p.Has(fencesSharedProxy)
	filled := filledByCopies(p)
	for at := range p.Reachable(ir.Either(ir.IsStore, ir.IsAtomic)) {
		stored, ok := p.SharedAccess(at, facts.Writing)
		if !ok {
			continue
		}
		h, found := p.find(search{from: at, advance: p.until(fencesSharedProxy), anyThread: true, hazard: func(at ir.InstrID, _ phase, repeated ir.BlockID) bool {
			if !isBulkOrTensorCopy(p.Opcode(at)) {
				// If a copy fills the variable, the store may be about something else in it.
				return neverFences && !filled[0] && !filled[stored.Address.Variable] && describes(p, at, stored.Address.Variable)
			}
			source, ok := p.SharedAccess(at, facts.Reading)
			if ok && neverFences && isTensorCopy(p.Opcode(at)) && !p.Variables[source.Address.Variable].IsDynamic() {
				source.Bytes = max(source.Bytes, p.Variables[source.Address.Variable].Size) // The tensor map knows how much.
			}
			return ok && touchesPending(p, stored, source, repeated, neverFences)
		}})
		if found && p.isFirst(diag.MissingProxyFence, stored.Address.Variable) {
			r := p.warn(diag.MissingProxyFence, p.OpcodeSpan(h.at), "%s reads %s through the async proxy, and with no fence.proxy.async it may miss the ordinary stores before it",
				p.Opcode(h.at).Name, p.variableName(stored)).Note(p.addressSpan(stored), "the store")
			offerProxyFence(p, r, at, h)
		}
	}
}

func fencesSharedProxy(op *ir.Opcode) bool {
	return op.Action == isa.DoProxyFence && op.Space != isa.Global && op.Is(isa.AsyncProxy)
}

// offerProxyFence puts the fence before the barrier that hands the data over, so that every writer executes it.
func offerProxyFence(p *pass, r *diag.Finding, stored ir.InstrID, h hit) {
	place := h.at
	for at := range p.between(stored, h.at, h.repeated) {
		if isBlockBarrier(p.Opcode(at)) && p.AlwaysBefore(at, h.at) {
			place = at
		}
	}
	p.insertBefore(r, place, "fence.proxy.async.shared::cta;")
}

// filledByCopies returns the shared variables that bulk copies write. Variable 0 stands for an unknown one.
func filledByCopies(p *pass) map[ir.VariableID]bool {
	filled := map[ir.VariableID]bool{}
	for at := range p.Reachable(isBulkOrTensorCopy) {
		if target, ok := p.FindAccess(at, facts.Writing); ok && target.Space == isa.Shared {
			filled[target.Address.Variable] = true
		}
	}
	return filled
}
