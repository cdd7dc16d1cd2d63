package python

import (
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/inline/host"
)

// A line is a logical line: brackets and backslashes continue it.
type line struct {
	indent int
	tokens host.Tokens
}

func lex(text string) (lines []line) {
	var tree host.Tree
	lineStart, indent, isFirst := host.TextStart(text), -1, true
	endLine := func() {
		if indent >= 0 {
			lines, indent = append(lines, line{indent, tree.Take()}), -1
		}
	}
	for at := lineStart; at < len(text); {
		switch c := text[at]; {
		case c == '\n' || c == '\r':
			if at, lineStart, isFirst = at+1, at+1, true; !tree.InGroup() {
				endLine()
			}
		case c <= ' ':
			at++
		case c == '#':
			at += lineLength(text[at:])
		case c == '\\':
			at += max(1, continuationLength(text[at:]))
		default:
			token := tokenAt(text, at)
			if isFirst && startsStatement(token.Text) { // So a bracket that is not closed yet costs only a few lines.
				endLine()
			}
			if indent < 0 {
				indent = at - lineStart
			}
			tree.Add(token)
			at, isFirst = token.End, false
		}
	}
	endLine()
	return lines
}

func startsStatement(word string) bool { return word == "def" || word == "class" || word == "return" }

func lineLength(text string) int {
	if length := strings.IndexAny(text, "\r\n"); length >= 0 {
		return length
	}
	return len(text)
}

// continuationLength measures the backslash and line break that start a text, if they do.
func continuationLength(text string) int {
	for _, continuation := range [...]string{"\\\r\n", "\\\n", "\\\r"} {
		if strings.HasPrefix(text, continuation) {
			return len(continuation)
		}
	}
	return 0
}

func tokenAt(text string, at int) host.Token {
	rest := text[at:]
	token, length := host.Token{Kind: host.Word}, host.WordLength(rest)
	switch {
	case length < len(rest) && isQuote(rest[length]) && length <= 2 && strings.Trim(rest[:length], "rRbBuUfFtT") == "":
		token.Kind = host.String
		length, token.IsOpen = stringEnd(rest, length, 0)
	case length > 0:
	case len(rest) > 1 && rest[1] == '=' && strings.IndexByte("+-*/%&|^@<>=!:", rest[0]) >= 0:
		token.Kind, length = host.Symbol, 2
	default:
		token.Kind, length = host.Symbol, 1
	}
	token.Span, token.Text = host.Span{Start: at, End: at + length}, rest[:length]
	return token
}

func isQuote(c byte) bool { return c == '"' || c == '\'' }

func quoteOf(text string) string {
	if len(text) >= 3 && text[1] == text[0] && text[2] == text[0] {
		return text[:3]
	}
	return text[:1]
}

func isFormatted(prefix string) bool { return strings.ContainsAny(prefix, "fFtT") }

// stringEnd measures the string that starts a text. The field of an f-string may hold further strings.
func stringEnd(text string, prefix, nesting int) (end int, isOpen bool) {
	const deepest = 8
	quote, hasFields := quoteOf(text[prefix:]), isFormatted(text[:prefix]) && nesting < deepest
	brackets, inSpecification := 0, false
	for at := prefix + len(quote); at < len(text); at++ {
		switch c := text[at]; {
		case brackets > 0 && !inSpecification && isQuote(c):
			start := len(strings.TrimRight(text[:at], "rRbBfF"))
			length, _ := stringEnd(text[start:], at-start, nesting+1)
			at = start + length - 1
		case c == quote[0] && strings.HasPrefix(text[at:], quote):
			return at + len(quote), false
		case (c == '\n' || c == '\r') && len(quote) == 1:
			return at, true
		case c == '\\' && !strings.HasPrefix(text[at+1:], "{"):
			at += max(1, continuationLength(text[at:])-1)
		case !hasFields:
		case brackets == 0 && strings.HasPrefix(text[at:], "{{"):
			at++
		case c == '{' || brackets > 0 && (c == '(' || c == '['):
			brackets++
		case brackets > 0 && (c == '}' || c == ')' || c == ']'):
			brackets--
			inSpecification = inSpecification && brackets > 0
		case brackets == 1 && c == ':':
			inSpecification = true
		}
	}
	return len(text), true
}

// InString reports whether an offset of a text is inside a string, where # starts no comment.
func InString(text string, offset int) bool {
	found := false
	for _, l := range lex(text) {
		visit(l.tokens, func(tokens host.Tokens, i int) {
			found = found || tokens[i].Kind == host.String && tokens[i].Start < offset && offset < tokens[i].End
		})
	}
	return found
}

// visit calls f for each token at any depth, with those that stand beside it.
func visit(tokens host.Tokens, f func(tokens host.Tokens, i int)) {
	for i := range tokens {
		f(tokens, i)
		visit(tokens[i].Inner, f)
	}
}
