package check

import (
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

func init() {
	operandRules["scaleSelectors"] = (*checker).scaleSelectors
	operandRules["wmmaConstants"] = (*checker).wmmaConstants
	operandRules["wordElements"] = (*checker).wordElements
}

// wordElements is for the instructions in whose vectors ptxas looks at each element.
// Elsewhere a predicate or a 64-bit constant can hide among 32-bit registers.
func (c *checker) wordElements(in Instruction) {
	for vector, want := range in.Operands() {
		if want.Type.Bits() == 32 {
			c.requireWords(vector, want.Name)
		}
	}
}

func (c *checker) requireWords(vector syntax.Node, name string) {
	if vector.Kind() != syntax.Vector {
		return
	}
	for n := vector.First(); n.Exists(); n = n.Next() {
		if t := c.acceptedElement(n).typ; t == isa.Pred || t == isa.F64 {
			c.errorf(operandType, n.Span(), "the elements of %s have 32 bits, but %s is %s", name, brief(n), t.Description())
			return
		}
	}
}

// acceptedElement describes an element of a vector that has passed already.
func (c *checker) acceptedElement(n syntax.Node) element {
	e, _ := c.element(n, &anyElement)
	return e
}

var (
	anyElement = isa.Operand{Access: isa.Read}
	ampereGate = isa.MustGate("sm_80")
)

// wmmaConstants follows how ptxas expands wmma.mma. It copies most sources first, which lets any
// constant pass. But for some types and targets it hands the smaller of A and B on as it is,
// as far as its registers are distinct, and it converts an f16 C when D is f32.
func (c *checker) wmmaConstants(in Instruction) {
	m := in.Match
	if m.Word("D") == "f32" && m.Word("C") == "f16" {
		c.requireWords(in.Operand("c"), "c")
	}
	rows, columns, depth, _ := isa.ParseShape(m.Word("S"))
	element := m.Type("A")
	if element == isa.NoType {
		element = isa.F16
	}
	handedOn := element == isa.F16 && c.platform.Target != 0 && !ampereGate.Allows(c.platform) ||
		element == isa.TF32 || element.Bits() == 8 && ampereGate.Contains(c.platform)
	name := "b"
	if rows < columns {
		name = "a"
	}
	vector := in.Operand(name)
	if !handedOn || vector.Kind() != syntax.Vector {
		return
	}
	const bitsInWarp = 32 * 32
	distinct := min(rows, columns) * depth * element.Bits() / bitsInWarp
	for i, n := 0, vector.First(); i < distinct; i, n = i+1, n.Next() {
		if e := c.acceptedElement(n); e.literal && e.typ != isa.F32 {
			c.errorf(operandType, n.Span(), "this element of %s must be a register, but %s is a constant", name, brief(n))
			return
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
