package cxx

import (
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/inline/host"
)

const missingComma diag.Code = "asm-missing-comma"

// checkOperandList judges what follows the template, without looking at the PTX.
func (r *reading) checkOperandList(findings *diag.List) {
	for number, operand := range r.Operands {
		if operand.NoComma {
			findings.Add(diag.Warning, missingComma, host.Span(operand.Constraint.Span), "no comma before this operand: nvcc lets that pass, but clang does not").
				CertainFix("Add the comma", diag.Insert(r.Operands[number-1].End, ","))
		}
		r.checkConstraint(findings, operand.Constraint.Value, r.out.Operands[number])
	}
	for _, clobber := range r.Clobbers {
		if mayBeMemory(clobber) || r.forClang {
			continue
		}
		at := host.Span(clobber.Span)
		f := findings.Add(diag.Error, host.BadConstraint, at, `device code can clobber only "memory", not %q`, host.Clip(clobber.Value))
		if strings.HasPrefix(strings.ToLower(clobber.Value), "me") {
			f.CertainFix(`Change to "memory"`, diag.Replace(at, `"memory"`))
		}
	}
}

func (r *reading) checkConstraint(findings *diag.List, text string, o host.Operand) {
	refuse := func(format string, args ...any) *diag.Finding {
		return findings.Add(diag.Error, host.BadConstraint, o.Constraint, format, args...)
	}
	switch isMarked := o.WriteOnly || o.ReadWrite; {
	case text == "memory":
		f := refuse(`"memory" is a clobber, and belongs after the third colon`)
		if o.Span == o.Constraint && len(r.Operands) == 1 && !o.Output && r.Colons == 2 {
			f.CertainFix("Add a colon", diag.Insert(o.Start, ": "))
		}
	case o.Class == host.NoClass && (r.forClang || host.HasHoles(text)):
	case o.Class == host.NoClass:
		f := refuse(`nvcc has no constraint %q: use "h", "r", "l" or "q" for an integer of 16, 32, 64 or 128 bits, "f" or "d" for a float, "n" for a constant`, host.Clip(text))
		if text == "i" { // With a variable, it may as well be meant for "int".
			_, isConstant := Integer(o.Code)
			f.Fix(`Change to "n"`, diag.Replace(o.Constraint, `"n"`)).Fixes[0].Certain = isConstant
		}
	case o.Output && !o.Class.IsRegister():
		refuse("an output must be a register, but %s is %s", spell(o.Binding), o.Class)
	case o.Output && !isMarked:
		written, updated := o.Binding, o.Binding
		written.WriteOnly, updated.ReadWrite = true, true
		refuse(`an output needs "=" or "+" before its letter`).
			Fix("Change to "+spell(written), diag.Replace(o.Constraint, spell(written))).
			Fix("Change to "+spell(updated), diag.Replace(o.Constraint, spell(updated)))
	case !o.Output && (isMarked || o.EarlyClobber):
		refuse(`an input takes no "=", "+" or "&": outputs go before the second colon`)
	case o.Class == host.AnyText && strings.HasPrefix(o.Code, `"`):
		refuse(`"C" needs the name of a constant array of char, not a string literal`)
	}
}
