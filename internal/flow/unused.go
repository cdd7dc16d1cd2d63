package flow

import (
	"strings"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

const (
	unusedDeclaration diag.Code = "unused-declaration"
	unreachableCode   diag.Code = "unreachable-code"
)

func (f *function) hintUnused() {
	// Debug sections name labels and variables, and initial values name variables.
	hasDebugData := f.ix.Directive(".section").Exists()
	for _, symbol := range f.declared {
		s := parseSpace(symbol.Space())
		if (s == generic || !hasDebugData && s != global && s != constant) && !looksGenerated(symbol) {
			f.fade(unusedDeclaration, symbol.Span(), "%s is never used", symbol.Name())
		}
	}
	for _, l := range f.labels {
		if !l.used && !hasDebugData && l.symbol.Kind() == index.Label && !looksGenerated(l.symbol) {
			f.fade(unusedDeclaration, l.symbol.Span(), "nothing branches to %s", l.symbol.Name())
		}
	}
}

// looksGenerated spares compiler output thousands of hints: it marks places with
// labels such as $L__tmp0, and declares a spare register in the braces of every call.
func looksGenerated(symbol index.Symbol) bool {
	return strings.HasPrefix(symbol.Name(), "$") || symbol.Scope().Kind() == index.BlockScope
}

// hintUnreachable fades each run of instructions that no path leads to. One of
// only branches and returns is left alone: compilers put those after a trap or a branch.
func (f *function) hintUnreachable() {
	for at, end := instrID(0), f.impliedReturn(); at < end; at++ {
		first, works := at, false
		for ; at < end && !f.blocks[f.blockOf(at)].reachable(); at++ {
			works = works || !f.endsBlock(at)
		}
		if works {
			span := syntax.Span{Start: int(f.instructions[first].start), End: f.statement(at - 1).Span().End}
			f.fade(unreachableCode, span, "no path leads to this code")
		}
	}
}
