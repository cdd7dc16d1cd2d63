package flow

import (
	"slices"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
)

const divergentBarrier diag.Code = "divergent-barrier"

// checkBarriers reports block-wide barriers that only some threads reach while the
// others go on. Threads that just exit are no trouble: a barrier does not wait for them.
func (f *function) checkBarriers() {
	if !f.has(blockBarrier) {
		return
	}
	for at := range f.each(setOf(blockBarrier)) {
		if guard := f.guard(at); guard != nil && f.isBlockWide(at) && f.valueOf(guard).is(varies) {
			if f.carriesOn(at, f.blockOf(at), at+1) && f.splits(at, guard, maxThreads) {
				f.reportDivergence(at).note(f.slotNode(at, guardSlot).Span(), "this guard depends on the thread")
			}
		}
	}
	for _, id := range f.order {
		if decision := f.decision(id); decision != nil && f.valueOf(decision).is(varies) && !f.exhausted() {
			f.checkBranch(id, decision)
		}
	}
}

func (f *function) isBlockWide(at instrID) bool {
	if f.role(at) != blockBarrier {
		return false
	}
	threads := f.named(at, "threads")
	if threads == &missingOperand {
		return true
	}
	count, ok := f.constantOf(threads)
	return ok && f.launch.required && count == int64(f.launch.shape.threads())
}

func (f *function) checkBranch(id blockID, decision *operand) {
	b := &f.blocks[id]
	join := b.postDominator.parent
	if join == none || slices.ContainsFunc(b.succs, f.onlyExits) {
		return
	}
	// The first barrier on each way, up to where the ways meet. A call could hold one.
	var firsts []instrID
	for _, succ := range b.succs {
		firsts = append(firsts, f.firstOf(succ, f.blocks[succ].first, join, setOf(blockBarrier, otherBarrier, call)))
	}
	for _, barrier := range firsts {
		if barrier == none || !f.isBlockWide(barrier) {
			continue
		}
		wrong := false
		if slices.Contains(firsts, none) {
			wrong = f.carriesOn(barrier, join, f.blocks[join].first) && f.splits(b.last(), decision, maxThreads)
		} else if slices.ContainsFunc(firsts, func(other instrID) bool { return other != barrier && f.role(other) == blockBarrier }) {
			// Whole warps may meet at different instructions; the lanes of one may not.
			wrong = f.opcode(barrier).effects.Has(isa.Aligned) && !f.valueOf(decision).is(opaque) && f.splits(b.last(), decision, warpSize)
		}
		if wrong && f.runs(barrier) {
			f.reportDivergence(barrier).note(f.statement(b.last()).Span(), "this branch depends on the thread")
			return
		}
	}
}

func (f *function) reportDivergence(barrier instrID) report {
	return f.warn(divergentBarrier, f.opcodeSpan(barrier),
		"only some threads of the block reach this barrier while the others go on, so the block can hang or pass it too early")
}

// onlyExits reports whether a block leads straight to the end of a kernel.
func (f *function) onlyExits(id blockID) bool {
	b := &f.blocks[id]
	return id == f.exit || b.past-b.first == 1 && f.guard(b.first) == nil && (f.role(b.first) == leave || f.role(b.first) == exitThread)
}

// carriesOn reports whether threads that skip a barrier, and resume at start, do something that shows.
// Without .aligned they may do anything but take the barrier's place at a later one.
func (f *function) carriesOn(barrier instrID, id blockID, start instrID) bool {
	if f.opcode(barrier).effects.Has(isa.Aligned) {
		return f.firstOf(id, start, f.exit, setOf(blockBarrier, store, atomic)) != none
	}
	next := f.firstOf(id, start, f.exit, setOf(blockBarrier))
	return next != none && f.guard(next) == nil && f.postDominates(f.blockOf(next), id)
}

// firstOf returns an instruction with one of the roles that is reachable from start without entering stop, or none.
func (f *function) firstOf(id blockID, start instrID, stop blockID, roles roleSet) instrID {
	if id == stop {
		return none
	}
	f.visits.begin(len(f.blocks))
	for pending := []blockID{id}; ; start = f.blocks[pending[0]].first {
		b := &f.blocks[pending[0]]
		for at := start; at < b.past; at++ {
			if roles.has(f.role(at)) {
				return at
			}
		}
		for _, succ := range b.succs {
			if seen := f.visits.of(succ); succ != stop && *seen == 0 {
				*seen, pending = 1, append(pending, succ)
			}
		}
		if pending = pending[1:]; len(pending) == 0 || !f.spend(1+int(b.past-start)) {
			return none
		}
	}
}

const maxTurns = 64

// splits reports whether an operand of an instruction differs between threads
// that reach it, within some group of that many neighbours.
func (f *function) splits(at instrID, o *operand, group int) bool {
	id := f.blockOf(at)
	loop := f.blocks[id].loop
	if loop == none || f.invariant(o.def, loop, 0) {
		s := f.largeSample()
		threads := crowd{present}
		if loop == none {
			threads = s.reaching(id, firstTurn, 0)
		}
		return s.differs(at, o, firstTurn, threads, group, 0)
	}
	// A loop's stride often is the size of the block, so more threads than that would mislead.
	s, when := f.smallSample(), firstTurn
	for turn := range int32(maxTurns) {
		threads := s.reaching(id, when, 0)
		if s.differs(at, o, when, threads, group, 0) {
			return true
		}
		if when = (moment{loop, turn + 1}); s.reaching(loop, when, 0).highest(s.threads()) == none {
			break
		}
	}
	return false
}

// differs goes by the values where it can compute them, and else by those of their sources.
func (s *sample) differs(at instrID, o *operand, when moment, threads crowd, group, depth int) bool {
	if !s.valueOf(o).is(varies) || !s.spend(s.threads()/4) {
		return false
	}
	values, complete := s.valuesAt(at, o, when), true
	var first known
	for thread := range s.threads() {
		if thread%group == 0 {
			first = known{}
		}
		switch k := values.of(thread); {
		case threads.of(thread) == absent:
		case !k.ok:
			complete = false
		case !first.ok:
			first = k
		case k != first:
			return true
		}
	}
	if complete || s.exhausted() {
		return false
	}
	writer := instrID(none)
	if o.kind == registerOperand {
		writer = s.writer(o.def)
	}
	switch {
	case writer != none && s.role(writer) == shuffle:
		return false // It may have made the warp agree.
	case writer == none || depth == maxProofDepth || s.opcode(writer).effects.Has(isa.Divergent):
		return true
	case s.mayCancel(writer):
		return false
	}
	// A row found as index/128 is the same for all if that is the size of the block.
	if !s.launch.declared {
		group = min(group, commonBlockSize)
	}
	return slices.ContainsFunc(s.operands(writer), func(source operand) bool {
		return !source.is(written) && s.differs(at, &source, when, threads, group, depth+1)
	})
}

// mayCancel reports whether both sides of a comparison or difference are computed from the
// thread. Compilers turn a common loop count into a pointer and a limit for each thread.
func (f *function) mayCancel(at instrID) bool {
	computed := func(slot uint8) bool {
		o := f.operand(at, slot)
		return f.valueOf(o).is(varies) && (f.writer(o.def) == none || f.role(f.writer(o.def)) != load)
	}
	return (f.role(at) == compare || f.role(at) == subtract) && computed(1) && computed(2)
}
