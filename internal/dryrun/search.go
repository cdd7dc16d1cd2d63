package dryrun

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/ptx-lsp/ptx-lsp/internal/isa"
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
	fixedOverrun *machine.Instruction // the last that was found not to depend on sizes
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
	var clusters clusterBounds
	for _, shape := range shapes {
		if clusters.exclude(shape.cluster) {
			continue
		}
		t := s.try(ctx, shape)
		if best != nil && t.Effort == 0 { // the machine has no room for it
			continue
		}
		clusters.learn(t)
		t.hides = t.hides && (best == nil || !t.isMeantForOneWarp(best[0]))
		if best == nil || t.fitsBetter(best[0]) || !best[0].fitsBetter(t) && best[0].hides && !t.hides {
			best, faults = []*trial{t}, s.credible(t)
		} else if !best[0].fitsBetter(t) && (!t.hides || best[0].hides) {
			best, faults = append(best, t), alsoIn(t, faults)
		}
		if ctx.Err() != nil || len(faults) == 0 && (best[0].misfit() == 0 && !best[0].hides || s.steps >= int64(s.budget)) {
			break
		}
	}
	if f := best[0].fatal(); len(faults) > 0 || f != nil && f.Hang {
		if t := cmp.Or(s.tryWarps(ctx, best[0]), s.tryTiny(ctx, best[0])); t != nil {
			best, faults = []*trial{t}, s.credible(t)
		}
	}
	if len(faults) == 0 {
		best[0] = slices.MinFunc(best, func(a, b *trial) int { return len(a.Faults) - len(b.Faults) })
	}
	faults = s.confirm(ctx, best[0], faults)
	if len(faults) == 0 && best[0].leavesOutByData() && s.steps < int64(s.budget)/4 {
		other := best[0].setup
		other.data++
		t := s.run(ctx, other)
		if faults = s.confirm(ctx, t, s.credible(t)); len(faults) > 0 {
			best[0] = t
		}
	}
	return best[0], watch.Causes(faults)
}

// leavesOutByData reports whether other data might take a run that fits to shared memory where it has not been.
func (t *trial) leavesOutByData() bool {
	return t.UsedStandIn && t.misfit()&^readsUnwritten == 0 && slices.ContainsFunc(t.pilot.program.Code, func(in *machine.Instruction) bool {
		return in.IsWritten() && !t.came[in.PC] && in.Space().Base() == isa.Shared
	})
}

// fitsBetter compares by misfit. Of two runs that both break off, it prefers the one that came further.
func (t *trial) fitsBetter(other *trial) bool {
	if mine, theirs := t.yieldsTo(other), other.yieldsTo(t); mine != theirs {
		return theirs
	}
	if mine, theirs := t.misfit(), other.misfit(); mine != theirs || mine != breaksOff {
		return mine < theirs
	}
	if t.fatal().Hang && other.fatal().Hang {
		return t.reached() > other.reached() && len(t.Faults) <= 2*len(other.Faults)
	}
	if mine, theirs := t.fatal(), other.fatal(); !mine.Hang && !theirs.Hang && theirs.At != mine.At && other.came[mine.At.PC] {
		return false // the other got past this fault
	}
	return t.reached() > other.reached()*9/8 // a few instructions more may be chance
}

// yieldsTo reports whether a run with fewer threads is the worse one, though it shows less.
func (t *trial) yieldsTo(other *trial) bool {
	if t.misfit() != readsUnwritten || t.cluster != other.cluster || other.misfit() > breaksOff {
		return t.idlesRoleOf(other)
	}
	bound := t.pilot.program.Kernel.Tuning().MaxThreads.Size()
	return t.hides && !other.hides && other.fatal() == nil || t.idlesRoleOf(other) ||
		t.block.Size() < bound && other.block.Size() == bound && bound < isa.MaxBlockThreads
}

// isMeantForOneWarp reports whether one warp does all that a larger block does, with no fault, in a kernel that
// does not adapt to its block. A missing barrier would show between its lanes too, unless they run in lockstep.
func (t *trial) isMeantForOneWarp(other *trial) bool {
	p := t.pilot.program
	if p.Actions.Has(isa.DoBarrierSync) && slices.ContainsFunc(p.Code, func(in *machine.Instruction) bool {
		return in.Effects.Has(isa.Aligned) && in.Effects.Has(isa.Load|isa.Store) // or load a matrix as one
	}) {
		return false
	}
	return t.block.Size() == machine.WarpSize && t.cluster == other.cluster && !p.Lockstep && !p.Specials["%ntid.x"] && !p.Specials["%ntid.y"] &&
		len(t.Faults) == 0 && t.misfit() == 0 && t.stop() == nil && t.reached() >= other.reached()
}

// idlesRoleOf reports whether a run escapes the hang of another only because it has no warp for the part that waits.
func (t *trial) idlesRoleOf(other *trial) bool {
	f := other.fatal()
	if !t.hides || other.hides || t.cluster != other.cluster || t.fatal() != nil || other.misfit() != breaksOff || !f.Hang {
		return false
	}
	return slices.ContainsFunc(t.pilot.program.Code, func(in *machine.Instruction) bool {
		return !t.came[in.PC] && other.came[in.PC] && (in == f.At || in.Protocol == isa.MbarrierProtocol)
	})
}

func (t *trial) reached() (n int) {
	for _, came := range t.came {
		if came {
			n++
		}
	}
	return n
}
