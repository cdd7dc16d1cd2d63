package main

import (
	"encoding/json"
	"fmt"
	"io"

	"github.com/ptx-lsp/ptx-lsp/internal/position"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// A treeWriter writes each node as it comes to it, since even one statement, as
// an initialiser, can have millions. Only a leaf has text.
type treeWriter struct {
	out       io.Writer
	positions *position.Converter
}

func writeTree(out io.Writer, file *syntax.File) {
	w := treeWriter{out, position.NewConverter(file, position.Characters)}
	for statement := range file.Statements() {
		w.indented(statement, "")
	}
}

func (w treeWriter) indented(n syntax.Node, indent string) {
	line, column := w.positions.Position(n.Span().Start)
	fmt.Fprintf(w.out, "%s%s %d:%d", indent, n.Kind(), line+1, column+1)
	if text := leafText(n) + n.Operator(); text != "" {
		fmt.Fprintf(w.out, " %q", text)
	}
	if err := n.Err(); err != nil {
		fmt.Fprintf(w.out, " error: %q", err.Message)
	}
	fmt.Fprintln(w.out)
	for child := range n.Children() {
		w.indented(child, indent+"  ")
	}
}

func writeJSONTree(out io.Writer, file *syntax.File) {
	w := treeWriter{out, position.NewConverter(file, position.Characters)}
	fmt.Fprint(out, `{"statements": [`)
	separator := "\n"
	for statement := range file.Statements() {
		fmt.Fprint(out, separator)
		w.object(statement)
		separator = ",\n"
	}
	fmt.Fprint(out, "\n]}\n")
}

// object writes the end of a node after its children, so that positions are only ever sought forward.
func (w treeWriter) object(n syntax.Node) {
	line, column := w.positions.Position(n.Span().Start)
	fmt.Fprintf(w.out, `{"kind":"%s","line":%d,"column":%d`, n.Kind(), line+1, column+1)
	w.member("text", leafText(n))
	w.member("operator", n.Operator())
	if err := n.Err(); err != nil {
		w.member("error", err.Message)
	}
	before, after := `,"children":[`, ""
	for child := range n.Children() {
		fmt.Fprint(w.out, before)
		w.object(child)
		before, after = ",", "]"
	}
	line, column = w.positions.Position(n.Span().End)
	fmt.Fprintf(w.out, `%s,"endLine":%d,"endColumn":%d}`, after, line+1, column+1)
}

func (w treeWriter) member(name, text string) {
	if text != "" {
		quoted, _ := json.Marshal(text) // A string always encodes.
		fmt.Fprintf(w.out, `,"%s":%s`, name, quoted)
	}
}

func leafText(n syntax.Node) string {
	if n.First().Exists() {
		return ""
	}
	return n.Text()
}
