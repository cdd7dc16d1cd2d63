package inline

import (
	"context"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/hazard"
)

// localHazards are the warnings of package hazard that no code around a template can make wrong.
// The others are about protocols, whose steps are usually in separate statements.
var localHazards = map[diag.Code]bool{
	"unset-register": true, "maybe-unset-register": true, "wrong-address-space": true,
	"out-of-bounds": true, "misaligned-access": true, "underaligned-variable": true, "shuffle-clamp": true,
}

// checkHazards follows values through a template that shares no name and no block with another.
// It would take the placeholder of an unknown constant for a value.
func (a *analysis) checkHazards() {
	effect := a.result.scopeEffect
	if len(effect.declares)+len(effect.borrows)+effect.opens+effect.closes+len(a.constants)+len(a.inherited) > 0 {
		return
	}
	findings, _ := hazard.Findings(context.Background(), a.index) // It fails only when cancelled.
	for _, found := range findings {
		if _, inside := a.inTemplate(found.Span); inside && localHazards[found.Code] {
			a.candidates = append(a.candidates, a.translate(found))
		}
	}
}
