package ide_test

import (
	"fmt"
	"go/ast"
	"go/parser"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/ide"
	"github.com/ptx-lsp/ptx-lsp/internal/testenv"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// TestMarkers runs the calls that follow "//@" in testdata/*.ptx; markers_test.go
// says what each does. A call's first argument is usually a piece of its line,
// with "‸" at the cursor if that is not at its start. The features do not see
// the markers.
func TestMarkers(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.ptx")
	if err != nil || len(paths) == 0 {
		t.Fatal("no marker files: ", err)
	}
	for _, path := range paths {
		for name, lineBreak := range map[string]string{"LF": "\n", "CRLF": "\r\n"} {
			t.Run(filepath.Base(path)+"/"+name, func(t *testing.T) {
				for _, m := range readMarkers(t, path, lineBreak) {
					run, known := markers[m.name]
					if !known {
						t.Fatalf("%s: unknown marker %s", m.where, m.name)
					}
					run(m)
				}
			})
		}
	}
}

// A fixture is a marker file without its markers.
type fixture struct {
	*testing.T
	text  string
	doc   ide.Document
	marks map[string]syntax.Span
}

type marker struct {
	*fixture
	where string
	line  syntax.Span
	name  string
	args  []string
}

func open(text string) ide.Document { return ide.NewDocument(index.Build(syntax.Parse(text))) }

func readMarkers(t *testing.T, path, lineBreak string) []marker {
	f := &fixture{T: t, marks: map[string]syntax.Span{}}
	var all []marker
	for i, line := range strings.Split(testenv.Read(t, path), "\n") {
		code, calls, _ := strings.Cut(strings.TrimSuffix(line, "\r"), "//@")
		code = strings.TrimRight(code, " ")
		m := marker{fixture: f, where: fmt.Sprintf("%s:%d", path, i+1), line: syntax.Span{Start: len(f.text), End: len(f.text) + len(code)}}
		f.text += code + lineBreak
		list, err := parser.ParseExpr("list(" + calls + ")")
		if err != nil {
			t.Fatalf("%s: %v", m.where, err)
		}
		for _, call := range list.(*ast.CallExpr).Args {
			m.name, m.args = readCall(call.(*ast.CallExpr))
			if m.name == "mark" {
				f.marks[m.args[0]] = m.find(m.args[1])
			} else {
				all = append(all, m)
			}
		}
	}
	f.doc = open(f.text)
	return all
}

func readCall(call *ast.CallExpr) (name string, args []string) {
	for _, arg := range call.Args {
		if literal, ok := arg.(*ast.BasicLit); ok {
			text, _ := strconv.Unquote(literal.Value) // The parser has checked it.
			args = append(args, text)
		} else {
			args = append(args, arg.(*ast.Ident).Name)
		}
	}
	return call.Fun.(*ast.Ident).Name, args
}

// find returns the span from the cursor to the end of a piece of the marker's line.
func (m marker) find(piece string) syntax.Span {
	plain := strings.Replace(piece, "‸", "", 1)
	at := strings.Index(m.text[m.line.Start:m.line.End], plain)
	if at < 0 {
		m.Fatalf("%s: the line has no %q", m.where, plain)
	}
	start := m.line.Start + at
	return syntax.Span{Start: start + max(0, strings.Index(piece, "‸")), End: start + len(plain)}
}

func (m marker) cursor() int { return m.find(m.args[0]).Start }

// typed returns the document with the first argument typed at the end of the line.
func (m marker) typed() (doc ide.Document, cursor int) {
	before, after, _ := strings.Cut(m.args[0], "‸")
	return open(m.text[:m.line.End] + before + after + m.text[m.line.End:]), m.line.End + len(before)
}

func (m marker) slice(span syntax.Span) string {
	return strings.ReplaceAll(m.text[span.Start:span.End], "\r", "")
}

// nameOf returns the mark with this span, or else its text and line.
func (m marker) nameOf(span syntax.Span) string {
	for name, marked := range m.marks {
		if marked == span {
			return name
		}
	}
	return fmt.Sprintf("%q on line %d", m.slice(span), strings.Count(m.text[:span.Start], "\n")+1)
}

func (m marker) failf(format string, args ...any) {
	m.Errorf("%s: %s%q: %s", m.where, m.name, m.args[:min(1, len(m.args))], fmt.Sprintf(format, args...))
}

func (m marker) expect(got, want []string, err error) {
	if err != nil || !slices.Equal(got, want) {
		m.failf("got %q, %v\nwant %q", got, err, want)
	}
}

// expectParts wants each of the further arguments in text, or absent if it starts with "!".
func (m marker) expectParts(text string) {
	if (text == "") != (len(m.args) == 1) {
		m.failf("got %q", text)
	}
	for _, part := range m.args[1:] {
		if part, absent := strings.CutPrefix(part, "!"); strings.Contains(text, part) == absent {
			m.failf("wrong about %q in:\n%s", part, text)
		}
	}
}

func each[T any](items []T, describe func(T) string) []string {
	texts := make([]string, len(items))
	for i, item := range items {
		texts[i] = describe(item)
	}
	return texts
}
