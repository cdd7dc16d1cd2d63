package check

import (
	"strings"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

func (c *checker) brace(s syntax.Node) {
	opens := s.Kind() == syntax.BlockOpen
	switch fault := c.Index.Fault(s); {
	case fault == index.TooDeep:
		c.errorf("too-deep", s.Span(), "blocks are nested more than 1000 deep")
	case opens && c.scope.Kind() == index.BlockScope && !c.inBody:
		c.errorf(misplacedStatement, s.Span(), "a section holds no blocks")
	case fault == index.Paired || c.options.Fragment:
	case !opens:
		c.errorf(diag.UnbalancedBrace, s.Span(), `this "}" closes nothing`).atMost(mostRepeats, "}").Fix(`Remove "}"`, diag.Replace(s.Span(), ""))
	case c.inFunction && c.function.Broken():
	case c.inFunction:
		c.errorf(misplacedStatement, s.Span(), `the header before this body ends with ";", which makes it a prototype`).
			CertainFix(`Remove ";"`, diag.Replace(lastWord(c.function.Declaration()), ""))
	case !c.headerless && !c.previous().Broken():
		c.errorf(misplacedStatement, s.Span(), "a block belongs in the body of a function")
	}
}

// closed reports the missing "}" of a function or section, once however many blocks are open.
func (c *checker) closed(scope index.Scope) {
	if !scope.Unclosed() || c.options.Fragment || c.endsInComment {
		return
	}
	if !scope.Brace().Exists() {
		c.errorf(diag.UnbalancedBrace, lastWord(c.statement), `missing a body in "{ }"`)
		return
	}
	r := c.errorf(diag.UnbalancedBrace, scope.Brace().Span(), `missing "}"`)
	if r.Finding == nil {
		return
	}
	file := c.Index.File()
	if open := c.unclosedByIndentation(scope); open.Exists() {
		r.Span = open.Span()
		r.Append(": this block is never closed")
		return
	}
	last := file.StatementBefore(scope.Span().End)
	r.Span = lastWord(last)
	r.Append(" after this statement").Note(scope.Brace().Span(), "opened here").
		Fix(`Add "}"`, diag.Insert(last.Span().End, diag.LineBreak(file)+"}"))
}

// unclosedByIndentation finds the first "{" whose "}" is indented less, and so belongs to an outer block.
func (c *checker) unclosedByIndentation(scope index.Scope) (open syntax.Node) {
	const longestLine = 1000
	file := c.Index.File()
	indentation := func(n syntax.Node) int {
		chunk := file.Chunk(file.ChunkAt(n.Span().Start))
		before := chunk.Text()[:n.Span().Start-chunk.Span().Start]
		before = before[max(0, len(before)-longestLine):]
		line := before[strings.LastIndexByte(before, '\n')+1:]
		return len(line) - len(strings.TrimLeft(line, " \t"))
	}
	var stack []syntax.Node
	for s := range scope.Statements() {
		if s.Kind() == syntax.BlockOpen {
			if c.adviceBudget--; c.adviceBudget < 0 {
				break
			}
			stack = append(stack, s)
		} else if s.Kind() == syntax.BlockClose && len(stack) > 0 {
			open, stack = stack[len(stack)-1], stack[:len(stack)-1]
			if indentation(s) < indentation(open) {
				return open
			}
		}
	}
	return syntax.Node{}
}

func lastWord(n syntax.Node) (last syntax.Span) {
	for word := range n.Words() {
		last = word.Span
	}
	return last
}
