package sample

import (
	"slices"

	"github.com/ptx-lsp/ptx-lsp/internal/facts"
	"github.com/ptx-lsp/ptx-lsp/internal/ir"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
)

const maxIterations = 64

// Splits reports whether an operand of an instruction differs between threads
// that reach it, within some group of that many neighbours.
func (f *Set) Splits(at ir.InstrID, o *ir.Operand, group int) bool {
	id := f.BlockOf(at)
	loop := f.Blocks[id].Loop
	if loop == ir.None || f.Invariant(o.Def, loop) {
		s := f.Large()
		threads := ThreadSet{Present}
		if loop == ir.None {
			threads = s.reaching(id, First, 0)
		}
		return s.differs(at, o, First, threads, group, 0)
	}
	// A loop's stride often is the size of the block, so more threads than that would mislead.
	s, when := f.Small(), First
	for number := range int32(maxIterations) {
		threads := s.reaching(id, when, 0)
		if s.differs(at, o, when, threads, group, 0) {
			return true
		}
		if when = (Iteration{loop, number + 1}); s.reaching(loop, when, 0).Highest(s.Threads()) == ir.None {
			break
		}
	}
	return false
}

// differs goes by the values where it can compute them, and else by those of their sources.
func (s *Block) differs(at ir.InstrID, o *ir.Operand, when Iteration, threads ThreadSet, group, depth int) bool {
	if !s.ValueOf(o).Is(facts.Varies) || !s.Spend(s.Threads()/4) {
		return false
	}
	values, complete := s.valuesAt(at, o, when), true
	var first facts.Known
	for thread := range s.Threads() {
		if thread%group == 0 {
			first = facts.Known{}
		}
		switch k := values.Of(thread); {
		case threads.Of(thread) == Absent:
		case !k.OK:
			complete = false
		case !first.OK:
			first = k
		case k != first:
			return true
		}
	}
	if complete || s.Exhausted() {
		return false
	}
	writer := ir.InstrID(ir.None)
	if o.Kind == ir.RegisterOperand {
		writer = s.Writer(o.Def)
	}
	switch {
	case writer != ir.None && s.Action(writer) == isa.DoShuffle:
		return false // It may have made the warp agree.
	case writer == ir.None || depth == facts.MaxProofDepth || s.Opcode(writer).Effects.Has(isa.Divergent):
		return true
	case s.mayCancel(writer):
		return false
	}
	// A row found as index/128 is the same for all if that is the size of the block.
	if !s.Launch().Declared {
		group = min(group, facts.CommonBlockSize)
	}
	return slices.ContainsFunc(s.Operands(writer), func(source ir.Operand) bool {
		return !source.Is(ir.Written) && s.differs(at, &source, when, threads, group, depth+1)
	})
}

// mayCancel reports whether both sides of a comparison or difference are computed from the
// thread. Compilers turn a common loop count into a pointer and a limit for each thread.
func (f *Set) mayCancel(at ir.InstrID) bool {
	computed := func(slot uint8) bool {
		o := f.Operand(at, slot)
		return f.ValueOf(o).Is(facts.Varies) && (f.Writer(o.Def) == ir.None || !ir.IsLoad(f.Opcode(f.Writer(o.Def))))
	}
	return (f.Opcode(at).Computes == isa.DoSetp || f.Opcode(at).Computes == isa.DoSub) && computed(1) && computed(2)
}
