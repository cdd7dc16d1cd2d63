package check

import (
	"slices"
	"strconv"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/phrase"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
)

// wrongCountForOtherForm reports a statement whose number of operands is that of one form, while
// the operands themselves are those of another: wgmma with a descriptor for A, but only one transposition.
func (c *checker) wrongCountForOtherForm(in sem.Instruction) bool {
	sound, f := in.Try(in.Layout)
	if f.Kind != sem.WrongShape && f.Kind != sem.WrongSelector {
		return false
	}
	count := len(in.Layout)
	for _, m := range in.Spelling.Matches {
		shared := min(count, len(m.Operands))
		if m.Form.Quirk || !m.LegalOn(c.Platform) || len(m.Layouts) > 1 || shared <= sound+1 || !in.Suits(m.Operands[:shared]) {
			continue
		}
		c.errorf(operandCount, in.OperandsSpan(), "with %s as %s, %s takes %s, not %d: %s", brief(f.At), m.Operands[sound].Name,
			in.Name(), phrase.Counted(len(m.Operands), "operand"), count, operandNames(m))
		return true
	}
	return false
}

func operandNames(m *isa.Match) string {
	names := make([]string, len(m.Operands))
	for i, o := range m.Operands {
		names[i] = o.String()
	}
	return strings.Join(names, ", ")
}

// wrongCount reports too many or too few operands.
func (c *checker) wrongCount(in sem.Instruction) {
	var counts []int
	for _, m := range in.Spelling.Matches {
		for _, layout := range m.Layouts {
			if m.LegalOn(c.Platform) && m.Form.Quirk == in.Match.Form.Quirk {
				counts = append(counts, len(layout))
			}
		}
	}
	slices.Sort(counts)
	counts = slices.Compact(counts)
	most, at, count := counts[len(counts)-1], in.OperandsSpan(), in.NumOperands()
	if count > most {
		at.Start = in.At(most).Span().Start
	}
	var numbers []string
	for _, n := range counts[:len(counts)-1] {
		numbers = append(numbers, strconv.Itoa(n))
	}
	r := c.errorf(operandCount, at, "%s takes %s, not %d", in.Name(), isa.OneOf(append(numbers, phrase.Counted(most, "operand"))), count)
	if len(in.Match.Operands) > 0 {
		r.Append(": %s", operandNames(in.Match))
	}
	if c.lacksOnlyMask(in) {
		r.Fix("Add the mask of the whole warp", diag.Insert(in.OperandsSpan().End, ", 0xffffffff"))
	}
}
