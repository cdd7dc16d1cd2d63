// Package watch observes runs of the machine for races. A race is two accesses
// that happens-before leaves unordered, whichever came first in this run.
//
// It never changes what is computed.
package watch

import (
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/machine"
)

// The codes of the races that only a run finds.
const (
	GlobalRace       diag.Code = "global-race"
	TensorMemoryRace diag.Code = "tensor-memory-race"
)

// IsRace reports whether a code is that of two accesses in no order.
func IsRace(code diag.Code) bool {
	return slices.Contains([]diag.Code{diag.SharedRace, GlobalRace, TensorMemoryRace, diag.MissingProxyFence, diag.MissingWait}, code)
}

// Run is [machine.Program.Run] with races among the faults. Its result is repeatable with any number of workers.
//
// It may start the run again from the same memory, and then calls Progress with
// a negative number. A run that has Observers, prints or is guessed never does.
// The faults of a guessed run are not yet reduced to their [Causes].
func Run(ctx context.Context, p *machine.Program, memory *machine.Memory, launch machine.Launch, options machine.Options) *machine.Result {
	g := &global{logsAll: p.Communicates || options.Guess != nil || len(options.Observers) > 0}
	if g.logsAll {
		options.Workers = 1
	}
	options.Observers = append(slices.Clone(options.Observers), func() machine.Hooks {
		d := &detector{guessed: map[*machine.Instruction]machine.Guesses{}, global: g}
		return machine.Hooks{Access: d.access, Retire: d.retire}
	})
	var ended atomic.Int64
	progress := options.Progress
	if progress != nil {
		options.Progress = func(blocks int64) { ended.Add(blocks); progress(blocks) }
	}
	for {
		attempt, cancel := context.WithCancelCause(ctx)
		g.restart, g.buffers = cancel, sync.Map{}
		result := p.Run(attempt, memory, launch, options)
		missed := errors.Is(context.Cause(attempt), errMissedReads)
		cancel(nil)
		// With several workers, what a faulty kernel does depends on their timing.
		if faulty := len(result.Faults) > 0 && options.Workers > 1 && ctx.Err() == nil; faulty {
			options.Workers = 1
		} else if !missed {
			if options.Guess == nil {
				result.Faults = Causes(result.Faults)
			}
			return result
		}
		if memory.Restore(); progress != nil {
			progress(-ended.Swap(0))
		}
	}
}

var errMissedReads = errors.New("a buffer is written whose reads were not logged")
