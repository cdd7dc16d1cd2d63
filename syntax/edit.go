package syntax

import (
	"slices"
	"strings"
)

// Edit returns the file with the bytes from start to end replaced by text. The
// result is that of a fresh parse, and shares the untouched chunks with f.
// Like a slice expression, Edit panics if the range is not in the file.
func (f *File) Edit(start, end int, text string) *File {
	if start < f.Span().Start || start > end || end > f.Len() {
		panic("syntax: edit outside the file")
	}
	first, last := f.ChunkAt(start), f.ChunkAt(end)
	rest, following := f.after(last, end)
	edited := f.Slice(Span{int(f.starts[first]), start}) + text + rest
	if first > 0 && !f.chunks[first-1].endsBefore(edited) {
		first--
		edited = f.chunks[first].text + edited
	}
	fresh, joined := parseChunks(edited, f.chunkSize), 0
	for step := 1; joined < len(following) && !fresh[len(fresh)-1].endsBefore(following[joined].text); step *= 2 {
		joined = min(joined+fresh[len(fresh)-1].commentReach(following[joined:])+step, len(following))
		fresh = parseChunks(join(edited, following[:joined]), f.chunkSize)
	}
	fresh[len(fresh)-1].cover(following[:joined], f.chunkSize)
	untouched := min(len(following)-joined, len(f.chunks)-1-last) // The others were covered.
	return f.splice(slices.Concat(fresh, following[joined:len(following)-untouched]), first, untouched)
}

// after returns what follows an offset in chunk i: some text, and then whole chunks.
func (f *File) after(i, offset int) (rest string, following []*chunk) {
	c := f.chunks[i]
	rest, following = c.text[offset-int(f.starts[i]):], f.chunks[i+1:]
	covered, length := trailing(c.covered, len(rest)-1)
	if len(covered) == 0 || len(following) > 0 && !covered[len(covered)-1].endsBefore(following[0].text) {
		return rest, following
	}
	return rest[:len(rest)-length], slices.Concat(covered, following)
}

// cover lets a long chunk keep those that it took in, as it does when "/*" is typed.
// When the comment ends again, they come back without being parsed.
func (c *chunk) cover(joined []*chunk, usualSize int) {
	if len(c.text) > 8*usualSize {
		covered, _ := trailing(joined, len(c.text))
		c.covered = slices.Clone(covered)
	}
}

// trailing returns as many of the last chunks as fit in so many bytes, and their length.
func trailing(chunks []*chunk, room int) (_ []*chunk, length int) {
	first := len(chunks)
	for ; first > 0 && length+len(chunks[first-1].text) <= room; first-- {
		length += len(chunks[first-1].text)
	}
	return chunks[first:], length
}

// commentReach counts the following chunks that lie wholly in a comment that c leaves open.
func (c *chunk) commentReach(following []*chunk) (count int) {
	for c.ending == endsInComment && count < len(following) && !strings.Contains(following[count].text, "*/") {
		count++
	}
	return count
}

func join(text string, chunks []*chunk) string {
	pieces := append(make([]string, 0, 1+len(chunks)), text)
	for _, c := range chunks {
		pieces = append(pieces, c.text)
	}
	return strings.Join(pieces, "")
}
