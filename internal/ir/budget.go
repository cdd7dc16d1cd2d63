package ir

import "context"

// Budget bounds the work of one phase by the size of the function, and ends it
// on cancellation. Steps are counted, not timed, so that results are repeatable.
// A step is about as much as looking at one instruction.
type Budget struct {
	ctx      context.Context
	allowed  int
	left     int
	nextPoll int
}

const (
	stepsPerInstruction = 24
	stepsBetweenPolls   = 50_000

	// Spare steps pay for samples, whose cost does not shrink with the function.
	// The functions of a large file share them by size.
	leastSpareSteps   = 50_000
	mostSpareSteps    = 2_000_000
	spareStepsPerFile = 100_000_000
)

func stepsFor(instructions, functionBytes, fileBytes int) int {
	share := int(spareStepsPerFile * int64(functionBytes) / int64(fileBytes))
	return stepsPerInstruction*instructions + min(max(share, leastSpareSteps), mostSpareSteps)
}

// Allow sets how many steps each phase may take, and starts one.
func (b *Budget) Allow(steps int) {
	b.allowed = steps
	b.Refill()
}

// Refill starts a phase.
func (b *Budget) Refill() {
	b.left = b.allowed
	b.poll()
}

// GiveUp spends all that is left.
func (b *Budget) GiveUp() { b.left = -1 }

// Spend reports whether the steps were still to be had.
func (b *Budget) Spend(steps int) bool {
	if b.left -= steps; b.left < b.nextPoll {
		b.poll()
	}
	return b.left >= 0
}

// Exhausted reports whether the phase ran out. The answers that it has got since are not to be trusted.
func (b *Budget) Exhausted() bool { return b.left < 0 }

func (b *Budget) poll() {
	b.nextPoll = b.left - stepsBetweenPolls
	if b.ctx.Err() != nil {
		b.left = -1
	}
}
