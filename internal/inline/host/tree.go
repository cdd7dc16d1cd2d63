package host

import (
	"slices"
	"strings"
)

// A Token is a word, a string or a symbol of a host, or a group of tokens in brackets.
type Token struct {
	Span
	Kind   TokenKind
	IsOpen bool   // it is a string or a group that is never closed
	Text   string // of a group, only the opening bracket
	Inner  Tokens
}

// A TokenKind is the part of a token's meaning that all hosts share.
type TokenKind uint8

// The kinds. The zero Token is a Symbol with no text.
const (
	Symbol TokenKind = iota
	Word             // a name, a keyword or a number
	String
	Group
)

// Tokens follow each other at one depth.
type Tokens []Token

// At returns the zero Token for an index out of range.
func (ts Tokens) At(i int) Token {
	if i < 0 || i >= len(ts) {
		return Token{}
	}
	return ts[i]
}

// Span covers the tokens, and is empty if there are none.
func (ts Tokens) Span() Span { return Span{Start: ts.At(0).Start, End: ts.At(len(ts) - 1).End} }

// Index returns the place of the first token that has one of some texts, or -1.
func (ts Tokens) Index(texts ...string) int {
	return slices.IndexFunc(ts, func(t Token) bool { return slices.Contains(texts, t.Text) })
}

// Split cuts at each separator. A final one, as a list may have, leaves no empty part.
func (ts Tokens) Split(separators ...string) (parts []Tokens) {
	for len(ts) > 0 {
		at := ts.Index(separators...)
		if at < 0 {
			return append(parts, ts)
		}
		parts, ts = append(parts, ts[:at]), ts[at+1:]
	}
	return parts
}

// OneLine returns the source of the tokens for a message, cut short where it is long.
func (ts Tokens) OneLine(source string) string {
	const longest = 500
	span := ts.Span()
	return strings.Join(strings.Fields(source[span.Start:min(span.End, span.Start+longest)]), " ")
}

// A Tree nests tokens by their brackets as a lexer adds them.
type Tree struct {
	tokens  Tokens // those of the open groups too
	open    []int  // where each open group stands in tokens
	tooDeep int    // how many open brackets count as symbols
}

// deepest bounds the recursion of whatever walks a tree.
const deepest = 64

// Add appends a token. Any closing bracket ends the innermost group.
func (t *Tree) Add(token Token) {
	switch token.Text {
	case "(", "[", "{":
		if len(t.open) == deepest {
			t.tooDeep++
			break
		}
		token.Kind, t.open = Group, append(t.open, len(t.tokens))
	case ")", "]", "}":
		if t.tooDeep > 0 {
			t.tooDeep--
		} else if len(t.open) > 0 {
			t.close(token.End, false)
			return
		}
	}
	t.tokens = append(t.tokens, token)
}

// InGroup reports whether a bracket is open.
func (t *Tree) InGroup() bool { return len(t.open) > 0 }

func (t *Tree) close(end int, isOpen bool) {
	at := t.open[len(t.open)-1]
	group := &t.tokens[at]
	group.End, group.IsOpen, group.Inner = end, isOpen, slices.Clone(t.tokens[at+1:])
	t.tokens, t.open = t.tokens[:at+1], t.open[:len(t.open)-1]
}

// Take ends the groups that are still open, and returns all that was added since the last call.
func (t *Tree) Take() Tokens {
	for end := t.tokens.Span().End; t.InGroup(); {
		t.close(max(end, t.tokens.Span().End), true)
	}
	taken := slices.Clone(t.tokens)
	t.tokens, t.tooDeep = t.tokens[:0], 0
	return taken
}

// WordLength measures the name or number that starts a text.
func WordLength(text string) int {
	for i := range len(text) {
		if c := text[i]; c != '_' && c < 0x80 && (c < '0' || c > '9') && (c|0x20 < 'a' || c|0x20 > 'z') {
			return i
		}
	}
	return len(text)
}

// TextStart returns where a text starts after its byte order mark.
func TextStart(text string) int { return len(text) - len(strings.TrimPrefix(text, "\uFEFF")) }
