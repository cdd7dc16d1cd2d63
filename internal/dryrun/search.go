package dryrun

import (
	"context"
	"slices"
	"sync"

	"github.com/ptx-lsp/ptx-lsp/internal/launch"
	"github.com/ptx-lsp/ptx-lsp/internal/machine"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
	"github.com/ptx-lsp/ptx-lsp/internal/watch"
)

// A search looks for the launch that a kernel was written for.
type search struct {
	program    *machine.Program
	budget     Budget
	stated     launch.Request // by the comment and the kernel's directives
	isStated   bool           // there is a comment
	parameters []sem.Variable
	words      []word
	exits      func() map[int]exit

	guessesShape bool
	sizes        sizes
	shrunk       machine.Guesses
	steps        int64
	cut          bool
}

// maxMegabytes bounds the memory for a kernel. Its steps would reach only a small part of a larger one.
const maxMegabytes = 2

func newSearch(ctx context.Context, module *sem.Module, kernel sem.Function, stated *launch.Request, budget Budget) (*search, error) {
	program, err := machine.LoadWithin(ctx, module, kernel, maxMegabytes)
	if err != nil {
		return nil, err
	}
	s := &search{program: program, budget: budget, parameters: slices.Collect(kernel.Parameters()),
		exits: sync.OnceValue(func() map[int]exit { return exitsOf(program.Code) })}
	if stated != nil {
		s.stated, s.isStated = *stated, true
	}
	if err := s.stated.Complete(module, kernel, program.StaticShared); err != nil {
		return nil, err
	}
	binding, err := s.stated.Sketch(module, kernel)
	if err != nil {
		return nil, err
	}
	s.words = wordsOf(program, s.parameters, func(i int) bool { return binding.Values[i].Bytes != nil })
	s.sizes.change(anySize, func(uint32) uint32 { return firstSize })
	return s, nil
}

// find returns the run that fits best, and the faults that every equally good one shows too.
func (s *search) find(ctx context.Context) (*trial, []*machine.Fault) {
	shapes := s.shapes()
	s.guessesShape = len(shapes) > 1 || s.stated.Block == absent
	var best []*trial
	var faults []*machine.Fault
	tooSmall := map[sem.Extent]bool{} // clusters
	for _, shape := range shapes {
		if tooSmall[shape.cluster] {
			continue
		}
		t := s.try(ctx, shape)
		if f := t.fatal(); f != nil && f.Guessed&machine.GuessedCluster != 0 {
			tooSmall[shape.cluster] = true
		}
		if best == nil || t.fitsBetter(best[0]) || !best[0].fitsBetter(t) && best[0].hides && !t.hides {
			best, faults = []*trial{t}, s.credible(t)
		} else if !best[0].fitsBetter(t) && (!t.hides || best[0].hides) {
			best, faults = append(best, t), alsoIn(t, faults)
		}
		if ctx.Err() != nil || len(faults) == 0 && (best[0].misfit() == 0 && !best[0].hides || s.steps >= int64(s.budget)) {
			break
		}
	}
	return best[0], watch.Causes(s.confirm(ctx, best[0], faults))
}

// fitsBetter compares by misfit. Of two runs that both break off, it prefers the one that came further.
func (t *trial) fitsBetter(other *trial) bool {
	if mine, theirs := t.misfit(), other.misfit(); mine != theirs || mine != breaksOff {
		return mine < theirs
	}
	if t.fatal().Hang && other.fatal().Hang {
		return t.reached() > other.reached()
	}
	return t.reached() > other.reached()*9/8 // a few instructions more may be chance
}

func (t *trial) reached() (n int) {
	for _, came := range t.came {
		if came {
			n++
		}
	}
	return n
}

// credible returns the faults that a guess is unlikely to have caused.
func (s *search) credible(t *trial) []*machine.Fault {
	sure := s.isStated && !s.guessesShape
	return slices.DeleteFunc(slices.Clone(t.Faults), func(f *machine.Fault) bool {
		switch f.Code {
		case machine.Trap, machine.FailedAssert:
			return !sure || f.Doubtful || len(s.words) > 0
		case watch.GlobalRace, machine.UnwrittenValue:
			return !sure
		case machine.OutOfBounds, machine.WrongAddressSpace, machine.MisalignedAccess, machine.BadDescriptor:
			return f.Guessed&(anySize|anyPointer|machine.GuessedPeers) != 0
		case machine.EndlessLoop, machine.StackOverflow:
			return f.Doubtful || len(s.words) > 0 && t.UsedGuess
		}
		return f.Guessed&machine.GuessedPeers != 0
	})
}

func alsoIn(t *trial, faults []*machine.Fault) []*machine.Fault {
	return slices.DeleteFunc(faults, func(f *machine.Fault) bool { return !slices.ContainsFunc(t.Faults, f.IsSameAs) })
}

// confirm keeps the faults that show again with other data, other sizes and another grid.
func (s *search) confirm(ctx context.Context, t *trial, faults []*machine.Fault) []*machine.Fault {
	var involved machine.Guesses
	for _, f := range faults {
		involved |= f.Guessed
	}
	if len(faults) == 0 || !t.UsedStandIn && !t.UsedGuess && involved == 0 && !slices.ContainsFunc(faults, func(f *machine.Fault) bool { return f.Doubtful || f.Writes }) {
		return faults
	}
	again := s.run(ctx, t.vary()).Faults
	isGone := func(f *machine.Fault) bool {
		return !slices.ContainsFunc(again, func(other *machine.Fault) bool { return f.IsSameAs(other) && f.Touches == other.Touches })
	}
	// What follows a ring of three stages meets the same stage again only at four times the size.
	if t.UsedGuess && !slices.ContainsFunc(faults, func(f *machine.Fault) bool { return !isGone(f) || !watch.IsRace(f.Code) }) {
		again = s.run(ctx, t.vary().vary()).Faults
	}
	faults = slices.DeleteFunc(faults, isGone)
	if involved &= anySize; involved != 0 && len(faults) > 0 {
		other := t.setup
		other.sizes.change(involved, func(n uint32) uint32 { return min(n/2, smallSize) })
		small := s.run(ctx, other)
		faults = slices.DeleteFunc(faults, func(f *machine.Fault) bool {
			return f.Guessed&anySize != 0 && !slices.ContainsFunc(small.Faults, f.IsSameAs)
		})
	}
	return faults
}
