package check

import (
	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// The methods in this file and its neighbours judge an operand against a description from the
// table. They report nothing, since another form may fit: they return false and set c.fault.

// operandState is the part of a checker that judges operands.
type operandState struct {
	fault         fault
	sawUndeclared bool
	sawSum        bool // a name with an offset, outside an address
	lastMeaning   meaning
	ranges        [16]knownRange
}

// operands returns how many operands in a row, from n on, suit the layout.
func (c *checker) operands(n syntax.Node, layout []*isa.Operand) int {
	c.sawUndeclared, c.sawSum = false, false
	for i, want := range layout {
		if !c.plainlyFits(n, want) && !c.operand(n, want) {
			return i
		}
		n = n.Next()
	}
	return len(layout)
}

// plainlyFits is a shortcut for nine operands in ten: a member of a known range, or a short
// integer. It may say no to an operand that fits, but never yes to one that does not.
func (c *checker) plainlyFits(n syntax.Node, want *isa.Operand) bool {
	const longestSafeInteger = 18
	switch n.Kind() {
	case syntax.Name:
		known := c.knownMember(n)
		return known != nil && known.vector == 1 && want.Plain.HasRegister(known.typ)
	case syntax.Integer:
		return want.Plain.HasIntegers() && len(n.Text()) <= longestSafeInteger
	default:
		return false
	}
}

func (c *checker) operand(n syntax.Node, want *isa.Operand) bool {
	// ptxas drops a second result that is discarded, even where there is none: neg.s32 d|_, a;
	if n.Kind() == syntax.Pair && want.Kind != isa.Pair && n.First().Next().Kind() == syntax.Sink && c.statement.Child(syntax.Opcode).Next() == n {
		n = n.First()
	}
	if want.Or == nil {
		return c.operandAs(n, want)
	}
	var deepest fault
	for o := want; o != nil; o = o.Or {
		if c.operandAs(n, o) {
			return true
		}
		if o == want || c.fault.depth() > deepest.depth() {
			deepest = c.fault
		}
	}
	c.fault = deepest
	return false
}

func (c *checker) operandAs(n syntax.Node, want *isa.Operand) bool {
	switch want.Kind {
	case isa.Value:
		if want.Flags.Has(isa.Padded) {
			return c.padded(n, want)
		}
		if want.Count > 0 {
			return c.vector(n, want)
		}
		return c.scalar(n, want)
	case isa.Immediate:
		return n.IsConstant() && c.constantValue(n, want) || !n.IsConstant() && c.onlyIfUnknown(n, want)
	case isa.Address:
		return c.address(n, want)
	case isa.Label:
		return c.labelOperand(n, want)
	case isa.Pair:
		if n.Kind() != syntax.Pair && want.Parts[1].Optional {
			return c.operand(n, want.Parts[0])
		}
		if n.First().Kind() == syntax.Sink && n.First().Next().Kind() == syntax.Sink {
			return c.fail(onlySinks, n, want)
		}
		return c.parts(n, syntax.Pair, want)
	case isa.Tuple:
		return c.parts(n, syntax.Address, want)
	default:
		for inner := range n.Walk() {
			if inner.Kind() == syntax.Name {
				c.meaningOf(inner)
			}
		}
		return true
	}
}

// onlyIfUnknown refuses n unless it is a name of which nothing is known.
func (c *checker) onlyIfUnknown(n syntax.Node, want *isa.Operand) bool {
	return n.Kind() == syntax.Name && c.meaningOf(n).fitsAnywhere() || c.fail(wrongShape, n, want)
}

func (c *checker) parts(n syntax.Node, kind syntax.Kind, want *isa.Operand) bool {
	if n.Kind() != kind {
		return c.fail(wrongShape, n, want)
	}
	parts := partsFor(n, want)
	for child := n.First(); child.Exists(); child = child.Next() {
		part := parts.next()
		if part == nil {
			return c.fail(wrongShape, n, want)
		}
		if !c.operand(child, part) {
			return false
		}
	}
	return parts.next() == nil || c.fail(wrongShape, n, want)
}

func (c *checker) labelOperand(n syntax.Node, want *isa.Operand) bool {
	if n.Kind() != syntax.Name {
		return c.fail(wrongShape, n, want)
	}
	kind := index.Label
	if want.Flags.Has(isa.Table) {
		kind = index.BranchTargets
	}
	switch m := c.meaningOf(n); {
	case m.fitsAnywhere():
		return true
	case m.kind != labelName || m.symbol.Kind() != kind:
		return c.fail(wrongShape, n, want)
	default:
		return kind == index.Label || m.symbol.Span().Start < n.Span().Start || c.fail(laterTable, n, want)
	}
}
