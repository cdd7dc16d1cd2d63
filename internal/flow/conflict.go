package flow

import (
	"slices"

	"github.com/ptx-lsp/ptx-lsp/internal/isa"
)

// conflict looks for two threads of which one reads what the other writes.
func (r racing) conflict(first access, h hit) (access, witness, bool) {
	op := r.opcode(h.at)
	if a, b := r.role(first.at), op.role; a == b || op.strong {
		return access{}, witness{}, false
	}
	second, ok := r.sharedAccess(h.at, touching)
	if !ok || second.address.variable != first.address.variable {
		return access{}, witness{}, false
	}
	if first.address.is(mayVary) && first.address.offset == second.address.offset && r.sharesBase(first, second, h.lap) {
		return access{}, witness{}, false // Each thread has its own slot.
	}
	if h.lap == none && r.smallSample().keepsToItself(first, second) {
		return access{}, witness{}, false
	}
	met := h.phase == warpMet || (op.effects | r.opcode(first.at).effects).Has(isa.Aligned)
	// A thread that has stored the common value itself reads the same, whoever wins.
	harmless := first.writes && !first.reads && op.role == load && !r.valueOf(r.operand(first.at, 1)).is(varies)
	w, found := r.findThreads(first, second, h.lap, met, harmless)
	if !found && h.lap == none && first.writes && second.reads {
		if loop := r.blocks[r.blockOf(h.at)].loop; second.address.is(opaque) {
			w, found = r.findAnyReader(first, second, met)
		} else if !r.inLoop(r.blockOf(first.at), loop) && r.runsFreely(h.at, loop) {
			w, found = r.findThreads(first, second, loop, met, harmless) // A thread's first turn often is its own slot.
		}
	}
	return second, w, found
}

// runsFreely reports whether an instruction comes round again in its loop with no synchronisation.
func (r racing) runsFreely(at instrID, loop blockID) bool {
	for other := range r.between(at, at, loop) {
		if r.synchronize(other, 0) != 0 {
			return false
		}
	}
	return true
}

// findAnyReader handles a read at an index that comes from a parameter or from data. If only
// one store can have supplied it, then some reader depends on the store of another thread.
func (r racing) findAnyReader(store, read access, met bool) (witness, bool) {
	if met || r.lockstep || store.address.is(opaque) || r.mayBeOwnSlot(read.operand, 0) || !r.isOnlyWrite(store, read.at) {
		return witness{}, false
	}
	s := r.smallSample()
	writers, readers := s.footprint(store, firstTurn, false), s.executing(read.at, firstTurn)
	if len(writers.touches) == 0 || writers.gap == 0 {
		return witness{}, false
	}
	// Of two readers, at least one is not the writer.
	sure := 0
	for thread := range s.threads() {
		if readers.of(thread) == present {
			sure++
		}
	}
	return witness{first: touch{thread: none}, second: touch{thread: none}}, sure > 1
}

// mayBeOwnSlot reports whether an address could be computed from the thread, other than by way of loaded data.
func (r racing) mayBeOwnSlot(o *operand, depth int) bool {
	if !r.valueOf(o).is(mayVary) {
		return false
	}
	at := r.writer(o.def)
	if at == none || depth == maxProofDepth || !r.spend(4) {
		return true
	}
	if op := r.opcode(at); !op.pure() {
		return op.role != load || op.space != global
	}
	operands := r.operands(at)
	for i := range operands {
		if source := &operands[i]; !source.is(written) && r.mayBeOwnSlot(source, depth+1) {
			return true
		}
	}
	return false
}

// findThreads looks for two different threads that make the accesses to the same bytes.
// If met, they must be in different warps. If alone, the second must not make the first access too.
func (r racing) findThreads(first, second access, lap blockID, met, alone bool) (witness, bool) {
	relative, ok := r.comparable(first, second, lap)
	if !ok || met && !r.manyWarps {
		return witness{}, false
	}
	// Of a loop with a barrier, only the last turn can race with the code after it.
	synchronizedLoop := r.blocks[r.blockOf(first.at)].loop
	if r.inLoop(r.blockOf(second.at), synchronizedLoop) || r.runsFreely(first.at, synchronizedLoop) {
		synchronizedLoop = none
	}
	look := func(s *sample, exists func(witness) bool) (witness, bool) {
		when := firstTurn
		if synchronizedLoop != none {
			when = s.lastTurn(synchronizedLoop)
		}
		own := s.footprint(first, when, relative).touches
		return s.findWitness(first, when, second, lap, func(w witness) bool {
			a, b := w.first, w.second
			switch {
			case a.thread == b.thread, (met || r.lockstep) && a.thread/warpSize == b.thread/warpSize, !exists(w):
				return false
			case !a.sure && !b.sure && !first.address.is(varies) && !second.address.is(varies):
				return false // Both may be the work of one thread that we cannot name.
			case !a.sure && r.picksThreadsObscurely(first.at), !b.sure && r.picksThreadsObscurely(second.at):
				return false
			case alone:
				_, isWriter := slices.BinarySearchFunc(own, touch{offset: a.offset, thread: b.thread}, compareTouches)
				return !isWriter
			default:
				return true
			}
		})
	}
	small := r.smallSample()
	if r.lockstep && !r.launch.declared && r.isOneDimensional() {
		small = r.sampleOf(shape{2 * warpSize, 1, 1})
	}
	w, found := look(small, func(witness) bool { return true })
	if found || r.launch.declared || !r.isOneDimensional() {
		return w, found
	}
	// A loop that steps through the variable does what further threads would, and its bound says nothing of the block.
	for _, a := range [...]access{first, second} {
		if loop := r.blocks[r.blockOf(a.at)].loop; a.writes && loop != none && !r.invariant(a.address.term, loop, 0) {
			return witness{}, false
		}
	}
	large := r.largeSample()
	last := max(r.lastNamedThread(large, first.at, firstTurn), r.lastNamedThread(large, second.at, turnOf(lap)))
	mustSupply := first.writes && second.reads && lap == none && r.isOnlyWrite(first, second.at)
	if last < small.threads() && !mustSupply {
		return witness{}, false
	}
	return look(large, func(w witness) bool {
		return int(w.second.thread) <= last && (mustSupply || int(w.first.thread) <= last)
	})
}

// lastNamedThread returns a thread that the block is sure to have, going by the
// conditions of an instruction: nobody tests for tid < 128 in a block of 64.
func (r racing) lastNamedThread(s *sample, at instrID, when moment) int {
	if highest := s.executing(at, when).highest(s.threads()); highest < s.threads()-warpSize {
		return max(highest+1, warpSize-1)
	}
	return warpSize - 1
}

// isOnlyWrite reports whether nothing but a could have written its variable before an instruction,
// so that what is read there must come from a, however large that makes the block.
func (r racing) isOnlyWrite(a access, before instrID) bool {
	for at := range r.between(none, before, none) {
		if at == a.at {
			continue
		}
		other, ok := r.findAccess(at, writing)
		if r.role(at) == call || ok && (other.space == shared || other.space == generic) && (other.address.variable == 0 || other.address.variable == a.address.variable) {
			return false
		}
	}
	return r.isKernel && r.blocks[r.blockOf(before)].loop == none && !r.exhausted()
}
