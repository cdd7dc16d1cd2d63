package sample

import (
	"cmp"
	"math"
	"slices"

	"github.com/ptx-lsp/ptx-lsp/internal/facts"
	"github.com/ptx-lsp/ptx-lsp/internal/ir"
)

// Touch is where in its variable one thread starts an access.
type Touch struct {
	Offset int64
	Thread int32
	Sure   bool // the thread is present, and not doubtful
}

// CompareTouches orders by offset, then by thread.
func CompareTouches(a, b Touch) int {
	return cmp.Or(cmp.Compare(a.Offset, b.Offset), int(a.Thread-b.Thread))
}

// footprint is the known touches of an access. Accesses through one register share theirs.
type footprint struct {
	Touches []Touch // by offset
	Gap     int64   // the least distance between two
	Shift   int64   // what this access adds to the offsets
}

type footprintKey struct {
	base         ir.DefID
	leader, loop ir.BlockID
	guard        ir.Literal
	lanes        int
	when         Iteration
}

// Footprint returns the touches of an access. If relative is set, they leave
// out the address's term, which must be the same in all threads.
func (s *Block) Footprint(a facts.Access, when Iteration, relative bool) footprint {
	b := &s.Blocks[s.BlockOf(a.At)]
	key, shift := footprintKey{leader: b.Leader, loop: b.Loop, lanes: a.Lanes, when: when}, a.Address.Offset
	key.guard, _ = ir.LiteralOf(s.Guard(a.At))
	if !relative && a.Address.Term != facts.NoTerm {
		key.base, shift = a.Operand.Def, int64(a.Operand.Offset)
	}
	result, ok := s.footprints[key]
	if !ok {
		offsets := zeros
		if key.base != ir.Undefined {
			offsets = s.defValues(valueKey{key.base, b.Loop, when}, 0)
		}
		if s.makeRoom(0) && offsets != nil {
			result = s.touchesOf(offsets, s.Executing(a.At, when), a.Lanes)
		}
		if !s.Exhausted() {
			s.footprints[key] = result
		}
	}
	result.Shift = shift
	return result
}

type layoutKey struct {
	offsets valuesID
	threads string // the ThreadSet
	lanes   int
}

func (s *Block) touchesOf(offsets values, threads ThreadSet, lanes int) footprint {
	key := layoutKey{idOf(offsets), string(threads), lanes}
	if known, ok := s.layouts[key]; ok || !s.makeRoom(s.Threads()) {
		return known
	}
	touches := make([]Touch, 0, s.Threads())
	for thread := range s.Threads() {
		if offset := offsets.Of(thread); offset.OK && threads.Of(thread) != Absent && thread%ir.WarpSize < lanes {
			touches = append(touches, Touch{offset.N, int32(thread), threads.Of(thread) == Present})
		}
	}
	slices.SortFunc(touches, CompareTouches)
	gap := int64(math.MaxInt64)
	for i := 1; i < len(touches); i++ {
		gap = min(gap, touches[i].Offset-touches[i-1].Offset)
	}
	s.layouts[key] = footprint{Touches: touches, Gap: gap}
	return s.layouts[key]
}

// KeepsToItself reports whether two accesses through one register can only meet within a thread.
func (s *Block) KeepsToItself(first, second facts.Access) bool {
	if first.Operand.Def != second.Operand.Def || !first.Address.Is(facts.Varies) || first.Address.Is(facts.Opaque) {
		return false
	}
	a, b := s.Footprint(first, First, false), s.Footprint(second, First, false)
	same := len(a.Touches) > 0 && len(b.Touches) > 0 && &a.Touches[0] == &b.Touches[0]
	return same && max(a.Shift+first.Bytes-b.Shift, b.Shift+second.Bytes-a.Shift) <= a.Gap
}

// Comparable reports whether a sample can tell if two accesses to a variable overlap.
func (f *Set) Comparable(first, second facts.Access, repeated ir.BlockID) (relative, ok bool) {
	if !first.Address.Is(facts.Opaque) && !second.Address.Is(facts.Opaque) {
		return false, true
	}
	return true, !first.Address.Is(facts.MayVary) && f.SharesBase(first, second, repeated)
}

// Witness names the threads that make two accesses to the same bytes.
type Witness struct{ First, Second Touch }

// FindWitness returns a pair of overlapping touches that accept agrees to. The first access is made at when.
func (s *Block) FindWitness(first facts.Access, when Iteration, second facts.Access, repeated ir.BlockID, accept func(Witness) bool) (Witness, bool) {
	relative, ok := s.Comparable(first, second, repeated)
	if !ok || first.Address.Variable != second.Address.Variable {
		return Witness{}, false
	}
	x, y := s.Footprint(first, when, relative), s.Footprint(second, SecondOf(repeated), relative)
	if !s.Spend(len(y.Touches) / 4) {
		return Witness{}, false
	}
	earlier := x.Touches
	for _, b := range y.Touches {
		start := b.Offset + y.Shift - x.Shift
		for len(earlier) > 0 && earlier[0].Offset+first.Bytes <= start {
			earlier = earlier[1:]
		}
		// More than a warp's worth of candidates would only repeat the same answer.
		for _, a := range earlier[:min(len(earlier), ir.WarpSize+1)] {
			if a.Offset >= start+second.Bytes || !s.Spend(1) {
				break
			}
			if w := (Witness{a, b}); accept(w) {
				return w, true
			}
		}
	}
	return Witness{}, false
}

// Overlaps reports whether some threads, the same or not, are known to make two accesses to the same bytes.
func (f *Set) Overlaps(first, second facts.Access, repeated ir.BlockID) bool {
	if f.SharesBase(first, second, repeated) && first.Meets(second) {
		return true
	}
	_, ok := f.Small().FindWitness(first, First, second, repeated, func(Witness) bool { return true })
	return ok
}

// Apart reports whether two accesses are known to touch different bytes.
func (f *Set) Apart(first, second facts.Access, repeated ir.BlockID) bool {
	if first.Address.Variable != second.Address.Variable {
		return true
	}
	relative, ok := f.Comparable(first, second, repeated)
	s := f.Large()
	if !ok || s.Footprint(first, First, relative).Touches == nil || s.Footprint(second, SecondOf(repeated), relative).Touches == nil {
		return false
	}
	_, found := s.FindWitness(first, First, second, repeated, func(Witness) bool { return true })
	return !found
}
