package host

import (
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

var (
	conversion = regexp.MustCompile(`^%(\(\w*\)|\d+\$)?[-+#0]*(\*|\d*)(\.(\*|\d*))?(hh?|ll?|[zjtL])?[diouxXeEfFgGcsra]`)
	// plainConversion leaves out what starts the usual registers: %r1, %f1, %clock, %envreg0.
	plainConversion = regexp.MustCompile(`^%((\(\w*\)|\d+\$)|[-+#0]*\d*(\.\d*)?(ll?|z)?([diuxXs]|[fg]\b))`)
	plainField      = regexp.MustCompile(`^\{[\w.\[\]]*(![rsa])?(:[^{}\s;,]*)?\}`)
	dollarField     = regexp.MustCompile(`^\$(\{\w*\}|[A-Za-z_]\w*)`)
	// placeholder is of template engines and build systems. None is PTX or C++.
	placeholder = regexp.MustCompile(`\$\{[^{}\n]*\}|@\w+@|\{\{ [\w.|\[\]]+ \}\}|\{%[- ][^\n]*?%\}`)
)

// Printf applies the formatting of printf, and of Python's % operator.
func Printf(text *Text) *Text { return substitute(text, "%", conversion, Percents) }

// DollarFormat applies the formatting of Python's string.Template.
func DollarFormat(text *Text) *Text { return substitute(text, "$", dollarField, Dollars) }

func substitute(text *Text, sigil string, field *regexp.Regexp, doubled Doubled) *Text {
	r := NewRewriter(text, doubled)
	for rest := r.Next(sigil); rest != ""; rest = r.Next(sigil) {
		if strings.HasPrefix(rest[1:], sigil) {
			r.Replace(2, sigil)
		} else if length := len(field.FindString(head(rest))); length > 0 {
			r.Replace(length, string(Hole))
		} else {
			r.Keep(1)
		}
	}
	return r.To
}

// head bounds the work of a pattern that is tried at each of many places.
func head(text string) string { return text[:min(len(text), 100)] }

// BraceFormat applies the formatting of Python's f-strings and str.format, and of Rust's format!.
func BraceFormat(text *Text) *Text {
	r := NewRewriter(text, Braces)
	for rest := r.Next("{}"); rest != ""; rest = r.Next("{}") {
		switch {
		case len(rest) > 1 && rest[1] == rest[0]:
			r.Replace(2, rest[:1])
		case rest[0] == '{':
			r.Replace(FieldLength(rest), string(Hole))
		default:
			r.Keep(1)
		}
	}
	return r.To
}

// FieldLength measures the field that starts a text. Its expression may hold braces and strings.
func FieldLength(text string) int {
	depth := 0
	for i := 0; i < len(text); i++ {
		switch c := text[i]; c {
		case '{':
			depth++
		case '}':
			if depth--; depth == 0 {
				return i + 1
			}
		case '"', '\'':
			i += 1 + strings.IndexByte(head(text[i+1:]), c)
		}
	}
	return len(text)
}

// Replaced makes a hole of each match of a pattern.
func Replaced(text *Text, pattern *regexp.Regexp) *Text {
	r := NewRewriter(text, 0)
	for _, match := range pattern.FindAllStringIndex(text.String(), -1) {
		if match[0] < match[1] {
			r.Keep(match[0] - r.At)
			r.Replace(match[1]-match[0], string(Hole))
		}
	}
	return r.Done()
}

// Placeholders collects the strings that a source replaces somewhere, as in text.replace("TYPE", name).
// Which text each is for is not followed, so they are holes in all.
type Placeholders []string

// Add takes a string that could be a placeholder. Others, such as ".", would hide too much.
func (p *Placeholders) Add(replaced *Text) {
	const most = 100
	value := replaced.String()
	if len(*p) < most && utf8.ValidString(value) && strings.ContainsFunc(value, unicode.IsLetter) {
		*p = append(*p, regexp.QuoteMeta(value))
	}
}

// Hider returns a function that makes holes of the placeholders.
func (p Placeholders) Hider() func(*Text) *Text {
	pattern, err := regexp.Compile(strings.Join(p, "|"))
	if len(p) == 0 || err != nil {
		return func(text *Text) *Text { return text }
	}
	pattern.Longest()
	return func(text *Text) *Text { return Replaced(text, pattern) }
}

// AsEvidentlyFormatted applies the formatting that a string shows by itself, for one whose uses
// may be out of sight. Code that is not formatted breaks the rules of a format within a line or two.
func AsEvidentlyFormatted(text *Text) *Text {
	if isFormat(text.String(), "%", plainConversion) {
		text = Printf(text)
	}
	if isFormat(text.String(), "{}", plainField) {
		text = BraceFormat(text)
	}
	return Replaced(text, placeholder)
}

// isFormat reports whether value has special characters, and each is doubled or in a field.
func isFormat(value, special string, field *regexp.Regexp) bool {
	found := false
	for i := strings.IndexAny(value, special); i >= 0; i = strings.IndexAny(value, special) {
		length := 2
		if !strings.HasPrefix(value[i+1:], value[i:i+1]) {
			length = len(field.FindString(head(value[i:])))
		}
		if length == 0 {
			return false
		}
		value, found = value[i+length:], true
	}
	return found
}
