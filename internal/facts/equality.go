package facts

import (
	"slices"

	"github.com/ptx-lsp/ptx-lsp/internal/ir"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
)

// SameOperand reports whether two operands are known to be equal.
func (f *Facts) SameOperand(a, b *ir.Operand) bool { return f.sameOperand(a, b, 0) }

// SameBase reports whether two values differ by no more than their offsets.
func (f *Facts) SameBase(a, b Value) bool { return f.sameBase(a, b, 0) }

// Invariant reports whether a definition has the same value in every iteration of a loop.
func (f *Facts) Invariant(def ir.DefID, loop ir.BlockID) bool { return f.invariant(def, loop, 0) }

// maxComparisonDepth bounds how far sameOperand looks for a repeated computation.
const maxComparisonDepth = 6

// sameTerm reports whether two terms are equal, because they are one or are computed alike.
func (f *Facts) sameTerm(a, b ir.DefID, depth int) bool {
	if a == b || a <= NoTerm || b <= NoTerm {
		return a == b && a != anyTerm
	}
	if depth == maxComparisonDepth || f.Defs[a].Kind != ir.ByInstruction || f.Defs[b].Kind != ir.ByInstruction || !f.Spend(4) {
		return false
	}
	first, second := f.Writer(a), f.Writer(b)
	op := f.Opcode(first)
	if op != f.Opcode(second) || !op.Pure() && !f.loadsKernelParameter(first) {
		return false
	}
	return slices.EqualFunc(f.Operands(first), f.Operands(second), func(x, y ir.Operand) bool {
		if x.Is(ir.Written) {
			return x.Flags == y.Flags && (x.Def == a) == (y.Def == b)
		}
		return f.sameOperand(&x, &y, depth+1)
	})
}

func (f *Facts) sameOperand(a, b *ir.Operand, depth int) bool {
	if a.Kind != ir.RegisterOperand && a.Kind == b.Kind {
		followed := a.Kind != ir.OtherOperand && (a.Kind != ir.SpecialOperand || a.Special() < ir.OtherPerThread)
		return followed && a.Bits() == b.Bits()
	}
	x, y := f.ValueOf(a), f.ValueOf(b)
	return x.Offset == y.Offset && f.sameBase(x, y, depth)
}

func (f *Facts) sameBase(a, b Value, depth int) bool {
	return a.Variable == b.Variable && f.sameTerm(a.Term, b.Term, depth)
}

func (f *Facts) loadsKernelParameter(at ir.InstrID) bool {
	if op := f.Opcode(at); !ir.IsLoad(op) || op.Space != isa.Param || !f.IsKernel {
		return false
	}
	v := f.ValueOf(f.Operand(at, 1)).Variable
	return v != 0 && f.Variables[v].IsParameter()
}

func (f *Facts) invariant(def ir.DefID, loop ir.BlockID, depth int) bool {
	if def <= NoTerm || !f.InLoop(f.DefiningBlock(def), loop) {
		return def != anyTerm
	}
	if depth == maxComparisonDepth || f.Defs[def].Kind != ir.ByInstruction || !f.Spend(4) {
		return false
	}
	at := f.Writer(def)
	return (f.Opcode(at).Pure() || f.Action(at) == isa.DoElect) && !slices.ContainsFunc(f.Operands(at), func(o ir.Operand) bool {
		return o.IsRead() && !f.invariant(o.Def, loop, depth+1)
	})
}
