package flow

import (
	"cmp"
	"slices"
)

// touch is where in its variable one thread starts an access.
type touch struct {
	offset int64
	thread int32
	sure   bool // the thread is present, and not doubtful
}

type footprintKey struct {
	at       instrID
	slot     uint8
	relative bool
	when     moment
}

// footprint returns the known touches of an access, by offset. If relative is
// set, they leave out the address's term, which must be the same in all threads.
func (s *sample) footprint(a access, when moment, relative bool) []touch {
	key := footprintKey{a.at, a.slot, relative, when}
	touches, ok := s.footprints[key]
	if ok {
		return touches
	}
	offsets := lanes{knownAs(a.address.offset)}
	if !relative {
		offsets = s.valuesAt(a.at, a.operand, when)
	}
	if offsets == nil || !s.makeRoom(s.threads()) {
		return nil
	}
	threads := s.executing(a.at, when)
	touches = make([]touch, 0, s.threads())
	for thread := range s.threads() {
		if offset := offsets.of(thread); offset.ok && threads.of(thread) != absent && thread%warpSize < a.lanes {
			touches = append(touches, touch{offset.n, int32(thread), threads.of(thread) == present})
		}
	}
	slices.SortStableFunc(touches, func(a, b touch) int { return cmp.Compare(a.offset, b.offset) })
	if !s.exhausted() {
		s.footprints[key] = touches
	}
	return touches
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

// findWitness returns a pair of overlapping touches that accept agrees to.
func (s *sample) findWitness(first, second access, lap blockID, accept func(witness) bool) (witness, bool) {
	relative, ok := s.comparable(first, second, lap)
	if !ok || first.address.variable != second.address.variable {
		return witness{}, false
	}
	earlier, later := s.footprint(first, firstTurn, relative), s.footprint(second, turnOf(lap), relative)
	if !s.spend(len(later) / 4) {
		return witness{}, false
	}
	for _, b := range later {
		for len(earlier) > 0 && earlier[0].offset+first.bytes <= b.offset {
			earlier = earlier[1:]
		}
		for _, a := range earlier {
			if a.offset >= b.offset+second.bytes || !s.spend(1) {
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
	_, ok := f.smallSample().findWitness(first, second, lap, func(witness) bool { return true })
	return ok
}

// apart reports whether two accesses are known to touch different bytes.
func (f *function) apart(first, second access, lap blockID) bool {
	if first.address.variable != second.address.variable {
		return true
	}
	relative, ok := f.comparable(first, second, lap)
	s := f.largeSample()
	if !ok || s.footprint(first, firstTurn, relative) == nil || s.footprint(second, turnOf(lap), relative) == nil {
		return false
	}
	_, found := s.findWitness(first, second, lap, func(witness) bool { return true })
	return !found
}
