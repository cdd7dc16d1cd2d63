package flow

import "slices"

// maxComparisonDepth bounds how far sameOperand looks for a repeated computation.
const maxComparisonDepth = 6

// sameTerm reports whether two terms are equal, because they are one or are computed alike.
func (f *function) sameTerm(a, b defID, depth int) bool {
	if a == b || a <= noTerm || b <= noTerm {
		return a == b && a != anyTerm
	}
	if depth == maxComparisonDepth || f.defs[a].kind != byInstruction || f.defs[b].kind != byInstruction || !f.spend(4) {
		return false
	}
	first, second := f.writer(a), f.writer(b)
	op := f.opcode(first)
	if op != f.opcode(second) || !op.pure() && !f.loadsKernelParameter(first) {
		return false
	}
	return slices.EqualFunc(f.operands(first), f.operands(second), func(x, y operand) bool {
		if x.is(written) {
			return x.flags == y.flags && (x.def == a) == (y.def == b)
		}
		return f.sameOperand(&x, &y, depth+1)
	})
}

func (f *function) sameOperand(a, b *operand, depth int) bool {
	if a.kind != registerOperand && a.kind == b.kind {
		followed := a.kind != otherOperand && (a.kind != specialOperand || special(a.id) < otherPerThread)
		return followed && a.id == b.id && a.offset == b.offset
	}
	x, y := f.valueOf(a), f.valueOf(b)
	return x.offset == y.offset && f.sameBase(x, y, depth)
}

// sameBase reports whether two values differ by no more than their offsets.
func (f *function) sameBase(a, b value, depth int) bool {
	return a.variable == b.variable && f.sameTerm(a.term, b.term, depth)
}

func (f *function) loadsKernelParameter(at instrID) bool {
	if op := f.opcode(at); op.role != load || op.space != param || !f.isKernel {
		return false
	}
	v := f.valueOf(f.operand(at, 1)).variable
	return v != 0 && f.variables[v].isParameter()
}

// invariant reports whether a definition has the same value in every turn of a loop.
func (f *function) invariant(def defID, loop blockID, depth int) bool {
	if def <= noTerm || !f.inLoop(f.definingBlock(def), loop) {
		return def != anyTerm
	}
	if depth == maxComparisonDepth || f.defs[def].kind != byInstruction || !f.spend(4) {
		return false
	}
	at := f.writer(def)
	return (f.opcode(at).pure() || f.role(at) == elect) && !slices.ContainsFunc(f.operands(at), func(o operand) bool {
		return o.isRead() && !f.invariant(o.def, loop, depth+1)
	})
}
