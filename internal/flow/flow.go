// Package flow follows values and control through one function at a time, to
// find the mistakes that ptxas assembles and to describe a kernel. It never
// reports what ptxas would reject, and says nothing where it does not know.
//
// A function is lowered to flat arrays (function.go), cut into blocks
// (graph.go), linked from each read to its write (ssa.go) and given abstract
// values (value.go). The checks then share three tools: whether conditions can
// hold together (condition.go), what each thread of a block computes
// (threads.go), and whether one instruction reaches another (search.go).
package flow

import (
	"context"
	"slices"
	"sync"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/parallel"
)

// CataloguePage is the page of [diag.Catalogue] that holds this package's codes.
const CataloguePage = "hazards.md"

// Findings returns the warnings and hints of a file in the order of the text.
// The only error is that of ctx.
func Findings(ctx context.Context, ix *index.Index) ([]diag.Finding, error) {
	bodies := slices.Collect(ix.Functions())
	results := make([][]diag.Finding, len(bodies))
	locations := make([][]location, len(bodies))
	lowerEach(ctx, ix, bodies, func(i int, f *function) { results[i], locations[i] = f.check(), f.locations })
	findings := slices.Concat(results...)
	findings = append(findings, missingSourceFiles(slices.Concat(locations...))...)
	findings = append(findings, nonASCIIComments(ix.File())...)
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	diag.Sort(findings)
	return findings, nil
}

// lowerEach lowers functions in parallel, leaving out prototypes. Each is valid only until use returns.
func lowerEach(ctx context.Context, ix *index.Index, bodies []index.Scope, use func(i int, f *function)) {
	workspaces := sync.Pool{New: func() any { return newLowering(ix) }}
	parallel.For(len(bodies), func(i int) {
		l := workspaces.Get().(*lowering)
		defer workspaces.Put(l)
		if f := l.lower(ctx, bodies[i]); f != nil {
			use(i, f)
		}
	})
}

// check runs every check, each with a budget of its own, so that one that gives
// up does not silence the others.
func (f *function) check() []diag.Finding {
	// Building the graph can find that a branch names no label.
	if f.incomplete || !f.buildGraph() || f.incomplete || !f.linkDefinitions() || !f.computeValues() {
		return nil
	}
	f.launch = f.readLaunch()
	for _, check := range [...]func(){
		f.checkParameters,
		f.checkUnset,
		f.checkCarry,
		f.checkConversions,
		f.checkAddresses,
		f.checkBarriers,
		f.checkWarpOperands,
		f.checkRaces,
		f.checkBarrierSetup,
		f.checkCopies,
		f.checkProxyFences,
		f.checkTransactions,
		f.checkWarpgroups,
		f.checkTensorMemory,
		f.hintUnused,
		f.hintUnreachable,
	} {
		f.refill()
		check()
	}
	return f.findings
}
