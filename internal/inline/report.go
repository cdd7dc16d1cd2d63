package inline

import (
	"fmt"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/inline/cxx"
	"github.com/ptx-lsp/ptx-lsp/internal/phrase"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// A candidate is a finding as far as its statement alone can tell.
type candidate struct {
	diag.Finding
	needsAllAlternatives bool

	// confirm, if not nil, decides in each place whether the finding holds, and may reword it.
	// It is cached with the result, and so must not capture the analysis.
	confirm func(*surroundings, *diag.Finding) bool
}

func (a *analysis) report(severity diag.Severity, code diag.Code, at cxx.Span, format string, args ...any) *candidate {
	c := &candidate{Finding: diag.Finding{Code: code, Severity: severity, Span: syntax.Span(at), Message: fmt.Sprintf(format, args...)}}
	a.candidates = append(a.candidates, c)
	return c
}

func (c *candidate) sameAs(other *candidate) bool {
	return c.Code == other.Code && c.Span == other.Span
}

func (c *candidate) note(at cxx.Span, message string) *candidate {
	c.Notes = append(c.Notes, diag.Note{Span: syntax.Span(at), Message: message})
	return c
}

func (c *candidate) fix(title string, edits ...syntax.Edit) *candidate {
	c.Fixes = append(c.Fixes, diag.Fix{Title: title, Edits: edits})
	return c
}

// certainFix offers the only plausible repair, which `check --fix` applies.
func (c *candidate) certainFix(title string, edits ...syntax.Edit) *candidate {
	c.Fixes = append(c.Fixes, diag.Fix{Title: title, Edits: edits, Certain: true})
	return c
}

func replace(at cxx.Span, text string) syntax.Edit { return diag.Replace(syntax.Span(at), text) }

// binding shows an operand as it is written, such as "=r"(x), on one short line.
func (f *fragment) binding(number int) string {
	operand := f.statement.Operands[number]
	return fmt.Sprintf("%q(%s)", operand.Constraint.Value, clip(cxx.OneLine(operand.Expression.In(f.source)), 60))
}

// describe names an operand in a message: %1, "r"(x),
func (f *fragment) describe(number int) string {
	return operandName(number) + ", " + f.binding(number) + ","
}

func clip(text string, most int) string { return phrase.Clip(text, most, "…") }

// uncertain leaves all fixes to the user.
func (c *candidate) uncertain() *candidate {
	for i := range c.Fixes {
		c.Fixes[i].Certain = false
	}
	return c
}
