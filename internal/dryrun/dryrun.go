// Package dryrun runs one cluster of a kernel with a guessed launch and unknown
// global data, and keeps the faults that depend on neither.
//
// It opens no file, and its work is bounded in steps, so that its result is repeatable.
package dryrun

import (
	"context"
	"errors"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/launch"
	"github.com/ptx-lsp/ptx-lsp/internal/machine"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// CataloguePage is the page of [diag.Catalogue] that holds the codes which only a run finds.
const CataloguePage = "runs.md"

// A Budget is the steps of one run. A step is one instruction of one warp.
type Budget int64

// The budgets.
const (
	Quick Budget = 100_000 // for the first result after a keystroke
	Deep  Budget = 600_000
)

// A Result is what the dry run of one kernel found, and how far it came.
type Result struct {
	Kernel sem.Function
	// Program is nil if the kernel could not be run at all.
	Program *machine.Program
	// Faults are what to report, one for each cause. Each names the launch.
	Faults []*machine.Fault
	// Wastes are the bank conflicts and scattered accesses that are worth acting on.
	Wastes []diag.Finding
	// Launch is the one that fitted best, without the arguments that were guessed.
	Launch launch.Request
	// Stated says that a comment gave the launch, and Guessed that the block or cluster is a guess.
	Stated, Guessed bool
	// Reached is how many of the Total instructions that launch executed.
	Reached, Total int
	// Stop is why the run did not come to its end, or nil.
	Stop *Stop
	// Cut says that some run took all its steps, so that a larger budget may find more.
	Cut bool

	search *search
	shown  setup
}

// A Stop is why a run ended early.
type Stop struct {
	At     syntax.Span // empty if it has no one place
	Reason string
}

// Kernel runs a kernel that has a body. If ctx ends, the result means nothing.
func Kernel(ctx context.Context, module *sem.Module, kernel sem.Function, budget Budget) *Result {
	switch comment := launch.CommentOf(module, kernel); {
	case comment == nil:
		return Launched(ctx, module, kernel, nil, budget)
	case comment.Mistake != nil:
		return &Result{Kernel: kernel, Stop: &Stop{Reason: "the launch comment has a mistake"}}
	default:
		return Launched(ctx, module, kernel, &comment.Request, budget)
	}
}

// Launched is [Kernel] with a request, or nil, in the place of the launch comment.
func Launched(ctx context.Context, module *sem.Module, kernel sem.Function, stated *launch.Request, budget Budget) *Result {
	r := &Result{Kernel: kernel}
	s, err := newSearch(ctx, module, kernel, stated, budget)
	if err != nil {
		r.Stop = stopOf(err)
		return r
	}
	best, faults := s.find(ctx)
	r.Program, r.search, r.shown, r.Cut = s.program, s, best.setup, s.cut
	r.Launch, r.Stated, r.Guessed = s.request(best.setup), s.isStated, s.guessesShape
	for pc, in := range s.program.Code {
		if in.IsWritten() {
			if r.Total++; best.came[pc] {
				r.Reached++
			}
		}
	}
	if r.Stop = best.stop(); best.fatal() != nil && len(faults) == 0 {
		r.Stop.Reason = "perhaps only for the guess, " + r.Stop.Reason
	}
	s.offerFix(ctx, best, faults)
	for _, f := range faults {
		f.Append(" (%s)", r.assumption())
	}
	r.Faults, r.Wastes = faults, r.wastesOf(best.costs)
	return r
}

func (r *Result) assumption() string {
	shape := launch.Request{Block: r.Launch.Block, Cluster: r.Launch.Cluster}.String()
	if r.Guessed {
		return "run with a guessed " + shape
	}
	return "run with " + shape
}

func stopOf(err error) *Stop {
	stop := &Stop{Reason: err.Error()}
	if limit, ok := errors.AsType[*machine.Limit](err); ok {
		stop.At = limit.At
	}
	return stop
}

// Replay repeats the run that the result describes, for an observer. It is safe for concurrent use.
func (r *Result) Replay(ctx context.Context, hooks machine.Hooks) {
	if r.search != nil {
		u := r.shown
		u.unwatched = hooks.Fault == nil
		r.search.execute(ctx, u, func() machine.Hooks { return hooks })
	}
}
