package hazard

import (
	"slices"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/facts"
	"github.com/ptx-lsp/ptx-lsp/internal/ir"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
)

var divergentBarrierRule = rule{codes: []diag.Code{diag.DivergentBarrier}, needs: isBlockBarrier, run: checkBarriers}

// checkBarriers reports block-wide barriers that only some threads reach while the
// others go on. Threads that just exit are no trouble: a barrier does not wait for them.
func checkBarriers(p *pass) {
	for at := range p.Reachable(isBlockBarrier) {
		if guard := p.Guard(at); guard != nil && isBlockWide(p, at) && p.ValueOf(guard).Is(facts.Varies) {
			if carriesOn(p, at, p.BlockOf(at), at+1) && p.samples.Splits(at, guard, facts.MaxThreads) {
				reportDivergence(p, at).Note(p.InSlot(at, ir.GuardSlot).Span(), "this guard depends on the thread")
			}
		}
	}
	for _, id := range p.Order {
		if decision := p.Decision(id); decision != nil && p.ValueOf(decision).Is(facts.Varies) && !p.Exhausted() {
			checkBranch(p, id, decision)
		}
	}
}

func isBlockWide(p *pass, at ir.InstrID) bool {
	if !isBlockBarrier(p.Opcode(at)) {
		return false
	}
	threads := p.Named(at, "threads")
	if !threads.Exists() {
		return true
	}
	count, ok := p.ConstantOf(threads)
	return ok && p.Launch().Required && count == int64(p.Launch().Shape.Threads())
}

func checkBranch(p *pass, id ir.BlockID, decision *ir.Operand) {
	b := &p.Blocks[id]
	join := b.PostDominator.Parent
	if join == ir.None || slices.ContainsFunc(b.Succs, func(succ ir.BlockID) bool { return onlyExits(p, succ) }) {
		return
	}
	// The first barrier on each way, up to where the ways meet. A call could hold one.
	var firsts []ir.InstrID
	for _, succ := range b.Succs {
		firsts = append(firsts, firstOf(p, succ, p.Blocks[succ].First, join, ir.Either(isBarrier, ir.IsCall)))
	}
	for _, barrier := range firsts {
		if barrier == ir.None || !isBlockWide(p, barrier) {
			continue
		}
		wrong := false
		if slices.Contains(firsts, ir.None) {
			wrong = carriesOn(p, barrier, join, p.Blocks[join].First) && p.samples.Splits(b.Last(), decision, facts.MaxThreads)
		} else if slices.ContainsFunc(firsts, func(other ir.InstrID) bool { return other != barrier && isBlockBarrier(p.Opcode(other)) }) {
			// Whole warps may meet at different instructions; the lanes of one may not.
			wrong = p.Opcode(barrier).Effects.Has(isa.Aligned) && !p.ValueOf(decision).Is(facts.Opaque) && p.samples.Splits(b.Last(), decision, ir.WarpSize)
		}
		if wrong && p.runs(barrier) {
			reportDivergence(p, barrier).Note(p.Statement(b.Last()).Span(), "this branch depends on the thread")
			return
		}
	}
}

func reportDivergence(p *pass, barrier ir.InstrID) *diag.Finding {
	return p.warn(diag.DivergentBarrier, p.OpcodeSpan(barrier),
		"only some threads of the block reach this barrier while the others go on, so the block can hang or pass it too early")
}

// onlyExits reports whether a block leads straight to the end of a kernel.
func onlyExits(p *pass, id ir.BlockID) bool {
	b := &p.Blocks[id]
	return id == p.Exit || b.Past-b.First == 1 && p.Guard(b.First) == nil && ir.Ends(p.Opcode(b.First))
}

// carriesOn reports whether threads that skip a barrier, and resume at start, do something that shows.
// Without .aligned they may do anything but take the barrier's place at a later one.
func carriesOn(p *pass, barrier ir.InstrID, id ir.BlockID, start ir.InstrID) bool {
	if p.Opcode(barrier).Effects.Has(isa.Aligned) {
		return firstOf(p, id, start, p.Exit, ir.Either(isBlockBarrier, ir.IsStore, ir.IsAtomic)) != ir.None
	}
	next := firstOf(p, id, start, p.Exit, isBlockBarrier)
	return next != ir.None && p.Guard(next) == nil && p.PostDominates(p.BlockOf(next), id)
}

// firstOf returns an instruction of a kind that is reachable from start without entering stop, or none.
func firstOf(p *pass, id ir.BlockID, start ir.InstrID, stop ir.BlockID, kind ir.Kind) ir.InstrID {
	if id == stop {
		return ir.None
	}
	p.visits.begin(len(p.Blocks))
	for pending := []ir.BlockID{id}; ; start = p.Blocks[pending[0]].First {
		b := &p.Blocks[pending[0]]
		for at := start; at < b.Past; at++ {
			if kind(p.Opcode(at)) {
				return at
			}
		}
		for _, succ := range b.Succs {
			if seen := p.visits.of(succ); succ != stop && *seen == 0 {
				*seen, pending = 1, append(pending, succ)
			}
		}
		if pending = pending[1:]; len(pending) == 0 || !p.Spend(1+int(b.Past-start)) {
			return ir.None
		}
	}
}
