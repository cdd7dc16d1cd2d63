package hazard

import (
	"slices"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/ir"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
)

var tensorMemoryLeakRule = rule{codes: []diag.Code{diag.TensorMemoryLeak}, run: checkAllocations}

// checkAllocations reports tensor memory that a kernel can end without freeing.
func checkAllocations(p *pass) {
	for at := range p.Reachable(ir.Does(isa.DoTcgen05Alloc)) {
		checkFreed(p, at)
	}
}

func endsKernel(p *pass, at ir.InstrID) bool {
	return p.IsKernel && ir.Ends(p.Opcode(at))
}

func checkFreed(p *pass, alloc ir.InstrID) {
	// Another warp may be the one that frees it.
	own := p.Conditions(alloc)
	for at := range p.Reachable(isTcgen05Dealloc) {
		if !p.Implies(own, p.perThreadConditions(at)) {
			return
		}
	}
	h, found := p.find(search{from: alloc, advance: p.until(isTcgen05Dealloc), hazard: func(at ir.InstrID, _ phase, _ ir.BlockID) bool {
		return endsKernel(p, at) && (!p.Has(isTcgen05Dealloc) || !mayBeOneWarp(p, at, own))
	}})
	if found {
		p.warn(diag.TensorMemoryLeak, p.OpcodeSpan(alloc), "the kernel can end without a tcgen05.dealloc for this tensor memory, which PTX requires; later allocations can block or the launch can fail").
			Note(p.OpcodeSpan(h.at), "it ends here")
	}
}

// mayBeOneWarp reports whether an instruction is under a further condition that may leave other warps out.
func mayBeOneWarp(p *pass, at ir.InstrID, given []ir.Literal) bool {
	return slices.ContainsFunc(p.perThreadConditions(at), func(l ir.Literal) bool { return !slices.Contains(given, l) })
}
