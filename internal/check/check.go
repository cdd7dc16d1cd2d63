// Package check finds what ptxas would reject or warn of. It judges one
// statement at a time, and never follows values or control flow.
//
// Checking takes two steps. The first goes over every chunk and only marks the
// statements that have findings. The second checks the few that are shown again,
// and words them. So correct code allocates nothing, a million mistakes cost
// little, and nothing that is cached holds a position in another chunk.
package check

import (
	"cmp"
	"context"
	"slices"
	"sync/atomic"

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

// Result is the outcome of checking one version of a file. It is safe for concurrent use.
type Result struct {
	module *module
	chunks []slot
}

// A slot holds what is known of a chunk.
type slot struct {
	fresh atomic.Pointer[chunkResult] // once it has been checked against this version

	kept      *chunkResult // of the same text in an earlier version, or nil
	keptHolds bool
	// keptMarks spares a keystroke a visit to each result, which is mostly a cache miss.
	keptMarks bool
}

// latest returns the best that is known of a chunk.
func (s *slot) latest() *chunkResult { return cmp.Or(s.fresh.Load(), s.kept, neverChecked) }

func (s *slot) isChecked() bool { return s.keptHolds || s.fresh.Load() != nil }

func (s *slot) mayHaveMarks() bool { return s.keptMarks || s.fresh.Load() != nil }

var neverChecked = new(chunkResult)

type chunkResult struct {
	marks     []mark
	unmarked  int      // findings past mostMarks
	positions []uint64 // of its .loc directives, sorted
	overruns  []overrun
	uses      filter // the names that the marks depend on
}

// Run checks the file of ix.
func Run(ix *index.Index, options Options) *Result {
	r := &Result{readModule(ix, options), make([]slot, ix.File().NumChunks())}
	r.Finish(context.Background())
	return r
}

// Update returns the result for an edited version of r's file. It keeps what still holds, and leaves
// the new chunks and those that use a changed name for later. The findings are those of [Run].
func (r *Result) Update(ix *index.Index) *Result {
	const mostNames = 500 // Beyond that, hardly a chunk is spared.
	old := r.module.Index
	names, all := ix.Changes(old)
	updated := &Result{readModule(ix, r.module.options), make([]slot, ix.File().NumChunks())}
	all = all || len(names) > mostNames || updated.module.Header != r.module.Header || updated.module.settings != r.module.settings
	keys := keysOfDeclarations(names)
	keep := func(to, from *slot) {
		to.kept, to.keptHolds, to.keptMarks = from.kept, from.keptHolds, from.keptMarks
		if chunk := from.fresh.Load(); chunk != nil {
			to.kept, to.keptHolds, to.keptMarks = chunk, true, len(chunk.marks)+chunk.unmarked > 0
		}
		to.keptHolds = to.keptHolds && !all && (len(keys) == 0 || !slices.ContainsFunc(keys, to.kept.uses.has))
	}
	leading, trailing := ix.File().SharedChunks(old.File())
	for i := range leading {
		keep(&updated.chunks[i], &r.chunks[i])
	}
	for i := 1; i <= trailing; i++ {
		keep(&updated.chunks[len(updated.chunks)-i], &r.chunks[len(r.chunks)-i])
	}
	return updated
}

// CheckNear does a few milliseconds of what is left to check, around an offset,
// and reports whether that was all.
func (r *Result) CheckNear(offset int) (finished bool) {
	const mostChunks = 48
	left, ix := r.unchecked(), r.module.Index
	if finished = len(left) <= mostChunks; !finished {
		middle, _ := slices.BinarySearch(left, ix.File().ChunkAt(offset))
		first := min(max(0, middle-mostChunks/2), len(left)-mostChunks)
		// A missing brace is marked on the header of its function, which may be far away.
		header := ix.File().ChunkAt(ix.ScopeAt(offset).Outermost().Span().Start)
		left = append(left[first:first+mostChunks], header)
	}
	r.check(context.Background(), left)
	return finished
}

// Finish checks what is left, until ctx ends. A later version keeps what was done by then.
func (r *Result) Finish(ctx context.Context) { r.check(ctx, r.unchecked()) }

func (r *Result) unchecked() (chunks []int) {
	for i := range r.chunks {
		if !r.chunks[i].isChecked() {
			chunks = append(chunks, i)
		}
	}
	return chunks
}

func (r *Result) check(ctx context.Context, chunks []int) {
	parallel.For(len(chunks), func(i int) {
		if s := &r.chunks[chunks[i]]; !s.isChecked() && ctx.Err() == nil {
			s.fresh.Store(scanChunk(r.module, chunks[i]))
		}
	})
}

// Index returns what was checked.
func (r *Result) Index() *index.Index { return r.module.Index }
