package ide

import (
	"context"

	"github.com/ptx-lsp/ptx-lsp/internal/lineinfo"
	"github.com/ptx-lsp/ptx-lsp/internal/mangled"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// A Hint is a remark that an editor shows inside the text.
type Hint struct {
	Offset int
	Label  string
}

// HintKinds are the kinds of hints that the user wants.
type HintKinds struct {
	FloatValues     bool // after 0f... and 0d...
	DemangledNames  bool // after a callee, and after the name in a function's header
	SourcePositions bool // after a .loc
}

// Hints returns the hints within span, in the order of the text.
func (d Document) Hints(ctx context.Context, span syntax.Span, kinds HintKinds) ([]Hint, error) {
	return search[Hint]{span, "", func(hints []Hint, statement syntax.Node) []Hint {
		for n := range statement.Walk() {
			if end := n.Span().End; span.Contains(end) {
				if label := d.hintAfter(n, statement, kinds); label != "" {
					hints = append(hints, Hint{end, label})
				}
			}
		}
		return hints
	}}.in(ctx, d.file())
}

func (d Document) hintAfter(n, statement syntax.Node, kinds HintKinds) string {
	switch kind := n.Kind(); {
	case kind == syntax.Float && kinds.FloatValues && isHexFloat(n.Text()):
		if value, err := n.Constant(); err == nil {
			return "= " + floatValue(value)
		}
	case kind == syntax.Name && kinds.DemangledNames && mangled.Is(n.Text()) && namesFunction(statement, n):
		if name := mangled.Display(n.Text()); name != n.Text() {
			return name
		}
	case kind == syntax.Directive && kinds.SourcePositions && n.Keyword() == ".loc" && !n.Broken():
		if position := lineinfo.Of(d.Index).Resolve(sem.Directive{Node: n}.Loc().Position); position.File != "" && position.Line > 0 {
			return printable(position.String())
		}
	}
	return ""
}

// namesFunction reports whether name is the one that a header declares or a call calls.
func namesFunction(statement, name syntax.Node) bool {
	return statement.Child(syntax.Name).Span() == name.Span() &&
		(statement.Kind() == syntax.Function || isCall(statement.Child(syntax.Opcode).Text()))
}
