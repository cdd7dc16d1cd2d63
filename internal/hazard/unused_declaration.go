package hazard

import (
	"strings"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
)

const unusedDeclaration diag.Code = "unused-declaration"

var unusedDeclarationRule = rule{codes: []diag.Code{unusedDeclaration}, run: hintUnused}

// hintUnused fades the registers, variables and labels of a function that nothing names.
func hintUnused(p *pass) {
	// Debug sections name labels and variables, and initial values name variables.
	hasDebugData := p.Module.Directive(".section").Exists()
	for _, symbol := range p.Unused {
		s, _ := isa.ParseSpace(symbol.Space())
		if (s == isa.Generic || !hasDebugData && s != isa.Global && s != isa.Const) && !looksGenerated(symbol) {
			p.report(diag.Hint, unusedDeclaration, symbol.Span(), "%s is never used", symbol.Name()).Fade()
		}
	}
	for _, l := range p.Labels {
		if !l.Used && !hasDebugData && l.Symbol.Kind() == index.Label && !looksGenerated(l.Symbol) {
			p.report(diag.Hint, unusedDeclaration, l.Symbol.Span(), "nothing branches to %s", l.Symbol.Name()).Fade()
		}
	}
}

// looksGenerated spares compiler output thousands of hints: it marks places with
// labels such as $L__tmp0, and declares a spare register in the braces of every call.
func looksGenerated(symbol index.Symbol) bool {
	return strings.HasPrefix(symbol.Name(), "$") || symbol.Scope().Kind() == index.BlockScope
}
