package ide

import (
	"slices"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// A cursor is where the user types. It is read from tokens and not from the
// tree, which holds little of a statement that is half written.
type cursor struct {
	offset int
	word   syntax.Span // the name or dotted word around offset; it may be empty
	typed  string      // the part of the word before offset
	scope  index.Scope

	statement syntax.Node    // the one that the word continues, if any
	before    []syntax.Token // of that statement, up to the word and without comments
}

// maxLookBack bounds the text that is lexed, since an initial value can fill megabytes.
const maxLookBack = 32 << 10

// cursorAt reports false in a comment, a string or a banner.
func (d Document) cursorAt(offset int) (cursor, bool) {
	file := d.file()
	if !file.Span().Contains(offset) {
		return cursor{}, false
	}
	chunk := file.Chunk(file.ChunkAt(offset))
	base := chunk.Span().Start
	start, end := wordAround(chunk.Text(), offset-base)
	c := cursor{offset: offset, word: syntax.Span{Start: base + start, End: base + end}, typed: chunk.Text()[start : offset-base]}
	c.scope = d.Index.ScopeAt(c.word.Start)

	previous := file.StatementAt(max(0, c.word.Start-1))
	if !previous.Exists() || previous.Span().Start >= c.word.Start {
		previous = file.StatementBefore(c.word.Start)
	}
	from := max(base, previous.Span().Start)
	if previous.Span().End <= c.word.Start && !isOpenEnded(previous) {
		from, previous = max(base, previous.Span().End), syntax.Node{}
	} else if c.word.Start-from > maxLookBack {
		return c, false
	}
	for token := range syntax.Tokens(file.Slice(syntax.Span{Start: from, End: c.word.Start})) {
		token.Span = syntax.Span{Start: from + token.Span.Start, End: from + token.Span.End}
		if token.Span.End == c.word.Start && isUnclosed(token) {
			return c, false
		}
		if token.Kind == syntax.Name && previous.Kind() == syntax.Instruction && previous.Broken() && d.startsLine(token.Span.Start, c.last()) {
			c.before = nil // The line before lacks its semicolon, and this one was taken for its operands.
		}
		if token.Kind != syntax.Comment {
			c.before = append(c.before, token)
		}
	}
	if c.statement = previous; len(c.before) == 0 || d.startsAfresh(c) {
		c.statement, c.before = syntax.Node{}, nil
	}
	return c, true
}

// wordAround takes in the dot or % that starts a word, and the colons of .shared::cta.
func wordAround(text string, at int) (start, end int) {
	isWord := func(c byte) bool { return isAlphanumeric(c) || c == '_' || c == '$' }
	for start = at; start > 0 && isWord(text[start-1]); {
		start--
	}
	dotted := start
	for dotted > 0 && (isWord(text[dotted-1]) || text[dotted-1] == ':') {
		dotted--
	}
	isDotted := dotted > 0 && text[dotted-1] == '.'
	if isDotted {
		start = dotted - 1
	} else if start > 0 && text[start-1] == '%' {
		start--
	}
	for end = at; end < len(text) && (isWord(text[end]) || isDotted && text[end] == ':'); {
		end++
	}
	return start, end
}

func isUnclosed(token syntax.Token) bool {
	if token.Kind == syntax.Comment {
		return !strings.HasPrefix(token.Text, "/*") || len(token.Text) < len("/**/") || !strings.HasSuffix(token.Text, "*/")
	}
	return token.Kind == syntax.Bad && token.Text[0] == '"' || strings.HasPrefix(token.Text, "@@DWARF")
}

// isOpenEnded reports whether more can follow the end of a statement.
func isOpenEnded(statement syntax.Node) bool {
	switch statement.Kind() {
	case syntax.Instruction, syntax.Variable, syntax.Function, syntax.Directive:
		return !strings.HasSuffix(statement.Text(), ";")
	default:
		return false
	}
}

// startsLine reports whether a line starts between a token and offset, and the token asks for no continuation.
func (d Document) startsLine(offset int, last syntax.Token) bool {
	return last.Text != "" && (last.Kind != syntax.Punctuation || !strings.Contains(",([{=|+", last.Text)) &&
		strings.Contains(d.file().Slice(syntax.Span{Start: last.Span.End, End: offset}), "\n")
}

// startsAfresh reports whether the word starts a statement although the one before is not finished.
func (d Document) startsAfresh(c cursor) bool {
	if !d.startsLine(c.word.Start, c.last()) {
		return false
	}
	if c.statement.Kind() == syntax.Function {
		return !c.statement.HasBody() && !c.statement.Broken()
	}
	return c.statement.Broken() || c.statement.Span().End <= c.word.Start
}

func (c cursor) last() syntax.Token {
	if len(c.before) == 0 {
		return syntax.Token{}
	}
	return c.before[len(c.before)-1]
}

// follows reports whether the statement has one of these words before the cursor.
func (c cursor) follows(words ...string) bool {
	return slices.ContainsFunc(c.before, func(token syntax.Token) bool { return slices.Contains(words, token.Text) })
}

func (c cursor) isDotted() bool { return strings.HasPrefix(c.typed, ".") }

// A partialInstruction is what is written of an instruction before the cursor.
type partialInstruction struct {
	inGuard  bool
	opcode   string
	operands []syntax.Token
}

func (c cursor) instruction() (in partialInstruction) {
	rest := c.before
	if rest[0].Text == "@" {
		if rest = rest[1:]; len(rest) > 0 && rest[0].Text == "!" {
			rest = rest[1:]
		}
		if in.inGuard = len(rest) == 0; !in.inGuard {
			rest = rest[1:]
		}
	}
	for len(rest) > 0 && (in.opcode == "" || rest[0].Kind == syntax.Keyword) {
		in.opcode, rest = in.opcode+rest[0].Text, rest[1:]
	}
	in.operands = rest
	return in
}

// A level is a list that the cursor is in: the operands, or brackets within one.
type level struct {
	bracket   string // "" for the operands themselves
	item      int    // commas so far
	afterPipe bool
	padded    bool // a texture's coordinates, which may outnumber its dimensions
}

// nesting returns the open lists, outermost first.
func nesting(tokens []syntax.Token) []level {
	levels := []level{{}}
	for _, token := range tokens {
		switch inner := &levels[len(levels)-1]; token.Text {
		case ",":
			inner.item, inner.afterPipe = inner.item+1, false
		case "|":
			inner.afterPipe = true
		case "(", "[", "{":
			levels = append(levels, level{bracket: token.Text, padded: inner.bracket == "["})
		case ")", "]", "}":
			levels = levels[:max(1, len(levels)-1)]
		}
	}
	return levels
}
