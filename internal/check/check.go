// Package check finds what ptxas would reject or warn of. It judges one
// statement at a time, and never follows values or control flow.
//
// Checking takes two steps. The first goes over every chunk and only marks the
// statements that have findings. The second checks the few that are shown again,
// and words them. So correct code allocates nothing, a million mistakes cost
// little, and nothing that is cached holds a position in another chunk.
package check

import (
	"slices"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/parallel"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// Options describe the surroundings of a text.
type Options struct {
	// Version and Target stand in where the text has no such directive.
	// Zero is unknown, and passes every gate.
	Version isa.Version
	Target  isa.Target

	// Fragment says that the text is a piece of a module that we cannot see:
	// it needs no header, and its braces may be matched elsewhere. Undeclared
	// names are still reported, for the caller to look for in the other pieces.
	Fragment bool

	// UnknownConstants are integers that stand in for values which the caller does not know.
	UnknownConstants []syntax.Span
}

// Result is the outcome of checking one version of a file.
// It is immutable, and safe for concurrent use.
type Result struct {
	module *module
	chunks []*chunkResult
}

type chunkResult struct {
	marks     []mark
	unmarked  int      // findings past mostMarks
	positions []uint64 // of its .loc directives, sorted
	overruns  []overrun
	uses      filter // the names that the marks depend on
}

// Run checks the file of ix.
func Run(ix *index.Index, options Options) *Result {
	r := &Result{readModule(ix, options), make([]*chunkResult, ix.File().NumChunks())}
	r.fill()
	return r
}

// Update checks an edited version of r's file. It looks again only at the new
// chunks and at those that use a changed name. The result is that of [Run].
func (r *Result) Update(ix *index.Index) *Result {
	old := r.module.Index
	names, all := ix.Changes(old)
	module := readModule(ix, r.module.options)
	if all || module.Header != r.module.Header || module.settings != r.module.settings {
		return Run(ix, r.module.options)
	}
	leading, trailing := ix.File().SharedChunks(old.File())
	fresh := make([]*chunkResult, ix.File().NumChunks()-leading-trailing)
	updated := &Result{module, slices.Concat(r.chunks[:leading], fresh, r.chunks[len(r.chunks)-trailing:])}
	for _, key := range keysOfDeclarations(names) {
		for i, chunk := range updated.chunks {
			if chunk != nil && chunk.uses.has(key) {
				updated.chunks[i] = nil
			}
		}
	}
	updated.fill()
	return updated
}

func (r *Result) fill() {
	var missing []int
	for i, chunk := range r.chunks {
		if chunk == nil {
			missing = append(missing, i)
		}
	}
	parallel.For(len(missing), func(i int) { r.chunks[missing[i]] = scanChunk(r.module, missing[i]) })
}

// Index returns what was checked.
func (r *Result) Index() *index.Index { return r.module.Index }
