package main

import (
	"encoding/json"
	"fmt"
	"io"

	"github.com/ptx-lsp/ptx-lsp/internal/position"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// A treeNode is a node as parse prints it. Only a leaf has text.
type treeNode struct {
	Kind      string     `json:"kind"`
	Line      int        `json:"line"`
	Column    int        `json:"column"`
	EndLine   int        `json:"endLine"`
	EndColumn int        `json:"endColumn"`
	Text      string     `json:"text,omitempty"`
	Operator  string     `json:"operator,omitempty"`
	Error     string     `json:"error,omitempty"`
	Children  []treeNode `json:"children,omitempty"`
}

func treeOf(n syntax.Node, positions *position.Converter) treeNode {
	tree := treeNode{Kind: n.Kind().String(), Operator: n.Operator()}
	line, column := positions.Position(n.Span().Start)
	for child := range n.Children() {
		tree.Children = append(tree.Children, treeOf(child, positions))
	}
	endLine, endColumn := positions.Position(n.Span().End)
	tree.Line, tree.Column, tree.EndLine, tree.EndColumn = line+1, column+1, endLine+1, endColumn+1
	if tree.Children == nil {
		tree.Text = n.Text()
	}
	if err := n.Err(); err != nil {
		tree.Error = err.Message
	}
	return tree
}

func writeTree(out io.Writer, file *syntax.File) {
	positions := position.NewConverter(file, position.Characters)
	for statement := range file.Statements() {
		treeOf(statement, positions).write(out, "")
	}
}

func (n treeNode) write(out io.Writer, indent string) {
	fmt.Fprintf(out, "%s%s %d:%d", indent, n.Kind, n.Line, n.Column)
	if text := n.Text + n.Operator; text != "" {
		fmt.Fprintf(out, " %q", text)
	}
	if n.Error != "" {
		fmt.Fprintf(out, " error: %q", n.Error)
	}
	fmt.Fprintln(out)
	for _, child := range n.Children {
		child.write(out, indent+"  ")
	}
}

// writeJSONTree writes a statement at a time, since the whole tree in this form
// would take many times the memory of the file.
func writeJSONTree(out io.Writer, file *syntax.File) {
	positions := position.NewConverter(file, position.Characters)
	fmt.Fprint(out, `{"statements": [`)
	separator := "\n"
	for statement := range file.Statements() {
		encoded, _ := json.Marshal(treeOf(statement, positions)) // Strings and numbers always encode.
		fmt.Fprintf(out, "%s%s", separator, encoded)
		separator = ",\n"
	}
	fmt.Fprint(out, "\n]}\n")
}
