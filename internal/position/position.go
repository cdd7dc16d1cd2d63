// Package position converts between byte offsets and lines and columns, for
// those who count columns in something other than bytes. It never reads tokens.
package position

import (
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// A Unit is what a column counts. A byte that is not UTF-8 is one of any unit.
type Unit uint8

// The units.
const (
	Bytes Unit = iota
	UTF16
	Characters
)

// A Converter converts the positions of one file, with lines and columns from 0.
// It starts from its last answer, so a whole file in order takes one pass, even
// if the file is a single line. It is not safe for concurrent use.
type Converter struct {
	file *syntax.File
	unit Unit

	// The last answer, in the chunk that starts at base. Chunks hold whole lines.
	base          int
	text          string
	at, lineStart int // in text
	line, column  int
}

// NewConverter returns a converter for file.
func NewConverter(file *syntax.File, unit Unit) *Converter {
	return &Converter{file: file, unit: unit, text: file.Chunk(0).Text()}
}

// Position returns the line and column of an offset, which is clamped to the file.
func (c *Converter) Position(offset int) (line, column int) {
	offset = min(max(0, offset), c.file.Len())
	if offset < c.base+c.lineStart || offset >= c.base+len(c.text) {
		c.enterChunkAt(offset)
	}
	to := offset - c.base
	if to > 0 && strings.HasPrefix(c.text[to-1:], "\r\n") {
		to--
	}
	if to < c.at {
		c.column -= c.unit.Count(c.text[to:c.at])
	} else {
		c.passLineBreaks(to)
		c.column += c.unit.Count(c.text[c.at:to])
	}
	c.at = to
	return c.line, c.column
}

func (c *Converter) enterChunkAt(offset int) {
	chunk := c.file.Chunk(c.file.ChunkAt(offset))
	if chunk.Span().Start == c.base && offset >= c.base+c.lineStart {
		return // The end of the file.
	}
	*c = Converter{file: c.file, unit: c.unit, base: chunk.Span().Start, text: chunk.Text()}
	c.line, _ = c.file.Position(c.base)
}

func (c *Converter) passLineBreaks(to int) {
	passed := c.text[c.at:to]
	breaks := strings.Count(passed, "\n")
	if returns := strings.Count(passed, "\r"); returns > 0 {
		breaks += returns - strings.Count(passed, "\r\n")
	}
	if breaks > 0 {
		c.lineStart = c.at + strings.LastIndexAny(passed, "\r\n") + 1
		c.at, c.line, c.column = c.lineStart, c.line+breaks, 0
	}
}

// Offset returns the offset of a line and column. As LSP prescribes, a column
// past the end of its line means that end, and a line past the end of the file
// means the end of the file. A column inside a character means its start.
func (c *Converter) Offset(line, column int) int {
	if line >= c.file.NumLines() {
		return c.file.Len()
	}
	if line != c.line {
		c.Position(c.file.LineStart(line))
	}
	start, text, at := c.base+c.lineStart, c.text[c.lineStart:], 0
	for at < len(text) && text[at] != '\n' && text[at] != '\r' {
		r, size := utf8.DecodeRuneInString(text[at:])
		if column -= c.unit.of(r, size); column < 0 {
			break
		}
		at += size
	}
	return start + at
}

// Count returns the length of text.
func (u Unit) Count(text string) int {
	if u == Bytes {
		return len(text)
	}
	count := 0
	for at := 0; at < len(text); {
		r, size := utf8.DecodeRuneInString(text[at:])
		count, at = count+u.of(r, size), at+size
	}
	return count
}

// of measures a character that takes size bytes.
func (u Unit) of(r rune, size int) int {
	switch u {
	case Bytes:
		return size
	case UTF16:
		return utf16.RuneLen(r)
	default:
		return 1
	}
}
