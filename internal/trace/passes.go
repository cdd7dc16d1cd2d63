package trace

import (
	"context"

	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/machine"
)

// A passCounter counts how often each thread passes one instruction. How often a
// warp spins at an mbarrier is an accident of the run, so only its last try counts.
type passCounter struct {
	at     *machine.Instruction
	passes []int // by thread
	spins  []spin
}

// A spin is a warp's wait that has not succeeded.
type spin struct {
	wait    *machine.Instruction
	counted machine.Lanes // since it was last tried
}

func (r Run) newPassCounter(at *machine.Instruction) *passCounter {
	return &passCounter{at, make([]int, r.Blocks*maxThreads), make([]spin, r.Blocks*maxWarps)}
}

// count notes a pass of some lanes, and calls visit with the number that it has for each, from 0.
func (c *passCounter) count(s machine.Step, visit func(lane, thread, pass int)) {
	for lane := range s.Lanes.All() {
		thread := threadNumber(s.Warp, lane)
		visit(lane, thread, c.passes[thread])
		c.passes[thread]++
	}
	c.spins[warpNumber(s.Warp)].counted |= s.Lanes
}

// replay repeats a run with hooks that call count. It keeps the Sync hook for itself.
func (c *passCounter) replay(ctx context.Context, r Run, hooks machine.Hooks) {
	before := hooks.Before
	hooks.Before = func(s machine.Step) {
		if s.In.Protocol == isa.MbarrierProtocol && s.In.Steps.Has(isa.StepWait) {
			c.try(s)
		}
		if before != nil {
			before(s)
		}
	}
	hooks.Sync = func(e machine.Event) {
		if e.Kind != machine.Hangs {
			c.spins[warpNumber(e.Warp)] = spin{}
		}
	}
	r.Replay(ctx, hooks)
}

func (c *passCounter) try(s machine.Step) {
	last := &c.spins[warpNumber(s.Warp)]
	if last.wait == s.In {
		for lane := range (last.counted & s.Lanes).All() {
			c.passes[threadNumber(s.Warp, lane)]--
		}
	}
	*last = spin{wait: s.In}
}
