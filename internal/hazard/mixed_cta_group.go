package hazard

import (
	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/ir"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
)

const mixedCtaGroup diag.Code = "mixed-cta-group"

var mixedCtaGroupRule = rule{codes: []diag.Code{mixedCtaGroup}, run: checkCtaGroups}

// checkCtaGroups reports the first tcgen05 instruction whose .cta_group differs from those before.
func checkCtaGroups(p *pass) {
	first := ir.InstrID(ir.None)
	for at := range p.Reachable(func(op *ir.Opcode) bool { return ctaGroup(op) != 0 }) {
		if first == ir.None {
			first = at
		}
		if group, earlier := ctaGroup(p.Opcode(at)), ctaGroup(p.Opcode(first)); group != earlier {
			p.warn(mixedCtaGroup, p.OpcodeSpan(at), "this instruction has .cta_group::%d, but all tcgen05 instructions of a kernel must agree, and ptxas refuses to compile the mixture", group).
				Note(p.OpcodeSpan(first), "this one has .cta_group::%d", earlier)
			return
		}
	}
}

func ctaGroup(op *ir.Opcode) int {
	if op.Protocol != isa.Tcgen05Protocol {
		return 0
	}
	return op.CTAGroup
}
