package check

import (
	"iter"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// This file adapts package sem for the callers that do not use it directly.

// Platform returns the version and target that the file of ix is written for.
func Platform(ix *index.Index, options Options) isa.Platform { return readModule(ix, options).Platform }

// ShapeOf is [sem.ShapeOf].
func ShapeOf(symbol index.Symbol) sem.Shape { return sem.ShapeOf(symbol) }

// Matcher wraps a [sem.Reader].
type Matcher struct{ reader *sem.Reader }

// NewMatcher returns a Matcher for the file of ix.
func NewMatcher(ix *index.Index, options Options) *Matcher {
	return &Matcher{sem.NewReader(readModule(ix, options).Module)}
}

// Match is [sem.Reader.Instruction].
func (m *Matcher) Match(statement syntax.Node) (Instruction, bool) {
	in := m.reader.Instruction(statement)
	return Instruction{in}, in.Fits
}

// Instruction wraps a [sem.Instruction].
type Instruction struct{ sem.Instruction }

// Operands yields each operand with its description.
func (in Instruction) Operands() iter.Seq2[syntax.Node, *isa.Operand] {
	return func(yield func(syntax.Node, *isa.Operand) bool) {
		for _, o := range in.Instruction.Operands() {
			if !yield(o.Node, o.Want) {
				return
			}
		}
	}
}

// Operand returns the operand that the table calls name.
func (in Instruction) Operand(name string) syntax.Node { return in.Instruction.Operand(name).Node }

// Use is a [sem.Use].
type Use struct {
	Name    syntax.Node
	Operand *isa.Operand
	Access  isa.Access
	Partial bool
}

// Names yields every name in the operands.
func (in Instruction) Names() iter.Seq[Use] {
	return func(yield func(Use) bool) {
		for use := range in.Instruction.Names() {
			if !yield(Use{use.Node, use.Want, use.Access, use.Partial}) {
				return
			}
		}
	}
}
