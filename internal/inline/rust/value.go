package rust

import (
	"strconv"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/inline/host"
)

// addValue appends that of a string or of concat!. Anything else is a hole.
func addValue(text *host.Text, source string, tokens host.Tokens) {
	first := tokens.At(0)
	switch _, err := strconv.ParseUint(first.Text, 10, 64); {
	case len(tokens) == 1 && first.Kind == host.String && !first.IsOpen:
		opening, quote, isRaw := delimiters(first.Text)
		text.AddLiteral(source, host.Literal{Inside: host.Span{Start: first.Start + opening, End: first.End - len(quote)}, Quote: quote, Raw: isRaw}, unescape)
	case len(tokens) == 1 && err == nil:
		text.AddComputed(first.Text, first.Span)
	case macroAt(tokens, len(tokens)-3) == "concat" && first.Kind != host.String && first.Text != "$":
		for _, part := range tokens[len(tokens)-1].Inner.Split(",") {
			addValue(text, source, part)
		}
	case len(tokens) > 0:
		text.AddHole(tokens.Span())
	}
}

// macroAt returns the name of the macro that is called at tokens[i], or "".
func macroAt(tokens host.Tokens, i int) string {
	if tokens.At(i+1).Text != "!" || tokens.At(i+2).Kind != host.Group {
		return ""
	}
	return tokens.At(i).Text
}

func unescape(text string) (value string, length int) {
	switch rest := text[1:]; {
	case strings.HasPrefix(rest, "\n"), strings.HasPrefix(rest, "\r\n"):
		return "", len(text) - len(strings.TrimLeft(rest, " \t\r\n"))
	case strings.HasPrefix(rest, "0"):
		return "\x00", 2
	case strings.HasPrefix(rest, "u{"):
		code, digits := host.LeadingNumber(rest[2:], 16, 6)
		return string(rune(code)), min(len(text), len(`\u{}`)+digits)
	default:
		return host.Unescape(text, 2)
	}
}
