package lint

import (
	"regexp"
	"slices"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

const ignoreMarker = "ptx-lsp:"

var ignoreComment = regexp.MustCompile(`(?://|/\*)\s*` + ignoreMarker + `\s*ignore\s+([\w-]+(?:[\s,]+[\w-]+)*)`)

// IgnoreFix returns the fix that silences a finding with a comment.
func (s *Source) IgnoreFix(finding diag.Finding) diag.Fix {
	line, _ := s.file.Position(finding.Span.Start)
	code, continued := strings.CutSuffix(s.file.Line(line), `\`)
	comment := ignoreMarker + " ignore " + string(finding.Code)
	if continued { // In a macro, a line comment would swallow the next line.
		comment = " /* " + comment + " */"
	} else {
		comment = " // " + comment
	}
	end := s.file.LineStart(line) + len(strings.TrimRight(code, " \t"))
	return diag.Fix{Title: "Ignore " + string(finding.Code) + " on this line", Edits: []syntax.Edit{diag.Insert(end, comment)}}
}

// ignoreComments reads only the chunks that have findings, so that a keystroke
// does not cost a search of the whole text.
type ignoreComments struct {
	file   *syntax.File
	chunks map[int][]silencedLine
}

type silencedLine struct {
	span  syntax.Span
	codes []string
}

func (c *ignoreComments) silence(code diag.Code, offset int) bool {
	last := c.file.ChunkAt(offset)
	// The last line of a chunk can silence the first of the next.
	for chunk := max(0, last-1); chunk <= last; chunk++ {
		lines := c.linesOf(chunk)
		i, _ := slices.BinarySearchFunc(lines, offset, func(line silencedLine, offset int) int { return line.span.End - offset })
		for ; i < len(lines) && lines[i].span.Contains(offset); i++ {
			if slices.Contains(lines[i].codes, string(code)) {
				return true
			}
		}
	}
	return false
}

func (c *ignoreComments) linesOf(chunk int) []silencedLine {
	lines, read := c.chunks[chunk]
	if !read {
		if c.chunks == nil {
			c.chunks = map[int][]silencedLine{}
		}
		lines = c.read(c.file.Chunk(chunk))
		c.chunks[chunk] = lines
	}
	return lines
}

// read finds the comments of a chunk. One that has a line to itself silences
// the next line, and any other its own.
func (c *ignoreComments) read(chunk syntax.Chunk) []silencedLine {
	var lines []silencedLine
	for from, base := 0, chunk.Span().Start; ; {
		at := strings.Index(chunk.Text()[from:], ignoreMarker)
		if at < 0 {
			return lines
		}
		line := silencedLine{span: lineAround(c.file, base+from+at)}
		text := c.file.Slice(line.span)
		from = line.span.End - base
		for _, match := range ignoreComment.FindAllStringSubmatch(text, -1) {
			line.codes = append(line.codes, strings.Fields(strings.ReplaceAll(match[1], ",", " "))...)
		}
		if isComment(text) {
			line.span = lineAround(c.file, nextLineStart(c.file, line.span.End))
		}
		lines = append(lines, line)
	}
}

func isComment(line string) bool {
	line = strings.TrimSpace(line)
	if strings.HasPrefix(line, "/*") {
		_, after, _ := strings.Cut(line, "*/")
		return strings.Trim(after, " \t\\") == ""
	}
	return strings.HasPrefix(line, "//")
}

// lineAround returns the line that holds offset, without its line break.
func lineAround(file *syntax.File, offset int) syntax.Span {
	chunk := file.Chunk(file.ChunkAt(offset))
	text, base := chunk.Text(), chunk.Span().Start
	line := syntax.Span{Start: base + strings.LastIndexAny(text[:offset-base], "\r\n") + 1, End: chunk.Span().End}
	if length := strings.IndexAny(text[offset-base:], "\r\n"); length >= 0 {
		line.End = offset + length
	}
	return line
}

func nextLineStart(file *syntax.File, lineEnd int) int {
	if file.Slice(syntax.Span{Start: lineEnd, End: lineEnd + 2}) == "\r\n" {
		return lineEnd + 2
	}
	return min(lineEnd+1, file.Len())
}
