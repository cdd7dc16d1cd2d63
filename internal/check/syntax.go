package check

import (
	"fmt"
	"iter"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/spell"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

const (
	missingSemicolon diag.Code = "missing-semicolon"
	unknownDirective diag.Code = "unknown-directive"
)

// broken reports the syntax error of a statement, and nothing else about it.
func (c *checker) broken(s syntax.Node) {
	err := s.Err()
	r := c.errorf(diag.Code(err.Code), err.Span, "%s", err.Message)
	if r.finding == nil {
		return
	}
	written := c.ix.File().Slice(err.Span)
	switch {
	case r.finding.Code == unknownDirective:
		r.suggest(err.Span, spell.Nearest(written, directiveNames(^isa.Place(0))))
	case err.Fix == nil:
		c.explainHabit(r, s)
	case err.Fix.Text == "":
		r.certainFix("Remove it", *err.Fix)
	case err.Fix.Span.Start < err.Fix.Span.End:
		r.certainFix(fmt.Sprintf("Change to %q", err.Fix.Text), *err.Fix)
	case err.Fix.Text == ";":
		r.certainFix(`Add ";"`, *err.Fix)
	default:
		r.fix(fmt.Sprintf("Add %q", err.Fix.Text), *err.Fix)
	}
}

// swallowsNextLine reports an instruction without operands and without its
// semicolon. It parses, with a following "ret;" as its operand.
func (c *checker) swallowsNextLine(s syntax.Node) bool {
	opcode := s.Child(syntax.Opcode)
	operand := opcode.Next()
	if operand.Kind() != syntax.Name || operand.Next().Exists() {
		return false
	}
	gap := s.Text()[opcode.Span().End-s.Span().Start : operand.Span().Start-s.Span().Start]
	if !strings.Contains(gap, "\n") || isa.LookupOp(operand.Text()) == nil {
		return false
	}
	if _, declared := c.lookup(operand); declared {
		return false
	}
	c.errorf(missingSemicolon, lastWord(opcode), `missing ";" at the end of the statement`).certainFix(`Add ";"`, diag.Insert(opcode.Span().End, ";"))
	return true
}

func directiveNames(places isa.Place) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, directive := range isa.Directives(places) {
			if !yield(directive.Name) {
				return
			}
		}
	}
}
