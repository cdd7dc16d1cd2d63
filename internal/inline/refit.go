package inline

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/inline/host"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

const wrongConstraint diag.Code = "asm-wrong-constraint"

// blameConstraint rewords an error of the checker if another class of operand removes it.
// Trying the classes keeps the rules of operand types in one place, the checker.
func (a *analysis) blameConstraint(c *candidate, found diag.Finding, errors int) {
	statement := a.index.File().StatementAt(found.Span.Start)
	if statement.Kind() != syntax.Instruction || statement.Broken() {
		return
	}
	in := sem.NewReader(a.module()).Instruction(statement)
	place := in.Guard()
	for _, operand := range in.Operands() {
		if operand.Span().Start <= found.Span.Start {
			place = operand
		}
	}
	at, _ := a.inTemplate(found.Span)
	var tried []host.Class
	for _, r := range a.referencesIn(at) {
		have := a.operand(r.Operand).Class
		if r.Operand < 0 || have == host.AnyValue || slices.Contains(tried, have) {
			continue
		}
		tried = append(tried, have)
		group := a.operandsLike(r.Operand, place.Span())
		for _, class := range a.classesToTry(r.Operand, place.Want) {
			if a.isCuredBy(class, group, c, errors) {
				a.rewordAsConstraint(c, r, class, group, in)
				return
			}
		}
	}
}

// operandsLike returns the operands in a span of the function, such as a vector, that have the class of one.
func (f *fragment) operandsLike(number int, span syntax.Span) []int {
	group := []int{number}
	at, _ := f.inTemplate(span)
	for _, r := range f.referencesIn(at) {
		if r.Operand >= 0 && f.Operands[r.Operand].Class == f.Operands[number].Class && !slices.Contains(group, r.Operand) {
			group = append(group, r.Operand)
		}
	}
	return group
}

// classesToTry puts the floats first where one is wanted, since plain bits pass there too.
func (f *fragment) classesToTry(number int, want *isa.Operand) []host.Class {
	integers, floats := []host.Class{host.Bits32, host.Bits64, host.Bits16}, []host.Class{host.Float32, host.Float64}
	if want != nil && (want.Type == isa.F32 || want.Type == isa.F64) {
		integers, floats = floats, integers
	}
	operand := f.Operands[number]
	return slices.DeleteFunc(slices.Concat(integers, floats, []host.Class{host.Bits128, host.Predicate, host.Constant}), func(class host.Class) bool {
		return class == operand.Class || class == host.Constant && operand.Output || f.Spell(host.Binding{Class: class}) == ""
	})
}

func (a *analysis) isCuredBy(class host.Class, group []int, c *candidate, errors int) bool {
	statement := a.Statement
	statement.Operands = slices.Clone(statement.Operands)
	for _, number := range group {
		statement.Operands[number].Class, statement.Operands[number].Value = class, ""
	}
	trial := newFragment(statement, a.result.resultKey, a.options)
	findings := trial.findings(trial.platform)
	remains := slices.ContainsFunc(findings, func(found diag.Finding) bool {
		at, _ := trial.locate(found.Span)
		return found.Severity == diag.Error && overlap(at, c.Span)
	})
	return !remains && countErrors(findings) <= errors
}

func (f *fragment) rewordAsConstraint(c *candidate, r reference, class host.Class, group []int, in sem.Instruction) {
	bindingOf := func(number int) host.Binding {
		binding := f.Operands[number].Binding
		binding.Class = class
		return binding
	}
	operand, spelt := f.Operands[r.Operand], cmp.Or(f.Spell(bindingOf(r.Operand)), f.Spell(host.Binding{Class: class}))
	c.Code, c.Span, c.Notes = wrongConstraint, r.Source, nil
	c.Message = fmt.Sprintf("%s is %s, but %s needs %s here: %s", f.describe(r.Operand), operand.Class, clip(in.Name(), 120), class, spelt)
	c.Note(operand.Span, "%s is bound here", operand.Name)

	// The expression may need a cast as well, so neither repair is certain.
	c.uncertain()
	fix := diag.Fix{Title: "Change the constraint to " + spelt}
	for _, number := range group {
		edit, ok := f.rebound(number, bindingOf(number))
		if !ok {
			return
		}
		fix.Edits = append(fix.Edits, edit)
	}
	c.Fixes = append([]diag.Fix{fix}, c.Fixes...)
}
