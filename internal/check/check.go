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
	kept   []*chunkResult // by chunk: of the same text in an earlier version, or nil

	// These list chunks in order, and spare a keystroke a visit to each.
	marked []int // those whose kept result has findings
	stale  []int // those whose kept result does not hold

	fresh []atomic.Pointer[chunkResult] // for each that is stale, once it has been checked
}

// latest returns the best that is known of a chunk.
func (r *Result) latest(chunk int) *chunkResult {
	if i, isStale := slices.BinarySearch(r.stale, chunk); isStale && r.fresh[i].Load() != nil {
		return r.fresh[i].Load()
	}
	return cmp.Or(r.kept[chunk], neverChecked)
}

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
	r := &Result{module: readModule(ix, options), kept: make([]*chunkResult, ix.File().NumChunks())}
	r.setStale(chunksFrom(0, len(r.kept)))
	r.Finish(context.Background())
	return r
}

// Update returns the result for an edited version of r's file. It keeps what still holds, and leaves
// the new chunks and those that use a changed name for later. The findings are those of [Run].
func (r *Result) Update(ix *index.Index) *Result {
	leading, trailing := ix.File().SharedChunks(r.module.Index.File())
	oldPast, past := len(r.kept)-trailing, ix.File().NumChunks()-trailing
	next := &Result{module: readModule(ix, r.module.options)}
	next.kept = slices.Concat(r.kept[:leading], make([]*chunkResult, past-leading), r.kept[oldPast:])
	moved := func(chunk int) (_ int, survives bool) {
		if chunk < leading {
			return chunk, true
		}
		return chunk + past - oldPast, chunk >= oldPast
	}
	stale := chunksFrom(leading, past)
	for i, chunk := range r.stale {
		if to, survives := moved(chunk); survives && r.fresh[i].Load() != nil {
			next.kept[to] = r.fresh[i].Load()
		} else if survives {
			stale = append(stale, to)
		}
	}
	for _, chunk := range inOrder(slices.Concat(r.marked, r.stale)) {
		if to, survives := moved(chunk); survives && next.kept[to] != nil && len(next.kept[to].marks)+next.kept[to].unmarked > 0 {
			next.marked = append(next.marked, to)
		}
	}
	next.setStale(append(stale, next.affectedSince(r)...))
	return next
}

// affectedSince returns the chunks whose kept results rest on something that has changed.
func (r *Result) affectedSince(earlier *Result) (chunks []int) {
	const mostNames = 500 // Beyond that, hardly a chunk is spared.
	names, all := r.module.Index.Changes(earlier.module.Index)
	if all || len(names) > mostNames || r.module.Header != earlier.module.Header || r.module.settings != earlier.module.settings {
		return chunksFrom(0, len(r.kept))
	}
	keys := keysOfDeclarations(names)
	for i := 0; i < len(r.kept) && len(keys) > 0; i++ {
		if r.kept[i] != nil && slices.ContainsFunc(keys, r.kept[i].uses.has) {
			chunks = append(chunks, i)
		}
	}
	return chunks
}

func (r *Result) setStale(chunks []int) {
	r.stale = inOrder(chunks)
	r.fresh = make([]atomic.Pointer[chunkResult], len(r.stale))
}

func inOrder(chunks []int) []int {
	slices.Sort(chunks)
	return slices.Compact(chunks)
}

func chunksFrom(first, past int) []int {
	chunks := make([]int, past-first)
	for i := range chunks {
		chunks[i] = first + i
	}
	return chunks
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
	for i, chunk := range r.stale {
		if r.fresh[i].Load() == nil {
			chunks = append(chunks, chunk)
		}
	}
	return chunks
}

func (r *Result) check(ctx context.Context, chunks []int) {
	parallel.For(len(chunks), func(i int) {
		if at, isStale := slices.BinarySearch(r.stale, chunks[i]); isStale && r.fresh[at].Load() == nil && ctx.Err() == nil {
			r.fresh[at].Store(scanChunk(r.module, chunks[i]))
		}
	})
}

// Index returns what was checked.
func (r *Result) Index() *index.Index { return r.module.Index }
