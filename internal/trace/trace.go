// Package trace repeats a run to tell what happened at one place of a kernel,
// or to draw how its warps waited for each other.
//
// It never judges the kernel, and keeps nothing between two questions.
package trace

import (
	"context"

	"github.com/ptx-lsp/ptx-lsp/internal/machine"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// A Run is a run of one block or cluster that can be repeated.
type Run struct {
	Program *machine.Program
	Block   sem.Extent
	Blocks  int // in the cluster
	// Replay does the same each time, unless ctx ends.
	Replay func(ctx context.Context, hooks machine.Hooks)
}

// An Account is what a run did at one place. Backticks in its texts enclose code.
type Account struct {
	Subject string
	Facts   []string
	Drawing string // in lines of fixed width; mostly empty
}

// instructionAt returns the instruction whose statement holds an offset, or nil.
func (r Run) instructionAt(offset int) *machine.Instruction {
	for _, in := range r.Program.Code {
		if in.IsWritten() && in.View.Statement.Span().Contains(offset) {
			return in
		}
	}
	return nil
}

// statementOf returns where an instruction is. The return that ends a function is at its closing brace.
func statementOf(in *machine.Instruction) syntax.Span {
	if !in.IsWritten() {
		end := in.Function().Body().Span().End
		return syntax.Span{Start: end - 1, End: end}
	}
	return in.View.Statement.Span()
}

// lineOf counts from 1.
func (r Run) lineOf(span syntax.Span) int {
	line, _ := r.Program.Module.Index.File().Position(span.Start)
	return line + 1
}

// A thread is numbered through all blocks of the cluster, each of which takes maxThreads numbers.
// A warp has the number of its first thread, over the size of a warp.
const (
	maxThreads = 1024
	maxWarps   = maxThreads / machine.WarpSize
)

func warpNumber(w *machine.Warp) int { return w.Block.Rank*maxWarps + w.Index }

func threadNumber(w *machine.Warp, lane int) int { return warpNumber(w)*machine.WarpSize + lane }
