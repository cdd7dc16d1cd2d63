package ir

import (
	"slices"

	"github.com/ptx-lsp/ptx-lsp/internal/eval"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
)

// Arithmetic describes an opcode whose result the analyses follow.
type Arithmetic struct {
	// Computes is the action of an instruction that makes one integer or predicate of at most three
	// scalars, and of a mov, selp or setp of any scalar type. It is NoAction for all others.
	Computes isa.Action

	Evaluate eval.Func // nil unless all its types are integers or predicates
	Signed   bool
	Bits     int // of the sources
	OutBits  int
	Relation isa.Relation // of a setp
	Combine  isa.Action   // of a setp with a third source
}

// MaxSources is how many operands, after the destination, an opcode that computes can have.
const MaxSources = 3

// NumSources counts the operands after the first, up to [MaxSources].
func (op *Opcode) NumSources() int { return min(MaxSources, len(op.Layout)-1) }

// Integer reports whether op computes on integers and predicates alone.
func (op *Opcode) Integer() bool { return op.Evaluate != nil }

func arithmeticOf(op *Opcode) Arithmetic {
	if !op.Pure() || len(op.Types) == 0 || op.Vector > 1 || len(op.Layout) < 2 || len(op.Layout) > 1+MaxSources {
		return Arithmetic{}
	}
	source := op.Types[len(op.Types)-1]
	a := Arithmetic{Computes: op.Action, Signed: source.Class() == isa.Signed, Bits: source.Bits(), OutBits: op.Layout[0].Type.Bits()}
	if op.Action == isa.DoSetp {
		if source == isa.F16x2 || source == isa.BF16x2 {
			return Arithmetic{} // Its two results are not each other's opposite.
		}
		c := op.Comparison()
		a.OutBits, a.Signed, a.Relation, a.Combine = 1, a.Signed && !c.Unsigned, c.Relation, c.Combine
	}
	// The sum of an add.sat is not the sum of its parts.
	if !slices.ContainsFunc(op.Types, isNotWhole) && !slices.ContainsFunc(op.Layout, isCompound) && !op.Is(isa.Clamps) {
		a.Evaluate, _ = eval.Compile(op.Match, op.Layout, nil)
	}
	if a.Evaluate == nil && op.Action != isa.DoMov && op.Action != isa.DoSelp && op.Action != isa.DoSetp {
		return Arithmetic{}
	}
	return a
}

func isNotWhole(t isa.Type) bool {
	return t.Bits() > 64 || !t.IsInteger() && t.Class() != isa.Untyped && t != isa.Pred
}

func isCompound(o *isa.Operand) bool { return o.Count > 0 || o.Selectors != nil }
