package hazard

import (
	"fmt"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/facts"
	"github.com/ptx-lsp/ptx-lsp/internal/ir"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/sample"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
)

const underalignedVariable diag.Code = "underaligned-variable"

var misalignedAccessRule = rule{codes: []diag.Code{diag.MisalignedAccess, underalignedVariable}, run: checkAlignments}

// checkAlignments reports addresses that are not the multiple that their instruction needs.
func checkAlignments(p *pass) {
	for at := range p.Reachable(isBulkCopy) {
		checkBulkSize(p, at)
	}
	anchors := map[ir.DefID]facts.Access{}
	for a := range p.Accesses() {
		if a.Needs == 1 || p.faulty[a.Operand] || !checkAlignment(p, a) {
			continue
		}
		if a.Address.Term > facts.NoTerm && int64(1)<<p.BaseZeros(a.Address) < a.Needs {
			checkAgreement(p, a, anchors)
		}
	}
}

const misalignment = "so it faults or uses another address"

// checkAlignment reports whether an access is aligned, for all we know.
func checkAlignment(p *pass, a facts.Access) bool {
	v, address := &p.Variables[a.Address.Variable], a.Address
	if address.IsConstant() {
		return true
	}
	// Where the rest of the address is aligned, the offset must be too, unless the code makes up for its variable.
	step := min(a.Needs, int64(1)<<p.BaseZeros(address))
	if address.Variable != 0 && !p.IsInspected(address.Variable) && !v.IsDynamic() && v.Space != isa.Param {
		step = min(a.Needs, int64(1)<<address.Zeros)
	}
	if excess := address.Offset & (step - 1); excess != 0 {
		if p.runs(a.At) {
			r := p.warn(diag.MisalignedAccess, p.addressSpan(a), "this access needs an address that is a multiple of %d, but is %s past a multiple of %d, %s",
				a.Needs, countBytes(excess), step, misalignment)
			if address.Variable != 0 {
				r.Note(v.Symbol.Span(), "declared here, aligned to %d", v.Align)
			}
		}
		return false
	}
	if address.Variable == 0 || address.Is(facts.Rounded) || p.IsInspected(address.Variable) {
		return true
	}
	if step < a.Needs && !address.Is(facts.Opaque) && !checkStride(p, a) {
		return false
	}
	if v.Align < a.Needs && v.Space != isa.Param && !v.IsDynamic() && p.runs(a.At) {
		reportUnderaligned(p, a, v)
		return false
	}
	return true
}

// checkBulkSize is for a size in a register: ptxas checks only an immediate.
func checkBulkSize(p *pass, at ir.InstrID) {
	operand := p.Named(at, "size")
	if size, ok := p.ConstantOf(operand); ok && operand.IsRead() && size%ir.BulkUnit != 0 && p.runs(at) {
		p.warn(diag.MisalignedAccess, p.OperandSpan(at, operand), "this bulk copy has %s, but its size must be a multiple of %d, so what it does is undefined", countBytes(size), ir.BulkUnit)
	}
}

// checkStride reports whether the threads' addresses can all be aligned.
func checkStride(p *pass, a facts.Access) bool {
	touches := p.samples.Small().Footprint(a, sample.First, false).Touches
	for i := 1; i < len(touches); i++ {
		if low, high := touches[i-1], touches[i]; low.Sure && high.Sure && (high.Offset-low.Offset)&(a.Needs-1) != 0 && !p.dependsOnLaunch(a.At) {
			p.warn(diag.MisalignedAccess, p.addressSpan(a), "this access needs an address that is a multiple of %d, but threads %d and %d are %s apart, %s",
				a.Needs, low.Thread, high.Thread, countBytes(high.Offset-low.Offset), misalignment)
			return false
		}
	}
	return true
}

func reportUnderaligned(p *pass, a facts.Access, v *ir.Variable) {
	if !p.isFirst(underalignedVariable, a.Address.Variable) {
		return
	}
	r := p.warn(underalignedVariable, p.addressSpan(a), "this access needs an address that is a multiple of %d, but %s is aligned only to %d, so it faults or goes astray unless the layout is lucky",
		a.Needs, p.variableName(a), v.Align).Note(v.Symbol.Span(), "declared here")
	if v.IsExtern {
		return
	}
	declaration := sem.VariableOf(v.Symbol).Declaration
	title := fmt.Sprintf("Align %s to %d", p.variableName(a), a.Needs)
	if written := declaration.Word(".align").Argument(0); written.Exists() {
		r.Fix(title, diag.Replace(written.Span(), fmt.Sprint(a.Needs)))
	} else if word := declaration.Word(v.Symbol.Space()); word.Exists() {
		r.Fix(title, diag.Insert(word.Span().End, fmt.Sprintf(" .align %d", a.Needs)))
	}
}

// checkAgreement compares an access with an earlier one through the same unknown base.
// The anchor of a base is the most demanding access that runs before the current one.
func checkAgreement(p *pass, a facts.Access, anchors map[ir.DefID]facts.Access) {
	anchor, ok := anchors[a.Address.Term]
	if !ok || anchor.Address.Variable != a.Address.Variable || !p.AlwaysBefore(anchor.At, a.At) || !sharesGuard(p, anchor.At, a.At) {
		anchors[a.Address.Term] = a
		return
	}
	step, distance := min(anchor.Needs, a.Needs), a.Address.Offset-anchor.Address.Offset
	if distance&(step-1) == 0 {
		if a.Needs > anchor.Needs {
			anchors[a.Address.Term] = a
		}
		return
	}
	// Bases are usually aligned, so the odd offset is the likelier mistake.
	blamed, other := a, anchor
	if anchor.Address.Offset&(step-1) != 0 && a.Address.Offset&(step-1) == 0 {
		blamed, other, anchors[a.Address.Term] = anchor, a, a
	}
	if p.runs(a.At) {
		p.warn(diag.MisalignedAccess, p.addressSpan(blamed), "this access and another are %s apart, but both need a multiple of %d, so one of them faults or uses another address",
			countBytes(max(distance, -distance)), step).Note(p.addressSpan(other), "the other access")
	}
}

// sharesGuard reports whether the guard of first, if it has one, is also that of second.
func sharesGuard(p *pass, first, second ir.InstrID) bool {
	a, guarded := ir.LiteralOf(p.Guard(first))
	b, _ := ir.LiteralOf(p.Guard(second))
	return !guarded || a == b
}
