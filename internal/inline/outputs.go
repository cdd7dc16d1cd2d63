package inline

import (
	"slices"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/inline/cxx"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

const (
	writtenInput      diag.Code = "asm-written-input"
	unsetOutput       diag.Code = "asm-unset-output"
	conditionalOutput diag.Code = "asm-conditional-output"
	earlyClobber      diag.Code = "asm-early-clobber"
)

// maxOutputWork bounds instructions times references, which the walks below are linear in.
const maxOutputWork = 1 << 22

// checkOutputs compares what the constraints promise with what the instructions read and write.
func (a *analysis) checkOutputs(instructions []instruction) {
	a.checkWrittenInputs(instructions)
	successors, ok := a.successors(instructions)
	if !ok || len(instructions)*len(a.references) > maxOutputWork {
		return
	}
	t := trace{analysis: a, instructions: instructions, successors: successors}
	for _, operand := range a.statement.Operands {
		t.expressions = append(t.expressions, cxx.OneLine(operand.Expression.In(a.source)))
	}
	var unset, conditional []reference
	for number, operand := range a.statement.Operands {
		if !operand.Output {
			break
		}
		if !a.constraint(number).earlyClobber && len(instructions) > 1 {
			t.checkEarlyClobber(number)
		}
		if !a.constraint(number).writeOnly {
			continue
		}
		if r, ok := t.readBeforeWrite(number); ok {
			unset = append(unset, r)
		} else if r, ok := t.skippableWrite(number); ok {
			conditional = append(conditional, r)
		}
	}
	severity := diag.Warning
	if t.returnsCondition() {
		severity = diag.Hint
	}
	a.reportWriteOnly(diag.Warning, unsetOutput, unset, `%s is read before it is written, but "=" does not bring the C++ value in`)
	a.reportWriteOnly(severity, conditionalOutput, conditional, `%s is not always written, and "=" does not keep the C++ value otherwise`)
}

// reportWriteOnly reports several outputs at once, since they are mostly the elements of one vector.
func (a *analysis) reportWriteOnly(severity diag.Severity, code diag.Code, outputs []reference, format string) {
	if len(outputs) == 0 {
		return
	}
	c := a.report(severity, code, outputs[0].source, format, a.describe(outputs[0].operand))
	var edits []syntax.Edit
	for i, r := range outputs {
		operand, updated := a.statement.Operands[r.operand], a.constraint(r.operand)
		updated.readWrite = true
		edits = append(edits, replace(operand.Constraint.Span, updated.String()))
		const mostNotes = 4
		if i > 0 && i <= mostNotes {
			c.note(r.source, "the same holds for "+operandName(r.operand))
		}
	}
	// A read before the write may as well have the wrong number.
	c.fix(`Change "=" to "+"`, edits...).Fixes[0].Certain = code == conditionalOutput && severity == diag.Warning
}

func (a *analysis) checkWrittenInputs(instructions []instruction) {
	reported := map[int]bool{}
	for _, in := range instructions {
		for _, r := range in.writes {
			if operand := a.statement.Operands[r.operand]; !operand.Output && !reported[r.operand] {
				reported[r.operand] = true
				a.report(diag.Warning, writtenInput, r.source,
					"%s is an input, but is written here: the compiler takes its register to be unchanged", a.describe(r.operand)).
					note(operand.Span, `make it a "+" output, or write a .reg of the template's own`)
			}
		}
	}
}

// A trace follows the operands through the instructions of one template.
type trace struct {
	*analysis
	instructions []instruction
	successors   [][]int
	expressions  []string // of the operands
}

func find(references []reference, operand int) (reference, bool) {
	i := slices.IndexFunc(references, func(r reference) bool { return r.operand == operand })
	if i < 0 {
		return reference{}, false
	}
	return references[i], true
}

func (in *instruction) writesTo(operand int) bool {
	_, ok := find(in.writes, operand)
	return ok
}

// readBeforeWrite finds a read that no write can precede on the way from the start.
// A read that only some paths reach unwritten is left alone, since guards and branches
// may be related in ways that are not followed here.
func (t trace) readBeforeWrite(output int) (read reference, found bool) {
	for i := range t.instructions {
		in := &t.instructions[i]
		if r, ok := find(in.reads, output); ok && !t.ignoresAccumulator(i) {
			read, found = r, !t.isWrittenLaterBefore(i, output)
			return read, found
		}
		if in.writesTo(output) {
			break
		}
	}
	return reference{}, false
}

// isWrittenLaterBefore reports whether every path to an instruction jumps to a write first.
func (t trace) isWrittenLaterBefore(read, output int) bool {
	reached := false
	walk(t.successors, []int{0}, func(i int) bool {
		reached = reached || i == read
		return !t.instructions[i].writesTo(output)
	})
	return !reached
}

// ignoresAccumulator recognises a wgmma whose scale-d is fixed when it is compiled, and may be false.
func (t trace) ignoresAccumulator(i int) bool {
	scale := t.instructions[i].Operand("scaleD")
	if !scale.Exists() || scale.IsConstant() {
		return scale.Exists() && t.mayBeZero(scale)
	}
	for _, earlier := range slices.Backward(t.instructions[:i]) {
		if destination := earlier.Opcode.Next(); destination.Text() == scale.Text() {
			source, zero := destination.Next(), destination.Next().Next()
			isTest := earlier.Spelling.Has("ne") && zero.Text() == "0"
			return !isTest || source.IsConstant() && t.mayBeZero(source)
		}
	}
	return true
}

func (f *fragment) mayBeZero(constant syntax.Node) bool {
	value, _ := constant.Constant() // The checker has found no error in it.
	return value.Int == 0 || overlapsAny(shift(constant.Span(), -f.start), f.constants)
}

// skippableWrite finds the write of an output that some path to the end does without.
// Writes under two different conditions are taken to cover all cases between them.
func (t trace) skippableWrite(output int) (write reference, found bool) {
	var only guard
	for _, in := range t.instructions {
		r, ok := find(in.writes, output)
		switch {
		case !ok:
		case !found:
			write, only, found = r, in.guard, true
		case in.guard != only || only == guard{}:
			return reference{}, false
		}
	}
	return write, found && walk(t.successors, []int{0}, func(i int) bool {
		in := &t.instructions[i]
		return !in.writesTo(output) || in.guard != guard{}
	})
}

// returnsCondition reports whether a guard is also made into an output, by which the caller
// can tell whether the other outputs are valid.
func (t trace) returnsCondition() bool {
	return slices.ContainsFunc(t.instructions, func(flag instruction) bool {
		if flag.Spelling.Op.Name != "selp" || len(flag.writes) == 0 || flag.guard != (guard{}) {
			return false
		}
		condition := flag.Opcode.Next().Next().Next().Next().Text()
		return slices.ContainsFunc(t.instructions, func(in instruction) bool { return in.guard.predicate == condition })
	})
}

// checkEarlyClobber looks for an input that is read after the output is written. nvcc gives
// the two one register if the output starts out equal to the input ("+"), or becomes that
// input in the next round of a loop ("=").
func (t trace) checkEarlyClobber(output int) {
	var write, read reference
	severity, mayShare := diag.Severity(0), t.likelySharers(output)
	for i := range t.instructions {
		w, ok := find(t.instructions[i].writes, output)
		if !ok || severity == diag.Warning {
			continue
		}
		reads := t.inputsReadAfter(i, t.constraint(output).bits())
		if at := slices.IndexFunc(reads, func(r reference) bool { return mayShare(r.operand) }); at >= 0 {
			severity, write, read = diag.Warning, w, reads[at]
		} else if severity == 0 && len(reads) > 0 {
			severity, write, read = diag.Hint, w, reads[0]
		}
	}
	if severity != 0 {
		t.wordEarlyClobber(t.report(severity, earlyClobber, write.source, ""), severity, write, read)
	}
}

func (t trace) wordEarlyClobber(c *candidate, severity diag.Severity, write, read reference) {
	marked := t.constraint(write.operand)
	marked.earlyClobber = true
	c.Severity, c.Span, c.Notes, c.Fixes = severity, syntax.Span(write.source), nil, nil
	c.Message = t.describe(write.operand) + " is written before " + t.describe(read.operand) +
		" is read, and the compiler may give both the same register"
	c.note(read.source, operandName(read.operand)+" is read here")
	c.fix("Keep the output apart: "+marked.String(), replace(t.statement.Operands[write.operand].Constraint.Span, marked.String()))
	c.Fixes[0].Certain = severity == diag.Warning
}

func (t trace) inputsReadAfter(write, bits int) (reads []reference) {
	walk(t.successors, t.successors[write], func(i int) bool {
		for _, r := range t.instructions[i].reads {
			isInput := !t.statement.Operands[r.operand].Output
			if isInput && t.constraint(r.operand).bits() == bits && !t.instructions[i].guard.excludes(t.instructions[write].guard) {
				reads = append(reads, r)
			}
		}
		return true
	})
	return reads
}

// likelySharers tells likely uses of a statement from far-fetched ones. An "=" output is
// likely to come back as the input with the same expression, or else as the one in its position.
func (t trace) likelySharers(output int) func(input int) bool {
	letter := t.constraint(output).letter
	anyAlike := func(input int) bool { return t.constraint(input).letter == letter }
	if t.constraint(output).readWrite {
		return anyAlike
	}
	var outputs, inputs []int
	for number, operand := range t.statement.Operands {
		switch {
		case !anyAlike(number):
		case operand.Output:
			outputs = append(outputs, number)
		case t.expressions[number] == t.expressions[output]:
			return func(input int) bool { return anyAlike(input) && t.expressions[input] == t.expressions[output] }
		default:
			inputs = append(inputs, number)
		}
	}
	if len(outputs) == 1 {
		return anyAlike
	}
	position := slices.Index(outputs, output)
	return func(input int) bool { return position < len(inputs) && inputs[position] == input }
}
