package check

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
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
	if r.Finding == nil {
		return
	}
	written := c.Index.File().Slice(err.Span)
	switch {
	case r.Code == unknownDirective:
		r.Suggest(err.Span, spell.Nearest(written, directiveNames(^isa.Place(0)))...)
	case err.Fix == nil:
		c.explainHabit(r, s)
	case err.Fix.Text == "":
		r.CertainFix("Remove it", *err.Fix)
	case err.Fix.Span.Start < err.Fix.Span.End:
		// Outside an address, "a -1" is as likely to lack a comma as a "+".
		r.offer(written != "-" || c.isOffset(err.Span), fmt.Sprintf("Change to %q", err.Fix.Text), *err.Fix)
	case err.Fix.Text == ";":
		r.offer(!c.isNoInstruction(s) && !c.isNoInstruction(s.Next()), `Add ";"`, *err.Fix)
	default:
		r.Fix(fmt.Sprintf("Add %q", err.Fix.Text), *err.Fix)
	}
}

func (c *checker) isOffset(minus syntax.Span) bool {
	return slices.ContainsFunc(c.Index.File().Path(minus.Start), func(n syntax.Node) bool {
		return n.Kind() == syntax.Address || n.Kind() == syntax.Element || n.Kind() == syntax.Initializer
	})
}

// isNoInstruction recognises prose, and the last operand of a statement that lacks a comma before its line break.
func (c *checker) isNoInstruction(s syntax.Node) bool {
	return s.Kind() == syntax.Instruction && c.reader.InstructionIn(c.scope, s).Spelling.Op == nil
}

// swallowsNextLine reports an instruction without operands and without its
// semicolon. It parses, with a following "ret;" as its operand.
func (c *checker) swallowsNextLine(in sem.Instruction) bool {
	s, opcode, operand := in.Statement, in.Opcode, in.At(0)
	if !operand.IsName() || in.At(1).Exists() {
		return false
	}
	gap := s.Text()[opcode.Span().End-s.Span().Start : operand.Span().Start-s.Span().Start]
	if !strings.Contains(gap, "\n") || isa.LookupOp(operand.Text()) == nil {
		return false
	}
	if _, declared := c.lookup(operand.Node); declared {
		return false
	}
	c.errorf(missingSemicolon, lastWord(opcode), `missing ";" at the end of the statement`).CertainFix(`Add ";"`, diag.Insert(opcode.Span().End, ";"))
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
