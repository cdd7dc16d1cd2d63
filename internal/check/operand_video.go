package check

import "github.com/ptx-lsp/ptx-lsp/syntax"

func init() {
	operandRules["videoOperands"] = (*checker).videoOperands
	operandRules["vmadNegation"] = (*checker).vmadNegation
}

// videoOperands refuses what other instructions take in place of a register: a component of
// a vector, which ptxas would read as a selector, and as a or b a sum.
func (c *checker) videoOperands(in Instruction) {
	for n, want := range in.Operands() {
		if n.Kind() == syntax.Unary {
			n = n.First()
		}
		switch {
		case n.Kind() == syntax.Selector && c.meaningOf(n.First()).vector > 1:
			c.errorf(badOperand, n.Span(), "%s needs a scalar register as %s, but %s is a component of a vector", in.Spelling.Op.Name, want.Name, brief(n))
		case n.Kind() == syntax.Binary && want.Selectors != nil && !n.IsConstant():
			c.errorf(badOperand, n.Span(), "%s needs a register or a constant as %s, but %s is a sum", in.Spelling.Op.Name, want.Name, brief(n))
		}
	}
}

// vmadNegation checks the minus signs before registers. Those on a and b cancel each other.
func (c *checker) vmadNegation(in Instruction) {
	a, b, addend := in.Operand("a"), in.Operand("b"), in.Operand("c")
	product := isNegatedName(a) != isNegatedName(b)
	switch {
	case in.Match.Has("po") && (product || isNegatedName(addend)):
		c.errorf(badOperand, in.spanOf("po"), "vmad cannot both add one with .po and negate an operand")
	case product && isNegatedName(addend):
		c.errorf(badOperand, addend.Span(), "vmad can negate either the product or c, but here both are negated")
	}
}

func isNegatedName(n syntax.Node) bool { return n.Kind() == syntax.Unary && !n.IsConstant() }
