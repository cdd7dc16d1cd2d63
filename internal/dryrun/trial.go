package dryrun

import (
	"context"
	"errors"
	"math/bits"
	"slices"

	"github.com/ptx-lsp/ptx-lsp/internal/cost"
	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/launch"
	"github.com/ptx-lsp/ptx-lsp/internal/machine"
	"github.com/ptx-lsp/ptx-lsp/internal/watch"
)

// sizes are the guesses for the parameters that count something, by their bit.
type sizes [sizeBits]uint32

// The sizes are multiples of any likely tile, unless that makes a loop too long.
const (
	smallSize = 32
	firstSize = 512
	largeSize = 32768
)

func (s *sizes) of(bit machine.Guesses) uint64 { return uint64(s[bits.TrailingZeros64(uint64(bit))]) }

func (s *sizes) above(among machine.Guesses, size uint32) (above machine.Guesses) {
	for rest := among & anySize; rest != 0; rest &= rest - 1 {
		if s.of(rest) > uint64(size) {
			above |= rest & -rest
		}
	}
	return above
}

func (s *sizes) change(which machine.Guesses, to func(uint32) uint32) {
	for i := range s {
		if which>>i&1 != 0 {
			s[i] = to(s[i])
		}
	}
}

// A setup is all that is chosen for one run.
type setup struct {
	shape
	// unwatched spares a replay the search for races.
	unwatched bool
	sizes     sizes
	data      int // picks the values that stand in for unknown data
	// varied says that the run is to confirm another, and gives the grid another size.
	varied bool
	// isApart says that the sizes are too large for most kernels, so that only a run to the end counts.
	isApart bool
}

// A trial is one run.
type trial struct {
	setup
	*machine.Result
	pilot *pilot
	costs *cost.Counter
	came  []bool // by PC: it was executed, or is a branch that was passed
}

func (s *search) request(u setup) launch.Request {
	r := s.stated
	r.Block, r.Cluster = u.block, u.cluster
	if r.Grid == absent {
		if r.Grid = r.Cluster; r.Cluster == absent {
			r.Grid = single
		}
		if r.Grid[0] *= 2; u.varied {
			r.Grid[0] *= 2
		}
	}
	if !r.StatesShared && (s.program.UsesDynamicShared() || slices.ContainsFunc(s.words, func(w word) bool { return w.use == asSharedPointer })) {
		r.Shared = max(0, launch.MaxShared-s.program.StaticShared)
	}
	return r
}

func (s *search) execute(ctx context.Context, u setup, observers ...func() machine.Hooks) *trial {
	t := &trial{setup: u, pilot: newPilot(s, &u)}
	memory, r := machine.NewMemory(s.program), s.request(u)
	arguments, words := s.arguments(memory, &u.sizes)
	guess := &machine.Guess{Scatter: u.data, ReportsUnwritten: s.isStated && !s.guessesShape, Words: words, Branch: t.pilot.branch}
	if s.stated.Grid == absent {
		guess.Grid = machine.GuessedGrid
	} else if guess.ReportsUnwritten {
		guess.Clusters = 2 // enough for a race between blocks
	}
	run := watch.Run
	if u.unwatched {
		run = func(ctx context.Context, p *machine.Program, m *machine.Memory, l machine.Launch, o machine.Options) *machine.Result {
			return p.Run(ctx, m, l, o)
		}
	}
	t.Result = run(ctx, s.program, memory, machine.Launch{Grid: r.Grid, Block: r.Block, Cluster: r.Cluster, Shared: r.Shared, Arguments: arguments},
		machine.Options{MaxSteps: int64(s.budget), Guess: guess, Observers: observers})
	t.came = make([]bool, len(t.Executed))
	for pc, count := range t.Executed {
		t.came[pc] = count > 0 || s.program.Code[pc].Effects.Has(isa.Branch|isa.Exit) && s.program.Code[pc].FallsThrough() && t.Executed[pc+1] > 0
	}
	return t
}

// run is execute for the search itself, which counts its cost.
func (s *search) run(ctx context.Context, u setup) *trial {
	counter := s.newCounter(u)
	t := s.execute(ctx, u, counter.Hooks)
	t.costs = counter
	s.steps += t.Effort
	s.cut = s.cut || errors.Is(t.Incomplete, machine.ErrSteps)
	return t
}

// try runs a shape, with sizes that let each loop make a useful number of trips.
func (s *search) try(ctx context.Context, shape shape) (t *trial) {
	kept, keptShrunk := s.sizes, s.shrunk
	defer func() { // Sizes that were shrunk in vain would leave the next shape too few trips.
		if f := t.fatal(); f != nil && f.Code == diag.OutOfBounds {
			s.sizes, s.shrunk = kept, keptShrunk
		}
	}()
	for {
		t = s.run(ctx, setup{shape: shape, sizes: s.sizes})
		shrink := t.pilot.tooLong
		if f := t.fatal(); f != nil && f.Code == diag.OutOfBounds && s.dependsOnSizes(ctx, t, f) {
			f.Guessed |= t.pilot.deciding()
			shrink = s.sizes.above(f.Guessed, smallSize)
		} else if f != nil && f.Code == diag.OutOfBounds {
			f.Guessed, shrink = f.Guessed&^anySize, 0
		}
		growable := anySize &^ s.shrunk &^ s.sizes.above(anySize, largeSize-1)
		grow := t.pilot.tooShort() & growable
		if out := t.keepsOut() & growable; out != 0 { // the last, since an end follows its beginning
			grow = 1 << (bits.Len64(uint64(out)) - 1)
		}
		switch {
		case ctx.Err() != nil || s.steps > 3*int64(s.budget) && t.pilot.tooLong == 0:
			return t
		case shrink != 0:
			if s.shrunk |= shrink; s.steps > int64(s.budget)/2 { // no time to shrink them one by one
				shrink = s.sizes.above(anySize, smallSize)
			}
			s.sizes.change(shrink, func(n uint32) uint32 { return max(n/8, smallSize) })
			if t.pilot.tooLong != 0 {
				kept, keptShrunk = s.sizes, s.shrunk
			}
		case grow != 0 && t.Incomplete == nil && t.fatal() == nil && 4*t.Effort < int64(s.budget):
			s.sizes.change(grow, func(n uint32) uint32 { return n * 4 })
		default:
			return t
		}
	}
}

// dependsOnSizes tells an array that a guessed size overruns from a ring that has a slot too many: only the first goes further with larger sizes.
func (s *search) dependsOnSizes(ctx context.Context, t *trial, overrun *machine.Fault) bool {
	if followed := overrun.Touches != [2]uint64{}; !followed || (overrun.Guessed|t.pilot.deciding())&anySize == 0 {
		return overrun.Guessed&anySize != 0
	}
	if overrun.At == s.fixedOverrun {
		return false
	}
	again := s.run(ctx, t.vary())
	if f := again.fatal(); f == nil || f.At != overrun.At || f.Touches != overrun.Touches || errors.Is(again.Incomplete, machine.ErrSteps) {
		return true
	}
	s.fixedOverrun = overrun.At
	return false
}

// fatal returns the fault that ended the run, if one did.
func (t *trial) fatal() *machine.Fault {
	if n := len(t.Faults); n > 0 && t.Faults[n-1].Fatal {
		return t.Faults[n-1]
	}
	return nil
}

func (t *trial) stop() *Stop {
	if f := t.fatal(); f != nil {
		return &Stop{f.Span, f.Message}
	} else if t.Incomplete != nil {
		return stopOf(t.Incomplete)
	}
	return nil
}

// A misfit is the signs that a launch is not the one that the kernel was written for. A higher one weighs more.
type misfit uint8

const (
	storesTwice misfit = 1 << iota
	readsUnwritten
	breaksOff
	tooFewThreads // for the count of a barrier
)

func (t *trial) misfit() (m misfit) {
	if t.ReadsUnwritten && t.fatal() == nil {
		m = readsUnwritten
	}
	for _, f := range t.Faults {
		switch {
		case f.Guessed&(machine.GuessedBlock|machine.GuessedCluster) != 0:
			return tooFewThreads
		case f.Fatal:
			return breaksOff
		case f.Writes && f.At == f.Other:
			m |= storesTwice
		}
	}
	return m
}
