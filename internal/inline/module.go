package inline

import (
	"context"
	"regexp"
	"slices"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/hazard"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// checkModule judges a string that holds a whole module, for the target that it names.
func (a *analysis) checkModule() {
	isOpen := len(a.braces.opening) > 0 || !a.hasFinishedBody()
	if isOpen { // The program may add the rest.
		a.holes = append(a.holes, syntax.Span{Start: len(a.text), End: len(a.text) + 1})
	}
	findings := a.findings(a.platform)
	if placeholders := a.placeholdersIn(findings); len(placeholders) > 0 {
		a.holes = append(a.holes, placeholders...)
		slices.SortFunc(a.holes, func(a, b syntax.Span) int { return a.Start - b.Start })
		findings = a.findings(a.platform)
	}
	a.result.hasCode, a.result.isPartial = true, len(a.holes) > 0
	const largestOnKeystroke = 32 << 10
	if len(a.holes) > 0 {
		findings = slices.DeleteFunc(findings, a.mayBeMended)
	} else if countErrors(findings) == 0 && len(a.text) <= largestOnKeystroke {
		hazards, _ := hazard.Findings(context.Background(), a.index) // It fails only when cancelled.
		findings = append(findings, hazards...)
	}
	for _, found := range findings {
		a.candidates = append(a.candidates, a.translate(found))
	}
}

var placeholder = regexp.MustCompile(`^[\w.%$]*[A-Z]{3}\w*$`)

// placeholdersIn returns the wrong words in capitals, which a program is likely to replace out of sight.
func (f *fragment) placeholdersIn(findings []diag.Finding) (spans []syntax.Span) {
	for _, found := range findings {
		if found.Severity == diag.Error && !isMisspelling(found) && placeholder.MatchString(f.bare.Slice(found.Span)) {
			spans = append(spans, found.Span)
		}
	}
	return spans
}

func (f *fragment) hasFinishedBody() bool {
	for function := range f.index.Functions() {
		if function.Brace().Exists() {
			return true
		}
	}
	return false
}

// mayBeMended reports whether some filling of the holes could make a finding wrong.
// A hole can hold the head of a function or a directive, which only an instruction does not depend on.
func (f *fragment) mayBeMended(found diag.Finding) bool {
	return f.bare.StatementAt(found.Span.Start).Kind() != syntax.Instruction ||
		f.index.ScopeAt(found.Span.Start).Outermost().Kind() != index.FunctionScope
}
