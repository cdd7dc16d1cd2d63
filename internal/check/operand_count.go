package check

import (
	"slices"
	"strconv"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
)

// wrongCountForOtherForm reports a statement whose number of operands is that of one form, while
// the operands themselves are those of another: wgmma with a descriptor for A, but only one transposition.
func (c *checker) wrongCountForOtherForm(in Instruction) bool {
	f := c.fault
	defer func() { c.fault = f }()
	if f.kind != wrongShape && f.kind != wrongSelector {
		return false
	}
	count, sound := len(in.Layout), c.operands(in.Opcode.Next(), in.Layout)
	for _, m := range in.Spelling.Matches {
		shared := min(count, len(m.Operands))
		if m.Form.Quirk || !m.LegalOn(c.platform) || len(m.Layouts) > 1 || shared <= sound+1 ||
			c.operands(in.Opcode.Next(), m.Operands[:shared]) < shared {
			continue
		}
		c.errorf(operandCount, in.operandsSpan(), "with %s as %s, %s takes %s, not %d: %s", brief(f.at), m.Operands[sound].Name,
			in.name(), plural(len(m.Operands), "operand"), count, operandNames(m))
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
func (c *checker) wrongCount(in Instruction) {
	var counts []int
	for _, m := range in.Spelling.Matches {
		for _, layout := range m.Layouts {
			if m.LegalOn(c.platform) && m.Form.Quirk == in.Match.Form.Quirk {
				counts = append(counts, len(layout))
			}
		}
	}
	slices.Sort(counts)
	counts = slices.Compact(counts)
	most, at, count := counts[len(counts)-1], in.operandsSpan(), 0
	for n := range in.Operands() {
		if count++; count == most+1 {
			at.Start = n.Span().Start
		}
	}
	var numbers []string
	for _, n := range counts[:len(counts)-1] {
		numbers = append(numbers, strconv.Itoa(n))
	}
	r := c.errorf(operandCount, at, "%s takes %s, not %d", in.name(), isa.OneOf(append(numbers, plural(most, "operand"))), count)
	if len(in.Match.Operands) > 0 {
		r.add(": %s", operandNames(in.Match))
	}
	if c.lacksOnlyMask(in) {
		r.fix("Add the mask of the whole warp", diag.Insert(in.operandsSpan().End, ", 0xffffffff"))
	}
}
