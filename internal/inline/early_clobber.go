package inline

import (
	"slices"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
)

const earlyClobber diag.Code = "asm-early-clobber"

// checkEarlyClobber looks for an input that is read after the output is written. The compiler gives
// the two one register if the output starts out equal to the input ("+"), or becomes that
// input in the next round of a loop ("=").
func (t *trace) checkEarlyClobber(output int) {
	if t.function.ImpliedReturn() < 2 {
		return
	}
	var write, read access
	severity, mayShare := diag.Severity(0), t.likelySharers(output)
	for _, w := range t.writes[output] {
		reads := t.inputsReadAfter(w)
		if at := slices.IndexFunc(reads, func(r access) bool { return mayShare(r.Operand) }); at >= 0 {
			severity, write, read = diag.Warning, w, reads[at]
			break
		}
		if severity == 0 && len(reads) > 0 {
			severity, write, read = diag.Hint, w, reads[0]
		}
	}
	if severity == 0 {
		return
	}
	c := t.report(severity, earlyClobber, write.Source, "%s is written before %s is read, and the compiler may give both the same register",
		t.describe(output), t.describe(read.Operand)).Note(read.Source, "%s is read here", t.Operands[read.Operand].Name)
	apart := t.Operands[output].Binding
	apart.EarlyClobber = true
	if edit, ok := t.rebound(output, apart); ok {
		c.Fix("Keep the output apart: "+edit.Text, edit).Fixes[0].Certain = severity == diag.Warning
	}
}

// inputsReadAfter returns the reads of inputs as wide as the output, in the order of the text.
func (t *trace) inputsReadAfter(write access) (reads []access) {
	follows := t.reachable(t.appendSuccessors(nil, write.at), nil)
	bits, opposite := t.Operands[write.Operand].Class.Register().Bits(), t.guardOf(write.at)
	opposite.negated = !opposite.negated
	for number, operand := range t.Operands {
		if operand.Output || operand.Class.Register().Bits() != bits {
			continue
		}
		for _, r := range t.reads[number] {
			if follows[r.at] && t.guardOf(r.at) != opposite {
				reads = append(reads, r)
			}
		}
	}
	slices.SortFunc(reads, func(a, b access) int { return a.ptx.Start - b.ptx.Start })
	return reads
}

// likelySharers tells likely uses of a statement from far-fetched ones. An "=" output is
// likely to come back as the input with the same expression, or else as the one in its position.
func (t *trace) likelySharers(output int) func(input int) bool {
	own := t.Operands[output]
	anyAlike := func(input int) bool { return t.Operands[input].Class == own.Class }
	if own.ReadWrite {
		return anyAlike
	}
	var outputs, inputs []int
	for number, operand := range t.Operands {
		switch {
		case !anyAlike(number):
		case operand.Output:
			outputs = append(outputs, number)
		case operand.Code == own.Code && own.Code != "":
			return func(input int) bool { return anyAlike(input) && t.Operands[input].Code == own.Code }
		default:
			inputs = append(inputs, number)
		}
	}
	if len(outputs) == 1 {
		return anyAlike
	}
	position := slices.Index(outputs, output) // It tells nothing for the parts of a result that has no name.
	return func(input int) bool { return own.Code != "" && position < len(inputs) && inputs[position] == input }
}
