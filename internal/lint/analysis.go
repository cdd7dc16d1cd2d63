package lint

import (
	"context"
	"slices"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/dryrun"
	"github.com/ptx-lsp/ptx-lsp/internal/hazard"
	"github.com/ptx-lsp/ptx-lsp/internal/launch"
	"github.com/ptx-lsp/ptx-lsp/internal/limits"
	"github.com/ptx-lsp/ptx-lsp/internal/parallel"
)

// Analyze follows values and control flow and runs each kernel, for the mistakes
// that ptxas lets through. It does no work if the query can take none of those.
func (s *Source) Analyze(ctx context.Context, query Query) (*Deferred, error) {
	a, err := s.AnalyzeStatically(ctx, query)
	if a == nil || query.NoRun {
		return a.With(nil, false), err
	}
	var ran []diag.Finding
	for _, module := range s.modules {
		ran = append(ran, dryrun.Module(ctx, module.view(), a.Hazards)...)
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return a.With(ran, true), nil
}

// An Analysis is what the static rules found in a text, before levels and ignore comments apply.
type Analysis struct {
	// Hazards are the findings that a dry run may make too.
	Hazards []diag.Finding

	others []diag.Finding
	source *Source
	query  Query
}

// AnalyzeStatically is the first half of [Source.Analyze], for a caller that runs the kernels
// itself. It returns nil where that does no work.
func (s *Source) AnalyzeStatically(ctx context.Context, query Query) (*Analysis, error) {
	if s.language != PTX || !s.wantsHazards(query) || s.requireText() != nil {
		return nil, ctx.Err()
	}
	a := &Analysis{source: s, query: query}
	for _, module := range s.modules {
		view := module.view()
		var found, others []diag.Finding
		parallel.Do(func() { found, _ = hazard.Findings(ctx, view.Index) }, func() {
			others, _ = limits.Findings(ctx, view)
			others = append(others, launch.CheckComments(view)...)
		})
		if err := ctx.Err(); err != nil { // the only error that they have
			return nil, err
		}
		a.Hazards, a.others = append(a.Hazards, found...), append(a.others, others...)
	}
	return a, nil
}

// With joins the findings of the dry run to the analysis, which may be nil. Complete says that those are all.
func (a *Analysis) With(ran []diag.Finding, complete bool) *Deferred {
	if a == nil {
		return nil
	}
	findings := slices.Concat(a.Hazards, a.others, ran)
	return a.source.Defer(append(findings, a.source.unusedIgnores(findings, complete)...), a.query)
}

// wantsHazards is false if only errors are wanted, unless the settings make a hazard one.
func (s *Source) wantsHazards(query Query) bool {
	for code, level := range s.config.Levels {
		if entry, _ := diag.Explain(code); level == diag.Error && (entry.Page == hazard.CataloguePage || entry.Page == dryrun.CataloguePage || entry.Page == limits.CataloguePage || code.Group() == diag.Performance || code == unusedIgnore) {
			return true
		}
	}
	return query.Mildest != diag.Error
}
