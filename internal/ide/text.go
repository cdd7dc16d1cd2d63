package ide

import (
	"fmt"
	"strings"
	"unicode"
)

// Text is something to read, in both of the formats that editors show.
// Whatever it quotes from a file stays text in Markdown.
type Text struct{ Markdown, Plain string }

// Paragraphs joins texts, leaving out the empty ones.
func Paragraphs(parts ...Text) Text { return join("\n\n", parts...) }

// Prose returns text with nothing in it taken as Markdown.
func Prose(text string) Text {
	var escaped strings.Builder
	for i := range len(text) {
		if meansMarkup(text, i) {
			escaped.WriteByte('\\')
		}
		escaped.WriteByte(text[i])
	}
	return Text{escaped.String(), text}
}

// meansMarkup spares what Markdown cannot misread, as in sm_90 and a * b,
// because some editors show the backslashes.
func meansMarkup(text string, i int) bool {
	before, after := byte(0), byte(0)
	if i > 0 {
		before = text[i-1]
	}
	if i+1 < len(text) {
		after = text[i+1]
	}
	switch text[i] {
	case '\\', '`', '[', '~', '$':
		return true
	case '*', '<', '&':
		return before != ' ' || after != ' '
	case '_':
		return !isAlphanumeric(before) || !isAlphanumeric(after)
	case '#', '-', '+':
		return i == 0 && !isAlphanumeric(after)
	case '>':
		return i == 0
	default:
		return false
	}
}

func isAlphanumeric(c byte) bool { return isDigit(c) || 'a' <= c|0x20 && c|0x20 <= 'z' }

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// sentence is Sprintf with only the verb %v. An argument that is not a Text is prose.
func sentence(format string, args ...any) Text {
	markdown, plain := make([]any, len(args)), make([]any, len(args))
	for i, arg := range args {
		text, ok := arg.(Text)
		if !ok {
			text = Prose(printable(fmt.Sprint(arg)))
		}
		markdown[i], plain[i] = text.Markdown, text.Plain
	}
	return Text{fmt.Sprintf(format, markdown...), fmt.Sprintf(format, plain...)}
}

func code(text string) Text {
	text = printable(text)
	fence, padding := fenceFor(text, "`"), ""
	if len(fence) > 1 {
		padding = " "
	}
	return Text{fence + padding + text + padding + fence, text}
}

func codeBlock(language, text string) Text {
	lines := strings.Split(strings.ReplaceAll(text, "\r\n", "\n"), "\n")
	for i, line := range lines {
		lines[i] = printable(line)
	}
	text = strings.Join(lines, "\n")
	fence := fenceFor(text, "```")
	return Text{fence + language + "\n" + text + "\n" + fence, text}
}

// Source returns a block of another language, named as Markdown does.
func Source(language, source string) Text { return codeBlock(language, source) }

// fenceFor lengthens a run of backticks until text cannot close it.
func fenceFor(text, fence string) string {
	for strings.Contains(text, fence) {
		fence += "`"
	}
	return fence
}

func manualLink(url string) Text {
	if url == "" {
		return Text{}
	}
	return Text{"[PTX manual](" + url + ")", url}
}

// divided puts rules between texts, since editors leave no space after a block of code.
func divided(parts []Text) Text {
	return Text{join("\n\n---\n\n", parts...).Markdown, Paragraphs(parts...).Plain}
}

func bullets(items []Text) Text {
	marked := make([]Text, len(items))
	for i, item := range items {
		marked[i] = Text{"- " + item.Markdown, "- " + item.Plain}
	}
	return join("\n", marked...)
}

func join(separator string, parts ...Text) Text {
	var markdown, plain []string
	for _, part := range parts {
		if part.Plain != "" {
			markdown, plain = append(markdown, part.Markdown), append(plain, part.Plain)
		}
	}
	return Text{strings.Join(markdown, separator), strings.Join(plain, separator)}
}

// printable keeps text on one line, and in UTF-8.
func printable(text string) string {
	return strings.Map(func(r rune) rune {
		if r != '\t' && unicode.IsControl(r) {
			return ' '
		}
		return r
	}, text)
}

func firstSentence(text string) string {
	first, _, _ := strings.Cut(text, ". ")
	return strings.TrimSuffix(first, ".")
}
