package cxx

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

// Char is one byte of a string's value, with the source text that spells it.
type Char struct {
	Value byte
	Span
}

// Literal is a string literal, less its quotes.
type Literal struct {
	Chars  []Char
	Inside Span // between the quotes
	Raw    bool
	Closed bool
}

// Decode reads the string literal at span of text.
func Decode(text string, span Span) Literal {
	quote := span.Start + strings.IndexByte(span.In(text), '"')
	if quote > span.Start && text[quote-1] == 'R' {
		if delimiter, ok := rawDelimiter(text[quote:span.End]); ok {
			return decodeRaw(text, Span{quote + len(delimiter) + 2, span.End}, ")"+delimiter+`"`)
		}
	}
	literal := Literal{Chars: make([]Char, 0, span.End-quote)}
	at := quote + 1
	for at < span.End && text[at] != '"' {
		value, length := text[at:at+1], 1
		if value == `\` {
			value, length = unescape(text[at:span.End])
		}
		for i := range len(value) {
			literal.Chars = append(literal.Chars, Char{Value: value[i], Span: Span{at, at + length}})
		}
		at += length
	}
	literal.Inside, literal.Closed = Span{quote + 1, at}, at < span.End
	return literal
}

// String returns the literal's value.
func (l Literal) String() string {
	value := make([]byte, len(l.Chars))
	for i, c := range l.Chars {
		value[i] = c.Value
	}
	return string(value)
}

func decodeRaw(text string, rest Span, closer string) Literal {
	inside, closed := strings.CutSuffix(rest.In(text), closer)
	literal := Literal{Inside: Span{rest.Start, rest.Start + len(inside)}, Raw: true, Closed: closed}
	for at := rest.Start; at < literal.Inside.End; at++ {
		literal.Chars = append(literal.Chars, Char{Value: text[at], Span: Span{at, at + 1}})
	}
	return literal
}

// unescape returns the value and the length of the escape that starts text.
func unescape(text string) (value string, length int) {
	if length = continuationLength(text); length > 0 || len(text) == 1 {
		return "", max(length, 1)
	}
	switch c := text[1]; {
	case '0' <= c && c <= '7':
		code, digits := leadingNumber(text[1:], 8, 3)
		return string([]byte{byte(code)}), 1 + digits
	case c == 'x':
		code, digits := leadingNumber(text[2:], 16, len(text))
		return string([]byte{byte(code)}), 2 + digits
	case c == 'u':
		code, digits := leadingNumber(text[2:], 16, 4)
		return string(utf8.AppendRune(nil, rune(code))), 2 + digits
	case c == 'U':
		code, digits := leadingNumber(text[2:], 16, 8)
		return string(utf8.AppendRune(nil, rune(code))), 2 + digits
	}
	const letters, controls = "abefnrtv", "\a\b\x1b\f\n\r\t\v"
	if i := strings.IndexByte(letters, text[1]); i >= 0 {
		return controls[i : i+1], 2
	}
	return text[1:2], 2
}

func leadingNumber(text string, base, maxDigits int) (value uint32, digits int) {
	for ; digits < min(maxDigits, len(text)); digits++ {
		digit, err := strconv.ParseUint(text[digits:digits+1], base, 8)
		if err != nil {
			break
		}
		value = value*uint32(base) + uint32(digit)
	}
	return value, digits
}

// OneLine returns source without its comments and line breaks, for a message.
func OneLine(source string) string {
	var line strings.Builder
	l, end := lexer{text: source, midLine: true}, 0
	for t := l.next(); t.kind != endOfText; t = l.next() {
		if t.Start > end && line.Len() > 0 {
			line.WriteByte(' ')
		}
		line.WriteString(strings.Join(strings.Fields(t.In(source)), " "))
		end = t.End
	}
	return line.String()
}

func unparenthesised(tokens []string) []string {
	for len(tokens) >= 2 && tokens[0] == "(" && closerOf(tokens, 0) == len(tokens)-1 {
		tokens = tokens[1 : len(tokens)-1]
	}
	return tokens
}

// closerOf returns the index of the bracket that closes tokens[open], or len(tokens).
func closerOf(tokens []string, open int) int {
	depth := 0
	for i := open; i < len(tokens); i++ {
		switch tokens[i] {
		case "(", "[", "{":
			depth++
		case ")", "]", "}":
			depth--
		}
		if depth == 0 {
			return i
		}
	}
	return len(tokens)
}
