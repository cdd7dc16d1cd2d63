package inline

import (
	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/facts"
	"github.com/ptx-lsp/ptx-lsp/internal/hazard"
	"github.com/ptx-lsp/ptx-lsp/internal/ir"
)

// localHazards are the warnings of package hazard that no code around a template can make wrong.
// The others are about protocols, whose steps are usually in separate sites.
var localHazards = []diag.Code{
	"unset-register", "maybe-unset-register", "wrong-address-space",
	"out-of-bounds", "misaligned-access", "underaligned-variable", "shuffle-clamp",
}

// checkHazards follows values through a template that shares no name and no block with another.
// It would take the placeholder of an unknown constant for a value.
func (a *analysis) checkHazards(function *ir.Func) {
	effect := a.result.scopeEffect
	if function.Incomplete || effect.unpaired != (blocks{}) || len(effect.declares)+len(effect.borrows)+len(a.constants)+len(a.inherited) > 0 {
		return
	}
	for _, found := range hazard.Check(facts.Of(function), localHazards...) {
		if _, inside := a.inTemplate(found.Span); inside {
			a.candidates = append(a.candidates, a.translate(found))
		}
	}
}
