package sem

import (
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

func (r *Reader) vector(n syntax.Node, want *isa.Operand) bool {
	if n.Kind() == syntax.Vector {
		return r.elements(n, want.Count, want)
	}
	if n.Kind() == syntax.Sink && want.Flags.Has(isa.Sink) && want.Access == isa.Write {
		return true
	}
	if n.Kind() == syntax.Name {
		switch m := r.resolve(n); {
		case m.IsUnknown():
			return true
		case m.Vector == 1:
		case int(m.Vector) != want.Count:
			return r.fail(WrongLength, n, want)
		case m.Kind == SpecialOperand:
			return r.specialValue(m.Special, n, want)
		case m.Kind == RegisterOperand:
			return r.vectorOf(m.Type, n, want)
		}
	}
	if want.Count == 1 && want.Flags.Has(isa.Bare) {
		return r.scalar(n, want)
	}
	return r.fail(WrongShape, n, want)
}

// padded judges an operand whose length ptxas hardly counts: tex.2d takes 4 coordinates, or a lone register.
func (r *Reader) padded(n syntax.Node, want *isa.Operand) bool {
	length, elementType := 0, isa.NoType
	if n.Kind() == syntax.Vector {
		length = n.NumChildren()
	} else if n.Kind() == syntax.Name {
		if m := r.resolve(n); m.Kind == RegisterOperand && m.Vector > 1 {
			length, elementType = int(m.Vector), m.Type
		}
	}
	switch {
	case length == 0:
		return r.scalar(n, want)
	case length < want.Count || length == 3 || length > 4:
		return r.fail(WrongLength, n, want)
	case n.Kind() == syntax.Vector:
		return r.elements(n, length, want)
	default:
		return r.vectorOf(elementType, n, want)
	}
}

// elements judges {a, b}. Like ptxas, it asks that neighbours go together and gives the
// vector one type: that of its elements if they agree, or else untyped bits.
// So ld.v2.u32 takes {%r1, %f1}, but not {%f1, %f2}.
func (r *Reader) elements(n syntax.Node, count int, want *isa.Operand) bool {
	if n.NumChildren() != count {
		return r.fail(WrongLength, n, want)
	}
	var first, previous, sized Element
	var component syntax.Node
	mixed, unknown, hasLiteral := false, false, false
	for child := n.First(); child.Exists(); child = child.Next() {
		e, ok := r.element(child, want)
		switch {
		case !ok:
			return false
		case e.Type == isa.NoType:
			unknown = unknown || child.Kind() != syntax.Sink
			continue
		case first.Type == isa.NoType:
			first = e
		case !previous.GoesWith(e) && (!want.Flags.Has(isa.Mixed) || !previous.asWideAs(e)):
			return r.failOn(previous.Type, MixedElements, child, want)
		}
		if !e.Literal || sized.Literal || sized.Type == isa.NoType {
			sized = e
		}
		if child.Kind() == syntax.Selector {
			component = child
		}
		mixed, hasLiteral, previous = mixed || e.Type != first.Type, hasLiteral || e.Literal, e
	}
	if hasLiteral && component.Exists() {
		return r.fail(ComponentWithConstant, component, want)
	}
	if unknown || first.Type == isa.NoType {
		return unknown || r.fail(OnlySinks, n, want)
	}
	t := first.Type
	if mixed {
		t = isa.UntypedOf(sized.bits())
	}
	if first.Literal && r.anyWidthSuits(first, mixed, want) {
		return true
	}
	if first.Literal && !mixed && first.Type == isa.S64 {
		return r.failOn(t, WrongLiteral, n.First(), want)
	}
	if first.Literal && !want.AdmitsInteger() && !want.AdmitsFloat(isa.F32) && want.Flags.Has(isa.Loose) {
		return r.failOn(first.Type, WrongLiteral, n.First(), want)
	}
	return r.vectorOf(t, n, want)
}

// anyWidthSuits imitates ptxas, which skips the test of widths when a vector starts
// with a constant that suits the instruction: st.v2.u32 [a], {1, %rd1}; assembles.
func (r *Reader) anyWidthSuits(first Element, mixed bool, want *isa.Operand) bool {
	takesFloats := want.Type == isa.F32 || want.Type == isa.F64
	if first.Type == isa.S64 {
		return want.AdmitsInteger() || mixed && (takesFloats || want.Type == isa.F16)
	}
	return takesFloats || mixed && want.Type.IsInteger()
}

func (r *Reader) vectorOf(t isa.Type, n syntax.Node, want *isa.Operand) bool {
	switch {
	case want.AdmitsVectorOf(t):
		return true
	case want.AdmitsWidth(t):
		return r.failOn(t, WrongClass, n, want)
	default:
		return r.failOn(t, WrongWidth, n, want)
	}
}

// An Element of a vector has no type if it is a sink or an unknown name.
// An integer constant counts as .s64.
type Element struct {
	Type    isa.Type
	Literal bool
}

var anyElement = isa.Operand{Access: isa.Read}

// Element returns how ptxas types o as an element of a vector.
func (o Operand) Element() Element {
	o.enter()
	e, _ := o.reader.element(o.Node, &anyElement)
	return e
}

func (r *Reader) element(n syntax.Node, want *isa.Operand) (Element, bool) {
	written := want.Access&isa.Write != 0
	name := n
	switch n.Kind() {
	case syntax.Name:
	case syntax.Selector:
		name = n.First()
	case syntax.Sink:
		return Element{}, want.Flags.Has(isa.Sink) || written && !want.Flags.Has(isa.NoSink) || r.fail(WrongElement, n, want)
	default:
		return r.constantElement(n, want)
	}
	switch m := r.resolve(name); {
	case m.IsUnknown():
		return Element{}, true
	case n.Kind() == syntax.Selector && !suitsElement(name.Next().Text()[1:], m):
		return Element{}, r.fail(WrongSelector, n, want)
	case n.Kind() == syntax.Name && m.Vector > 1, m.Kind == FunctionOperand, m.Kind == LabelOperand, want.Flags.Has(isa.ConstantOnly):
		return Element{}, r.fail(WrongElement, n, want)
	case m.Kind == SpecialOperand:
		return Element{Type: isa.UntypedOf(Element{Type: m.Type}.bits())}, r.specialExists(m.Special, name, want)
	case m.Kind == VariableOperand:
		// A scalar in memory passes here, as a value of its type.
		return Element{Type: m.Type}, m.Vector == 1 && !isArray(m.Symbol) && m.Type.Class() != isa.Opaque || r.fail(WrongElement, n, want)
	default:
		return Element{Type: m.Type}, true
	}
}

// suitsElement reports whether an element may carry a selector. In a vector, ptxas overlooks
// those of the video instructions: st.v2.u32 [a], {%r1, %r2.h1}; assembles.
func suitsElement(selector string, m *Name) bool {
	if m.Vector > 1 {
		return isComponent(selector)
	}
	digits := selector[1:]
	return digits != "" && (selector[0] == 'b' || selector[0] == 'h') && strings.Trim(digits, "01234567") == ""
}

func (r *Reader) constantElement(n syntax.Node, want *isa.Operand) (Element, bool) {
	value, err := n.Constant()
	switch {
	case err != nil:
		return Element{}, r.fail(InvalidConstant, n, want)
	case want.Access&isa.Write != 0 || want.Flags.Has(isa.RegisterOnly):
		return Element{}, r.fail(WrongElement, n, want)
	case value.IsFloat:
		return Element{floatType(value), true}, true
	}
	number, known := r.integerValue(n)
	return Element{isa.S64, true}, !known || want.AllowsConstant(number) || r.fail(OutOfRange, n, want)
}

// bits counts a predicate as ptxas does in a vector.
func (e Element) bits() int {
	if e.Type == isa.Pred {
		return 32
	}
	return e.Type.Bits()
}

func (e Element) asWideAs(next Element) bool {
	return e.Literal || next.Literal || e.bits() == next.bits()
}

// GoesWith reports whether next may follow e in a vector.
func (e Element) GoesWith(next Element) bool {
	a, b := e.Type, next.Type
	switch {
	case a == b:
		return true
	case !e.asWideAs(next):
		return false
	case a.Class() == isa.Untyped || b.Class() == isa.Untyped || a.IsInteger() && b.IsInteger():
		return true
	default:
		return (e.Literal || next.Literal) && a.Class() == isa.Float && b.Class() == isa.Float && a != isa.F16x2 && b != isa.F16x2
	}
}
