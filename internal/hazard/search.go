package hazard

import (
	"iter"
	"slices"

	"github.com/ptx-lsp/ptx-lsp/internal/facts"
	"github.com/ptx-lsp/ptx-lsp/internal/ir"
)

// phase is how far a protocol has come along a path. It starts at 0 and is below 16.
type phase uint8

// settled ends a path: the protocol has been kept.
const settled phase = 255

// search asks whether a hazard follows an instruction before the protocol that it starts is settled.
type search struct {
	from ir.InstrID // none for the start of the function

	// hazard reports whether an instruction is wrong in a phase. If the path has gone
	// round a loop that holds from, repeated is its header.
	hazard func(at ir.InstrID, ph phase, repeated ir.BlockID) bool

	// advance gives the phase after an instruction, whatever its guard.
	advance func(at ir.InstrID, ph phase) phase

	// anyThread says that the hazard and what settles it may be the work of other threads.
	anyThread bool

	// skipsPure says that no instruction which only computes is a hazard or advances the protocol.
	skipsPure bool
}

// hit is a hazard with the state of the path that reached it.
type hit struct {
	at       ir.InstrID
	phase    phase
	repeated ir.BlockID
}

const (
	maxCandidates  = 4
	maxSearchSteps = 20_000
	maxPathFacts   = 24
)

// find returns a hazard that a possible path reaches. A quick walk proposes
// candidates; only for those does a second walk weigh the conditions.
func (p *pass) find(s search) (hit, bool) {
	if s.from == ir.None {
		return p.findFrom(s, 1, 0)
	}
	return p.findFrom(s, p.BlockOf(s.from), s.from+1)
}

func (p *pass) findFrom(s search, id ir.BlockID, start ir.InstrID) (hit, bool) {
	quick := walk{pass: p, search: s, goal: hit{at: ir.None}}
	quick.run(id, start, nil)
	for _, candidate := range quick.hits {
		if p.excused(s, candidate) {
			continue
		}
		careful := walk{pass: p, search: s, goal: candidate}
		var known []ir.Literal
		if s.from != ir.None {
			known = careful.relevant(p.Conditions(s.from))
		}
		if careful.run(id, start, known); len(careful.hits) > 0 && !p.Exhausted() {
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

func (v *visits) of(id ir.BlockID) *uint64 {
	if v.blocks[id].walk != v.walk {
		v.blocks[id] = visit{walk: v.walk}
	}
	return &v.blocks[id].states
}

type walk struct {
	*pass
	search
	goal  hit // at is none in the quick walk
	hits  []hit
	steps int
}

type pathState struct {
	phase    phase
	repeats  uint8
	repeated ir.BlockID
}

const maxRepeats = 3

func (w *walk) run(id ir.BlockID, start ir.InstrID, known []ir.Literal) {
	w.visits.begin(len(w.Blocks))
	w.block(id, start, pathState{repeated: ir.None}, known)
}

func (w *walk) careful() bool { return w.goal.at != ir.None }

func (w *walk) done() bool {
	return w.steps > maxSearchSteps || len(w.hits) == maxCandidates || w.careful() && len(w.hits) > 0
}

func (w *walk) block(id ir.BlockID, start ir.InstrID, state pathState, known []ir.Literal) {
	b := &w.Blocks[id]
	for at := start; at < b.Past; at++ {
		if w.steps++; !w.Spend(1) {
			return
		}
		if w.skipsPure && w.Opcode(at).Pure() {
			continue
		}
		if here := (hit{at, state.phase, state.repeated}); w.isHit(here, known) {
			w.hits = append(w.hits, here)
		}
		if state.phase = w.advance(at, state.phase); state.phase == settled || w.done() {
			return
		}
	}
	for _, succ := range slices.Backward(b.Succs) {
		if w.steps++; w.done() {
			return
		}
		w.edge(id, succ, state, known)
	}
}

func (w *walk) isHit(here hit, known []ir.Literal) bool {
	if !w.careful() {
		return w.hazard(here.at, here.phase, here.repeated)
	}
	return here == w.goal && w.Possible(append(slices.Clip(known), w.relevant(w.Conditions(here.at))...), nil)
}

func (w *walk) edge(from, to ir.BlockID, state pathState, known []ir.Literal) {
	back := w.GoesBack(from, to)
	// Going round another loop can only bring a protocol further.
	if back && (w.from == ir.None || !w.InLoop(w.BlockOf(w.from), to) || state.repeats == maxRepeats || state.repeated != ir.None && w.InLoop(to, state.repeated)) {
		return
	}
	next := state
	if back {
		next.repeated, next.repeats = to, state.repeats+1
	}
	seen, bit := w.visits.of(to), uint64(1)<<(uint8(next.phase)*(maxRepeats+1)+next.repeats)
	if *seen&bit != 0 {
		return
	}
	if w.careful() {
		var ok bool
		if known, ok = w.follow(from, to, state.repeated, known); !ok {
			return
		}
	}
	*seen |= bit
	w.block(to, w.Blocks[to].First, next, known)
}

// follow returns what is known after an edge, unless that rules the edge out.
func (w *walk) follow(from, to, repeated ir.BlockID, known []ir.Literal) ([]ir.Literal, bool) {
	condition, ok := w.EdgeCondition(from, to)
	// A loop is left in some iteration, whatever holds in this one.
	if ok && !w.LeavesLoop(from, to) && (!w.anyThread || !w.ValueOfDef(condition.Def).Is(facts.MayVary)) {
		known = append(slices.Clip(known[:min(len(known), maxPathFacts)]), condition)
		if w.samples.Refutes(condition, w.Blocks[from].Loop, repeated) || !w.Possible(known, nil) {
			return nil, false
		}
	}
	loop := ir.BlockID(ir.None)
	if w.GoesBack(from, to) {
		loop = to
	} else if w.LeavesLoop(from, to) {
		loop = w.Blocks[from].Loop
	}
	if loop != ir.None {
		known = slices.DeleteFunc(slices.Clone(known), func(l ir.Literal) bool { return !w.Invariant(l.Def, loop) })
	}
	return known, true
}

// relevant keeps the literals that bind every thread on the path.
func (w *walk) relevant(literals []ir.Literal) []ir.Literal {
	if !w.anyThread {
		return literals
	}
	return slices.DeleteFunc(literals, func(l ir.Literal) bool { return w.ValueOfDef(l.Def).Is(facts.MayVary) })
}

// excused reports whether the path to a hit goes round something that a real run is
// likely to execute: a loop that runs at least once, or another thread's part of the protocol.
func (p *pass) excused(s search, h hit) bool {
	if s.from != ir.None && !ir.IsPlainAccess(p.Opcode(s.from)) && maySkipLastIteration(p, s.from, h.at) {
		return true
	}
	for at := range p.between(s.from, h.at, h.repeated) {
		id := p.BlockOf(at)
		if s.advance(at, h.phase) == h.phase {
			continue
		}
		passed := s.from != ir.None && p.PostDominates(id, p.BlockOf(s.from)) && p.InLoop(p.BlockOf(s.from), p.Blocks[id].Loop)
		if passed || p.AlwaysBefore(at, h.at) {
			continue
		}
		if p.LeavesLoop(id, p.BlockOf(h.at)) {
			return true
		}
		if s.anyThread && len(p.perThreadConditions(at)) > 0 {
			return true
		}
	}
	return p.Exhausted()
}

// maySkipLastIteration reports whether an instruction runs only in some iterations of a loop that
// ends before another. A pipeline fetches ahead only while there is an iteration to come.
func maySkipLastIteration(p *pass, at, later ir.InstrID) bool {
	loop := p.LoopOf(at)
	if p.InLoop(p.BlockOf(later), loop) {
		return false
	}
	everyIteration := p.AppendConditions(nil, p.Latch(loop))
	return slices.ContainsFunc(p.Conditions(at), func(l ir.Literal) bool {
		return !slices.Contains(everyIteration, l) && !p.Invariant(l.Def, loop)
	})
}

// between iterates over the instructions that lie strictly between two others
// in the order of the graph, by way of the end and the top of the loop repeated.
func (p *pass) between(from, to ir.InstrID, repeated ir.BlockID) iter.Seq[ir.InstrID] {
	return func(yield func(ir.InstrID) bool) {
		scan := func(low, high int32, wanted func(ir.InstrID) bool) bool {
			for ; low <= high; low++ {
				b := &p.Blocks[p.Order[low]]
				for at := b.First; at < b.Past; at++ {
					if !p.Spend(1) || wanted(at) && !yield(at) {
						return false
					}
				}
			}
			return true
		}
		after := func(at ir.InstrID) bool { return from == ir.None || p.Precedes(from, at) }
		before := func(at ir.InstrID) bool { return p.Precedes(at, to) }
		low, high := int32(0), p.Blocks[p.BlockOf(to)].Order
		if from != ir.None {
			low = p.Blocks[p.BlockOf(from)].Order
		}
		if repeated == ir.None || !p.InLoop(p.BlockOf(to), repeated) {
			scan(low, high, func(at ir.InstrID) bool { return after(at) && before(at) })
			return
		}
		_ = scan(low, p.Blocks[p.Latch(repeated)].Order, after) && scan(p.Blocks[repeated].Order, high, before)
	}
}

// until is the advance of a protocol that a kind of instruction settles. So does a call, which could hold one.
func (p *pass) until(settles ir.Kind) func(ir.InstrID, phase) phase {
	return func(at ir.InstrID, ph phase) phase {
		if op := p.Opcode(at); ir.IsCall(op) || settles(op) {
			return settled
		}
		return ph
	}
}
