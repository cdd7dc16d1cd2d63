package check

import (
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

func (c *checker) vector(n syntax.Node, want *isa.Operand) bool {
	if n.Kind() == syntax.Vector {
		return c.elements(n, want.Count, want)
	}
	if n.Kind() == syntax.Sink && want.Flags.Has(isa.Sink) && want.Access == isa.Write {
		return true
	}
	if n.Kind() == syntax.Name {
		switch m := c.meaningOf(n); {
		case m.fitsAnywhere():
			return true
		case m.vector == 1:
		case int(m.vector) != want.Count:
			return c.fail(wrongLength, n, want)
		case m.kind == specialRegister:
			return c.specialValue(m.special, n, want)
		case m.kind == register:
			return c.vectorOf(m.typ, n, want)
		}
	}
	if want.Count == 1 && want.Flags.Has(isa.Bare) {
		return c.scalar(n, want)
	}
	return c.fail(wrongShape, n, want)
}

// padded judges an operand whose length ptxas hardly counts: tex.2d takes 4 coordinates, or a lone register.
func (c *checker) padded(n syntax.Node, want *isa.Operand) bool {
	length, elementType := 0, isa.NoType
	if n.Kind() == syntax.Vector {
		length = n.NumChildren()
	} else if n.Kind() == syntax.Name {
		if m := c.meaningOf(n); m.kind == register && m.vector > 1 {
			length, elementType = int(m.vector), m.typ
		}
	}
	switch {
	case length == 0:
		return c.scalar(n, want)
	case length < want.Count || length == 3 || length > 4:
		return c.fail(wrongLength, n, want)
	case n.Kind() == syntax.Vector:
		return c.elements(n, length, want)
	default:
		return c.vectorOf(elementType, n, want)
	}
}

// elements judges {a, b}. Like ptxas, it asks that neighbours go together and gives the
// vector one type: that of its elements if they agree, or else untyped bits.
// So ld.v2.u32 takes {%r1, %f1}, but not {%f1, %f2}.
func (c *checker) elements(n syntax.Node, count int, want *isa.Operand) bool {
	if n.NumChildren() != count {
		return c.fail(wrongLength, n, want)
	}
	var first, previous, sized element
	var component syntax.Node
	mixed, unknown, hasLiteral := false, false, false
	for child := n.First(); child.Exists(); child = child.Next() {
		e, ok := c.element(child, want)
		switch {
		case !ok:
			return false
		case e.typ == isa.NoType:
			unknown = unknown || child.Kind() != syntax.Sink
			continue
		case first.typ == isa.NoType:
			first = e
		case !previous.goesWith(e) && (!want.Flags.Has(isa.Mixed) || !previous.asWideAs(e)):
			return c.failOn(previous.typ, mixedElements, child, want)
		}
		if !e.literal || sized.literal || sized.typ == isa.NoType {
			sized = e
		}
		if child.Kind() == syntax.Selector {
			component = child
		}
		mixed, hasLiteral, previous = mixed || e.typ != first.typ, hasLiteral || e.literal, e
	}
	if hasLiteral && component.Exists() {
		return c.fail(componentWithConstant, component, want)
	}
	if unknown || first.typ == isa.NoType {
		return unknown || c.fail(onlySinks, n, want)
	}
	t := first.typ
	if mixed {
		t = isa.UntypedOf(sized.bits())
	}
	if first.literal && c.anyWidthSuits(first, mixed, want) {
		return true
	}
	if first.literal && !mixed && first.typ == isa.S64 {
		return c.failOn(t, wrongLiteral, n.First(), want)
	}
	if first.literal && !want.AdmitsInteger() && !want.AdmitsFloat(isa.F32) && want.Flags.Has(isa.Loose) {
		return c.failOn(first.typ, wrongLiteral, n.First(), want)
	}
	return c.vectorOf(t, n, want)
}

// anyWidthSuits imitates ptxas, which skips the test of widths when a vector starts
// with a constant that suits the instruction: st.v2.u32 [a], {1, %rd1}; assembles.
func (c *checker) anyWidthSuits(first element, mixed bool, want *isa.Operand) bool {
	takesFloats := want.Type == isa.F32 || want.Type == isa.F64
	if first.typ == isa.S64 {
		return want.AdmitsInteger() || mixed && (takesFloats || want.Type == isa.F16)
	}
	return takesFloats || mixed && want.Type.IsInteger()
}

func (c *checker) vectorOf(t isa.Type, n syntax.Node, want *isa.Operand) bool {
	switch {
	case want.AdmitsVectorOf(t):
		return true
	case want.AdmitsWidth(t):
		return c.failOn(t, wrongClass, n, want)
	default:
		return c.failOn(t, wrongWidth, n, want)
	}
}

// An element of a vector has no type if it is a sink or an unknown name.
// An integer constant counts as .s64.
type element struct {
	typ     isa.Type
	literal bool
}

func (c *checker) element(n syntax.Node, want *isa.Operand) (element, bool) {
	written := want.Access&isa.Write != 0
	name := n
	switch n.Kind() {
	case syntax.Name:
	case syntax.Selector:
		name = n.First()
	case syntax.Sink:
		return element{}, want.Flags.Has(isa.Sink) || written && !want.Flags.Has(isa.NoSink) || c.fail(wrongElement, n, want)
	default:
		return c.constantElement(n, want)
	}
	switch m := c.meaningOf(name); {
	case m.fitsAnywhere():
		return element{}, true
	case n.Kind() == syntax.Selector && !suitsElement(name.Next().Text()[1:], m):
		return element{}, c.fail(wrongSelector, n, want)
	case n.Kind() == syntax.Name && m.vector > 1, m.kind == functionName, m.kind == labelName, want.Flags.Has(isa.ConstantOnly):
		return element{}, c.fail(wrongElement, n, want)
	case m.kind == specialRegister:
		return element{typ: isa.UntypedOf(element{typ: m.typ}.bits())}, c.specialExists(m.special, name, want)
	case m.kind == memoryVariable:
		// A scalar in memory passes here, as a value of its type.
		return element{typ: m.typ}, m.vector == 1 && !isArray(m.symbol) && m.typ.Class() != isa.Opaque || c.fail(wrongElement, n, want)
	default:
		return element{typ: m.typ}, true
	}
}

// suitsElement reports whether an element may carry a selector. In a vector, ptxas overlooks
// those of the video instructions: st.v2.u32 [a], {%r1, %r2.h1}; assembles.
func suitsElement(selector string, m *meaning) bool {
	if m.vector > 1 {
		return isComponent(selector)
	}
	digits := selector[1:]
	return digits != "" && (selector[0] == 'b' || selector[0] == 'h') && strings.Trim(digits, "01234567") == ""
}

func (c *checker) constantElement(n syntax.Node, want *isa.Operand) (element, bool) {
	value, err := n.Constant()
	switch {
	case err != nil:
		return element{}, c.fail(invalidConstant, n, want)
	case want.Access&isa.Write != 0 || want.Flags.Has(isa.RegisterOnly):
		return element{}, c.fail(wrongElement, n, want)
	case value.IsFloat:
		return element{floatType(value), true}, true
	}
	number, known := c.integerValue(n)
	return element{isa.S64, true}, !known || want.AllowsConstant(number) || c.fail(outOfRange, n, want)
}

// bits counts a predicate as ptxas does in a vector.
func (e element) bits() int {
	if e.typ == isa.Pred {
		return 32
	}
	return e.typ.Bits()
}

func (e element) asWideAs(next element) bool {
	return e.literal || next.literal || e.bits() == next.bits()
}

func (e element) goesWith(next element) bool {
	a, b := e.typ, next.typ
	switch {
	case a == b:
		return true
	case !e.asWideAs(next):
		return false
	case a.Class() == isa.Untyped || b.Class() == isa.Untyped || a.IsInteger() && b.IsInteger():
		return true
	default:
		return (e.literal || next.literal) && a.Class() == isa.Float && b.Class() == isa.Float && a != isa.F16x2 && b != isa.F16x2
	}
}
