package dryrun

import (
	"slices"

	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/machine"
)

// bypassesBarrier reports whether a barrier lies between the parties to a race, which
// a guess or unknown data kept the run from. A real launch may always come by it.
func (t *trial) bypassesBarrier(f *machine.Fault) bool {
	return f.Other != nil && (t.barrierBetween(f.Other, f.At) || t.barrierBetween(f.At, f.Other))
}

func (t *trial) barrierBetween(from, to *machine.Instruction) bool {
	type place struct {
		pc     int
		passed bool // a barrier that the run did not
	}
	code, looping := t.pilot.program.Code, t.looping()
	seen := map[place]bool{}
	for stack := []place{{pc: from.PC}}; len(stack) > 0; {
		at := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		in := code[at.pc]
		switch isBarrier := in.Action == isa.DoBarrierSync || in.Action == isa.DoBarrierReduce; {
		case in == to && at.passed:
			return true
		case isBarrier && t.came[at.pc]:
			continue
		case !t.came[at.pc] && (isBarrier || in.Action == isa.DoClusterWait || in.Action == isa.DoCall):
			at.passed = true
		}
		// What an unrolled loop leaves over is skipped for the same sizes that the loop itself ran with.
		guard, isGuessed := t.pilot.guards[at.pc]
		isFree := !t.came[at.pc] || at.passed || isGuessed && (guard.Unsure() != 0 || guard.Guessed&^looping != 0)
		for pc := range in.Successors {
			isSkipped := code[pc].Protocol != isa.NoProtocol && code[pc].FallsThrough() && t.came[pc+1] // by its guard
			if next := (place{pc, at.passed}); !seen[next] && (t.came[pc] || isFree || isSkipped) {
				seen[next], stack = true, append(stack, next)
			}
		}
	}
	return false
}

// keepsOut returns the sizes that may have kept the run out of every loop that synchronises.
func (t *trial) keepsOut() (sizes machine.Guesses) {
	if len(t.pilot.guards) == 0 {
		return 0
	}
	hasLoop := false
	for _, e := range t.pilot.exits() {
		if t.entered(e) {
			return 0
		}
		hasLoop = hasLoop || len(e.syncs) > 0
	}
	for pc, guard := range t.pilot.guards {
		for next := range t.pilot.program.Code[pc].Successors {
			if hasLoop && !t.came[next] {
				sizes |= guard.Guessed
			}
		}
	}
	return sizes
}

// looping returns the sizes that bound a loop in which the run synchronised.
func (t *trial) looping() (sizes machine.Guesses) {
	for pc, bound := range t.pilot.bound {
		if t.entered(t.pilot.exits()[pc]) {
			sizes |= bound
		}
	}
	return sizes
}

func (t *trial) entered(loop exit) bool {
	return slices.ContainsFunc(loop.syncs, func(pc int) bool { return t.came[pc] })
}
