package check

import (
	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
)

func init() {
	operandRules["scaleSelectors"] = (*checker).scaleSelectors
	operandRules["wmmaConstants"] = (*checker).wmmaConstants
	operandRules["wordElements"] = (*checker).wordElements
}

// wordElements is for the instructions in whose vectors ptxas looks at each element.
// Elsewhere a predicate or a 64-bit constant can hide among 32-bit registers.
func (c *checker) wordElements(in sem.Instruction) {
	for _, vector := range in.Operands() {
		if vector.Want.Type.Bits() == 32 {
			c.requireWords(vector, vector.Want.Name)
		}
	}
}

func (c *checker) requireWords(vector sem.Operand, name string) {
	if vector.Kind() != sem.VectorOperand {
		return
	}
	for _, n := range vector.Elements() {
		if t := n.Element().Type; t == isa.Pred || t == isa.F64 {
			c.errorf(operandType, n.Span(), "the elements of %s have 32 bits, but %s is %s", name, brief(n), t.Description())
			return
		}
	}
}

var ampereGate = isa.MustGate("sm_80")

// wmmaConstants follows how ptxas expands wmma.mma. It copies most sources first, which lets any
// constant pass. But for some types and targets it hands the smaller of A and B on as it is,
// as far as its registers are distinct, and it converts an f16 C when D is f32.
func (c *checker) wmmaConstants(in sem.Instruction) {
	m := in.Match
	if m.Type("D") == isa.F32 && m.Type("C") == isa.F16 {
		c.requireWords(in.Operand("c"), "c")
	}
	rows, columns, depth, _ := isa.ParseShape(m.Shape())
	element := m.Type("A")
	if element == isa.NoType {
		element = isa.F16
	}
	handedOn := element == isa.F16 && c.Platform.Target != 0 && !ampereGate.Allows(c.Platform) ||
		element == isa.TF32 || element.Bits() == 8 && ampereGate.Contains(c.Platform)
	name := "b"
	if rows < columns {
		name = "a"
	}
	vector := in.Operand(name)
	if !handedOn || vector.Kind() != sem.VectorOperand {
		return
	}
	const bitsInWarp = 32 * 32
	distinct := min(rows, columns) * depth * element.Bits() / bitsInWarp
	for i, n := range vector.Elements() {
		if e := n.Element(); i < distinct && e.Literal && e.Type != isa.F32 {
			c.errorf(operandType, n.Span(), "this element of %s must be a register, but %s is a constant", name, brief(n))
			return
		}
	}
}

// scaleSelectors checks the constants in the two {byte, thread} operands of a block-scaled mma.
// The scale factors of a row lie side by side in a register, so their number sets where they can start.
func (c *checker) scaleSelectors(in sem.Instruction) {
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

func (c *checker) scaleSelector(in sem.Instruction, name string, bytes, threads isa.Range) {
	selector := in.Operand(name)
	if selector.Kind() != sem.VectorOperand {
		return
	}
	first, thread := selector.At(0), selector.At(1)
	if value, known := first.Integer(); known && !bytes.Has(value) {
		c.errorf(diag.OperandRange, first.Span(), "with this kind of scaling, the byte in %s must be %s, not %d", name, bytes, value)
	}
	if value, known := thread.Integer(); known && !threads.Has(value) {
		c.errorf(diag.OperandRange, thread.Span(), "the thread in %s must be %s, not %d", name, threads, value)
	}
}
