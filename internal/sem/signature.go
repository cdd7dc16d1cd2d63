package sem

import (
	"cmp"
	"iter"

	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// Signature is the header of a kernel or function, or a .callprototype.
type Signature struct{ syntax.Node }

// Name returns the name of the kernel or function.
func (s Signature) Name() syntax.Node { return s.Child(syntax.Name) }

// Properties returns the .attribute after .entry or .func.
func (s Signature) Properties() Directive {
	if next := cmp.Or(s.Attribute(".entry"), s.Attribute(".func")).Next(); next.Keyword() == ".attribute" {
		return Directive{next}
	}
	return Directive{}
}

// Directives yields the directives in the header, such as .maxnreg, but no .attribute.
func (s Signature) Directives() iter.Seq[Directive] {
	return func(yield func(Directive) bool) {
		for part := range s.Children() {
			if part.Kind() == syntax.Directive && part.Keyword() != ".attribute" && !yield(Directive{part}) {
				return
			}
		}
	}
}

// Results returns the list before the name.
func (s Signature) Results() Parameters { return Parameters{s.Child(syntax.Results)} }

// Parameters returns the list after the name.
func (s Signature) Parameters() Parameters { return Parameters{s.Child(syntax.Parameters)} }

// Parameters is a list of parameters or results. Its variables have no symbols.
type Parameters struct{ syntax.Node }

// Len counts the parameters.
func (p Parameters) Len() int { return p.NumChildren() }

// At returns parameter i, counted from 0.
func (p Parameters) At(i int) Variable { return Declaration{skip(p.First(), i)}.Parameter() }

// All yields each parameter with its position.
func (p Parameters) All() iter.Seq2[int, Variable] {
	return func(yield func(int, Variable) bool) {
		for i, n := 0, p.First(); n.Exists() && yield(i, Declaration{n}.Parameter()); {
			i, n = i+1, n.Next()
		}
	}
}

// PairedWith yields each entry of another list with the parameter in its position, as far as both go.
func (p Parameters) PairedWith(list syntax.Node) iter.Seq2[syntax.Node, Variable] {
	return func(yield func(syntax.Node, Variable) bool) {
		for entry, n := list.First(), p.First(); entry.Exists() && n.Exists() && yield(entry, Declaration{n}.Parameter()); {
			entry, n = entry.Next(), n.Next()
		}
	}
}
