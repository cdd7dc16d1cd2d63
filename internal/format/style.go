package format

import (
	"strings"

	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// Levels indent and spaces align, so any tab width works. The columns are fixed, and not fitted to
// the neighbouring lines, so that editing one line never moves another.
const (
	operandColumn = 20
	marginColumn  = 48 // for comments after code
	maxIndent     = 16 // keeps the output linear in the input, however deep the blocks are
)

// tabWidth is what a tab counts for where a width must be guessed.
const tabWidth = 8

// An indent says how one level is written.
type indent struct {
	bytes, columns int
	blanks         string // all levels, and then spaces up to the margin
}

func newIndent(spaces int) indent {
	level, columns := "\t", tabWidth
	if spaces > 0 {
		columns = min(spaces, 2*tabWidth)
		level = strings.Repeat(" ", columns)
	}
	return indent{len(level), columns, strings.Repeat(level, maxIndent) + strings.Repeat(" ", marginColumn)}
}

func (in indent) blank(levels, spaces int) string {
	return in.blanks[in.bytes*(maxIndent-min(levels, maxIndent)) : in.bytes*maxIndent+min(spaces, marginColumn)]
}

// indentation gives what goes before a token that starts a line, in place of old.
func (l *layout) indentation(token syntax.Token, old string, inStatement, continues bool) (levels, spaces int) {
	s := &l.statement
	switch {
	case !inStatement:
		return l.commentIndentation(old)
	case !continues:
		return s.indent, 0
	case s.operands > 0:
		return s.indent, operandColumn + s.brackets
	case s.kind == syntax.Function, isOpening(token), isClosing(token):
		return s.indent + s.brackets, 0
	default:
		return s.indent + max(1, s.brackets), 0
	}
}

// commentIndentation places a comment that has a line to itself. One in the first column stays
// there, and one far to the right continues a comment in the margin.
func (l *layout) commentIndentation(old string) (levels, spaces int) {
	depth, width := l.depth, len(old)+(tabWidth-1)*strings.Count(old, "\t")
	switch {
	case old == "":
		return 0, 0
	case width-l.indent.columns*min(depth, maxIndent) >= marginColumn/2:
		return depth, marginColumn
	default:
		return depth, 0
	}
}

// spacing gives the number of spaces between the previous token and one on the same line.
func (l *layout) spacing(token syntax.Token, wasSpaced, continues bool) int {
	s, previous := &l.statement, l.previous
	switch {
	case token.Kind == syntax.Comment && l.marginAligned && strings.HasPrefix(token.Text, "//"):
		return max(1, marginColumn-l.column)
	case token.Kind == syntax.Comment, !continues:
		return 1
	case token.Span.Start == s.operands && s.startsLine:
		return max(1, operandColumn-l.column)
	case token.Text == ",", token.Text == ";", isClosing(token), isOpening(previous):
		return 0
	case previous.Text == "@", previous.Text == "!" && token.Kind == syntax.Name:
		return 0
	case s.inAddress && (token.Text == "+" || previous.Text == "+"):
		return 0
	case wasSpaced, previous.Text == ",", previous.Text == "=", token.Text == "=":
		// Elsewhere a space can matter, as in `.b8 1 .b8 2`: keep one where there was any.
		return 1
	default:
		return 0
	}
}

func isOpening(token syntax.Token) bool {
	return token.Text == "(" || token.Text == "[" || token.Text == "{"
}

func isClosing(token syntax.Token) bool {
	return token.Text == ")" || token.Text == "]" || token.Text == "}"
}
