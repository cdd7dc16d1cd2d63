package inline

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/check"
	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

const wrongConstraint diag.Code = "asm-wrong-constraint"

// blameConstraint rewords an error of the checker if another constraint letter removes it.
// Trying the letters keeps the rules of operand types in one place, the checker.
func (a *analysis) blameConstraint(c *candidate, found diag.Finding, errors int) {
	path := a.index.File().Path(found.Span.Start)
	if len(path) < 2 || path[0].Kind() != syntax.Instruction || path[0].Broken() {
		return
	}
	at, _ := a.inTemplate(found.Span)
	operand, _ := a.inTemplate(path[1].Span())
	var tried []byte
	for _, r := range a.referencesIn(at) {
		if r.operand == noOperand || slices.Contains(tried, a.constraint(r.operand).letter) {
			continue
		}
		tried = append(tried, a.constraint(r.operand).letter)
		group := a.operandsLike(r.operand, operand)
		for _, letter := range a.lettersToTry(r, path[0]) {
			if a.isCuredBy(letter, group, c, errors) {
				a.rewordAsConstraint(c, r, letter, group, path[0])
				return
			}
		}
	}
}

// operandsLike returns the operands in a span, such as that of a vector, that have the letter of one.
func (f *fragment) operandsLike(number int, span syntax.Span) []int {
	group := []int{number}
	for _, r := range f.referencesIn(span) {
		if r.operand != noOperand && f.constraint(r.operand).letter == f.constraint(number).letter && !slices.Contains(group, r.operand) {
			group = append(group, r.operand)
		}
	}
	return group
}

// lettersToTry puts the float letters first where a float is wanted, since "r" and "l" pass there too.
func (f *fragment) lettersToTry(r reference, instruction syntax.Node) []byte {
	order := "rlhfdq"
	in, _ := check.NewMatcher(f.index, f.checkOptions(f.platform)).Match(instruction)
	for n, want := range in.Operands() {
		if want != nil && (want.Type == isa.F32 || want.Type == isa.F64) && overlap(n.Span(), shift(r.ptx, f.start)) {
			order = "fdrlhq"
		}
	}
	if !f.statement.Operands[r.operand].Output {
		order += "n"
	}
	return []byte(strings.ReplaceAll(order, string(f.constraint(r.operand).letter), ""))
}

func (f *fragment) isCuredBy(letter byte, group []int, c *candidate, errors int) bool {
	statement := f.statement
	statement.Operands = slices.Clone(statement.Operands)
	for _, number := range group {
		statement.Operands[number].Constraint.Value = strings.Trim(f.constraint(number).with(letter).String(), `"`)
	}
	trial := newFragment(f.resultKey, statement, f.options)
	findings := trial.findings(trial.platform)
	remains := slices.ContainsFunc(findings, func(found diag.Finding) bool {
		at, _ := trial.locate(found.Span)
		return found.Severity == diag.Error && overlap(syntax.Span(at), c.Span)
	})
	return !remains && countErrors(findings) <= errors
}

func (f *fragment) rewordAsConstraint(c *candidate, r reference, letter byte, group []int, instruction syntax.Node) {
	have := f.constraint(r.operand)
	c.Code, c.Span, c.Notes = wrongConstraint, syntax.Span(r.source), nil
	c.Message = fmt.Sprintf("%s is %s, but %s needs %s here: %s", f.describe(r.operand), meaningOf(have.letter).description,
		clip(instruction.Child(syntax.Opcode).Text(), 120), meaningOf(letter).description, have.with(letter))
	c.note(f.statement.Operands[r.operand].Span, operandName(r.operand)+" is bound here")

	// The C++ expression may need a cast as well, so neither repair is certain.
	fix := diag.Fix{Title: "Change the constraint to " + have.with(letter).String()}
	for _, number := range group {
		fix.Edits = append(fix.Edits, replace(f.statement.Operands[number].Constraint.Span, f.constraint(number).with(letter).String()))
	}
	c.Fixes = append([]diag.Fix{fix}, c.Fixes...)
	c.uncertain()
}
