package report

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// excerptReach is how many bytes of a line are shown on each side of the start
// of a span.
const excerptReach = 120

const ellipsis = "..."

// An excerpt is the printable text of the line on which a span starts.
type excerpt struct{ before, marked, after string }

func excerptOf(file *syntax.File, span syntax.Span) excerpt {
	chunk := file.Chunk(file.ChunkAt(span.Start)) // It holds the whole line.
	text, start := chunk.Text(), span.Start-chunk.Span().Start

	from := characterStart(text, max(0, start-excerptReach))
	before := text[min(from, start):start]
	if lineBreak := strings.LastIndexAny(before, "\r\n"); lineBreak >= 0 {
		before = before[lineBreak+1:]
	} else if from > 0 {
		before = ellipsis + before
	}

	to := characterStart(text, min(len(text), start+excerptReach))
	rest, more := text[start:to], ""
	if lineBreak := strings.IndexAny(rest, "\r\n"); lineBreak >= 0 {
		rest = rest[:lineBreak]
	} else if to < len(text) {
		more = ellipsis
	}
	cut := min(len(rest), span.End-span.Start)
	return excerpt{Printable(before), Printable(rest[:cut]), Printable(rest[cut:]) + more}
}

// characterStart moves an offset out of the middle of a character.
func characterStart(text string, offset int) int {
	for limit := min(len(text), offset+utf8.UTFMax); offset < limit && !utf8.RuneStart(text[offset]); {
		offset++
	}
	return offset
}

// Printable returns a copy of text that is safe on a terminal and stays on one
// line: invisible characters other than tabs, and bytes that are not UTF-8, are
// written as escapes such as \x1b.
func Printable(text string) string {
	var printable strings.Builder
	printable.Grow(len(text))
	for text != "" {
		r, size := utf8.DecodeRuneInString(text)
		if invalid := r == utf8.RuneError && size == 1; r == '\t' || unicode.IsGraphic(r) && !invalid {
			printable.WriteString(text[:size])
		} else {
			printable.WriteString(strings.Trim(strconv.Quote(text[:size]), `"`))
		}
		text = text[size:]
	}
	return printable.String()
}
