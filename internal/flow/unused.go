package flow

import (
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
		if s := parseSpace(symbol.Space()); s == generic || !hasDebugData && s != global && s != constant {
			f.fade(unusedDeclaration, symbol.Span(), "%s is never used", symbol.Name())
		}
	}
	for _, l := range f.labels {
		if !l.used && !hasDebugData && l.symbol.Kind() == index.Label {
			f.fade(unusedDeclaration, l.symbol.Span(), "nothing branches to %s", l.symbol.Name())
		}
	}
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
