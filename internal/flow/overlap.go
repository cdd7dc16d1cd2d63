package flow

import (
	"cmp"
	"math"
	"slices"
)

// touch is where in its variable one thread starts an access.
type touch struct {
	offset int64
	thread int32
	sure   bool // the thread is present, and not doubtful
}

func compareTouches(a, b touch) int {
	return cmp.Or(cmp.Compare(a.offset, b.offset), int(a.thread-b.thread))
}

// footprint is the known touches of an access. Accesses through one register share theirs.
type footprint struct {
	touches []touch // by offset
	gap     int64   // the least distance between two
	shift   int64   // what this access adds to the offsets
}

type footprintKey struct {
	base         defID
	leader, loop blockID
	guard        literal
	lanes        int
	when         moment
}

// footprint returns the touches of an access. If relative is set, they leave
// out the address's term, which must be the same in all threads.
func (s *sample) footprint(a access, when moment, relative bool) footprint {
	b := &s.blocks[s.blockOf(a.at)]
	key, shift := footprintKey{leader: b.leader, loop: b.loop, lanes: a.lanes, when: when}, a.address.offset
	key.guard, _ = literalOf(s.guard(a.at))
	if !relative && a.address.term != noTerm {
		key.base, shift = a.operand.def, int64(a.operand.offset)
	}
	result, ok := s.footprints[key]
	if !ok {
		offsets := zeroLanes
		if key.base != undefined {
			offsets = s.defLanes(valueKey{key.base, b.loop, when}, 0)
		}
		if s.makeRoom(0) && offsets != nil {
			result = s.touchesOf(offsets, s.executing(a.at, when), a.lanes)
		}
		if !s.exhausted() {
			s.footprints[key] = result
		}
	}
	result.shift = shift
	return result
}

type layoutKey struct {
	offsets lanesID
	threads string // the crowd
	lanes   int
}

func (s *sample) touchesOf(offsets lanes, threads crowd, lanes int) footprint {
	key := layoutKey{offsets.id(), string(threads), lanes}
	if known, ok := s.layouts[key]; ok || !s.makeRoom(s.threads()) {
		return known
	}
	touches := make([]touch, 0, s.threads())
	for thread := range s.threads() {
		if offset := offsets.of(thread); offset.ok && threads.of(thread) != absent && thread%warpSize < lanes {
			touches = append(touches, touch{offset.n, int32(thread), threads.of(thread) == present})
		}
	}
	slices.SortFunc(touches, compareTouches)
	gap := int64(math.MaxInt64)
	for i := 1; i < len(touches); i++ {
		gap = min(gap, touches[i].offset-touches[i-1].offset)
	}
	s.layouts[key] = footprint{touches: touches, gap: gap}
	return s.layouts[key]
}

// keepsToItself reports whether two accesses through one register can only meet within a thread.
func (s *sample) keepsToItself(first, second access) bool {
	if first.operand.def != second.operand.def || !first.address.is(varies) || first.address.is(opaque) {
		return false
	}
	a, b := s.footprint(first, firstTurn, false), s.footprint(second, firstTurn, false)
	same := len(a.touches) > 0 && len(b.touches) > 0 && &a.touches[0] == &b.touches[0]
	return same && max(a.shift+first.bytes-b.shift, b.shift+second.bytes-a.shift) <= a.gap
}

// sharesBase reports whether two accesses differ by their offsets alone, when
// the second comes after going round the loop lap.
func (f *function) sharesBase(first, second access, lap blockID) bool {
	return f.sameBase(first.address, second.address, 0) && (lap == none || f.invariant(first.address.term, lap, 0))
}

func (a access) meets(b access) bool {
	return a.address.offset < b.address.offset+b.bytes && b.address.offset < a.address.offset+a.bytes
}

// comparable reports whether a sample can tell if two accesses to a variable overlap.
func (f *function) comparable(first, second access, lap blockID) (relative, ok bool) {
	if !first.address.is(opaque) && !second.address.is(opaque) {
		return false, true
	}
	return true, !first.address.is(mayVary) && f.sharesBase(first, second, lap)
}

// witness names the threads that make two accesses to the same bytes.
type witness struct{ first, second touch }

// findWitness returns a pair of overlapping touches that accept agrees to. The first access is made at when.
func (s *sample) findWitness(first access, when moment, second access, lap blockID, accept func(witness) bool) (witness, bool) {
	relative, ok := s.comparable(first, second, lap)
	if !ok || first.address.variable != second.address.variable {
		return witness{}, false
	}
	x, y := s.footprint(first, when, relative), s.footprint(second, turnOf(lap), relative)
	if !s.spend(len(y.touches) / 4) {
		return witness{}, false
	}
	earlier := x.touches
	for _, b := range y.touches {
		start := b.offset + y.shift - x.shift
		for len(earlier) > 0 && earlier[0].offset+first.bytes <= start {
			earlier = earlier[1:]
		}
		// More than a warp's worth of candidates would only repeat the same answer.
		for _, a := range earlier[:min(len(earlier), warpSize+1)] {
			if a.offset >= start+second.bytes || !s.spend(1) {
				break
			}
			if w := (witness{a, b}); accept(w) {
				return w, true
			}
		}
	}
	return witness{}, false
}

// overlaps reports whether some threads, the same or not, are known to make two accesses to the same bytes.
func (f *function) overlaps(first, second access, lap blockID) bool {
	if f.sharesBase(first, second, lap) && first.meets(second) {
		return true
	}
	_, ok := f.smallSample().findWitness(first, firstTurn, second, lap, func(witness) bool { return true })
	return ok
}

// apart reports whether two accesses are known to touch different bytes.
func (f *function) apart(first, second access, lap blockID) bool {
	if first.address.variable != second.address.variable {
		return true
	}
	relative, ok := f.comparable(first, second, lap)
	s := f.largeSample()
	if !ok || s.footprint(first, firstTurn, relative).touches == nil || s.footprint(second, turnOf(lap), relative).touches == nil {
		return false
	}
	_, found := s.findWitness(first, firstTurn, second, lap, func(witness) bool { return true })
	return !found
}
