package inline

import (
	"fmt"
	"slices"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/inline/host"
)

const (
	unknownOperand diag.Code = "asm-unknown-operand"
	unusedOperand  diag.Code = "asm-unused-operand"
)

func (a *analysis) checkReferences() {
	if a.MoreOperands || a.Unfinished || a.Unreadable {
		return
	}
	unused := a.unusedOperands()
	for _, r := range a.references {
		// Compilers expand references in comments too, unless they expand nothing.
		if r.Operand == host.NoOperand && (!a.Verbatim || !a.inComment(r.ptx.Start)) {
			a.reportUnknownOperand(r, unused)
		}
	}
}

func (a *analysis) reportUnknownOperand(r reference, unused []int) {
	var known string
	switch count := len(a.Operands); {
	case r.ByName:
		known = "no operand has that name"
	case count == 0:
		known = "this statement has no operands"
	case count == 1:
		known = "the only operand is " + a.Operands[0].Name
	default:
		known = fmt.Sprintf("the operands are %s to %s", a.Operands[0].Name, a.Operands[count-1].Name)
	}
	c := a.report(diag.Error, unknownOperand, r.Source, "there is no %s: %s", clip(r.Spelling, 40), known)
	if len(unused) == 1 {
		a.offerOperand(c, "Change to the unused ", r, unused[0])
	}
}

func (a *analysis) offerOperand(c *candidate, title string, r reference, number int) {
	name := a.Operands[number].Name
	if edit, ok := a.ptx.Edit(diag.Replace(r.ptx, name)); ok {
		c.Fix(title+name, edit)
	}
}

func (a *analysis) unusedOperands() []int {
	if a.Template.HasHoles() {
		return nil
	}
	used := make([]bool, len(a.Operands))
	usesReadWrite := false
	for _, r := range a.references {
		if r.Operand >= 0 {
			used[r.Operand] = true
			usesReadWrite = usesReadWrite || a.Operands[r.Operand].ReadWrite
		}
	}
	var unused []int
	for number, operand := range a.Operands {
		// "+r"(x) on a wait or a fence is the idiom that keeps the uses of x on their side of it.
		if !used[number] && !operand.MayBeUnused && (usesReadWrite || !operand.ReadWrite || a.UnusedIsError) {
			unused = append(unused, number)
		}
	}
	return unused
}

func (a *analysis) checkUnusedOperands() {
	unused := a.unusedOperands()
	for _, number := range unused {
		operand := a.Operands[number]
		c := a.report(diag.Warning, unusedOperand, operand.Span, "%s is never used in the template", a.describe(number))
		if c.needsAllAlternatives = true; a.UnusedIsError {
			c.Severity = diag.Error
		} else if operand.WriteOnly {
			c.Append(", so its value is undefined afterwards")
		}
		if len(unused) > 1 {
			continue
		}
		if r, ok := a.misnumbered(number); ok {
			c.Append("; is one %s meant to be %s?", a.Operands[r.Operand].Name, operand.Name).Note(r.Source, "used again here")
			a.offerOperand(c, "Change to ", r, number)
		}
	}
}

// misnumbered finds the one place where an unused operand would continue the count of an
// instruction, and another of its kind stands for the second time, as in {%0, %1, %1, %3}.
func (a *analysis) misnumbered(unused int) (found reference, ok bool) {
	uses := make([]int, len(a.Operands))
	for _, r := range a.references {
		if r.Operand >= 0 {
			uses[r.Operand]++
		}
	}
	for s := range a.bare.Statements() {
		references := a.referencesIn(s.Span())
		for i, r := range references {
			follows := i > 0 && references[i-1].Operand == unused-1
			precedes := i+1 < len(references) && references[i+1].Operand == unused+1
			if r.Operand < 0 || !follows && !precedes || uses[r.Operand] != 2 || a.Operands[r.Operand].Binding != a.Operands[unused].Binding ||
				!slices.ContainsFunc(references, func(other reference) bool { return other.Operand == r.Operand && other != r }) {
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
