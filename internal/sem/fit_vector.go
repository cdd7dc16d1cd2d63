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
	var first, previous, sized element
	var component syntax.Node
	mixed, unknown, hasLiteral := false, false, false
	for child := n.First(); child.Exists(); child = child.Next() {
		e, ok := r.element(child, want)
		switch {
		case !ok:
			return false
		case e.typ == isa.NoType:
			unknown = unknown || child.Kind() != syntax.Sink
			continue
		case first.typ == isa.NoType:
			first = e
		case !previous.goesWith(e) && (!want.Flags.Has(isa.Mixed) || !previous.asWideAs(e)):
			return r.failOn(previous.typ, MixedElements, child, want)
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
		return r.fail(ComponentWithConstant, component, want)
	}
	if unknown || first.typ == isa.NoType {
		return unknown || r.fail(OnlySinks, n, want)
	}
	t := first.typ
	if mixed {
		t = isa.UntypedOf(sized.bits())
	}
	if first.literal && r.anyWidthSuits(first, mixed, want) {
		return true
	}
	if first.literal && !mixed && first.typ == isa.S64 {
		return r.failOn(t, WrongLiteral, n.First(), want)
	}
	if first.literal && !want.AdmitsInteger() && !want.AdmitsFloat(isa.F32) && want.Flags.Has(isa.Loose) {
		return r.failOn(first.typ, WrongLiteral, n.First(), want)
	}
	return r.vectorOf(t, n, want)
}

// anyWidthSuits imitates ptxas, which skips the test of widths when a vector starts
// with a constant that suits the instruction: st.v2.u32 [a], {1, %rd1}; assembles.
func (r *Reader) anyWidthSuits(first element, mixed bool, want *isa.Operand) bool {
	takesFloats := want.Type == isa.F32 || want.Type == isa.F64
	if first.typ == isa.S64 {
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

// An element of a vector has no type if it is a sink or an unknown name.
// An integer constant counts as .s64.
type element struct {
	typ     isa.Type
	literal bool
}

func (r *Reader) element(n syntax.Node, want *isa.Operand) (element, bool) {
	written := want.Access&isa.Write != 0
	name := n
	switch n.Kind() {
	case syntax.Name:
	case syntax.Selector:
		name = n.First()
	case syntax.Sink:
		return element{}, want.Flags.Has(isa.Sink) || written && !want.Flags.Has(isa.NoSink) || r.fail(WrongElement, n, want)
	default:
		return r.constantElement(n, want)
	}
	switch m := r.resolve(name); {
	case m.IsUnknown():
		return element{}, true
	case n.Kind() == syntax.Selector && !suitsElement(name.Next().Text()[1:], m):
		return element{}, r.fail(WrongSelector, n, want)
	case n.Kind() == syntax.Name && m.Vector > 1, m.Kind == FunctionOperand, m.Kind == LabelOperand, want.Flags.Has(isa.ConstantOnly):
		return element{}, r.fail(WrongElement, n, want)
	case m.Kind == SpecialOperand:
		return element{typ: isa.UntypedOf(element{typ: m.Type}.bits())}, r.specialExists(m.Special, name, want)
	case m.Kind == VariableOperand:
		// A scalar in memory passes here, as a value of its type.
		return element{typ: m.Type}, m.Vector == 1 && !isArray(m.Symbol) && m.Type.Class() != isa.Opaque || r.fail(WrongElement, n, want)
	default:
		return element{typ: m.Type}, true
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

func (r *Reader) constantElement(n syntax.Node, want *isa.Operand) (element, bool) {
	value, err := n.Constant()
	switch {
	case err != nil:
		return element{}, r.fail(InvalidConstant, n, want)
	case want.Access&isa.Write != 0 || want.Flags.Has(isa.RegisterOnly):
		return element{}, r.fail(WrongElement, n, want)
	case value.IsFloat:
		return element{floatType(value), true}, true
	}
	number, known := r.integerValue(n)
	return element{isa.S64, true}, !known || want.AllowsConstant(number) || r.fail(OutOfRange, n, want)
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
