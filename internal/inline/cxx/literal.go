package cxx

import (
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/inline/host"
)

// addLiteral appends the value of the string literal at span of source, and reports whether it is closed.
func addLiteral(text *host.Text, source string, span Span) (closed bool) {
	quote := span.Start + strings.IndexByte(span.In(source), '"')
	literal := host.Literal{Inside: host.Span{Start: quote + 1}, Quote: `"`}
	if delimiter, ok := rawDelimiter(source[quote:span.End]); ok && quote > span.Start && source[quote-1] == 'R' {
		literal.Inside.Start, literal.Quote, literal.Raw = quote+len(delimiter)+2, ")"+delimiter+`"`, true
	}
	inside, closed := strings.CutSuffix(source[literal.Inside.Start:span.End], literal.Quote)
	if backslashes := len(inside) - len(strings.TrimRight(inside, `\`)); closed && !literal.Raw && backslashes%2 == 1 {
		inside, closed = inside+`"`, false
	}
	literal.Inside.End = literal.Inside.Start + len(inside)
	text.AddLiteral(source, literal, unescape)
	return closed
}

// unescape returns the value and the length of the escape that starts text.
func unescape(text string) (value string, length int) {
	if length = continuationLength(text); length > 0 || len(text) == 1 {
		return "", max(length, 1)
	}
	return host.Unescape(text, len(text))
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
