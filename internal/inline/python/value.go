package python

import (
	"regexp"
	"slices"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/inline/host"
)

// looserThanSum are the tokens that part expressions, or bind them less tightly than + does.
var looserThanSum = []string{
	",", ":", "=", "+=", ":=", "==", "!=", "<", ">", "<=", ">=", "|", "&", "^",
	"if", "else", "for", "in", "is", "not", "and", "or", "lambda", "return", "yield", "assert",
}

// wrappers are the functions whose result holds the same code as their argument.
var wrappers = []string{"constexpr", "const_expr", "dedent", "cleandoc", "Template", "str"}

// An evaluator works out the value of an expression as far as the source shows it.
type evaluator struct {
	*file
	place     // the zero place leaves all names holes
	depth int // of names that it has followed
}

const deepestName = 8

// at returns the evaluator for the expression of a binding.
func (e evaluator) at(b binding) evaluator { return evaluator{e.file, b.place, e.depth + 1} }

func (e evaluator) value(tokens host.Tokens) *host.Text {
	if len(tokens) == 0 || tokens.Index(looserThanSum...) >= 0 {
		return hole(tokens)
	}
	sum := new(host.Text)
	for _, term := range tokens.Split("+") {
		text := e.primary(until(term, "%"))
		if term.Index("%") >= 0 {
			text = host.Printf(text)
		}
		if term.Index("*") >= 0 {
			text = hole(term)
		}
		sum.Append(text)
	}
	return sum
}

func hole(tokens host.Tokens) *host.Text {
	text := new(host.Text)
	text.AddHole(tokens.Span())
	return text
}

// primary = atom { "." method "(" arguments ")" } .
func (e evaluator) primary(tokens host.Tokens) *host.Text {
	text, rest := e.atom(tokens)
	for ; text != nil && len(rest) >= 3 && rest[0].Text == "." && rest[2].Text == "(" && e.spend(text.Len()); rest = rest[3:] {
		text = e.method(text, rest[1].Text, rest[2].Inner)
	}
	if text == nil || len(rest) > 0 {
		return hole(tokens)
	}
	return text
}

// atom returns nil for what is unknown.
func (e evaluator) atom(tokens host.Tokens) (_ *host.Text, rest host.Tokens) {
	switch first, call := tokens.At(0), tokens.Index("("); {
	case first.Kind == host.String:
		return e.literals(tokens)
	case isWrapped(tokens, call):
		return e.value(tokens[call].Inner), tokens[call+1:]
	case first.Kind == host.Word && e.depth < deepestName:
		return e.variable(first), tokens[1:]
	}
	return nil, nil
}

// isWrapped reports whether the parentheses at an index only group, or are those of a wrapper.
func isWrapped(tokens host.Tokens, at int) bool {
	return at == 0 || at > 0 && slices.Contains(wrappers, tokens[at-1].Text) && tokens[:at].Index(looserThanSum...) < 0
}

// variable follows a name to its one assignment, and what is added to that.
func (e evaluator) variable(name host.Token) *host.Text {
	bindings := e.reaching(name.Text)
	if len(bindings) == 0 || bindings[0].appends {
		return nil
	}
	text := new(host.Text)
	for i, b := range bindings {
		switch {
		case b.value == nil || i > 0 && !b.appends || !e.spendOn(b.value):
			return nil
		case b.appends && !e.follows(b.block):
			text.AddHole(b.value.Span())
		default:
			text.Append(e.at(b).value(b.value))
		}
	}
	return text
}

func (e evaluator) method(text *host.Text, name string, arguments host.Tokens) *host.Text {
	switch name {
	case "format", "format_map":
		return host.BraceFormat(text)
	case "substitute", "safe_substitute":
		return host.DollarFormat(text)
	case "encode", "decode":
		return text
	case "strip", "lstrip", "rstrip":
		if len(arguments) == 0 {
			return text
		}
	case "replace":
		replaced := e.value(until(arguments, ","))
		if pattern, err := regexp.Compile(regexp.QuoteMeta(replaced.String())); err == nil && !replaced.HasHoles() {
			return host.Replaced(text, pattern)
		}
	}
	return nil
}

// literals joins the strings that start tokens. Each has its own prefix.
func (e evaluator) literals(tokens host.Tokens) (text *host.Text, rest host.Tokens) {
	for text, rest = new(host.Text), tokens; rest.At(0).Kind == host.String; rest = rest[1:] {
		token, piece := rest[0], new(host.Text)
		prefix := token.Text[:host.WordLength(token.Text)]
		quote := quoteOf(token.Text[len(prefix):])
		inside := host.Span{Start: token.Start + len(prefix) + len(quote), End: token.End}
		if !token.IsOpen {
			inside.End -= len(quote)
		}
		piece.AddLiteral(e.source, host.Literal{Inside: inside, Quote: quote, Raw: strings.ContainsAny(prefix, "rR")}, unescape)
		if isFormatted(prefix) {
			piece = host.BraceFormat(piece)
		}
		if text.Append(piece); token.IsOpen {
			text.AddHole(host.Span{Start: token.End, End: token.End})
		}
	}
	return text, rest
}

func unescape(text string) (value string, length int) {
	if length = continuationLength(text); length > 0 {
		return "", length
	}
	if len(text) > 1 && !strings.Contains(`\'"abfnrtvxuU01234567`, text[1:2]) {
		return `\`, 1
	}
	return host.Unescape(text, 2)
}
