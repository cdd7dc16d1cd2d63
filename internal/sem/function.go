package sem

import (
	"iter"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// Function is one declaration of a kernel or function. [Module.Function] finds the one with the body.
type Function struct {
	index.Symbol
	ix *index.Index
}

// FunctionOf views a symbol for which [IsFunction] holds.
func (m *Module) FunctionOf(symbol index.Symbol) Function { return Function{symbol, m.Index} }

// IsFunction reports whether a symbol is a kernel or function.
func IsFunction(symbol index.Symbol) bool {
	return symbol.Kind() == index.Function || symbol.Kind() == index.Kernel
}

// IsKernel tells an .entry from a .func.
func (f Function) IsKernel() bool { return f.Kind() == index.Kernel }

// HasBody tells a definition from a prototype.
func (f Function) HasBody() bool { return f.Declaration().HasBody() }

// Parameters yields the parameters in order.
func (f Function) Parameters() iter.Seq[Variable] { return variablesIn(f.Body(), index.Parameter) }

// Results yields the return parameters in order.
func (f Function) Results() iter.Seq[Variable] { return variablesIn(f.Body(), index.Result) }

// Statements yields the statements after the header, braces included, each with its scope.
func (f Function) Statements() iter.Seq2[syntax.Node, index.Scope] {
	return func(yield func(syntax.Node, index.Scope) bool) {
		body, header := f.Body(), f.Declaration()
		scope, known := body, true
		for s := range body.Statements() {
			if kind := s.Kind(); !known || kind == syntax.BlockOpen || kind == syntax.Function {
				scope = f.ix.ScopeAt(s.Span().Start)
			}
			known = s.Kind() != syntax.BlockClose && s.Kind() != syntax.Function
			if s != header && !yield(s, scope) {
				return
			}
		}
	}
}

// Variables yields what the body declares, in inner blocks too, registers included.
func (f Function) Variables() iter.Seq[Variable] {
	return func(yield func(Variable) bool) {
		for s := range f.Body().Statements() {
			if s.Kind() != syntax.Variable {
				continue
			}
			d := Declaration{s}
			element := d.Element()
			// A nested iterator would allocate for each declaration.
			for n := d.Child(syntax.Declarator); n.Exists(); n = n.Next() {
				if symbol, ok := f.ix.DeclaredAt(n.Span().Start); ok && !yield(Variable{element.arrayOf(n), symbol, d, n}) {
					return
				}
			}
		}
	}
}

// Directive returns a directive between the parameters and the body, such as .maxnreg.
// Of two it returns the later, which is the one that counts.
func (f Function) Directive(keyword string) (found Directive) {
	header := f.Declaration()
	for part := range header.Children() {
		if part.Keyword() == keyword {
			found = Directive{part}
		}
	}
	// Those after a .pragma are statements of their own.
	if header.HasBody() && header.Next().Keyword() == ".pragma" {
		for s := range f.Body().Statements() {
			if s != header && s.Kind() != syntax.Directive {
				break
			}
			if s.Keyword() == keyword {
				found = Directive{s}
			}
		}
	}
	return found
}

// Extent is the lengths of a block or cluster in x, y and z. The zero Extent is an absent one.
type Extent [3]int64

// Size returns the number of threads or blocks.
func (e Extent) Size() int64 { return product(product(e[0], e[1]), e[2]) }

// Extent reads a .reqntid, .maxntid or .reqnctapercluster. A length that is left out is 1.
func (d Directive) Extent() (e Extent) {
	for i := 0; i < len(e) && d.Exists(); i++ {
		if e[i] = 1; d.Argument(i).Exists() {
			e[i] = d.Integer(i)
		}
	}
	return e
}

// Tuning is what the directives of a header say. Zero is absent.
type Tuning struct {
	RequiredThreads, MaxThreads Extent // .reqntid and .maxntid
	RequiredCluster             Extent // .reqnctapercluster
	MaxClusterRank              int64
	MaxRegisters                int64 // .maxnreg
	MinBlocks                   int64 // .minnctapersm
	ExplicitCluster             bool
	BlocksAreClusters           bool
	NoReturn                    bool
}

// Tuning reads the directives between the parameters and the body.
func (f Function) Tuning() Tuning {
	return Tuning{
		RequiredThreads:   f.Directive(".reqntid").Extent(),
		MaxThreads:        f.Directive(".maxntid").Extent(),
		RequiredCluster:   f.Directive(".reqnctapercluster").Extent(),
		MaxClusterRank:    f.Directive(".maxclusterrank").Integer(0),
		MaxRegisters:      f.Directive(".maxnreg").Integer(0),
		MinBlocks:         f.Directive(".minnctapersm").Integer(0),
		ExplicitCluster:   f.Directive(".explicitcluster").Exists(),
		BlocksAreClusters: f.Directive(".blocksareclusters").Exists(),
		NoReturn:          f.Directive(".noreturn").Exists(),
	}
}
