package flow

import (
	"fmt"
	"slices"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

const (
	outOfBounds          diag.Code = "out-of-bounds"
	misalignedAccess     diag.Code = "misaligned-access"
	underalignedVariable diag.Code = "underaligned-variable"
)

func (f *function) checkAddresses() {
	anchors := map[defID]access{}
	for at := range f.each(allRoles) {
		if f.role(at) == bulkCopy {
			f.checkBulkSize(at)
		}
		references := f.opcode(at).references
		for i := range references {
			a := f.access(at, &references[i])
			if !f.checkSpace(a) || !f.checkBounds(a) || a.needs == 1 || !f.checkAlignment(a) {
				continue
			}
			if a.address.term > noTerm && int64(1)<<f.baseZeros(a.address) < a.needs {
				f.checkAgreement(a, anchors)
			}
		}
	}
}

// runs reports whether some execution reaches an instruction, for all we know.
// Unrolled loops leave accesses behind conditions that are never true.
func (f *function) runs(at instrID) bool {
	s := f.largeSample()
	inLoop := f.blocks[f.blockOf(at)].loop != none
	return f.possible(f.conditions(at), nil) && (inLoop || s.executing(at, firstTurn).highest(s.threads()) != none)
}

// checkBounds reports whether an access stays in its variable, for all we know.
func (f *function) checkBounds(a access) bool {
	v := &f.variables[a.address.variable]
	if v.size == 0 || a.bytes == 0 || a.address.is(rounded) {
		return true
	}
	offset, who := a.address.offset, "this access"
	// Compilers widen a load of three elements to four, where alignment makes that safe.
	widened := f.role(a.at) == load && v.align >= a.bytes && f.opcode(a.at).hasAny("v4") && v.size%a.bytes == a.bytes/4*3
	outside := func(offset int64) bool { return offset < 0 || offset >= v.size || offset > v.size-a.bytes && !widened }
	switch {
	case a.address.isExact():
		if !outside(offset) {
			return true
		}
	case a.address.is(opaque) || !f.launch.required:
		return true
	default:
		all := f.smallSample().footprint(a, firstTurn, false)
		i := slices.IndexFunc(all.touches, func(t touch) bool { return t.sure && outside(t.offset+all.shift) })
		if i < 0 || f.dependsOnLaunch(a.at) {
			return true
		}
		offset, who = all.touches[i].offset+all.shift, fmt.Sprintf("in thread %d, this access", all.touches[i].thread)
	}
	if v.isExtern() || !f.runs(a.at) {
		return true
	}
	f.warn(outOfBounds, f.addressSpan(a), "%s takes %s at offset %d of %s, which has only %s, so it reaches other data or faults",
		who, countBytes(a.bytes), offset, f.place(a), countBytes(v.size)).note(v.symbol.Span(), "declared here")
	return false
}

// dependsOnLaunch reports whether an instruction is under a condition that a sample cannot compute.
func (f *function) dependsOnLaunch(at instrID) bool {
	return slices.ContainsFunc(f.conditions(at), func(l literal) bool { return f.values[l.def].is(opaque) })
}

const misalignment = "so it faults or uses another address"

// checkAlignment reports whether an access is aligned, for all we know.
func (f *function) checkAlignment(a access) bool {
	v, address := &f.variables[a.address.variable], a.address
	if address.isConstant() {
		return true
	}
	// Where the rest of the address is aligned, the offset must be too, unless the code makes up for its variable.
	step := min(a.needs, int64(1)<<f.baseZeros(address))
	if address.variable != 0 && !v.inspected && !v.isDynamic() && v.space != param {
		step = min(a.needs, int64(1)<<address.zeros)
	}
	if excess := address.offset & (step - 1); excess != 0 {
		if f.runs(a.at) {
			r := f.warn(misalignedAccess, f.addressSpan(a), "this access needs an address that is a multiple of %d, but is %s past a multiple of %d, %s",
				a.needs, countBytes(excess), step, misalignment)
			if address.variable != 0 {
				r.note(v.symbol.Span(), "declared here, aligned to %d", v.align)
			}
		}
		return false
	}
	if address.variable == 0 || address.is(rounded) || v.inspected {
		return true
	}
	if step < a.needs && !address.is(opaque) && !f.checkStride(a) {
		return false
	}
	if v.align < a.needs && v.space != param && !v.isDynamic() && f.runs(a.at) {
		f.reportUnderaligned(a, v)
		return false
	}
	return true
}

// checkBulkSize is for a size in a register: ptxas checks only an immediate.
func (f *function) checkBulkSize(at instrID) {
	operand := f.named(at, "size")
	if size, ok := f.constantOf(operand); ok && operand.isRead() && size%bulkAlignment != 0 && f.runs(at) {
		f.warn(misalignedAccess, f.operandSpan(at, operand), "this bulk copy has %s, but its size must be a multiple of %d, so what it does is undefined", countBytes(size), bulkAlignment)
	}
}

// checkStride reports whether the threads' addresses can all be aligned.
func (f *function) checkStride(a access) bool {
	touches := f.smallSample().footprint(a, firstTurn, false).touches
	for i := 1; i < len(touches); i++ {
		if low, high := touches[i-1], touches[i]; low.sure && high.sure && (high.offset-low.offset)&(a.needs-1) != 0 && !f.dependsOnLaunch(a.at) {
			f.warn(misalignedAccess, f.addressSpan(a), "this access needs an address that is a multiple of %d, but threads %d and %d are %s apart, %s",
				a.needs, low.thread, high.thread, countBytes(high.offset-low.offset), misalignment)
			return false
		}
	}
	return true
}

func (f *function) reportUnderaligned(a access, v *variable) {
	if !f.first(underalignedVariable, a.address.variable) {
		return
	}
	r := f.warn(underalignedVariable, f.addressSpan(a), "this access needs an address that is a multiple of %d, but %s is aligned only to %d, so it faults or goes astray unless the layout is lucky",
		a.needs, f.place(a), v.align).note(v.symbol.Span(), "declared here")
	if v.isExtern() {
		return
	}
	title := fmt.Sprintf("Align %s to %d", f.place(a), a.needs)
	if written := ownAlignment(v.symbol).Child(syntax.Integer); written.Exists() {
		r.fix(title, diag.Replace(written.Span(), fmt.Sprint(a.needs)))
	} else if word := v.symbol.Declaration().Attribute(v.symbol.Space()); word.Exists() {
		r.fix(title, diag.Insert(word.Span().End, fmt.Sprintf(" .align %d", a.needs)))
	}
}

// checkAgreement compares an access with an earlier one through the same unknown base.
// The anchor of a base is the most demanding access that runs before the current one.
func (f *function) checkAgreement(a access, anchors map[defID]access) {
	anchor, ok := anchors[a.address.term]
	if !ok || anchor.address.variable != a.address.variable || !f.alwaysBefore(anchor.at, a.at) || !f.sharesGuard(anchor.at, a.at) {
		anchors[a.address.term] = a
		return
	}
	step, distance := min(anchor.needs, a.needs), a.address.offset-anchor.address.offset
	if distance&(step-1) == 0 {
		if a.needs > anchor.needs {
			anchors[a.address.term] = a
		}
		return
	}
	// Bases are usually aligned, so the odd offset is the likelier mistake.
	blamed, other := a, anchor
	if anchor.address.offset&(step-1) != 0 && a.address.offset&(step-1) == 0 {
		blamed, other, anchors[a.address.term] = anchor, a, a
	}
	if f.runs(a.at) {
		f.warn(misalignedAccess, f.addressSpan(blamed), "this access and another are %s apart, but both need a multiple of %d, so one of them faults or uses another address",
			countBytes(max(distance, -distance)), step).note(f.addressSpan(other), "the other access")
	}
}

// sharesGuard reports whether the guard of first, if it has one, is also that of second.
func (f *function) sharesGuard(first, second instrID) bool {
	a, guarded := literalOf(f.guard(first))
	b, _ := literalOf(f.guard(second))
	return !guarded || a == b
}
