package check

import (
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

func init() {
	operandRules["scaleSelectors"] = (*checker).scaleSelectors
	operandRules["wordElements"] = (*checker).wordElements
}

// wordElements is for the instructions in whose vectors ptxas looks at each element.
// Elsewhere a predicate or a 64-bit constant can hide among 32-bit registers.
func (c *checker) wordElements(in Instruction) {
	for vector, want := range in.Operands() {
		if vector.Kind() != syntax.Vector || want.Type.Bits() != 32 {
			continue
		}
		for n := vector.First(); n.Exists(); n = n.Next() {
			switch e, _ := c.element(n, want); e.typ { // Each has passed already.
			case isa.Pred:
				c.errorf(operandType, n.Span(), "%s is a predicate, but the elements of %s have 32 bits", brief(n), want.Name)
			case isa.F64:
				c.errorf(operandType, n.Span(), "%s is a 64-bit float, but the elements of %s have 32 bits; write it as 0f...", brief(n), want.Name)
			default:
			}
		}
	}
}

// scaleSelectors checks the constants in the two {byte, thread} operands of a block-scaled mma.
// The scale factors of a row lie side by side in a register, so their number sets where they can start.
func (c *checker) scaleSelectors(in Instruction) {
	factors := int64(2)
	if in.Match.Has("kind::mxf8f6f4") {
		factors = 1
	} else if in.Match.Has("scale_vec::4X") {
		factors = 4
	}
	bytes := isa.Range{Max: 4 - factors, Step: factors}
	c.scaleSelector(in, "selectA", bytes, isa.Range{Max: 1, Step: 1})
	c.scaleSelector(in, "selectB", bytes, isa.Range{Max: 3, Step: 1})
}

func (c *checker) scaleSelector(in Instruction, name string, bytes, threads isa.Range) {
	selector := in.Operand(name)
	if selector.Kind() != syntax.Vector {
		return
	}
	if value, known := c.integerValue(selector.First()); known && !bytes.Has(value) {
		c.errorf(operandRange, selector.First().Span(), "with this kind of scaling, the byte in %s must be %s, not %d", name, bytes, value)
	}
	if value, known := c.integerValue(selector.First().Next()); known && !threads.Has(value) {
		c.errorf(operandRange, selector.First().Next().Span(), "the thread in %s must be %s, not %d", name, threads, value)
	}
}
