package facts

import (
	"github.com/ptx-lsp/ptx-lsp/internal/ir"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
)

// arithmetic describes the result of an instruction that computes. Constants go to the evaluator;
// the rest of this file is about what survives of a value that is known in part.
func (f *Facts) arithmetic(op *ir.Opcode, dest *ir.Operand, sources *[ir.MaxSources]Value) Value {
	a, b, c := sources[0], sources[1], sources[2]
	if a.IsConstant() && b.IsConstant() && c.IsConstant() {
		if k := f.fold(op, KnownAs(a.Offset), KnownAs(b.Offset), KnownAs(c.Offset)); k.OK {
			return constantValue(k.NegatedIf(dest.Is(ir.Second)).N)
		}
	}
	result := f.symbolic(op, dest.Def, a, b, c)
	if op.Integer() && op.OutBits > 1 {
		result.Offset = narrow(result.Offset, op.OutBits) // Offsets wrap round as the register does.
	}
	return result
}

func (f *Facts) symbolic(op *ir.Opcode, def ir.DefID, a, b, c Value) Value {
	switch op.Computes {
	case isa.DoMov:
		return a
	case isa.DoSelp:
		a, b = operandOf(op, a), operandOf(op, b)
		a.traits, b.traits = a.traits|computed, b.traits|computed
		return f.join(a, b, def)
	case isa.DoCvt:
		if op.OutBits >= op.Bits && op.Bits >= 32 || a.IsAddress() && op.OutBits >= 32 {
			return a
		}
		return f.scrambled(def, min(f.lowZeros(a), uint8(op.OutBits)), a, b)
	case isa.DoAdd:
		return f.sum(def, a, b)
	case isa.DoSub:
		if b.IsConstant() {
			a.Offset -= b.Offset
			return a
		}
		// What is subtracted could be another address, so the result may be none.
		return f.scrambled(def, min(f.lowZeros(a), f.lowZeros(b)), a, b)
	case isa.DoMulLo, isa.DoMulWide, isa.DoMul24Lo:
		return f.multiplied(op, def, a, b)
	case isa.DoMadLo, isa.DoMadWide, isa.DoMad24Lo:
		return f.sum(def, f.multiplied(op, def, a, b), c)
	case isa.DoShl:
		if b.IsConstant() && b.Offset >= 0 && b.Offset < 32 {
			return f.product(def, a, constantValue(1<<b.Offset))
		}
		return f.scrambled(def, f.lowZeros(a), a, b)
	case isa.DoAnd, isa.DoOr, isa.DoXor:
		return f.bitwise(op.Computes, def, operandOf(op, a), operandOf(op, b))
	case isa.DoRem, isa.DoNeg:
		f.inspect(a)
	default:
	}
	result := f.scrambled(def, 0, a, b)
	if !op.Integer() || c.IsAddress() {
		result.traits |= Opaque
	}
	return result
}

// operandOf gives a constant source its one form, however it was written: 0xFFFFFFF0 is -16.
func operandOf(op *ir.Opcode, v Value) Value {
	if v.IsConstant() {
		v.Offset = narrow(v.Offset, op.Bits)
	}
	return v
}

// multiplied is the product in a mul or mad.
func (f *Facts) multiplied(op *ir.Opcode, def ir.DefID, a, b Value) Value {
	if a.IsConstant() {
		a, b = b, a
	}
	switch {
	case a.IsConstant():
		return constantValue(f.fold(op, KnownAs(b.Offset), KnownAs(a.Offset), KnownAs(0)).N)
	case op.Computes == isa.DoMul24Lo, op.Computes == isa.DoMad24Lo: // They drop the high bits of each source.
		return f.scrambled(def, f.lowZeros(a)+f.lowZeros(b), a, b)
	case b.IsConstant():
		b.Offset = extend(op, b.Offset)
	}
	return f.product(def, a, b)
}

// scrambled is a result that keeps nothing of its sources but some low zeros.
func (f *Facts) scrambled(def ir.DefID, zeros uint8, a, b Value) Value {
	v := Value{Term: def, facets: facets{Zeros: min(zeros, allZeros)}}
	if a.IsAddress() || b.IsAddress() {
		v.traits = Opaque
	}
	return v
}

func (f *Facts) inspect(address Value) {
	if address.Variable != 0 {
		f.inspected[address.Variable] = true
	}
}

func (f *Facts) sum(def ir.DefID, a, b Value) Value {
	if b.IsAddress() {
		a, b = b, a
	}
	if b.IsAddress() {
		return f.scrambled(def, 0, a, b)
	}
	a.Offset += b.Offset
	a.Zeros = min(a.Zeros, b.Zeros)
	a.traits |= b.traits & inherited
	if a.Term == NoTerm {
		a.Term = b.Term
	} else if b.Term != NoTerm {
		a.Term = def
	}
	return a
}

// product is for an a that is not constant.
func (f *Facts) product(def ir.DefID, a, b Value) Value {
	if a.IsAddress() || !b.IsConstant() {
		return f.scrambled(def, f.lowZeros(a)+f.lowZeros(b), a, b)
	}
	if b.Offset == 0 {
		return b
	}
	return Value{Offset: a.Offset * b.Offset, Term: def, facets: facets{Zeros: min(allZeros, a.Zeros+zerosOf(b.Offset))}}
}

// maxRounding is the most that a mask can round an address down by and leave it in its variable.
const maxRounding = 4096

func (f *Facts) bitwise(how isa.Action, def ir.DefID, a, b Value) Value {
	if a.IsConstant() {
		a, b = b, a
	}
	zeros := min(f.lowZeros(a), f.lowZeros(b))
	switch {
	case how == isa.DoAnd && a.IsAddress() && b.IsConstant() && -maxRounding <= b.Offset && b.Offset < 0:
		f.inspect(a)
		a.Zeros, a.traits = max(f.lowZeros(a), zerosOf(b.Offset)), a.traits|Rounded|Opaque
		return Value{Term: def, Variable: a.Variable, facets: a.facets}
	case how == isa.DoAnd:
		f.inspect(a)
		zeros = max(f.lowZeros(a), f.lowZeros(b))
	case b.IsConstant() && b.Offset >= 0 && b.Offset>>f.lowZeros(a) == 0:
		a.Offset += b.Offset // Compilers add with "or" where no bit can carry.
		return a
	}
	return f.scrambled(def, zeros, a, b)
}

// IsInspected reports whether the code looks at the low bits of a variable's address, as it does to align it.
func (f *Facts) IsInspected(v ir.VariableID) bool { return f.needValues() && f.inspected[v] }
