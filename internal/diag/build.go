package diag

import (
	"fmt"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/phrase"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// New starts a finding, which the methods of [Finding] complete:
//
//	diag.New(diag.Error, code, at, "%s is not declared", name).Note(later, "declared later, here").Fix(title, edit)
//
// They do nothing on a nil *Finding, so a rule need not know whether its finding is wanted.
func New(severity Severity, code Code, at syntax.Span, format string, args ...any) *Finding {
	return &Finding{Code: code, Severity: severity, Span: at, Message: fmt.Sprintf(format, args...)}
}

// List collects findings.
type List []Finding

// Add is [New] for a finding in the list. The result is valid until the next Add.
func (l *List) Add(severity Severity, code Code, at syntax.Span, format string, args ...any) *Finding {
	*l = append(*l, *New(severity, code, at, format, args...))
	return &(*l)[len(*l)-1]
}

// Append extends the message.
func (f *Finding) Append(format string, args ...any) *Finding {
	if f != nil {
		f.Message += fmt.Sprintf(format, args...)
	}
	return f
}

// Note points at another party.
func (f *Finding) Note(at syntax.Span, format string, args ...any) *Finding {
	if f != nil {
		f.Notes = append(f.Notes, Note{Span: at, Message: fmt.Sprintf(format, args...)})
	}
	return f
}

// Fade marks the span as unused or unreachable.
func (f *Finding) Fade() *Finding {
	if f != nil {
		f.Faded = true
	}
	return f
}

// Fix offers a repair for the user to choose. It is never applied unasked.
func (f *Finding) Fix(title string, edits ...syntax.Edit) *Finding {
	return f.offer(title, edits, false)
}

// CertainFix offers a repair that keeps the meaning or is certainly what was meant.
// `check --fix` applies it.
func (f *Finding) CertainFix(title string, edits ...syntax.Edit) *Finding {
	return f.offer(title, edits, true)
}

func (f *Finding) offer(title string, edits []syntax.Edit, certain bool) *Finding {
	if f != nil {
		f.Fixes = append(f.Fixes, Fix{phrase.Clip(title, 400, "..."), edits, certain})
	}
	return f
}

// Suggest asks "did you mean", and offers each spelling in place of the text at a span.
// Even a lone near spelling is a guess: asinf is no misspelt sinf.
func (f *Finding) Suggest(at syntax.Span, spellings ...string) *Finding {
	if f == nil || len(spellings) == 0 {
		return f
	}
	for _, spelling := range spellings {
		f.Fix("Change to "+spelling, Replace(at, spelling))
	}
	return f.Append("; did you mean %s?", strings.Join(spellings, " or "))
}
