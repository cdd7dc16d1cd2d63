package inline

import (
	"fmt"
	"slices"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/inline/cxx"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

const (
	unknownOperand diag.Code = "asm-unknown-operand"
	namedOperand   diag.Code = "asm-named-operand"
	unusedOperand  diag.Code = "asm-unused-operand"
)

func (a *analysis) checkReferences() {
	var renumbering []syntax.Edit
	var firstNamed cxx.Span
	unused := a.unusedOperands()
	for _, r := range a.references {
		switch {
		case r.operand == noOperand:
			a.reportUnknownOperand(r, unused)
		case r.named:
			if renumbering = append(renumbering, replace(r.source, operandName(r.operand))); len(renumbering) == 1 {
				firstNamed = r.source
			}
		}
	}
	if renumbering != nil && !a.reach.forClang {
		c := a.report(diag.Warning, namedOperand, firstNamed, "nvcc cannot refer to an operand by name; only clang compiles this")
		if !a.hasAlternatives {
			c.certainFix("Refer to the operands by number", renumbering...)
		}
	}
}

func (a *analysis) reportUnknownOperand(r reference, unused []int) {
	// nvcc expands references in comments too, unless it expands nothing.
	if a.statement.MoreOperands || !a.statement.Closed || a.verbatim && a.inComment(r.ptx.Start) {
		return
	}
	known := fmt.Sprintf("the operands are %%0 to %%%d", len(a.statement.Operands)-1)
	switch {
	case r.named:
		known = "no operand has that name"
	case a.verbatim:
		known = "this statement has no operands"
	case len(a.statement.Operands) == 1:
		known = "the only operand is %0"
	}
	c := a.report(diag.Error, unknownOperand, r.source, "there is no %s: %s", clip(r.source.In(a.source), 40), known)
	if len(unused) == 1 {
		c.fix("Change to the unused "+operandName(unused[0]), replace(r.source, operandName(unused[0])))
	}
}

func (a *analysis) unusedOperands() []int {
	if a.hasMacro {
		return nil
	}
	used := make([]bool, len(a.statement.Operands))
	usesReadWrite := false
	for _, r := range a.references {
		if r.operand != noOperand {
			used[r.operand] = true
			usesReadWrite = usesReadWrite || a.constraint(r.operand).readWrite
		}
	}
	var unused []int
	for number := range used {
		// "+r"(x) on a wait or a fence is the idiom that keeps the uses of x on their side of it.
		if !used[number] && (usesReadWrite || !a.constraint(number).readWrite) {
			unused = append(unused, number)
		}
	}
	return unused
}

func (a *analysis) checkUnusedOperands() {
	unused := a.unusedOperands()
	for _, number := range unused {
		operand := a.statement.Operands[number]
		c := a.report(diag.Warning, unusedOperand, operand.Span, "%s is never used in the template", a.describe(number))
		c.needsAllAlternatives = true
		if a.constraint(number).writeOnly {
			c.Message += ", so its value is undefined afterwards"
		}
		if len(unused) > 1 {
			continue
		}
		if r, ok := a.misnumbered(number); ok {
			c.Message += fmt.Sprintf("; is one %s meant to be %s?", operandName(r.operand), operandName(number))
			c.note(r.source, "used again here").fix("Change to "+operandName(number), replace(r.source, operandName(number)))
		}
	}
}

// misnumbered finds the one place where an unused operand would continue the count of an
// instruction, and another of its kind stands for the second time, as in {%0, %1, %1, %3}.
func (a *analysis) misnumbered(unused int) (found reference, ok bool) {
	uses := make([]int, len(a.statement.Operands))
	for _, r := range a.references {
		if r.operand != noOperand {
			uses[r.operand]++
		}
	}
	for s := range a.bare.Statements() {
		references := a.referencesIn(s.Span())
		for i, r := range references {
			follows := i > 0 && references[i-1].operand == unused-1
			precedes := i+1 < len(references) && references[i+1].operand == unused+1
			if r.operand == noOperand || !follows && !precedes || uses[r.operand] != 2 || a.constraint(r.operand) != a.constraint(unused) ||
				!slices.ContainsFunc(references, func(other reference) bool { return other.operand == r.operand && other != r }) {
				continue
			}
			if ok {
				return reference{}, false
			}
			found, ok = r, true
		}
	}
	return found, ok
}
