package hazard

import (
	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/ir"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

const unreachableCode diag.Code = "unreachable-code"

var unreachableCodeRule = rule{codes: []diag.Code{unreachableCode}, run: hintUnreachable}

// hintUnreachable fades each run of instructions that no path leads to. One of
// only branches and returns is left alone: compilers put those after a trap or a branch.
func hintUnreachable(p *pass) {
	for at, end := ir.InstrID(0), p.ImpliedReturn(); at < end; at++ {
		first, works := at, false
		for ; at < end && !p.Blocks[p.BlockOf(at)].Reachable(); at++ {
			works = works || !p.EndsBlock(at)
		}
		if works {
			span := syntax.Span{Start: p.Start(first), End: p.Statement(at - 1).Span().End}
			p.report(diag.Hint, unreachableCode, span, "no path leads to this code").Fade()
		}
	}
}
