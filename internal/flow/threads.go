package flow

import "slices"

// smallSample is the declared block, or else threads that nearly every launch has.
func (f *function) smallSample() *sample { return f.sampleOr(shape{warpSize, 1, 1}, shape{4, 4, 1}) }

// largeSample is the declared block, or else the largest.
func (f *function) largeSample() *sample {
	return f.sampleOr(shape{maxThreads, 1, 1}, shape{warpSize, warpSize, 1})
}

func (f *function) sampleOr(flat, square shape) *sample {
	if f.launch.declared {
		return f.sampleOf(f.launch.shape)
	}
	if f.isOneDimensional() {
		return f.sampleOf(flat)
	}
	return f.sampleOf(square)
}

func (f *function) sampleOf(size shape) *sample {
	if f.samples == nil {
		f.samples = map[shape]*sample{}
	}
	if f.samples[size] == nil {
		f.samples[size] = &sample{
			function: f, shape: size,
			results: map[valueKey]lanes{}, computed: map[computation]lanes{}, crowds: map[crowdKey]crowd{},
			layouts: map[layoutKey]footprint{}, footprints: map[footprintKey]footprint{},
		}
	}
	return f.samples[size]
}

// sample runs the integer arithmetic of the first block of a launch for every
// thread, on demand. A warning about threads rests on two of them that show it.
// Addresses are computed as if every variable started at zero.
type sample struct {
	*function
	shape
	results    map[valueKey]lanes
	computed   map[computation]lanes
	layouts    map[layoutKey]footprint
	crowds     map[crowdKey]crowd
	footprints map[footprintKey]footprint
	stored     int
}

// moment picks one execution of the code in loops: all are in their first turn, but for one.
type moment struct {
	loop blockID
	turn int32
}

var firstTurn = moment{loop: none}

// turnOf is the second turn of a loop, or the first of all if there is none.
func turnOf(loop blockID) moment {
	if loop == none {
		return firstTurn
	}
	return moment{loop, 1}
}

func (m moment) previous() moment {
	if m.turn == 1 {
		return firstTurn
	}
	return moment{m.loop, m.turn - 1}
}

type valueKey struct {
	def    defID
	within blockID // the innermost loop that is still running
	when   moment
}

// lanes holds a value for each thread, or one for all, or none if nothing is known.
type lanes []known

var zeroLanes = lanes{knownAs(0)}

func (l lanes) of(thread int) known {
	switch len(l) {
	case 0:
		return known{}
	case 1:
		return l[0]
	default:
		return l[thread]
	}
}

// lanesID is equal for lanes that are one array, or one value.
type lanesID struct {
	first *known
	only  known
}

func (l lanes) id() lanesID {
	if len(l) > 1 {
		return lanesID{first: &l[0]}
	}
	return lanesID{only: l.of(0)}
}

// computation lets unrolled code, which repeats its index arithmetic, share the results.
type computation struct {
	op       *opcode // nil for a special register
	special  special
	inverted bool
	sources  [3]lanesID
}

func (s *sample) compute(key computation, count int, compute func(thread int) known) lanes {
	result, ok := s.computed[key]
	if !ok {
		if result = s.fill(count, compute); result != nil {
			s.computed[key] = result
		}
	}
	return result
}

const (
	maxSampleDepth = 256
	maxOpaqueDepth = 16
	maxStoredLanes = 1 << 18
)

// makeRoom pays for one entry for each thread. It forgets everything now and then, to bound memory.
func (s *sample) makeRoom(count int) bool {
	if s.stored += count + 4; s.stored > maxStoredLanes {
		s.stored = 0
		clear(s.results)
		clear(s.computed)
		clear(s.layouts)
		clear(s.crowds)
		clear(s.footprints)
	}
	return s.spend(count + 8)
}

func (s *sample) fill(count int, compute func(thread int) known) lanes {
	if !s.makeRoom(count) {
		return nil
	}
	result := make(lanes, count)
	for thread := range result {
		result[thread] = compute(thread)
	}
	if !slices.ContainsFunc(result, func(k known) bool { return k != result[0] && (k.ok || result[0].ok) }) {
		return lanes{result[0]}
	}
	return result
}

// valuesAt returns an operand of an instruction in each thread.
func (s *sample) valuesAt(at instrID, o *operand, when moment) lanes {
	return s.operandLanes(o, s.blocks[s.blockOf(at)].loop, when, 0)
}

func (s *sample) operandLanes(o *operand, within blockID, when moment, depth int) lanes {
	switch v := s.valueOf(o); {
	case v.term == noTerm:
		return lanes{knownAs(v.offset)}
	case o.is(partial):
		return nil
	case o.kind == specialOperand:
		which := special(o.id)
		return s.compute(computation{special: which}, s.threads(), func(thread int) known { return s.special(which, thread) })
	case o.kind != registerOperand:
		return nil
	}
	result := s.defLanes(valueKey{o.def, within, when}, depth)
	if result == nil || o.offset == 0 && !o.is(negated) {
		return result
	}
	return s.fill(len(result), func(thread int) known {
		k := result[thread].negatedIf(o.is(negated))
		return known{k.n + int64(o.offset), k.ok}
	})
}

func (s *sample) special(which special, thread int) known {
	if which > laneID {
		return known{}
	}
	return knownAs(int64([...]int{
		tidX: thread % s.x, tidY: thread / s.x % s.y, tidZ: thread / (s.x * s.y),
		ntidX: s.x, ntidY: s.y, ntidZ: s.z, laneID: thread % warpSize,
	}[which]))
}

func (s *sample) defLanes(key valueKey, depth int) lanes {
	v := s.values[key.def]
	if v.term == noTerm {
		return lanes{knownAs(v.offset)}
	}
	if depth > maxSampleDepth || v.is(opaque) && !s.mayBePartlyKnown(key.def) {
		return nil
	}
	if v.is(opaque) {
		depth += maxSampleDepth / maxOpaqueDepth
	}
	if !s.inLoop(s.definingBlock(key.def), key.when.loop) {
		key.when = firstTurn
	}
	result, ok := s.results[key]
	if !ok {
		if s.defs[key.def].kind == byPhi {
			result = s.phiLanes(key, depth+1)
		} else {
			result = s.writtenLanes(key, depth+1)
		}
		if s.makeRoom(0) {
			s.results[key] = result
		}
	}
	return result
}

// mayBePartlyKnown reports whether a value that rests on unknown data could still be known
// in some threads, as "tid < 8 && data > 0" is, however the compiler has written that.
func (s *sample) mayBePartlyKnown(def defID) bool {
	at := s.writer(def)
	if v := s.values[def]; v.isAddress() || !v.is(varies) {
		return false
	}
	if at == none {
		return s.defs[def].kind == byPhi
	}
	return s.role(at).computes() && !slices.ContainsFunc(s.operands(at), func(o operand) bool { return s.valueOf(&o).isAddress() })
}

func (s *sample) phiLanes(key valueKey, depth int) lanes {
	id := s.definingBlock(key.def)
	b, arguments := &s.blocks[id], s.arguments(key.def)
	isHeader := b.loop == id
	if isHeader && (key.within == none || !s.inLoop(key.within, id)) {
		return nil // The loop has ended, after who knows how many turns.
	}
	var values []lanes
	var arrivals []crowd
	for i, pred := range b.preds {
		from := valueKey{arguments[i], key.within, key.when}
		switch back := s.goesBack(pred, id); {
		case back && !isHeader:
			return nil
		case back != (key.when.loop == id):
			continue
		case back:
			from.within, from.when = id, key.when.previous()
		case isHeader:
			from.within = b.outerLoop
		}
		values = append(values, s.defLanes(from, depth))
		if len(b.preds) == 2 && isHeader {
			return values[0]
		}
		arrivals = append(arrivals, s.along(pred, id, from.when, depth))
	}
	if !s.spend(len(values) * s.threads()) {
		return nil
	}
	return s.fill(s.threads(), func(thread int) (result known) {
		for i, arrival := range arrivals {
			if k := values[i].of(thread); arrival.of(thread) != absent {
				if !k.ok || result.ok && k != result {
					return known{}
				}
				result = k
			}
		}
		return result
	})
}

func (s *sample) writtenLanes(key valueKey, depth int) lanes {
	at := s.writer(key.def)
	op, dest := s.opcode(at), s.destination(key.def)
	sources, count := [3]lanes{zeroLanes, zeroLanes, zeroLanes}, 1
	for i := range op.numSources() {
		sources[i] = s.operandLanes(s.operand(at, uint8(i+1)), key.within, key.when, depth)
		count = max(count, len(sources[i]))
	}
	var result lanes
	switch {
	case dest.is(partial), dest.is(second) && op.combine != otherRole:
	case op.role == toGeneric, op.role == fromGeneric, op.role == move && op.bits >= 32:
		result = sources[0]
	case op.role == elect: // Any lane will do as the leader.
		result = s.fill(s.threads(), func(thread int) known { return knownAs(0).negatedIf(thread%warpSize == 0) })
	case op.role == shuffle:
		lane := int(sources[1].of(0).n & (warpSize - 1))
		result = s.fill(s.threads(), func(thread int) known { return sources[0].of(min(thread&-warpSize+lane, s.threads()-1)) })
	default:
		a, b, c := sources[0], sources[1], sources[2]
		key := computation{op: op, inverted: dest.is(second), sources: [...]lanesID{a.id(), b.id(), c.id()}}
		result = s.compute(key, count, func(thread int) known {
			return op.evaluatePartly(a.of(thread), b.of(thread), c.of(thread)).negatedIf(key.inverted)
		})
	}
	d := s.defs[key.def]
	if d.kind != byGuarded || d.link == undefined {
		return result
	}
	runs := s.operandLanes(s.guard(at), key.within, key.when, depth)
	old := s.defLanes(valueKey{d.link, key.within, key.when}, depth)
	return s.fill(s.threads(), func(thread int) known {
		switch guard := runs.of(thread); {
		case guard.is(true):
			return result.of(thread)
		case guard.is(false):
			return old.of(thread)
		default:
			return known{}
		}
	})
}
