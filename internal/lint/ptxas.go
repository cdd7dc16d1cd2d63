package lint

import (
	"context"
	"slices"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/check"
	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/toolchain"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// Assemble runs the real ptxas on a text in PTX. It returns what ptxas finds
// that Findings does not, and what each function takes on the GPU. An error is
// that of ctx, or is worded for the user.
func (s *Source) Assemble(ctx context.Context, options toolchain.Options) (*Deferred, map[string]toolchain.Usage, error) {
	target := check.Platform(s.index(), check.Options{}).Target
	if target == 0 || s.requireText() != nil {
		return nil, nil, nil // Findings tells the user why.
	}
	result, err := toolchain.Assemble(ctx, s.file.Text(), target.String(), options)
	if err != nil {
		return nil, nil, err
	}
	return s.newToUs(result.Findings), result.Functions, nil
}

func (s *Source) newToUs(reported []toolchain.Finding) *Deferred {
	ours, _ := s.Findings(Query{Mildest: diag.Warning})
	var fresh []diag.Finding
	for _, r := range reported {
		theirs := diag.Finding{Code: "ptxas", Severity: diag.Warning, Span: s.spanOfLine(r.Line), Message: r.Message}
		if r.IsError {
			theirs.Severity = diag.Error
		}
		// ptxas blames a syntax error on the next token, and some errors on no line.
		misplaced := r.Line == 0 || strings.Contains(r.Message, "Parsing error")
		// It names one line of a statement, wherever in it the mistake is.
		statements := s.statementsAround(theirs.Span)
		if !slices.ContainsFunc(ours, func(f diag.Finding) bool {
			return f.Severity <= theirs.Severity && (misplaced && r.IsError || touches(f.Span, statements))
		}) {
			fresh = append(fresh, theirs)
		}
	}
	return s.deferred(fresh, Query{})
}

// spanOfLine returns a line, counted from 1, without the space around it. Line
// 0, which stands for the module, gives the .target directive.
func (s *Source) spanOfLine(line int) syntax.Span {
	if line == 0 {
		return s.index().Directive(".target").Span()
	}
	line = min(line, s.file.NumLines()) - 1
	text := strings.TrimRight(s.file.Line(line), " \t")
	end := s.file.LineStart(line) + len(text)
	return syntax.Span{Start: end - len(strings.TrimLeft(text, " \t")), End: end}
}
