package inline

import (
	"slices"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/ir"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

const (
	writtenInput      diag.Code = "asm-written-input"
	unsetOutput       diag.Code = "asm-unset-output"
	conditionalOutput diag.Code = "asm-conditional-output"
)

// checkOutputs compares what the constraints promise with what the instructions read and write.
func (a *analysis) checkOutputs(function *ir.Func) {
	t := newTrace(a, function)
	t.checkWrittenInputs()
	const mostWork = 1 << 22 // The walks below are linear in this product.
	if t.hasLostJump() || function.NumInstrs()*len(a.references) > mostWork {
		return
	}
	var unset, conditional []reference
	for number, operand := range a.Operands {
		if operand.Output && !operand.EarlyClobber {
			t.checkEarlyClobber(number)
		}
		if !operand.Output || !operand.WriteOnly {
			continue
		}
		if r, ok := t.readBeforeWrite(number); ok {
			unset = append(unset, r)
		} else if r, ok := t.skippableWrite(number); ok {
			conditional = append(conditional, r)
		}
	}
	severity := diag.Warning
	if len(conditional) > 0 && t.returnsCondition() {
		severity = diag.Hint
	}
	a.reportWriteOnly(diag.Warning, unsetOutput, unset, `%s is read before it is written, but %s does not bring the %s value in`)
	a.reportWriteOnly(severity, conditionalOutput, conditional, `%s is not always written, and %s does not keep the %s value otherwise`)
}

// reportWriteOnly reports several outputs at once, since they are mostly the elements of one vector.
func (a *analysis) reportWriteOnly(severity diag.Severity, code diag.Code, outputs []reference, format string) {
	if len(outputs) == 0 {
		return
	}
	c := a.report(severity, code, outputs[0].Source, format, a.describe(outputs[0].Operand), a.WriteOnly, a.Language)
	var edits []syntax.Edit
	for i, r := range outputs {
		updated := a.Operands[r.Operand].Binding
		updated.WriteOnly, updated.ReadWrite = false, true
		if edit, ok := a.rebound(r.Operand, updated); ok {
			edits = append(edits, edit)
		}
		const mostNotes = 4
		if i > 0 && i <= mostNotes {
			c.Note(r.Source, "the same holds for %s", a.Operands[r.Operand].Name)
		}
	}
	if len(edits) < len(outputs) {
		c.Append("; %s does", a.ReadWrite)
		return
	}
	// A read before the write may as well have the wrong number.
	c.Fix("Change "+a.WriteOnly+" to "+a.ReadWrite, edits...).Fixes[0].Certain = code == conditionalOutput && severity == diag.Warning
}

func (t *trace) checkWrittenInputs() {
	for number, operand := range t.Operands {
		if writes := t.writes[number]; !operand.Output && len(writes) > 0 {
			t.report(diag.Warning, writtenInput, writes[0].Source,
				"%s is an input, but is written here: the compiler takes its register to be unchanged", t.describe(number)).
				Note(operand.Span, "make it %s, or write a .reg of the template's own", t.Updated)
		}
	}
}

// readBeforeWrite finds a read that comes before all writes in the text, and on some path.
// One that only some paths reach unwritten is otherwise left alone, since guards and branches
// may be related in ways that are not followed here.
func (t *trace) readBeforeWrite(output int) (reference, bool) {
	for _, read := range t.reads[output] {
		if writes := t.writes[output]; len(writes) > 0 && writes[0].at < read.at {
			break
		}
		if !t.ignoresAccumulator(read.at) {
			return read.reference, t.reachesUnwritten(read.at, t.writes[output])
		}
	}
	return reference{}, false
}

// ignoresAccumulator recognises a wgmma whose scale-d is fixed when it is compiled, and may be false.
func (t *trace) ignoresAccumulator(at ir.InstrID) bool {
	scale := t.views[at].Operand("scaleD")
	if !scale.Exists() || scale.IsConstant() {
		value, known := scale.Integer()
		return scale.Exists() && (!known || value == 0)
	}
	predicate := t.function.Named(at, "scaleD")
	if !predicate.IsRead() || t.function.Writer(predicate.Def) == ir.None {
		return true
	}
	test := t.function.Writer(predicate.Def)
	source, other := t.views[test].At(1), t.views[test].At(2)
	if zero, known := other.Integer(); t.function.Opcode(test).Comparison().Relation != isa.Less|isa.Greater || !known || zero != 0 {
		return true
	}
	value, known := source.Integer()
	return source.IsConstant() && (!known || value == 0)
}

// skippableWrite finds the write of an output that some path to the end does without.
// Writes under two different conditions are taken to cover all cases between them.
func (t *trace) skippableWrite(output int) (reference, bool) {
	writes := t.writes[output]
	if len(writes) == 0 {
		return reference{}, false
	}
	only := t.guardOf(writes[0].at)
	if slices.ContainsFunc(writes, func(w access) bool { return w.at != writes[0].at && (only == noGuard || t.guardOf(w.at) != only) }) {
		return reference{}, false
	}
	if only != noGuard {
		return writes[0].reference, t.reachesUnwritten(t.function.ImpliedReturn(), nil)
	}
	return writes[0].reference, t.reachesUnwritten(t.function.ImpliedReturn(), writes)
}

// returnsCondition reports whether a guard is also made into an output, by which the caller
// can tell whether the other outputs are valid.
func (t *trace) returnsCondition() bool {
	guards := map[string]bool{}
	for at := range t.function.ImpliedReturn() {
		guards[t.guardOf(at).predicate] = true
	}
	return slices.ContainsFunc(slices.Concat(t.writes...), func(w access) bool {
		return t.function.Action(w.at) == isa.DoSelp && t.guardOf(w.at) == noGuard && guards[t.views[w.at].At(3).Text()]
	})
}
