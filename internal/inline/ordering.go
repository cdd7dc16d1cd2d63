package inline

import (
	"slices"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/inline/cxx"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// The checks in this file are about what the C++ compiler may merge, move or drop,
// because the statement does not tell it all that the instructions depend on.

const (
	carryAcross diag.Code = "asm-carry-across"
	notVolatile diag.Code = "asm-not-volatile"
)

func (a *analysis) checkCarry(instructions []instruction) {
	sets := func(in instruction) bool { return in.Match.Effects.Has(isa.CarryOut) }
	a.result.setsCarry = a.result.setsCarry || slices.ContainsFunc(instructions, sets)
	a.result.mayMove = a.result.mayMove || !a.isVolatile()
	first := slices.IndexFunc(instructions, func(in instruction) bool { return in.Match.Effects.Has(isa.CarryIn | isa.CarryOut) })
	if first < 0 || !instructions[first].Match.Effects.Has(isa.CarryIn) {
		return
	}
	opcode := instructions[first].Opcode
	c := a.report(diag.Warning, carryAcross, a.sourceOf(opcode),
		"%s takes its carry from another statement, but the compiler does not know of the flag: put the whole chain in one statement", opcode.Text())
	isVolatile := a.isVolatile()
	c.confirm = func(around *surroundings, f *diag.Finding) bool {
		keepsOrder := isVolatile
		if n := len(around.earlier); n > 0 && around.earlier[n-1].setsCarry && around.earlier[n-1].Function == around.Function {
			f.Notes = append(f.Notes, diag.Note{Span: syntax.Span(around.earlier[n-1].Span), Message: "the carry is set here"})
			keepsOrder = isVolatile && !around.earlier[n-1].mayMove
		}
		if keepsOrder {
			f.Severity = diag.Hint // Every library of wide integers does so, and it works.
		}
		return true
	}
}

// checkVolatile looks at a statement that nvcc takes for a pure function of its inputs:
// one with outputs, and with neither volatile nor a "memory" clobber.
func (a *analysis) checkVolatile(instructions []instruction) {
	if a.isVolatile() || a.clobbersMemory() {
		return
	}
	for _, in := range instructions {
		if changing := changingValue(in); changing.Exists() {
			a.report(diag.Warning, notVolatile, a.sourceOf(changing),
				"%s can give another value each time, but without volatile the compiler may merge, move or drop this statement", changing.Text()).
				certainFix("Add volatile", diag.Insert(a.statement.Keyword.End, " volatile"))
			return
		}
	}
}

// changingValue returns the opcode or the special register that makes a result vary, if any.
func changingValue(in instruction) syntax.Node {
	if in.Match.Effects.Has(isa.Volatile) {
		return in.Opcode
	}
	for use := range in.Names() {
		if special := isa.LookupSpecial(use.Name.Text()); special != nil && special.Effects.Has(isa.Volatile) {
			return use.Name
		}
	}
	return syntax.Node{}
}

// isVolatile also holds without the word, for a statement that has no outputs.
func (f *fragment) isVolatile() bool {
	return f.statement.Volatile || len(f.statement.Operands) == 0 || !f.statement.Operands[0].Output
}

// clobbersMemory also holds where a macro may supply the clobber.
func (f *fragment) clobbersMemory() bool {
	return f.statement.MoreClobbers || slices.ContainsFunc(f.statement.Clobbers, func(c cxx.Text) bool { return c.Value == "memory" })
}
