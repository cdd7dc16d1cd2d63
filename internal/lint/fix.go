package lint

import (
	"context"
	"slices"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/parallel"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

const (
	// maxFixRounds bounds the work where fixes keep uncovering further mistakes.
	maxFixRounds = 10
	// maxFindingsInRound bounds the memory where a file has millions of mistakes.
	maxFindingsInRound = 20_000
)

// AllFindings is Findings with the analysis included.
func (s *Source) AllFindings(ctx context.Context, query Query, more ...*Deferred) (findings []diag.Finding, omitted int, err error) {
	var deferred *Deferred
	// Much of the analysis of one huge function takes one processor, and leaves the others to the checker and the ignore comments.
	parallel.Do(func() { deferred, err = s.Analyze(ctx, query) }, func() { s.Finish(ctx) }, func() { s.ignores() })
	if err != nil {
		return nil, 0, err
	}
	findings, omitted = s.Findings(query, append(more, deferred)...)
	return findings, omitted, nil
}

// Fixed applies the fixes that have only one possible outcome, to findings no
// milder than mildest. It returns the new version and the number of fixes.
func (s *Source) Fixed(ctx context.Context, mildest diag.Severity) (_ *Source, applied int, _ error) {
	for range maxFixRounds {
		findings, _, err := s.AllFindings(ctx, Query{Mildest: mildest, Limit: maxFindingsInRound})
		if err != nil {
			return nil, 0, err
		}
		edits, fixes := certainEdits(findings)
		if fixes == 0 {
			break
		}
		s, applied = NewSource(syntax.Parse(diag.Apply(s.file.Text(), edits)), s.language, s.config), applied+fixes
	}
	return s, applied, nil
}

// certainEdits leaves a fix that touches an earlier one to the next round, in
// which it may no longer be needed.
func certainEdits(findings []diag.Finding) (edits []syntax.Edit, fixes int) {
	place := func(edit syntax.Edit) int {
		i, _ := slices.BinarySearchFunc(edits, edit.Span.Start, func(taken syntax.Edit, start int) int { return taken.Span.End - start })
		return i
	}
	collides := func(edit syntax.Edit) bool {
		i := place(edit)
		return i < len(edits) && touches(edits[i].Span, edit.Span)
	}
	for _, finding := range findings {
		i := slices.IndexFunc(finding.Fixes, func(fix diag.Fix) bool { return fix.Certain })
		if i < 0 || slices.ContainsFunc(finding.Fixes[i].Edits, collides) {
			continue
		}
		// Backward, so that insertions at one offset stay in their order.
		for _, edit := range slices.Backward(finding.Fixes[i].Edits) {
			edits = slices.Insert(edits, place(edit), edit)
		}
		fixes++
	}
	return edits, fixes
}
