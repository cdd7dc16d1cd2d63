package inline

import (
	"slices"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/inline/cxx"
)

const (
	badConstraint diag.Code = "asm-bad-constraint"
	missingComma  diag.Code = "asm-missing-comma"
)

// checkOperandList judges what follows the template, without looking at the PTX.
func (a *analysis) checkOperandList() {
	if !a.hasStatements() {
		return // An empty template is as likely to be for the host.
	}
	for number, operand := range a.statement.Operands {
		if operand.NoComma {
			a.report(diag.Warning, missingComma, operand.Constraint.Span, "no comma before this operand: nvcc lets that pass, but clang does not").
				certainFix("Add the comma", diag.Insert(a.statement.Operands[number-1].End, ","))
		}
		a.checkConstraint(operand)
	}
	for _, clobber := range a.statement.Clobbers {
		if clobber.Value == "memory" || a.reach.forClang {
			continue
		}
		c := a.report(diag.Error, badConstraint, clobber.Span, `device code can clobber only "memory", not %q`, clip(clobber.Value, 40))
		if strings.HasPrefix(strings.ToLower(clobber.Value), "me") {
			c.certainFix(`Change to "memory"`, replace(clobber.Span, `"memory"`))
		}
	}
}

func (a *analysis) checkConstraint(operand cxx.Operand) {
	text, c := operand.Constraint, constraintOf(operand)
	refuse := func(format string, args ...any) *candidate {
		return a.report(diag.Error, badConstraint, text.Span, format, args...)
	}
	switch isMarked := c.writeOnly || c.readWrite; {
	case text.Value == "memory":
		r := refuse(`"memory" is a clobber, and belongs after the third colon`)
		if operand.Span == text.Span && len(a.statement.Operands) == 1 && !operand.Output && a.statement.Colons == 2 {
			r.certainFix("Add a colon", diag.Insert(text.Start, ": "))
		}
	case c.letter == 0 && a.reach.forClang:
	case c.letter == 0:
		r := refuse(`nvcc has no constraint %q: use "h", "r", "l" or "q" for an integer of 16, 32, 64 or 128 bits, "f" or "d" for a float, "n" for a constant`, clip(text.Value, 40))
		if text.Value == "i" { // With a variable, it may as well be meant for "int".
			_, isConstant := cxx.Integer(operand.Expression.In(a.source))
			r.fix(`Change to "n"`, replace(text.Span, `"n"`)).Fixes[0].Certain = isConstant
		}
	case operand.Output && !c.isRegister():
		refuse("an output must be a register, but %s is %s", c, meaningOf(c.letter).description)
	case operand.Output && !isMarked:
		written, updated := c, c
		written.writeOnly, updated.readWrite = true, true
		refuse(`an output needs "=" or "+" before its letter`).
			fix("Change to "+written.String(), replace(text.Span, written.String())).
			fix("Change to "+updated.String(), replace(text.Span, updated.String()))
	case !operand.Output && (isMarked || c.earlyClobber):
		refuse(`an input takes no "=", "+" or "&": outputs go before the second colon`)
	case c.letter == 'C' && strings.HasPrefix(cxx.OneLine(operand.Expression.In(a.source)), `"`):
		refuse(`"C" needs the name of a constant array of char, not a string literal`)
	}
}

// hasForeignOperand reports whether a constraint or a clobber is one that only other processors have.
func (f *fragment) hasForeignOperand() bool {
	return slices.ContainsFunc(f.statement.Operands, func(o cxx.Operand) bool { return constraintOf(o).letter == 0 }) ||
		slices.ContainsFunc(f.statement.Clobbers, func(c cxx.Text) bool { return c.Value != "memory" })
}
