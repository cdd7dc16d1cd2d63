package hazard

import (
	"slices"

	"github.com/ptx-lsp/ptx-lsp/internal/facts"
	"github.com/ptx-lsp/ptx-lsp/internal/ir"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/sample"
)

// conflict looks for two threads of which one reads what the other writes.
func (r raceFinder) conflict(first facts.Access, h hit) (facts.Access, sample.Witness, bool) {
	op := r.Opcode(h.at)
	if isStrong(op) || actAlike(r.Opcode(first.At), op) {
		return facts.Access{}, sample.Witness{}, false
	}
	second, ok := r.SharedAccess(h.at, facts.Touching)
	if !ok || second.Address.Variable != first.Address.Variable {
		return facts.Access{}, sample.Witness{}, false
	}
	if first.Address.Is(facts.MayVary) && first.Address.Offset == second.Address.Offset && r.SharesBase(first, second, h.repeated) {
		return facts.Access{}, sample.Witness{}, false // Each thread has its own slot.
	}
	if h.repeated == ir.None && r.samples.Small().KeepsToItself(first, second) {
		return facts.Access{}, sample.Witness{}, false
	}
	met := h.phase == warpMet || (op.Effects | r.Opcode(first.At).Effects).Has(isa.Aligned)
	// A thread that has stored the common value itself reads the same, whoever wins.
	harmless := first.Writes && !first.Reads && ir.IsLoad(op) && !r.ValueOf(r.Operand(first.At, 1)).Is(facts.Varies)
	w, found := r.findThreads(first, second, h.repeated, met, harmless)
	if !found && h.repeated == ir.None && first.Writes && second.Reads {
		if loop := r.LoopOf(h.at); second.Address.Is(facts.Opaque) {
			w, found = r.findAnyReader(first, second, met)
		} else if !r.InLoop(r.BlockOf(first.At), loop) && r.runsFreely(h.at, loop) {
			w, found = r.findThreads(first, second, loop, met, harmless) // A thread's first iteration often is its own slot.
		}
	}
	return second, w, found
}

// actAlike reports whether two instructions are both loads, both stores or both atomics.
func actAlike(a, b *ir.Opcode) bool {
	return ir.IsLoad(a) && ir.IsLoad(b) || ir.IsStore(a) && ir.IsStore(b) || ir.IsAtomic(a) && ir.IsAtomic(b)
}

// runsFreely reports whether an instruction comes round again in its loop with no synchronisation.
func (r raceFinder) runsFreely(at ir.InstrID, loop ir.BlockID) bool {
	for other := range r.between(at, at, loop) {
		if r.synchronize(other, 0) != 0 {
			return false
		}
	}
	return true
}

// findAnyReader handles a read at an index that comes from a parameter or from data. If only
// one store can have supplied it, then some reader depends on the store of another thread.
func (r raceFinder) findAnyReader(store, read facts.Access, met bool) (sample.Witness, bool) {
	if met || r.lockstep || store.Address.Is(facts.Opaque) {
		return sample.Witness{}, false
	}
	own, known := r.ownSlots[read.Operand]
	if !known {
		own = r.mayBeOwnSlot(read.Operand, 0)
		r.ownSlots[read.Operand] = own
	}
	if own || !r.isOnlyWrite(store, read.At) {
		return sample.Witness{}, false
	}
	s := r.samples.Small()
	writers, readers := s.Footprint(store, sample.First, false), s.Executing(read.At, sample.First)
	if len(writers.Touches) == 0 || writers.Gap == 0 {
		return sample.Witness{}, false
	}
	// Of two readers, at least one is not the writer.
	sure := 0
	for thread := range s.Threads() {
		if readers.Of(thread) == sample.Present {
			sure++
		}
	}
	return sample.Witness{First: sample.Touch{Thread: ir.None}, Second: sample.Touch{Thread: ir.None}}, sure > 1
}

// mayBeOwnSlot reports whether an address could be computed from the thread, other than by way of loaded data.
func (r raceFinder) mayBeOwnSlot(o *ir.Operand, depth int) bool {
	if !r.ValueOf(o).Is(facts.MayVary) {
		return false
	}
	at := r.Writer(o.Def)
	if at == ir.None || depth == facts.MaxProofDepth || !r.Spend(4) {
		return true
	}
	if op := r.Opcode(at); !op.Pure() {
		return !ir.IsLoad(op) || op.Space != isa.Global
	}
	operands := r.Operands(at)
	for i := range operands {
		if source := &operands[i]; !source.Is(ir.Written) && r.mayBeOwnSlot(source, depth+1) {
			return true
		}
	}
	return false
}

// findThreads looks for two different threads that make the accesses to the same bytes.
// If met, they must be in different warps. If alone, the second must not make the first access too.
func (r raceFinder) findThreads(first, second facts.Access, repeated ir.BlockID, met, alone bool) (sample.Witness, bool) {
	relative, ok := r.samples.Comparable(first, second, repeated)
	if !ok || met && !r.manyWarps {
		return sample.Witness{}, false
	}
	// Of a loop with a barrier, only the last iteration can race with the code after it.
	synchronizedLoop := r.LoopOf(first.At)
	if r.InLoop(r.BlockOf(second.At), synchronizedLoop) || r.runsFreely(first.At, synchronizedLoop) {
		synchronizedLoop = ir.None
	}
	look := func(s *sample.Block, exists func(sample.Witness) bool) (sample.Witness, bool) {
		when := sample.First
		if synchronizedLoop != ir.None {
			when = s.LastIteration(synchronizedLoop)
		}
		own := s.Footprint(first, when, relative).Touches
		return s.FindWitness(first, when, second, repeated, func(w sample.Witness) bool {
			a, b := w.First, w.Second
			switch {
			case a.Thread == b.Thread, (met || r.lockstep) && a.Thread/ir.WarpSize == b.Thread/ir.WarpSize, !exists(w):
				return false
			case !a.Sure && !b.Sure && !first.Address.Is(facts.Varies) && !second.Address.Is(facts.Varies):
				return false // Both may be the work of one thread that we cannot name.
			case !a.Sure && !b.Sure && r.dependsOnOwnData(first.At) && r.dependsOnOwnData(second.At):
				return false // The data may keep neighbours apart, as in a red-black sweep.
			case !a.Sure && r.samples.PicksThreadsObscurely(first.At), !b.Sure && r.samples.PicksThreadsObscurely(second.At):
				return false
			case alone:
				_, isWriter := slices.BinarySearchFunc(own, sample.Touch{Offset: a.Offset, Thread: b.Thread}, sample.CompareTouches)
				return !isWriter
			default:
				return true
			}
		})
	}
	small := r.samples.Small()
	if r.lockstep && !r.Launch().Declared && r.IsOneDimensional() {
		small = r.samples.Of(facts.Shape{X: 2 * ir.WarpSize, Y: 1, Z: 1})
	}
	w, found := look(small, func(sample.Witness) bool { return true })
	if found || r.Launch().Declared || !r.IsOneDimensional() {
		return w, found
	}
	// A loop that steps through the variable does what further threads would, and its bound says nothing of the block.
	for _, a := range [...]facts.Access{first, second} {
		if loop := r.LoopOf(a.At); a.Writes && loop != ir.None && !r.Invariant(a.Address.Term, loop) {
			return sample.Witness{}, false
		}
	}
	large := r.samples.Large()
	last := max(r.lastNamedThread(large, first.At, sample.First), r.lastNamedThread(large, second.At, sample.SecondOf(repeated)))
	mustSupply := first.Writes && second.Reads && repeated == ir.None && r.isOnlyWrite(first, second.At)
	if last < small.Threads() && !mustSupply {
		return sample.Witness{}, false
	}
	return look(large, func(w sample.Witness) bool {
		return int(w.Second.Thread) <= last && (mustSupply || int(w.First.Thread) <= last)
	})
}

// lastNamedThread returns a thread that the block is sure to have, going by the
// conditions of an instruction: nobody tests for tid < 128 in a block of 64.
func (r raceFinder) lastNamedThread(s *sample.Block, at ir.InstrID, when sample.Iteration) int {
	if highest := s.Executing(at, when).Highest(s.Threads()); highest < s.Threads()-ir.WarpSize {
		return max(highest+1, ir.WarpSize-1)
	}
	return ir.WarpSize - 1
}

// isOnlyWrite reports whether nothing but a could have written its variable before an instruction,
// so that what is read there must come from a, however large that makes the block.
func (r raceFinder) isOnlyWrite(a facts.Access, before ir.InstrID) bool {
	for at := range r.between(ir.None, before, ir.None) {
		if at == a.At {
			continue
		}
		other, ok := r.FindAccess(at, facts.Writing)
		if r.Action(at) == isa.DoCall || ok && (other.Space == isa.Shared || other.Space == isa.Generic) && (other.Address.Variable == 0 || other.Address.Variable == a.Address.Variable) {
			return false
		}
	}
	return r.IsKernel && r.LoopOf(before) == ir.None && !r.Exhausted()
}
