package check

import (
	"slices"

	"github.com/ptx-lsp/ptx-lsp/internal/sem"
)

// The position after inlined_at must be that of an earlier .loc, anywhere in
// the file. A .loc is in no outline, so this one rule is settled late: a chunk
// lists its positions, and marks each inlined_at with the position it needs.

func (c *checker) loc(s sem.Directive) {
	loc := s.Loc()
	if loc.Function.Exists() {
		if needed := packed(loc.InlinedAt); c.wording || !c.hasPassed(needed) {
			if r := c.errorf(badDirective, loc.Call, "inlined_at must name the position of an earlier .loc"); r.marked {
				c.marks[len(c.marks)-1].needs = needed
			}
		}
	}
	c.positions = append(c.positions, packed(loc.Position))
}

// hasPassed reports whether this chunk has had a .loc at a position so far.
func (c *checker) hasPassed(position uint64) bool {
	for _, passed := range slices.Backward(c.positions) {
		if passed == position {
			return true
		}
	}
	return false
}

// packed is never zero.
func packed(p sem.Position) uint64 {
	return ((1<<21+uint64(p.File))<<21+uint64(p.Line))<<21 + uint64(p.Column)
}

// hasPosition reports whether a chunk before past has a .loc at a position, or may have.
// It looks backwards, since a compiler writes that .loc shortly before.
func (r *Result) hasPosition(past int, position uint64) bool {
	for i := past - 1; i >= 0; i-- {
		chunk := r.latest(i)
		if _, found := slices.BinarySearch(chunk.positions, position); found || chunk == neverChecked {
			return true
		}
	}
	return false
}
