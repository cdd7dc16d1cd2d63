package flow

import (
	"slices"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

const (
	unsetRegister      diag.Code = "unset-register"
	maybeUnsetRegister diag.Code = "maybe-unset-register"
	missingReturnValue diag.Code = "missing-return-value"
)

// checkUnset reports reads of registers that were not written. Compilers copy and
// compute with such registers freely when the result goes unused, so the search
// starts from the uses that matter and goes back to the read that is to blame.
func (f *function) checkUnset() {
	t := trace{function: f, seen: map[defID]bool{}, explained: map[defID]bool{}}
	for at := range f.each(allRoles) {
		operands := f.operands(at)
		for i := range operands {
			o := &operands[i]
			switch {
			case !o.isRead() || !f.values[o.def].is(unset):
			case f.matters(at, o):
				t.from(at, o)
			case o.def == undefined && f.computesWith(at, o):
				f.reportUnset(read{at, o}, none)
			}
		}
	}
}

// matters reports whether the value of an operand shows outside the registers.
func (f *function) matters(at instrID, o *operand) bool {
	switch op := f.opcode(at); {
	case o.slot == guardSlot:
		return true
	case op.role == shuffle:
		return o.slot > 1
	case op.role == warpgroupMultiply:
		return o.slot > 0
	case op.role == store && o.slot == 1:
		return !f.mayBePadding(at)
	case o.slot == resultSlot:
		return at != f.impliedReturn() || !f.mayNotReturn(at-1)
	default:
		return !passesOn(op)
	}
}

// mayBePadding reports whether a store fills a part of a structure that a compiler copies whole.
func (f *function) mayBePadding(at instrID) bool {
	target := f.valueOf(f.operand(at, 0))
	if f.opcode(at).space == param && target.variable != 0 {
		return f.variables[target.variable].symbol.Dimensions() != nil
	}
	return f.opcode(at).space == local || target.space == local
}

// mayNotReturn reports whether an instruction is a call with no results. Where code
// just runs on after one, the compiler may know that the callee never returns.
func (f *function) mayNotReturn(at instrID) bool {
	return at != none && f.role(at) == call && f.guard(at) == nil && f.slotNode(at, 0).Kind() != syntax.List
}

// computesWith reports whether an instruction's result surely depends on an operand.
func (f *function) computesWith(at instrID, o *operand) bool {
	op := f.opcode(at)
	return op.pure() && !o.is(partial) && op.role != move && op.role != choose && op.role != mergeBits && op.role != convert && op.role != and && op.role != or
}

type read struct {
	at      instrID
	operand *operand
}

func (f *function) reportUnset(blamed read, skipped instrID) {
	register := blamed.operand.register()
	// One finding stands for all reads of a register, and for all registers of a vector.
	type place struct {
		at   instrID
		slot uint8
	}
	if !f.first(unsetRegister, register) || !f.first(unsetRegister, place{blamed.at, blamed.operand.slot}) {
		return
	}
	name, span := f.registerName(register), f.operandSpan(blamed.at, blamed.operand)
	declared := f.runOf(register).symbol
	var r report
	switch {
	case blamed.operand.slot == resultSlot && declared.Kind() == index.Result:
		r = f.warn(missingReturnValue, span, "%s can return here without writing %s, so its caller gets an arbitrary value", f.symbol.Name(), name)
		r.note(declared.Span(), "the return parameter")
	case skipped == none:
		r = f.warn(unsetRegister, span, "%s is read before anything writes it, so it holds an arbitrary value", name)
	default:
		r = f.warn(maybeUnsetRegister, span, "%s is not written on every path to this read, and then holds an arbitrary value", name)
	}
	if r.finding != nil {
		f.explainUnset(r, register, skipped)
	}
}

func (f *function) explainUnset(r report, register registerID, skipped instrID) {
	switch {
	case skipped != none && (f.endsBlock(skipped) || f.guard(skipped) == nil):
		r.note(f.statement(skipped).Span(), "one way from here has no write")
	case skipped != none:
		r.note(f.slotNode(skipped, guardSlot).Span(), "this write happens only under its guard")
	case f.spend(len(f.defs) / 4):
		i := slices.IndexFunc(f.defs, func(d definition) bool { return d.register == register && d.kind >= byInstruction && d.kind != byPhi })
		if i >= 0 {
			r.note(f.operandSpan(f.writer(defID(i)), f.destination(defID(i))), "this write does not come before it")
		}
	}
}
