package check

import "github.com/ptx-lsp/ptx-lsp/internal/sem"

func init() {
	operandRules["videoOperands"] = (*checker).videoOperands
	operandRules["vmadNegation"] = (*checker).vmadNegation
}

// videoOperands refuses what other instructions take in place of a register: a component of
// a vector, which ptxas would read as a selector, and as a or b a sum.
func (c *checker) videoOperands(in sem.Instruction) {
	for _, n := range in.Operands() {
		n = n.WithoutNegation()
		switch {
		case n.Selector() != "" && n.Name().Vector > 1:
			c.errorf(badOperand, n.Span(), "%s needs a scalar register as %s, but %s is a component of a vector", in.Spelling.Op.Name, n.Want.Name, brief(n))
		case n.IsSum() && n.Want.Selectors != nil:
			c.errorf(badOperand, n.Span(), "%s needs a register or a constant as %s, but %s is a sum", in.Spelling.Op.Name, n.Want.Name, brief(n))
		}
	}
}

// vmadNegation checks the minus signs before registers. Those on a and b cancel each other.
func (c *checker) vmadNegation(in sem.Instruction) {
	a, b, addend := in.Operand("a"), in.Operand("b"), in.Operand("c")
	product := a.Negated() != b.Negated()
	switch {
	case in.Match.Has("po") && (product || addend.Negated()):
		c.errorf(badOperand, in.ModifierSpan("po"), "vmad cannot both add one with .po and negate an operand")
	case product && addend.Negated():
		c.errorf(badOperand, addend.Span(), "vmad can negate either the product or c, but here both are negated")
	}
}
