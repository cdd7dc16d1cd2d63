package syntax

import (
	"slices"
	"sort"
	"strings"
	"sync"

	"github.com/ptx-lsp/ptx-lsp/internal/parallel"
)

// Chunk is a run of whole lines and whole statements, usually about 4 KB.
// It is the unit of reparsing, and a good unit for caches and parallel work.
type Chunk struct {
	c    *chunk
	base uint32
}

// Span returns where the chunk lies in its file.
func (c Chunk) Span() Span { return Span{int(c.base), int(c.base) + len(c.c.text)} }

// Text returns the source text of the chunk.
func (c Chunk) Text() string { return c.c.text }

// First returns the first statement of the chunk; [Node.Next] gives the others.
func (c Chunk) First() Node { return c.statement(0) }

func (c Chunk) statement(i int) Node {
	if i < 0 || i >= len(c.c.statements) {
		return Node{}
	}
	return Node{c.c, c.base, c.c.statements[i], uint32(len(c.c.nodes))}
}

// statementFrom returns the index of the first statement that ends after offset.
func (c Chunk) statementFrom(offset int) int {
	nodes, ids := c.c.nodes, c.c.statements
	return sort.Search(len(ids), func(i int) bool { return int(c.base+nodes[ids[i]].end) > offset })
}

// chunk is immutable and holds no file offsets, so that an edit shifts nothing.
type chunk struct {
	text       string
	nodes      []node
	statements []uint32 // ids in nodes
	faults     []fault
	lineBreaks int
	ending     ending
	isBanner   bool
	banners    []Span   // within the text, until appendSplit has cut it there
	covered    []*chunk // of an earlier version, whose texts together end this one; see cover
}

// ending says whether the text that follows a chunk can change how it parses.
type ending uint8

const (
	endsOpen      ending = iota
	endsInComment        // open until the next "*/"
	endsData             // safe before more data: debug sections have no semicolons
	endsStatement        // with a semicolon, which nothing crosses
)

const (
	defaultChunkSize = 4 << 10
	hugeChunkSize    = 256 << 10
)

// endsBefore reports whether c parses the same alone as with the next text behind it.
func (c *chunk) endsBefore(next string) bool {
	return strings.HasSuffix(c.text, "\n") && (c.ending == endsStatement || c.ending == endsData && startsWithData(next))
}

func startsWithData(text string) bool {
	text = strings.TrimLeft(text, " \t")
	s := scanner{src: text}
	return strings.HasPrefix(text, ".b") && isDataType(text[:s.keywordEnd(0)])
}

// parseChunks guesses where chunks end, parses them in parallel, and joins
// those that were cut in a wrong place, such as inside a block comment.
func parseChunks(text string, size int) []*chunk {
	cuts := guessCuts(text, size)
	guessed := make([]*chunk, len(cuts)-1)
	parallel.For(len(guessed), func(i int) { guessed[i] = parseChunk(text[cuts[i]:cuts[i+1]]) })
	chunks := make([]*chunk, 0, len(guessed))
	for i := 0; i < len(guessed); {
		c, end := guessed[i], i+1
		for step := 1; end < len(guessed) && !c.endsBefore(text[cuts[end]:]); step *= 2 {
			end = min(end+step, len(guessed))
			c = parseChunk(text[cuts[i]:cuts[end]])
		}
		chunks, i = appendSplit(chunks, c), end
	}
	return chunks
}

// guessCuts returns offsets from 0 to len(text). Text under twice the size stays
// whole, so that typing seldom moves a cut.
func guessCuts(text string, size int) []int {
	cuts := []int{0}
	for at := 0; len(text)-at >= 2*size; {
		at = pastComment(text, at, at+size)
		for line := range strings.Lines(text[at:]) {
			at += len(line)
			code, _, _ := strings.Cut(line, "//")
			if strings.HasSuffix(strings.TrimSpace(code), ";") || startsWithData(line) && startsWithData(text[at:]) {
				break
			}
		}
		if at < len(text) {
			cuts = append(cuts, at)
		}
	}
	return append(cuts, len(text))
}

// pastComment moves the end of a piece of text past a block comment that seems to be open there.
func pastComment(text string, start, end int) int {
	piece := text[start:end]
	if !strings.Contains(piece, "/*") { // Searching forward is many times quicker.
		return end
	}
	opening := strings.LastIndex(piece, "/*")
	if strings.ContainsAny(piece[strings.LastIndexByte(piece[:opening], '\n')+1:opening], `/"`) {
		return end
	}
	s := scanner{src: text}
	_, closed := s.slash(start + opening)
	return max(end, closed)
}

var parsers = sync.Pool{New: func() any { return new(parser) }}

func parseChunk(text string) *chunk {
	p := parsers.Get().(*parser)
	*p = parser{scanner: scanner{src: text}, nodes: p.nodes[:0]}
	huge := len(text) > hugeChunkSize
	if huge {
		// Growing by steps would leave several times as much garbage.
		p.nodes = make([]node, 0, estimateNodes(text))
	}
	count := 0
	for p.next(); p.tok != tEOF; count++ {
		if !p.plainInstruction() {
			p.recoveringStatement()
		}
	}
	c := &chunk{text: text, faults: p.faults, banners: p.banners, lineBreaks: countLineBreaks(text)}
	c.nodes, c.statements = p.nodes, make([]uint32, 0, count)
	if !huge {
		c.nodes = slices.Clone(p.nodes)
		*p = parser{nodes: p.nodes}
		parsers.Put(p)
	}
	for id := 0; id < len(c.nodes); id += int(c.nodes[id].size) {
		c.statements = append(c.statements, uint32(id))
	}
	c.ending = endingOf(Chunk{c: c})
	return c
}

// estimateNodes is close for what makes a chunk huge: a long list, or a long line.
func estimateNodes(text string) int {
	const spare = 1 << 10
	text, _, _ = strings.Cut(text, "/*") // Or a long comment, which needs none.
	return spare + strings.Count(text, ",") + 3*strings.Count(text, "; ") + strings.Count(text, "{") + strings.Count(text, "}")
}

func endingOf(c Chunk) ending {
	count := len(c.c.statements)
	last, before := c.statement(count-1), c.statement(count-2)
	if banners := c.c.banners; banners != nil && banners[len(banners)-1].Start >= last.Span().End {
		return endsOpen
	}
	// A broken statement ends where it does because of what follows it.
	if isDataType(last.Keyword()) && !last.Broken() && !before.Broken() {
		return endsData
	}
	if !last.Broken() && !strings.HasSuffix(last.Text(), ";") {
		return endsOpen
	}
	// A semicolon may be the end of an unclosed string, or of an @@DWARF line.
	span := last.Span()
	switch final := tokenBefore(c.c.text, span.Start, span.End); {
	case c.c.text[final.Start:final.End] == ";":
		return endsStatement
	case strings.HasPrefix(c.c.text[final.Start:final.End], "/*"):
		return endsInComment
	default:
		return endsOpen
	}
}
