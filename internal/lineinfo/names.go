package lineinfo

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/sem"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// PTX has no escapes, but compilers double backslashes, and write bytes past ASCII in octal.
var escape = regexp.MustCompile(`\\(\\|[23][0-7][0-7])`)

// Path returns the path that a .file directive gives, or "".
func Path(file syntax.Node) string {
	return escape.ReplaceAllStringFunc(strings.Trim(file.Child(syntax.String).Text(), `"`), func(text string) string {
		if value, err := strconv.ParseUint(text[1:], 8, 8); err == nil {
			return string([]byte{byte(value)})
		}
		return `\`
	})
}

// Function returns the mangled name of the inlined function that a frame lies in, or "".
func (t *Table) Function(frame Frame) string {
	function := sem.Directive{Node: frame.Loc}.Loc().Function
	if label, ok := t.module.DebugLabel(function.Base().Text()); ok {
		return t.DebugString(label.Declaration().Span().End, function.Offset())
	}
	// The name of a section may stand for its start.
	for word := range function.Node.Words() {
		for section := range t.module.Directives(".section") {
			if word.Kind == syntax.Keyword && (sem.Directive{Node: section}).Argument(0).Text() == word.Text {
				skip, _ := function.Node.Child(syntax.Integer).Constant() // No offset reads as 0.
				return t.DebugString(section.Span().End, skip.Int)
			}
		}
	}
	return ""
}

// DebugString reads the string that starts skip bytes into the data after offset.
func (t *Table) DebugString(offset int, skip int64) string {
	const longest = 16 << 10
	var text []byte
	file := t.module.File()
	for s := range file.StatementsIn(syntax.Span{Start: offset, End: file.Len()}) {
		if s.Kind() == syntax.Label || s.Kind() == syntax.BlockOpen {
			continue
		}
		if s.Keyword() != ".b8" {
			break
		}
		for argument := range (sem.Directive{Node: s}).Arguments() {
			if skip--; skip >= 0 {
				continue
			}
			switch value, err := argument.Constant(); {
			case err != nil || len(text) == longest:
				return ""
			case value.Int == 0:
				return string(text)
			default:
				text = append(text, byte(value.Int))
			}
		}
	}
	return ""
}
