package rust

import (
	"strings"
	"unicode/utf8"

	"github.com/ptx-lsp/ptx-lsp/internal/inline/host"
)

func lex(text string) host.Tokens {
	var tree host.Tree
	for at := host.TextStart(text); at < len(text); {
		switch rest := text[at:]; {
		case rest[0] <= ' ':
			at++
		case strings.HasPrefix(rest, "//"):
			comment, _, _ := strings.Cut(rest, "\n")
			at += len(comment)
		case strings.HasPrefix(rest, "/*"):
			at += blockCommentLength(rest)
		default:
			token, length := startOf(rest)
			token.Span, token.Text = host.Span{Start: at, End: at + length}, rest[:length]
			tree.Add(token)
			at += length
		}
	}
	return tree.Take()
}

// blockCommentLength follows nested comments.
func blockCommentLength(text string) int {
	for at, depth := 2, 1; at+1 < len(text); at++ {
		switch text[at : at+2] {
		case "/*":
			at, depth = at+1, depth+1
		case "*/":
			if at, depth = at+1, depth-1; depth == 0 {
				return at + 1
			}
		}
	}
	return len(text)
}

func startOf(text string) (token host.Token, length int) {
	if opening, quote, isRaw := delimiters(text); opening > 0 {
		for at := opening; at < len(text); at++ {
			if text[at] == '\\' && !isRaw {
				at++
			} else if strings.HasPrefix(text[at:], quote) {
				return host.Token{Kind: host.String}, at + len(quote)
			}
		}
		return host.Token{Kind: host.String, IsOpen: true}, len(text)
	}
	switch length = host.WordLength(text); {
	case length > 0:
		return host.Token{Kind: host.Word}, length
	case text[0] == '\'':
		return token, characterLength(text)
	case strings.HasPrefix(text, "=>"), strings.HasPrefix(text, "=="):
		return token, 2
	default:
		return token, 1
	}
}

// delimiters returns the length of what opens the string that starts a text, or 0, and what closes it.
func delimiters(text string) (opening int, quote string, isRaw bool) {
	rest := text
	if text[0] == 'b' || text[0] == 'c' {
		rest = rest[1:]
	}
	hashes := ""
	if rest, isRaw = strings.CutPrefix(rest, "r"); isRaw {
		hashes = rest[:len(rest)-len(strings.TrimLeft(rest, "#"))]
	}
	if !strings.HasPrefix(rest[len(hashes):], `"`) {
		return 0, "", false
	}
	return len(text) - len(rest) + len(hashes) + 1, `"` + hashes, isRaw
}

// characterLength measures a literal such as '"', and gives 1 for the quote of a lifetime.
func characterLength(text string) int {
	_, size := utf8.DecodeRuneInString(text[1:])
	if strings.HasPrefix(text[1:], `\`) && len(text) > 3 {
		const longest = len(`'\u{10FFFF}'`)
		size = 2 + strings.IndexByte(text[3:min(len(text), longest)], '\'')
	}
	if strings.HasPrefix(text[1+size:], "'") {
		return 2 + size
	}
	return 1
}
