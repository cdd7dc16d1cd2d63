package rerun

import (
	"slices"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/dryrun"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// A record is what is kept of a run. It refers to no version of the text.
type record struct {
	dryrun.Report
	budget   dryrun.Budget
	callees  []digest
	stop     place
	findings []diag.Finding
	places   []place // of all spans in the findings
}

func newRecord(k *Kernel, result *dryrun.Result, budget dryrun.Budget, static []diag.Finding) *record {
	m := k.module
	r := &record{Report: result.Report(), budget: budget, callees: m.callees}
	if result.Program != nil {
		r.callees = nil
		for _, in := range result.Program.Code {
			if !in.IsWritten() && !in.Function().IsKernel() { // Each function ends in one such.
				r.callees = append(r.callees, m.pieceAt(in.Function().Body().Span().Start).digest)
			}
		}
	}
	if r.Stop.At != (syntax.Span{}) {
		r.stop = m.placeOf(r.Stop.At)
	}
	r.findings = withSpans(result.Beyond(static), func(span syntax.Span) syntax.Span {
		r.places = append(r.places, m.placeOf(span))
		return syntax.Span{}
	})
	return r
}

// findingsIn returns the findings at their places in a module. A nil record has none.
func (r *record) findingsIn(m *module) []diag.Finding {
	if r == nil {
		return nil
	}
	next := -1
	return withSpans(r.findings, func(syntax.Span) syntax.Span {
		next++
		return m.spanOf(r.places[next])
	})
}

func withSpans(findings []diag.Finding, replace func(syntax.Span) syntax.Span) []diag.Finding {
	findings = slices.Clone(findings)
	for i, f := range findings {
		findings[i] = f.WithSpans(replace)
	}
	return findings
}
