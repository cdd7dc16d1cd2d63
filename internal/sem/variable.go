package sem

import (
	"iter"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// Declaration is a statement that declares variables or a function, or one parameter.
type Declaration struct{ syntax.Node }

// Words yields the keywords that it starts with, such as .global, .align 4 and .u32.
func (d Declaration) Words() iter.Seq[Directive] {
	return func(yield func(Directive) bool) {
		for part := d.First(); part.Keyword() != "" && yield(Directive{part}); {
			part = part.Next()
		}
	}
}

// Word returns the first keyword with that text.
func (d Declaration) Word(text string) Directive { return Directive{d.Attribute(text)} }

// Linkage returns .visible, .extern, .weak or .common, or "".
func (d Declaration) Linkage() string {
	if word := d.First().Text(); IsLinkage(word) {
		return word
	}
	return ""
}

// IsLinkage reports whether a keyword says which modules see a name.
func IsLinkage(word string) bool {
	return word == ".visible" || word == ".extern" || word == ".weak" || word == ".common"
}

// Variables yields what d declares, without symbols.
func (d Declaration) Variables() iter.Seq[Variable] {
	return func(yield func(Variable) bool) {
		element := d.Element()
		for n := d.Child(syntax.Declarator); n.Exists(); n = n.Next() {
			if !yield(Variable{Shape: element.arrayOf(n), Declaration: d, Declarator: n}) {
				return
			}
		}
	}
}

// Parameter returns what a parameter declares, without its symbol.
func (d Declaration) Parameter() Variable {
	n := d.Child(syntax.Declarator)
	return Variable{Shape: d.Element().arrayOf(n), Declaration: d, Declarator: n}
}

// FirstName returns the first name that d declares.
func (d Declaration) FirstName() syntax.Node {
	return Variable{Declarator: d.Child(syntax.Declarator)}.Name()
}

// Variable is a variable in any state space, a range of them, or a parameter.
type Variable struct {
	Shape
	Symbol      index.Symbol
	Declaration Declaration
	Declarator  syntax.Node
}

// VariableOf views a variable, parameter or result.
func VariableOf(symbol index.Symbol) Variable {
	d, n := Declaration{symbol.Declaration()}, symbol.Declarator()
	return Variable{d.Element().arrayOf(n), symbol, d, n}
}

func variablesIn(scope index.Scope, kind index.Kind) iter.Seq[Variable] {
	return func(yield func(Variable) bool) {
		for symbol := range scope.Symbols() {
			if symbol.Kind() == kind && !yield(VariableOf(symbol)) {
				return
			}
		}
	}
}

// Name returns the name where it is declared. In a .callprototype it may be a sink.
func (v Variable) Name() syntax.Node { return v.Declarator.First() }

// IsExtern reports whether another module, or for .shared the launch, supplies the variable.
func (v Variable) IsExtern() bool { return v.Declaration.Linkage() == ".extern" }

// Count returns the integer of a range such as %r<4>, or the zero Node.
func (v Variable) Count() syntax.Node { return v.Declarator.Child(syntax.Count).First() }

// Dimension is one pair of brackets of an array.
type Dimension struct{ syntax.Node }

// Dimension returns the outermost dimension. It does not exist for a scalar.
func (v Variable) Dimension() Dimension { return Dimension{v.Declarator.Child(syntax.Dimension)} }

// Inner returns the next dimension, if there is one.
func (d Dimension) Inner() Dimension {
	if next := d.Next(); next.Kind() == syntax.Dimension {
		return Dimension{next}
	}
	return Dimension{}
}

// IsOpen reports whether the brackets are empty.
func (d Dimension) IsOpen() bool { return d.Exists() && !d.First().Exists() }

// Length returns the length as it is written, or 0.
func (d Dimension) Length() int64 { return integer(d.First()) }

// Pointer is what the .ptr of a kernel's parameter promises.
type Pointer struct {
	Space string // such as ".global"; "" for a generic address
	Align int64  // 4 unless it is written
}

// Pointer returns the words from .ptr on, if there are any.
func (v Variable) Pointer() (p Pointer, ok bool) {
	for word := range v.Declaration.Words() {
		switch text := word.Keyword(); {
		case text == ".ptr":
			p, ok = Pointer{Align: 4}, true
		case ok && text == ".align":
			p.Align = word.Integer(0)
		case ok:
			p.Space = text
		}
	}
	return p, ok
}

// Element returns the shape that the keywords give, which is that of a name without brackets.
func (d Declaration) Element() Shape {
	s := Shape{Vector: 1, Elements: 1}
	// What follows the type describes what a kernel parameter points to.
	for part := d.First(); part.Keyword() != "" && s.Type == isa.NoType; part = part.Next() {
		switch word := part.Keyword(); word {
		case ".align":
			s.Align = max(s.Align, Directive{part}.Integer(0))
		case ".v2", ".v4":
			s.Vector = int(word[2] - '0')
		case ".reg", ".param", ".local", ".shared", ".global", ".const", ".tex":
			s.Space = word
		default:
			s.Type, _ = isa.ParseType(word)
		}
	}
	s.Align = max(s.Align, s.ElementBytes())
	return s
}
