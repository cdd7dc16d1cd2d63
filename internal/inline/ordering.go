package inline

import (
	"slices"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/inline/host"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// The checks in this file are about what the compiler may merge, move or drop,
// because the statement does not tell it all that the instructions depend on.

const (
	carryAcross diag.Code = "asm-carry-across"
	notVolatile diag.Code = "asm-not-volatile"
)

func (a *analysis) checkCarry(instructions []sem.Instruction) {
	sets := func(in sem.Instruction) bool { return in.Match.Effects.Has(isa.CarryOut) }
	a.result.setsCarry = a.result.setsCarry || slices.ContainsFunc(instructions, sets)
	a.result.mayMove = a.result.mayMove || !a.Volatile
	first := slices.IndexFunc(instructions, func(in sem.Instruction) bool { return in.Match.Effects.Has(isa.CarryIn | isa.CarryOut) })
	if first < 0 || !instructions[first].Match.Effects.Has(isa.CarryIn) {
		return
	}
	opcode, isVolatile := instructions[first].Opcode, a.Volatile
	c := a.report(diag.Warning, carryAcross, a.sourceOf(opcode),
		"%s takes its carry from another statement, but the compiler does not know of the flag: put the whole chain in one statement", opcode.Text())
	c.inFunction = func(c *candidate, s, previous *site) bool {
		keepsOrder := isVolatile
		if previous != nil && previous.setsCarry {
			c.Note(host.Shift(previous.Span, -s.Start), "the carry is set here")
			keepsOrder = isVolatile && !previous.mayMove
		}
		if keepsOrder {
			c.Severity = diag.Hint // Every library of wide integers does so, and it works.
		}
		return true
	}
}

// checkPromises finds the first instruction that does what the statement says that none does.
func (a *analysis) checkPromises(instructions []sem.Instruction) {
	for _, promise := range a.Promises {
		for _, in := range instructions {
			if c := a.reportBroken(promise, in); c != nil {
				promise.Fix.Certain = promise.Fix.Certain && c.Severity == diag.Warning
				offer(c, promise.Fix)
				return
			}
		}
	}
}

func (a *analysis) reportBroken(promise host.Promise, in sem.Instruction) *candidate {
	broken, name := in.Match.Effects&promise.Forbids, clip(in.Name(), 120)
	if promise.OfMemory {
		if !broken.Has(isa.Load|isa.Store) && (broken == 0 || !ordersMemory(in)) || broken.Has(isa.Load|isa.Store) && !isVisibleToHost(in) {
			return nil
		}
		return a.report(diag.Warning, noMemoryClobber, a.sourceOf(in.Opcode), "%s the compiler may move other accesses to memory across %s", promise.Words, name)
	}
	const consequence = "but %s the compiler may merge, move or drop this statement"
	if changing := changingValue(in); changing.Exists() && promise.Forbids.Has(isa.Volatile) && !broken.Has(isa.Store) {
		severity := diag.Warning
		if name := changing.Text(); name == "%smid" || name == "%warpid" {
			severity = diag.Hint // They change only when a thread is moved, and libraries read them so on purpose.
		}
		return a.report(severity, notVolatile, a.sourceOf(changing), "%s can give another value each time, "+consequence, changing.Text(), promise.Words)
	}
	if broken == 0 || broken == isa.SideEffect && hasResult(in) { // A shuffle or a vote is there for its result.
		return nil
	}
	return a.report(diag.Warning, notVolatile, a.sourceOf(in.Opcode), "%s has an effect beyond its outputs, "+consequence, name, promise.Words)
}

func hasResult(in sem.Instruction) bool {
	for use := range in.Names() {
		if use.Access&isa.Write != 0 {
			return true
		}
	}
	return false
}

func ordersMemory(in sem.Instruction) bool {
	return in.Match.Effects.Has(isa.Barrier) || in.Match.Action == isa.DoFence
}

// offer adds a fix of the dialect's, which may have none.
func offer(c *candidate, fix diag.Fix) {
	if len(fix.Edits) > 0 {
		c.Fixes = append(c.Fixes, fix)
	}
}

// changingValue returns the opcode or the special register that makes a result vary, if any.
func changingValue(in sem.Instruction) syntax.Node {
	if in.Match.Effects.Has(isa.Volatile) {
		return in.Opcode
	}
	for use := range in.Names() {
		if special := use.Name().Special; special != nil && special.Effects.Has(isa.Volatile) {
			return use.Node
		}
	}
	return syntax.Node{}
}
