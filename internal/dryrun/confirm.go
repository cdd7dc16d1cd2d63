package dryrun

import (
	"context"
	"slices"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/machine"
	"github.com/ptx-lsp/ptx-lsp/internal/watch"
)

// credible returns the faults that a guess is unlikely to have caused.
func (s *search) credible(t *trial) []*machine.Fault {
	sure := s.isStated && !s.guessesShape
	return slices.DeleteFunc(slices.Clone(t.Faults), func(f *machine.Fault) bool {
		if f.Guessed&machine.GuessedCluster != 0 && len(s.clusters()) > 1 || f.Hang && t.pilot.rolesCountApart() {
			return true
		}
		switch f.Code {
		case machine.Trap, machine.FailedAssert:
			return !sure || f.Doubtful || len(s.words) > 0
		case watch.GlobalRace, machine.UnwrittenValue:
			return !sure
		case diag.MisalignedAccess:
			if f.Guessed&anyPointer != 0 && f.At.Space().Base() != isa.Shared && f.At.Vector > 1 {
				return false // the lanes count in elements and not in vectors, which no pointer mends
			}
			fallthrough
		case diag.OutOfBounds, diag.WrongAddressSpace, diag.BadDescriptor:
			return f.Guessed&(anySize|anyPointer|machine.GuessedPeers) != 0 || f.Doubtful && f.Code == diag.OutOfBounds && t.dataSteer(f.At)
		case diag.DivergentBarrier, diag.DivergentCollective, diag.MemberMask:
			return f.Hang && t.pilot.splits
		case machine.EndlessLoop, machine.StackOverflow:
			return f.Doubtful || len(s.words) > 0 && t.UsedGuess
		}
		if f.Writes && f.At == f.Other && f.Doubtful { // the data may let only one thread through
			return true
		}
		return f.Guessed&machine.GuessedPeers != 0 || watch.IsRace(f.Code) && t.bypassesBarrier(f)
	})
}

func alsoIn(t *trial, faults []*machine.Fault) []*machine.Fault {
	return slices.DeleteFunc(faults, func(f *machine.Fault) bool { return !slices.ContainsFunc(t.Faults, f.IsSameAs) })
}

// confirm keeps the faults that show again with other data, other sizes and another grid.
func (s *search) confirm(ctx context.Context, t *trial, faults []*machine.Fault) []*machine.Fault {
	if len(faults) == 0 || !t.UsedStandIn && !t.UsedGuess &&
		!slices.ContainsFunc(faults, func(f *machine.Fault) bool { return f.Doubtful || f.Writes || f.Guessed != 0 }) {
		return faults
	}
	again := s.run(ctx, t.vary()).Faults
	isGone := func(f *machine.Fault) bool {
		return !slices.ContainsFunc(again, func(other *machine.Fault) bool { return f.IsSameAs(other) && f.Touches == other.Touches })
	}
	// What follows a ring of three stages meets the same stage again only at four times the size.
	if t.UsedGuess && !slices.ContainsFunc(faults, func(f *machine.Fault) bool { return !isGone(f) || !watch.IsRace(f.Code) }) {
		larger := t.vary()
		larger.sizes = larger.vary().sizes
		again = s.run(ctx, larger).Faults
	}
	faults = slices.DeleteFunc(faults, isGone)
	for _, resize := range []func(setup, machine.Guesses) setup{setup.small, s.sizedLikeBlock, setup.apart} {
		var involved machine.Guesses
		for _, f := range faults {
			involved |= f.Guessed & anySize
		}
		if u := resize(t.setup, involved); involved != 0 && u != t.setup {
			other := s.run(ctx, u)
			faults = slices.DeleteFunc(faults, func(f *machine.Fault) bool {
				return f.Guessed&anySize != 0 && !slices.ContainsFunc(other.Faults, f.IsSameAs) && (!other.isApart || other.stop() == nil)
			})
		}
	}
	return faults
}

// vary returns a setup that differs in all that is guessed, but for the shape.
func (u setup) vary() setup {
	u.data++
	u.varied = true
	u.sizes.change(anySize, func(n uint32) uint32 { return 2 * n })
	return u
}

func (u setup) small(which machine.Guesses) setup {
	u.sizes.change(which, func(n uint32) uint32 { return min(n/2, smallSize) })
	return u
}

// sizedLikeBlock is for a kernel that is launched with one thread for each of something.
func (s *search) sizedLikeBlock(u setup, which machine.Guesses) setup {
	cheap := line(2 * machine.WarpSize)
	if u.block[0] == u.block.Size() && slices.Contains(s.blocks(), cheap) {
		u.block = cheap
	}
	u.sizes.change(which, func(uint32) uint32 { return uint32(u.block[0]) })
	return u
}

// apart is for a kernel whose parameters say where its arrays start.
func (u setup) apart(which machine.Guesses) setup {
	const distance = 8 << 10
	last := uint32(0)
	u.sizes.change(which, func(uint32) uint32 { last += distance; return last })
	u.isApart = true
	return u
}
