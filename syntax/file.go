package syntax

import (
	"iter"
	"slices"
	"strings"
)

// File is the text of a module and its statements; see also [File.Modules].
// It is immutable, and safe for concurrent use.
type File struct {
	chunks    []*chunk // never empty
	starts    []uint32 // the offset of each chunk, and the end of the file
	lines     []uint32 // the first line of each chunk, and the last of the file
	banners   []int    // the chunks that are banners
	chunkSize int
}

// Parse parses text, which must be shorter than 4 GB.
func Parse(text string) *File { return parse(text, defaultChunkSize) }

func parse(text string, chunkSize int) *File {
	empty := File{starts: []uint32{0}, lines: []uint32{0}, chunkSize: chunkSize}
	return empty.splice(parseChunks(text, chunkSize), 0, 0)
}

// splice returns the file with new chunks between the first and the last few of f. It never
// visits those, since each would be a cache miss.
func (f *File) splice(middle []*chunk, leading, trailing int) *File {
	past := len(f.chunks) - trailing
	next := &File{chunks: slices.Concat(f.chunks[:leading], middle, f.chunks[past:]), chunkSize: f.chunkSize}
	sums := func(old []uint32, size func(*chunk) int) []uint32 {
		sums := append(make([]uint32, 0, len(next.chunks)+1), old[:leading+1]...)
		for _, c := range middle {
			sums = append(sums, sums[len(sums)-1]+uint32(size(c)))
		}
		shift := sums[len(sums)-1] - old[past]
		for _, sum := range old[past+1:] {
			sums = append(sums, sum+shift)
		}
		return sums
	}
	next.starts = sums(f.starts, func(c *chunk) int { return len(c.text) })
	next.lines = sums(f.lines, func(c *chunk) int { return c.lineBreaks })
	for _, i := range f.banners {
		if i < leading {
			next.banners = append(next.banners, i)
		} else if i >= past {
			next.banners = append(next.banners, i+len(next.chunks)-len(f.chunks))
		}
	}
	for i, c := range middle {
		if c.isBanner {
			next.banners = append(next.banners, leading+i)
		}
	}
	slices.Sort(next.banners)
	return next
}

// Span returns where the text lies. It starts at 0, except in one of several [File.Modules].
func (f *File) Span() Span { return Span{int(f.starts[0]), f.Len()} }

// Len returns the length of the text. In a module, that counts all before it too.
func (f *File) Len() int { return int(f.starts[len(f.chunks)]) }

// Text returns the whole text.
func (f *File) Text() string { return f.Slice(Span{0, f.Len()}) }

// Slice returns the text of a span, which is clamped to the file.
// It copies only if the span crosses chunks.
func (f *File) Slice(span Span) string {
	start, end := max(int(f.starts[0]), span.Start), min(span.End, f.Len())
	if start >= end {
		return ""
	}
	var pieces []string
	for i := f.ChunkAt(start); int(f.starts[i]) < end; i++ {
		base := int(f.starts[i])
		piece := f.chunks[i].text[max(start, base)-base : min(end, int(f.starts[i+1]))-base]
		if len(piece) == end-start {
			return piece
		}
		pieces = append(pieces, piece)
	}
	return strings.Join(pieces, "")
}

// NumChunks returns the number of chunks, which is at least one.
func (f *File) NumChunks() int { return len(f.chunks) }

// Chunk returns chunk i.
func (f *File) Chunk(i int) Chunk { return Chunk{f.chunks[i], f.starts[i]} }

// ChunkAt returns the index of the chunk that holds offset, or of the nearest.
func (f *File) ChunkAt(offset int) int { return lastAtOrBefore(f.starts[:len(f.chunks)], offset) }

// lastAtOrBefore searches without a branch, of which half would be mispredicted.
func lastAtOrBefore(sorted []uint32, value int) (first int) {
	for left := len(sorted); left > 1; left -= left / 2 {
		isAfter := int((int64(value) - int64(sorted[first+left/2])) >> 63) // all ones, or zero
		first += left / 2 &^ isAfter
	}
	return first
}

// SharedChunks counts the chunks at the start, and the further ones at the end,
// that f shares with an earlier or later edit of itself.
func (f *File) SharedChunks(other *File) (leading, trailing int) {
	a, b := f.chunks, other.chunks
	most := min(len(a), len(b))
	for leading < most && a[leading] == b[leading] {
		leading++
	}
	for leading+trailing < most && a[len(a)-1-trailing] == b[len(b)-1-trailing] {
		trailing++
	}
	return leading, trailing
}

// Statements iterates over all statements.
func (f *File) Statements() iter.Seq[Node] { return f.StatementsIn(Span{0, f.Len()}) }

// StatementsIn iterates over the statements that overlap span.
func (f *File) StatementsIn(span Span) iter.Seq[Node] {
	return func(yield func(Node) bool) {
		for i := f.ChunkAt(span.Start); i < len(f.chunks); i++ {
			c := f.Chunk(i)
			for s := c.statement(c.statementFrom(span.Start)); s.Exists(); s = s.Next() {
				if s.Span().Start >= span.End || !yield(s) {
					return
				}
			}
		}
	}
}

// StatementAt returns the statement that a cursor at offset touches, or the zero Node.
func (f *File) StatementAt(offset int) Node {
	c := f.Chunk(f.ChunkAt(offset))
	i := c.statementFrom(offset)
	for _, s := range [...]Node{c.statement(i), c.statement(i - 1)} {
		if s.Exists() && s.Span().Contains(offset) {
			return s
		}
	}
	return Node{}
}

// StatementBefore returns the last statement that ends at or before offset, or the zero Node.
func (f *File) StatementBefore(offset int) Node {
	for i := f.ChunkAt(offset); i >= 0; i-- {
		c := f.Chunk(i)
		if s := c.statement(c.statementFrom(offset) - 1); s.Exists() {
			return s
		}
	}
	return Node{}
}

// Path returns the nodes that a cursor at offset touches, from the statement to
// the innermost. Between two nodes it prefers the right one.
func (f *File) Path(offset int) []Node {
	var path []Node
	for n := f.StatementAt(offset); n.Exists(); {
		path = append(path, n)
		var touched Node
		for child := n.First(); child.Exists() && child.Span().Start <= offset; child = child.Next() {
			if child.Span().Contains(offset) {
				touched = child
			}
		}
		n = touched
	}
	return path
}
