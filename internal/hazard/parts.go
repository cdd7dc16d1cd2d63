package hazard

import (
	"slices"
	"sync"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/facts"
	"github.com/ptx-lsp/ptx-lsp/internal/ir"
	"github.com/ptx-lsp/ptx-lsp/internal/parallel"
)

// partSize counts instructions. It is fixed, so that the result is the same on every machine.
const partSize = 1 << 14

// A part is an equal share of a rule's searches in a large function, and of its budget.
type part struct {
	facts  *facts.Facts
	starts []ir.InstrID
	run    func(*pass)
}

func partsOf(f *facts.Facts, r *rule) (parts []part) {
	f.Refill()
	starts, count := slices.Collect(f.Reachable(r.starts)), 1+f.NumInstrs()/partSize
	for i, fork := range f.Fork(count) {
		parts = append(parts, part{fork, starts[i*len(starts)/count : (i+1)*len(starts)/count], r.run})
	}
	return parts
}

// runBeside runs parts and other work at once, and returns the findings of the parts.
func runBeside(parts []part, other func()) (findings []diag.Finding) {
	if parts == nil {
		other()
		return nil
	}
	var spares sync.Pool // Spares each part the growing of a sample's tables.
	found := make([][]diag.Finding, len(parts))
	parallel.For(1+len(parts), func(job int) {
		if job == 0 {
			other()
			return
		}
		own := parts[job-1]
		p := newPass(own.facts)
		p.starts = own.starts
		if spare, ok := spares.Get().(*pass); ok {
			p.samples, p.visits = spare.samples, spare.visits
			p.samples.Reset(p.Facts)
		}
		own.run(p)
		found[job-1] = p.findings
		spares.Put(p)
	})
	// Searches from two parts can end at the same place.
	findings = slices.Concat(found...)
	diag.Sort(findings)
	findings = slices.CompactFunc(findings, func(a, b diag.Finding) bool { return a.Span == b.Span && a.Code == b.Code })
	return findings[:min(len(findings), maxFindings)]
}
