package check

import (
	"slices"

	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// The position after inlined_at must be that of an earlier .loc, anywhere in
// the file. A .loc is in no outline, so this one rule is settled late: a chunk
// lists its positions, and marks each inlined_at with the position it needs.

func (c *checker) loc(s syntax.Node) {
	position, rest := sourcePosition(argument(s))
	if rest.Exists() {
		inlinedAt := rest.Next().Next()
		needed, _ := sourcePosition(inlinedAt.Next())
		if c.wording || !c.hasPassed(needed) {
			at := syntax.Span{Start: inlinedAt.Span().Start, End: s.Span().End}
			if r := c.errorf(badDirective, at, "inlined_at must name the position of an earlier .loc"); r.marked {
				c.marks[len(c.marks)-1].needs = needed
			}
		}
	}
	c.positions = append(c.positions, position)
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

// sourcePosition packs a file, line and column, and returns the node after them.
func sourcePosition(n syntax.Node) (packed uint64, rest syntax.Node) {
	packed = 1
	for range 3 {
		value, _ := n.Constant()
		packed, n = packed<<21+uint64(value.Int), n.Next()
	}
	return packed, n
}

// hasPosition reports whether one of the chunks has a .loc at a position.
// It looks backwards, since a compiler writes that .loc shortly before.
func hasPosition(chunks []*chunkResult, position uint64) bool {
	for _, chunk := range slices.Backward(chunks) {
		if _, found := slices.BinarySearch(chunk.positions, position); found {
			return true
		}
	}
	return false
}
