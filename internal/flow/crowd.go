package flow

import "slices"

// presence says whether a thread of a sample executes something. A condition
// that is unknown but the same in all threads holds in some launch, so it
// leaves a thread present.
type presence uint8

const (
	absent   presence = iota
	doubtful          // it depends on something of the thread's own that is not known
	present
)

// crowd holds the presence of each thread, or one for all.
type crowd []presence

func (c crowd) of(thread int) presence { return c[min(thread, len(c)-1)] }

// highest returns the last thread that is not absent, or none.
func (c crowd) highest(threads int) int {
	for threads--; threads >= 0 && c.of(threads) == absent; {
		threads--
	}
	return threads
}

type crowdKey struct {
	block blockID
	when  moment
}

// executing returns the threads that execute an instruction.
func (s *sample) executing(at instrID, when moment) crowd {
	reaching := s.reaching(s.blockOf(at), when, 0)
	if guard, ok := literalOf(s.guard(at)); ok {
		return s.filter(reaching, guard, s.defLanes(valueKey{guard.def, s.blocks[s.blockOf(at)].loop, when}, 0))
	}
	return reaching
}

func (s *sample) reaching(id blockID, when moment, depth int) crowd {
	if !s.inLoop(id, when.loop) {
		when = firstTurn
	}
	id = s.blocks[id].leader
	switch {
	case s.exhausted():
		return crowd{absent}
	case id == entry && s.isKernel:
		return crowd{present}
	case id == entry, depth > maxSampleDepth:
		return crowd{doubtful}
	}
	key := crowdKey{id, when}
	result, ok := s.crowds[key]
	if !ok {
		if result = s.arriving(id, when, depth+1); !s.exhausted() {
			s.crowds[key] = result
		}
	}
	return result
}

func (s *sample) arriving(id blockID, when moment, depth int) crowd {
	result, again := crowd{absent}, id == when.loop
	if again {
		when = when.previous()
	}
	for _, pred := range s.blocks[id].preds {
		if s.goesBack(pred, id) == again {
			result = s.merge(result, s.along(pred, id, when, depth), func(a, b presence) presence { return max(a, b) })
		}
	}
	return result
}

// along returns the threads that take an edge.
func (s *sample) along(from, to blockID, when moment, depth int) crowd {
	reaching := s.reaching(from, when, depth)
	condition, ok := s.edgeCondition(from, to)
	switch decision := s.decision(from); {
	case ok && s.leavesLoop(from, to):
		return s.filter(reaching, condition, nil)
	case ok:
		return s.filter(reaching, condition, s.defLanes(valueKey{condition.def, s.blocks[from].loop, when}, depth))
	case decision != nil && decision.kind == registerOperand:
		return s.filter(reaching, literal{def: decision.def}, nil)
	default:
		return reaching
	}
}

func (s *sample) filter(threads crowd, condition literal, values lanes) crowd {
	unknown := present
	if s.values[condition.def].is(mayVary) {
		unknown = doubtful
	}
	passing := make(crowd, max(1, len(values)))
	for thread := range passing {
		if k := values.of(thread); !k.ok {
			passing[thread] = unknown
		} else if k.is(condition.holds) {
			passing[thread] = present
		}
	}
	return s.merge(threads, passing, func(a, b presence) presence { return min(a, b) })
}

func (s *sample) merge(a, b crowd, how func(a, b presence) presence) crowd {
	result := make(crowd, max(len(a), len(b)))
	s.makeRoom(len(result) / 4)
	for thread := range result {
		result[thread] = how(a.of(thread), b.of(thread))
	}
	if !slices.ContainsFunc(result, func(p presence) bool { return p != result[0] }) {
		return result[:1]
	}
	return result
}

// lastTurn returns the last turn of a loop that is known to be short, or else the first.
func (s *sample) lastTurn(loop blockID) moment {
	const mostTurns = 12 // enough to halve a block down to one thread
	for last, next := firstTurn, turnOf(loop); next.turn <= mostTurns; last, next.turn = next, next.turn+1 {
		if s.reaching(s.latch(loop), next, 0).highest(s.threads()) == none {
			return last
		}
	}
	return firstTurn
}

// picksThreadsObscurely reports whether a condition of an instruction passes the thread's index
// through arithmetic that a sample cannot follow. Its doubtful threads may then never run it.
func (f *function) picksThreadsObscurely(at instrID) bool {
	var isObscure func(def defID, depth int) bool
	isObscure = func(def defID, depth int) bool {
		writer := f.writer(def)
		if writer == none || !f.values[def].is(varies) || !f.opcode(writer).pure() {
			return false
		}
		if depth == maxOpaqueDepth || !f.spend(4) {
			return true
		}
		return slices.ContainsFunc(f.operands(writer), func(o operand) bool {
			if v := f.valueOf(&o); !o.is(written) && !f.opcode(writer).integer && v.is(varies) && !v.is(opaque) {
				return true
			}
			return o.isRead() && isObscure(o.def, depth+1)
		})
	}
	return slices.ContainsFunc(f.conditions(at), func(l literal) bool { return isObscure(l.def, 0) })
}
