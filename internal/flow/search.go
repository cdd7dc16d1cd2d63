package flow

import (
	"iter"
	"slices"
)

// phase is how far a protocol has come along a path. It starts at 0 and is below 16.
type phase uint8

// settled ends a path: the protocol has been kept.
const settled phase = 255

// search asks whether a hazard follows an instruction before the protocol that it starts is settled.
type search struct {
	from instrID // none for the start of the function

	// hazard reports whether an instruction is wrong in a phase. If the path has gone
	// round a loop that holds from, lap is its header.
	hazard func(at instrID, p phase, lap blockID) bool

	// advance gives the phase after an instruction, whatever its guard.
	advance func(at instrID, p phase) phase

	// anyThread says that the hazard and what settles it may be the work of other threads.
	anyThread bool
}

// hit is a hazard with the state of the path that reached it.
type hit struct {
	at    instrID
	phase phase
	lap   blockID
}

const (
	maxCandidates  = 4
	maxSearchSteps = 20_000
	maxPathFacts   = 24
)

// find returns a hazard that a possible path reaches. A quick walk proposes
// candidates; only for those does a second walk weigh the conditions.
func (f *function) find(s search) (hit, bool) {
	if s.from == none {
		return f.findFrom(s, 1, 0)
	}
	return f.findFrom(s, f.blockOf(s.from), s.from+1)
}

func (f *function) findFrom(s search, id blockID, start instrID) (hit, bool) {
	quick := walk{function: f, search: s, goal: hit{at: none}}
	quick.run(id, start, nil)
	for _, candidate := range quick.hits {
		if f.excused(s, candidate) {
			continue
		}
		careful := walk{function: f, search: s, goal: candidate}
		var facts []literal
		if s.from != none {
			facts = careful.relevant(f.conditions(s.from))
		}
		if careful.run(id, start, facts); len(careful.hits) > 0 && !f.exhausted() {
			return candidate, true
		}
	}
	return hit{}, false
}

// visits remembers in which states the current walk has entered each block.
type visits struct {
	walk   uint32
	blocks []visit
}

type visit struct {
	walk   uint32
	states uint64
}

func (v *visits) begin(blocks int) {
	if v.walk++; v.blocks == nil {
		v.blocks = make([]visit, blocks)
	}
}

func (v *visits) of(id blockID) *uint64 {
	if v.blocks[id].walk != v.walk {
		v.blocks[id] = visit{walk: v.walk}
	}
	return &v.blocks[id].states
}

type walk struct {
	*function
	search
	goal  hit // at is none in the quick walk
	hits  []hit
	steps int
}

type pathState struct {
	phase phase
	laps  uint8
	lap   blockID
}

const maxLaps = 3

func (w *walk) run(id blockID, start instrID, facts []literal) {
	w.visits.begin(len(w.blocks))
	w.block(id, start, pathState{lap: none}, facts)
}

func (w *walk) careful() bool { return w.goal.at != none }

func (w *walk) done() bool {
	return w.steps > maxSearchSteps || len(w.hits) == maxCandidates || w.careful() && len(w.hits) > 0
}

func (w *walk) block(id blockID, start instrID, state pathState, facts []literal) {
	b := &w.blocks[id]
	for at := start; at < b.past; at++ {
		if w.steps++; !w.spend(1) {
			return
		}
		if here := (hit{at, state.phase, state.lap}); w.isHit(here, facts) {
			w.hits = append(w.hits, here)
		}
		if state.phase = w.advance(at, state.phase); state.phase == settled || w.done() {
			return
		}
	}
	for _, succ := range slices.Backward(b.succs) {
		if w.steps++; w.done() {
			return
		}
		w.edge(id, succ, state, facts)
	}
}

func (w *walk) isHit(here hit, facts []literal) bool {
	if !w.careful() {
		return w.hazard(here.at, here.phase, here.lap)
	}
	return here == w.goal && w.possible(append(slices.Clip(facts), w.relevant(w.conditions(here.at))...), nil)
}

func (w *walk) edge(from, to blockID, state pathState, facts []literal) {
	back := w.goesBack(from, to)
	// Going round another loop can only bring a protocol further.
	if back && (w.from == none || !w.inLoop(w.blockOf(w.from), to) || state.laps == maxLaps || state.lap != none && w.inLoop(to, state.lap)) {
		return
	}
	next := state
	if back {
		next.lap, next.laps = to, state.laps+1
	}
	seen, bit := w.visits.of(to), uint64(1)<<(uint8(next.phase)*(maxLaps+1)+next.laps)
	if *seen&bit != 0 {
		return
	}
	if w.careful() {
		var ok bool
		if facts, ok = w.follow(from, to, state.lap, facts); !ok {
			return
		}
	}
	*seen |= bit
	w.block(to, w.blocks[to].first, next, facts)
}

// follow returns what is known after an edge, unless that rules the edge out.
func (w *walk) follow(from, to, lap blockID, facts []literal) ([]literal, bool) {
	condition, ok := w.edgeCondition(from, to)
	// A loop is left in some turn, whatever holds in this one.
	if ok && !w.leavesLoop(from, to) && (!w.anyThread || !w.values[condition.def].is(mayVary)) {
		now := w.largeSample().defLanes(valueKey{condition.def, w.blocks[from].loop, turnOf(lap)}, 0)
		facts = append(slices.Clip(facts[:min(len(facts), maxPathFacts)]), condition)
		if len(now) == 1 && now[0].is(!condition.holds) || !w.possible(facts, nil) {
			return nil, false
		}
	}
	loop := blockID(none)
	if w.goesBack(from, to) {
		loop = to
	} else if w.leavesLoop(from, to) {
		loop = w.blocks[from].loop
	}
	if loop != none {
		facts = slices.DeleteFunc(slices.Clone(facts), func(l literal) bool { return !w.invariant(l.def, loop, 0) })
	}
	return facts, true
}

// relevant keeps the literals that bind every thread on the path.
func (w *walk) relevant(literals []literal) []literal {
	if !w.anyThread {
		return literals
	}
	return slices.DeleteFunc(literals, func(l literal) bool { return w.values[l.def].is(mayVary) })
}

// excused reports whether the path to a hit goes round something that a real run is
// likely to execute: a loop that runs at least once, or another thread's part of the protocol.
func (f *function) excused(s search, h hit) bool {
	if s.from != none && !plainAccesses.has(f.role(s.from)) && f.maySkipLastTurn(s.from, h.at) {
		return true
	}
	for at := range f.between(s.from, h.at, h.lap) {
		id := f.blockOf(at)
		if s.advance(at, h.phase) == h.phase {
			continue
		}
		passed := s.from != none && f.postDominates(id, f.blockOf(s.from)) && f.inLoop(f.blockOf(s.from), f.blocks[id].loop)
		if passed || f.alwaysBefore(at, h.at) {
			continue
		}
		if f.leavesLoop(id, f.blockOf(h.at)) {
			return true
		}
		if s.anyThread && slices.ContainsFunc(f.conditions(at), func(l literal) bool { return f.values[l.def].is(mayVary) }) {
			return true
		}
	}
	return f.exhausted()
}

// maySkipLastTurn reports whether an instruction runs only in some turns of a loop that
// ends before another. A pipeline fetches ahead only while there is a turn to come.
func (f *function) maySkipLastTurn(at, later instrID) bool {
	loop := f.blocks[f.blockOf(at)].loop
	if f.inLoop(f.blockOf(later), loop) {
		return false
	}
	everyTurn := f.appendConditions(nil, f.latch(loop))
	return slices.ContainsFunc(f.conditions(at), func(l literal) bool {
		return !slices.Contains(everyTurn, l) && !f.invariant(l.def, loop, 0)
	})
}

// between iterates over the instructions that lie strictly between two others
// in the order of the graph, by way of the end and the top of the loop lap.
func (f *function) between(from, to instrID, lap blockID) iter.Seq[instrID] {
	return func(yield func(instrID) bool) {
		scan := func(low, high int32, wanted func(instrID) bool) bool {
			for ; low <= high; low++ {
				b := &f.blocks[f.order[low]]
				for at := b.first; at < b.past; at++ {
					if !f.spend(1) || wanted(at) && !yield(at) {
						return false
					}
				}
			}
			return true
		}
		after := func(at instrID) bool { return from == none || f.precedes(from, at) }
		before := func(at instrID) bool { return f.precedes(at, to) }
		low, high := int32(0), f.blocks[f.blockOf(to)].order
		if from != none {
			low = f.blocks[f.blockOf(from)].order
		}
		if lap == none || !f.inLoop(f.blockOf(to), lap) {
			scan(low, high, func(at instrID) bool { return after(at) && before(at) })
			return
		}
		_ = scan(low, f.blocks[f.latch(lap)].order, after) && scan(f.blocks[lap].order, high, before)
	}
}

// until is the advance of a protocol that any of the roles settles. So does a call, which could hold one.
func (f *function) until(roles ...role) func(instrID, phase) phase {
	set := setOf(roles...) | setOf(call)
	return func(at instrID, p phase) phase {
		if set.has(f.role(at)) {
			return settled
		}
		return p
	}
}
