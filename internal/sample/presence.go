package sample

import (
	"slices"

	"github.com/ptx-lsp/ptx-lsp/internal/facts"
	"github.com/ptx-lsp/ptx-lsp/internal/ir"
)

// Presence says whether a thread of a sample executes something. A condition
// that is unknown but the same in all threads holds in some launch, so it
// leaves a thread present.
type Presence uint8

// The degrees of presence.
const (
	Absent   Presence = iota
	doubtful          // it depends on something of the thread's own that is not known
	Present
)

// ThreadSet holds the presence of each thread, or one for all.
type ThreadSet []Presence

// Of returns the presence of one thread.
func (c ThreadSet) Of(thread int) Presence { return c[min(thread, len(c)-1)] }

// Highest returns the last thread that is not absent, or none.
func (c ThreadSet) Highest(threads int) int {
	for threads--; threads >= 0 && c.Of(threads) == Absent; {
		threads--
	}
	return threads
}

type blockKey struct {
	block ir.BlockID
	when  Iteration
}

// Executing returns the threads that execute an instruction.
func (s *Block) Executing(at ir.InstrID, when Iteration) ThreadSet {
	reaching := s.reaching(s.BlockOf(at), when, 0)
	if guard, ok := ir.LiteralOf(s.Guard(at)); ok {
		return s.filter(reaching, guard, s.defValues(valueKey{guard.Def, s.LoopOf(at), when}, 0))
	}
	return reaching
}

func (s *Block) reaching(id ir.BlockID, when Iteration, depth int) ThreadSet {
	if !s.InLoop(id, when.loop) {
		when = First
	}
	id = s.Blocks[id].Leader
	switch {
	case s.Exhausted():
		return ThreadSet{Absent}
	case id == ir.Entry && s.IsKernel:
		return ThreadSet{Present}
	case id == ir.Entry, depth > maxSampleDepth:
		return ThreadSet{doubtful}
	}
	key := blockKey{id, when}
	result, ok := s.reached[key]
	if !ok {
		if result = s.arriving(id, when, depth+1); !s.Exhausted() {
			s.reached[key] = result
		}
	}
	return result
}

func (s *Block) arriving(id ir.BlockID, when Iteration, depth int) ThreadSet {
	result, again := ThreadSet{Absent}, id == when.loop
	if again {
		when = when.previous()
	}
	for _, pred := range s.Blocks[id].Preds {
		if s.GoesBack(pred, id) == again {
			result = s.merge(result, s.along(pred, id, when, depth), func(a, b Presence) Presence { return max(a, b) })
		}
	}
	return result
}

// along returns the threads that take an edge.
func (s *Block) along(from, to ir.BlockID, when Iteration, depth int) ThreadSet {
	reaching := s.reaching(from, when, depth)
	condition, ok := s.EdgeCondition(from, to)
	switch decision := s.Decision(from); {
	case ok && s.LeavesLoop(from, to):
		return s.filter(reaching, condition, nil)
	case ok:
		return s.filter(reaching, condition, s.defValues(valueKey{condition.Def, s.Blocks[from].Loop, when}, depth))
	case decision != nil && decision.Kind == ir.RegisterOperand:
		return s.filter(reaching, ir.Literal{Def: decision.Def}, nil)
	default:
		return reaching
	}
}

func (s *Block) filter(threads ThreadSet, condition ir.Literal, values values) ThreadSet {
	unknown := Present
	if s.ValueOfDef(condition.Def).Is(facts.MayVary) {
		unknown = doubtful
	}
	passing := make(ThreadSet, max(1, len(values)))
	for thread := range passing {
		if k := values.Of(thread); !k.OK {
			passing[thread] = unknown
		} else if k.Is(condition.Holds) {
			passing[thread] = Present
		}
	}
	return s.merge(threads, passing, func(a, b Presence) Presence { return min(a, b) })
}

func (s *Block) merge(a, b ThreadSet, how func(a, b Presence) Presence) ThreadSet {
	result := make(ThreadSet, max(len(a), len(b)))
	s.makeRoom(len(result) / 4)
	for thread := range result {
		result[thread] = how(a.Of(thread), b.Of(thread))
	}
	if !slices.ContainsFunc(result, func(p Presence) bool { return p != result[0] }) {
		return result[:1]
	}
	return result
}

// LastIteration returns the last iteration of a loop that is known to be short, or else the first.
func (s *Block) LastIteration(loop ir.BlockID) Iteration {
	last, ok := s.lastIterations[loop]
	if !ok {
		if last = s.findLastIteration(loop); !s.Exhausted() {
			s.lastIterations[loop] = last
		}
	}
	return last
}

func (s *Block) findLastIteration(loop ir.BlockID) Iteration {
	const mostIterations = 12 // enough to halve a block down to one thread
	for last, next := First, SecondOf(loop); next.number <= mostIterations; last, next.number = next, next.number+1 {
		if s.reaching(s.Latch(loop), next, 0).Highest(s.Threads()) == ir.None {
			return last
		}
	}
	return First
}

// PicksThreadsObscurely reports whether a condition of an instruction passes the thread's index
// through arithmetic that a sample cannot follow. Its doubtful threads may then never run it.
func (f *Set) PicksThreadsObscurely(at ir.InstrID) bool {
	var isObscure func(def ir.DefID, depth int) bool
	isObscure = func(def ir.DefID, depth int) bool {
		writer := f.Writer(def)
		if writer == ir.None || !f.ValueOfDef(def).Is(facts.Varies) || !f.Opcode(writer).Pure() {
			return false
		}
		if depth == maxOpaqueDepth || !f.Spend(4) {
			return true
		}
		return slices.ContainsFunc(f.Operands(writer), func(o ir.Operand) bool {
			if v := f.ValueOf(&o); !o.Is(ir.Written) && !f.Opcode(writer).Integer() && v.Is(facts.Varies) && !v.Is(facts.Opaque) {
				return true
			}
			return o.IsRead() && isObscure(o.Def, depth+1)
		})
	}
	return slices.ContainsFunc(f.Conditions(at), func(l ir.Literal) bool { return isObscure(l.Def, 0) })
}

// MayReach reports whether any thread executes an instruction that is in no loop.
func (f *Set) MayReach(at ir.InstrID) bool {
	s := f.Large()
	return s.Executing(at, First).Highest(s.Threads()) != ir.None
}

// Refutes reports whether a condition that is tested in loop fails in every thread,
// in the second iteration of repeated and the first of all other loops.
func (f *Set) Refutes(condition ir.Literal, loop, repeated ir.BlockID) bool {
	now := f.Large().defValues(valueKey{condition.Def, loop, SecondOf(repeated)}, 0)
	return len(now) == 1 && now[0].Is(!condition.Holds)
}

// LowestThread returns the first thread in which all conditions may hold, or None.
// A loop's values are those of its first iteration only if it was just entered.
func (f *Set) LowestThread(conditions []ir.Literal, justEntered func(loop ir.BlockID) bool) int {
	s, threads := f.Large(), ThreadSet{Present}
	for _, condition := range conditions {
		loop := f.Blocks[f.DefiningBlock(condition.Def)].Loop
		if !justEntered(loop) {
			loop = ir.None
		}
		threads = s.filter(threads, condition, s.defValues(valueKey{condition.Def, loop, First}, 0))
	}
	return slices.IndexFunc(threads, func(p Presence) bool { return p != Absent })
}
