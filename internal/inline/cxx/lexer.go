package cxx

import (
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/inline/host"
)

// Span is a half-open range of byte offsets.
type Span struct{ Start, End int }

// In returns the part of text that s covers.
func (s Span) In(text string) string { return text[s.Start:s.End] }

type tokenKind uint8

const (
	endOfText   tokenKind = iota
	word                  // a name or a keyword
	number                // a number or a character literal
	str                   // a string literal, with its prefix
	punctuation           // one character
	directive             // the # that starts a directive, with its name
	endOfLine             // the end of a directive
)

type token struct {
	kind tokenKind
	Span
}

// lexer splits C++ into tokens, and skips comments and line continuations.
// It is a value, so a copy looks ahead.
type lexer struct {
	text        string
	at          int
	midLine     bool // a token precedes on this line, so # starts no directive
	inDirective bool
}

const byteOrderMark = "\uFEFF"

func newLexer(text string) lexer {
	return lexer{text: text, at: len(text) - len(strings.TrimPrefix(text, byteOrderMark))}
}

func (l *lexer) next() token {
	l.skipBlanks()
	start := l.at
	kind := l.scan()
	l.midLine = kind != endOfLine
	return token{kind, Span{start, l.at}}
}

// punctuationOf returns the character of a punctuation token, and 0 for any other.
func (l *lexer) punctuationOf(t token) byte {
	if t.kind != punctuation {
		return 0
	}
	return l.text[t.Start]
}

// restOfDirective consumes the current directive and returns its remaining tokens.
func (l *lexer) restOfDirective() []string {
	var rest []string
	for t := l.next(); t.kind != endOfLine; t = l.next() {
		rest = append(rest, strings.Clone(t.In(l.text))) // A condition outlives this version of the text.
	}
	return rest
}

func (l *lexer) skipBlanks() {
	for l.at < len(l.text) {
		switch c := l.text[l.at]; {
		case c == ' ' || c == '\t' || c == '\r' || c == '\f' || c == '\v':
			l.at++
		case c == '\n' && !l.inDirective:
			l.at++
			l.midLine = false
		case c == '\\' && continuationLength(l.text[l.at:]) > 0:
			l.at += continuationLength(l.text[l.at:])
		case c == '/' && strings.HasPrefix(l.text[l.at:], "//"):
			l.skipLineComment()
		case c == '/' && strings.HasPrefix(l.text[l.at:], "/*"):
			l.skipPast(l.at+2, "*/")
		default:
			return
		}
	}
}

func (l *lexer) skipLineComment() {
	for l.at < len(l.text) && l.text[l.at] != '\n' {
		l.at += max(1, continuationLength(l.text[l.at:]))
	}
}

func (l *lexer) skipPast(from int, closer string) {
	l.at = len(l.text)
	if n := strings.Index(l.text[from:], closer); n >= 0 {
		l.at = from + n + len(closer)
	}
}

func (l *lexer) scan() tokenKind {
	if l.at == len(l.text) || l.text[l.at] == '\n' {
		if !l.inDirective {
			return endOfText
		}
		l.inDirective = false
		return endOfLine
	}
	switch c := l.text[l.at]; {
	case isDigit(c):
		l.scanNumber()
		return number
	case isWordByte[c]:
		return l.scanWord()
	case c == '"':
		l.scanQuoted()
		return str
	case c == '\'':
		l.scanQuoted()
		return number
	case c == '#' && !l.midLine && !l.inDirective:
		l.at++
		l.inDirective = true
		l.skipBlanks()
		l.skipWordBytes()
		return directive
	}
	l.at++
	return punctuation
}

func (l *lexer) skipWordBytes() {
	for l.at < len(l.text) && isWordByte[l.text[l.at]] {
		l.at++
	}
}

// scanNumber takes the ' of 1'000 along, which would otherwise open a character literal.
func (l *lexer) scanNumber() {
	for l.skipWordBytes(); l.at < len(l.text) && (l.text[l.at] == '.' || l.text[l.at] == '\''); l.skipWordBytes() {
		l.at++
	}
}

func (l *lexer) scanWord() tokenKind {
	start := l.at
	l.skipWordBytes()
	if l.at == len(l.text) || l.text[l.at] != '"' {
		return word
	}
	switch l.text[start:l.at] {
	case "u8", "u", "U", "L":
		l.scanQuoted()
	case "R", "u8R", "uR", "UR", "LR":
		if delimiter, ok := rawDelimiter(l.text[l.at:]); ok {
			l.skipPast(l.at+len(delimiter)+2, ")"+delimiter+`"`)
		} else {
			l.scanQuoted()
		}
	default:
		return word
	}
	return str
}

// scanQuoted ends an unclosed literal with its line, so that it spoils nothing below.
func (l *lexer) scanQuoted() {
	quote := l.text[l.at]
	for l.at++; l.at < len(l.text) && l.text[l.at] != '\n'; l.at++ {
		switch l.text[l.at] {
		case quote:
			l.at++
			return
		case '\\':
			l.at = min(l.at+max(2, continuationLength(l.text[l.at:])), len(l.text)) - 1
		}
	}
}

// rawDelimiter returns the x of a text that starts with "x(.
func rawDelimiter(text string) (string, bool) {
	const longest = 16
	head := text[1:min(len(text), longest+2)]
	end := strings.IndexAny(head, "() \\\t\r\n")
	if end < 0 || head[end] != '(' {
		return "", false
	}
	return head[:end], true
}

// continuationLength measures the backslash and line end that start text, if they do.
// Compilers allow blanks between the two.
func continuationLength(text string) int {
	if text[0] != '\\' {
		return 0
	}
	rest := strings.TrimLeft(text[1:], " \t\r")
	if !strings.HasPrefix(rest, "\n") {
		return 0
	}
	return len(text) - len(rest) + 1
}

// directiveName returns the "if" of "# if".
func directiveName(text string) string {
	start := len(text)
	for start > 0 && isWordByte[text[start-1]] {
		start--
	}
	return text[start:]
}

// words splits text into the texts of its tokens, leaving directives out.
func words(text string) []string {
	var all []string
	l := lexer{text: text, midLine: true}
	for t := l.next(); t.kind != endOfText; t = l.next() {
		if t.kind == directive {
			l.restOfDirective()
		} else {
			all = append(all, t.In(text))
		}
	}
	return all
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func isName(text string) bool { return text != "" && isWordByte[text[0]] && !isDigit(text[0]) }

var isWordByte = func() (table [256]bool) {
	for c := range table {
		table[c] = c >= 0x80 || c == '_' || c == '$' || c == host.Hole || isDigit(byte(c)) || 'a' <= c|0x20 && c|0x20 <= 'z'
	}
	return table
}()
