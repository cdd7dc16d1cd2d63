package hazard

import (
	"slices"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/facts"
	"github.com/ptx-lsp/ptx-lsp/internal/ir"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
)

const localArray diag.Code = "local-array"

var localArrayRule = rule{codes: []diag.Code{localArray}, run: advice(checkLocalArrays)}

// leastStackBytes is the size from which an array would crowd the registers, and is likely meant to be in memory.
const leastStackBytes = 256

// checkLocalArrays reports a small array that its index keeps out of the registers.
// A loop's counter does not count, since ptxas may unroll the loop.
func checkLocalArrays(p *pass) {
	isSmall := func(v *ir.Variable) bool { return v.Space == isa.Local && v.Size < leastStackBytes }
	if !slices.ContainsFunc(p.Variables, func(v ir.Variable) bool { return isSmall(&v) }) {
		return
	}
	for a := range p.Accesses() {
		if !isSmall(&p.Variables[a.Address.Variable]) || a.Address.IsExact() || a.Address.Is(facts.Rounded) || !a.Address.Is(facts.Opaque|facts.Varies) {
			continue
		}
		if !mayBeRare(p, a.At) && p.isFirst(localArray, a.Address.Variable) {
			p.advise(localArray, p.addressSpan(a), "this index is known only at run time, so %s stays in local memory and not in registers", p.variableName(a))
		}
	}
}
