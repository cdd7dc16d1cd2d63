package lint

import (
	"context"
	"slices"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
	"github.com/ptx-lsp/ptx-lsp/internal/toolchain"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// Assemble runs the real ptxas on a text in PTX. It returns what ptxas finds
// that Findings does not, and its result for each of [Source.Modules]. An error
// is that of ctx, or is worded for the user.
func (s *Source) Assemble(ctx context.Context, options toolchain.Options) (*Deferred, []toolchain.Result, error) {
	ours, _ := s.Findings(Query{Mildest: diag.Warning})
	var fresh []diag.Finding
	results := make([]toolchain.Result, len(s.modules))
	for i, module := range s.Modules() {
		target := sem.NewModule(module, sem.Options{}).Platform.Target
		if target == 0 || s.requireText() != nil {
			continue // Findings tells the user why.
		}
		result, err := toolchain.Assemble(ctx, module.File().Text(), target.String(), options)
		if err != nil {
			return nil, nil, err
		}
		results[i], fresh = *result, append(fresh, s.newToUs(module, result.Findings, ours)...)
	}
	return s.deferred(fresh, Query{}), results, nil
}

func (s *Source) newToUs(module *index.Index, reported []toolchain.Finding, ours []diag.Finding) (fresh []diag.Finding) {
	for _, r := range reported {
		theirs := diag.Finding{Code: "ptxas", Severity: diag.Warning, Span: spanOfLine(module, r.Line), Message: r.Message}
		if r.IsError {
			theirs.Severity = diag.Error
		}
		// ptxas blames a syntax error on the next token, and some errors on no line.
		misplaced := r.Line == 0 || strings.Contains(r.Message, "Parsing error")
		// It names one line of a statement, wherever in it the mistake is.
		statements := s.statementsAround(theirs.Span)
		if !slices.ContainsFunc(ours, func(f diag.Finding) bool {
			return f.Severity <= theirs.Severity && (misplaced && r.IsError && touches(f.Span, module.File().Span()) || touches(f.Span, statements))
		}) {
			fresh = append(fresh, theirs)
		}
	}
	return fresh
}

// spanOfLine returns a line of a module, counted from 1, without the space around
// it. Line 0, which stands for the module, gives the .target directive.
func spanOfLine(module *index.Index, line int) syntax.Span {
	if line == 0 {
		return module.Directive(".target").Span()
	}
	file := module.File()
	first, _ := file.Position(file.Span().Start)
	line = min(first+line, file.NumLines()) - 1
	text := strings.TrimRight(file.Line(line), " \t")
	end := file.LineStart(line) + len(text)
	return syntax.Span{Start: end - len(strings.TrimLeft(text, " \t")), End: end}
}
