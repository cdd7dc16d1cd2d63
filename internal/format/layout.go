package format

import (
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/sem"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// A layout walks the tokens of one chunk and records an edit for each gap that the style changes.
type layout struct {
	text   string
	base   int // of the chunk in the file
	edits  []syntax.Edit
	indent indent
	depth  int // open blocks

	previous       syntax.Token // of kind None at the start of the chunk
	previousFrozen bool
	column         int  // where the previous token ends, counted from the line's indentation
	marginAligned  bool // whether a comment at the end of this line goes in the margin

	statement statement // the one that the token is in, or the last before it
}

// statement is what the style needs to know of the statement being laid out. Offsets are in the chunk.
type statement struct {
	kind       syntax.Kind
	span       syntax.Span
	broken     bool
	indent     int
	operands   int // where the first operand or declared name starts; 0 if it has no such column
	brackets   int // how many of ( [ { are open
	inAddress  bool
	startsLine bool
}

func layOut(chunk syntax.Chunk, depth int, indent indent) []syntax.Edit {
	l := layout{text: chunk.Text(), base: chunk.Span().Start, depth: depth, indent: indent}
	next := chunk.First()
	for token := range syntax.Tokens(l.text) {
		if next.Exists() && l.base+token.Span.Start >= next.Span().Start {
			l.enter(next)
			next = next.Next()
		}
		l.place(token)
	}
	l.trimLines(syntax.Span{Start: l.previous.Span.End, End: len(l.text)}, true)
	return l.edits
}

func (l *layout) enter(node syntax.Node) {
	span := node.Span()
	l.statement = statement{
		kind:   node.Kind(),
		span:   syntax.Span{Start: span.Start - l.base, End: span.End - l.base},
		broken: node.Broken(),
	}
	l.statement.indent, l.depth = nesting(node, l.depth)

	var operand syntax.Node
	if node.Kind() == syntax.Instruction {
		operand = sem.Instruction{Opcode: node.Child(syntax.Opcode)}.At(0).Node
	} else if node.Kind() == syntax.Variable && l.depth > 0 {
		operand = node.Child(syntax.Declarator)
	}
	if operand.Exists() {
		l.statement.operands = operand.Span().Start - l.base
	}
}

// place mends the gap before a token.
func (l *layout) place(token syntax.Token) {
	s := &l.statement
	gap := syntax.Span{Start: l.previous.Span.End, End: token.Span.Start}
	inStatement := token.Span.Start < s.span.End
	continues := inStatement && token.Span.Start > s.span.Start
	frozen := inStatement && s.broken || isRigid(token)
	if isClosing(token) && continues {
		s.brackets--
	}

	old := l.text[gap.Start:gap.End]
	lastBreak := strings.LastIndexByte(old, '\n')
	startsLine := lastBreak >= 0 || l.previous.Kind == syntax.None
	if inStatement && !continues {
		s.startsLine = startsLine
	}
	if startsLine {
		if !continues || !s.broken {
			l.trimLines(gap, false)
		}
		gap.Start += lastBreak + 1
		var levels int
		levels, l.column = l.indentation(token, old[lastBreak+1:], inStatement, continues)
		l.marginAligned = !inStatement || s.kind != syntax.Label && s.kind != syntax.BlockOpen && s.kind != syntax.BlockClose
		if !frozen {
			l.replace(gap, l.indent.blank(levels, l.column))
		}
	} else {
		spaces := l.spacing(token, old != "", continues)
		l.column += spaces
		if !frozen && !l.previousFrozen {
			l.replace(gap, l.indent.blank(0, spaces))
		}
	}

	if isOpening(token) {
		s.brackets++
	}
	s.inAddress = token.Text == "[" || s.inAddress && token.Text != "]"
	l.column += len(token.Text)
	l.previous, l.previousFrozen = token, frozen
}

// isRigid reports whether the space around a token must stay: moving the first line of a long
// comment would misalign its others, and a #line marker takes the spaces after it as its own.
func isRigid(token syntax.Token) bool {
	return token.Kind == syntax.Comment && (token.Text[0] == '#' || strings.Contains(token.Text, "\n"))
}

// trimLines removes the white space before each line break in a gap.
func (l *layout) trimLines(gap syntax.Span, atEnd bool) {
	start := gap.Start
	for line := range strings.Lines(l.text[gap.Start:gap.End]) {
		spaces, endsLine := strings.CutSuffix(line, "\n")
		if endsLine || atEnd {
			l.replace(syntax.Span{Start: start, End: start + len(strings.TrimSuffix(spaces, "\r"))}, "")
		}
		start += len(line)
	}
}

// replace spares a form feed, and a lone CR, which editors take for a line break.
func (l *layout) replace(span syntax.Span, text string) {
	if old := l.text[span.Start:span.End]; old != text && strings.Trim(old, " \t") == "" {
		l.edits = append(l.edits, syntax.Edit{Span: syntax.Span{Start: l.base + span.Start, End: l.base + span.End}, Text: text})
	}
}
