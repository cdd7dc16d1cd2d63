package sem

import (
	"iter"
	"strconv"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// Directive is a keyword with its arguments: a statement such as .loc, or a
// part of a declaration such as .align 4. A bare keyword has no arguments.
type Directive struct{ syntax.Node }

// Word returns the keyword.
func (d Directive) Word() syntax.Node {
	if d.Kind() == syntax.Directive {
		return d.First()
	}
	return d.Node
}

// Argument returns argument i, counted from 0, or the zero Node.
func (d Directive) Argument(i int) syntax.Node { return skip(d.First(), i+1) }

// Arguments yields what follows the keyword.
func (d Directive) Arguments() iter.Seq[syntax.Node] { return siblings(d.Argument(0)) }

// Integer returns the value of argument i, or 0.
func (d Directive) Integer(i int) int64 { return integer(d.Argument(i)) }

func skip(n syntax.Node, count int) syntax.Node {
	for ; count > 0 && n.Exists(); count-- {
		n = n.Next()
	}
	return n
}

func siblings(first syntax.Node) iter.Seq[syntax.Node] {
	return func(yield func(syntax.Node) bool) {
		for n := first; n.Exists() && yield(n); {
			n = n.Next()
		}
	}
}

func integer(n syntax.Node) int64 {
	if !n.IsConstant() {
		return 0
	}
	value, _ := n.Constant() // A mistake gives 0.
	return value.Int
}

// Position is a place in a source file, by the number of its .file.
type Position struct{ File, Line, Column int64 }

// Loc is a .loc directive.
type Loc struct {
	Position

	// These are set for code of an inlined function.
	Function  Operand     // the label of its name in .debug_str, perhaps with an offset
	InlinedAt Position    // that of the call
	Call      syntax.Span // from "inlined_at" to the end
}

// Loc reads a .loc.
func (d Directive) Loc() (loc Loc) {
	rest := d.Argument(0)
	loc.Position, rest = position(rest)
	if rest.Exists() {
		loc.Function.Node = rest.Next()
		word := skip(rest, 2)
		loc.InlinedAt, _ = position(word.Next())
		loc.Call = syntax.Span{Start: word.Span().Start, End: d.Span().End}
	}
	return loc
}

func position(file syntax.Node) (p Position, rest syntax.Node) {
	line := file.Next()
	column := line.Next()
	return Position{integer(file), integer(line), integer(column)}, column.Next()
}

// DirectiveOf returns the .branchtargets, .calltargets or .callprototype that a label names.
func DirectiveOf(label index.Symbol) Directive { return Directive{label.Declaration().Next()} }

// Targets yields the entries of a .branchtargets or .calltargets: a name,
// and for one such as L<3> the integer, which is otherwise the zero Node.
func (d Directive) Targets() iter.Seq2[syntax.Node, syntax.Node] {
	return func(yield func(name, count syntax.Node) bool) {
		for name := range d.Arguments() {
			var count syntax.Node
			if name.Next().Kind() == syntax.Count {
				count = name.Next().First()
			}
			if name.Kind() == syntax.Name && !yield(name, count) {
				return
			}
		}
	}
}

// Targets yields, in order, the labels or functions in a .branchtargets or .calltargets
// list or in an initialised table of functions. It ends at a name that is not declared.
func Targets(list index.Symbol) iter.Seq[index.Symbol] {
	return func(yield func(index.Symbol) bool) {
		take := func(name string, at syntax.Node) bool {
			symbol, ok := list.Scope().Lookup(name, at.Span().Start)
			return ok && yield(symbol)
		}
		if list.Kind() == index.Variable {
			for n := range list.Declarator().Child(syntax.Initializer).Walk() {
				if n.Kind() == syntax.Name && !take(n.Text(), n) {
					return
				}
			}
			return
		}
		for name, count := range DirectiveOf(list).Targets() {
			if !count.Exists() && !take(name.Text(), name) {
				return
			}
			for i := range integer(count) {
				if !take(name.Text()+strconv.FormatInt(i, 10), name) {
					return
				}
			}
		}
	}
}
