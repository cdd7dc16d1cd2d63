package dryrun

import (
	"github.com/ptx-lsp/ptx-lsp/internal/cost"
	"github.com/ptx-lsp/ptx-lsp/internal/diag"
)

// countedRequests of an instruction show its pattern. More would only slow the run.
const countedRequests = 16

func (s *search) newCounter(u setup) *cost.Counter {
	options := cost.Options{Most: countedRequests}
	if s.stated.Block == absent && u.block[0] < u.block.Size() {
		options.RowWidth = int(u.block[0])
	}
	return cost.NewCounter(s.program, options)
}

func (r *Result) wastesOf(counter *cost.Counter) []diag.Finding {
	findings := counter.Findings()
	for i := range findings {
		findings[i].Append(" (%s)", r.assumption())
	}
	return findings
}
