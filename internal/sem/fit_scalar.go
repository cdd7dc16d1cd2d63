package sem

import (
	"path"
	"slices"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

func (r *Reader) scalar(n syntax.Node, want *isa.Operand) bool {
	kind := n.Kind()
	switch {
	case kind == syntax.Sink:
		return want.Flags.Has(isa.Sink) || r.fail(WrongShape, n, want)
	case want.Flags.Has(isa.SinkOnly), want.Flags.Has(isa.Simple) && kind != syntax.Name && !n.IsConstant():
		return r.fail(WrongShape, n, want)
	case kind == syntax.Name:
		return r.named(n, want)
	case kind == syntax.Selector:
		return r.selected(n, want)
	case kind == syntax.Vector && want.Flags.Has(isa.Braces):
		return r.elements(n, 1, want)
	case want.Access&isa.Write != 0:
		return r.fail(WrongShape, n, want)
	case n.IsConstant():
		return r.constantValue(n, want)
	case kind == syntax.Unary:
		return r.negated(n, want)
	case kind == syntax.Binary:
		return r.withOffset(n, want)
	case kind == syntax.Element && want.Flags.Has(isa.Symbol) && want.Type != isa.Pred && want.AdmitsInteger():
		return r.arrayElement(n, want)
	default:
		return r.fail(WrongShape, n, want)
	}
}

func (r *Reader) named(n syntax.Node, want *isa.Operand) bool {
	switch m := r.resolve(n); {
	case m.Kind == RegisterOperand && m.Vector == 1:
		return r.registerOf(m.Type, n, want)
	case m.IsUnknown():
		return true
	case m.Kind == SpecialOperand && m.Vector == 1:
		return r.specialValue(m.Special, n, want)
	case m.Kind == VariableOperand:
		return r.variableName(m, n, want)
	case m.Kind == FunctionOperand:
		// ptxas takes a function for a value of any type: add.f32 d, a, kernel; assembles.
		return want.Flags.Has(isa.Loose|isa.Symbol) && want.Access == isa.Read && !want.Flags.Has(isa.RegisterOnly|isa.Simple) || r.fail(WrongShape, n, want)
	default:
		return r.fail(WrongShape, n, want)
	}
}

func (r *Reader) registerOf(t isa.Type, n syntax.Node, want *isa.Operand) bool {
	switch {
	case want.Flags.Has(isa.ConstantOnly) || want.Type.Class() == isa.Opaque:
		return r.fail(WrongShape, n, want)
	case !want.AdmitsClass(t):
		return want.Overlooks(t) || r.failOn(t, WrongClass, n, want)
	default:
		return want.AdmitsWidth(t) || r.failOn(t, WrongWidth, n, want)
	}
}

func (r *Reader) specialValue(special *isa.SpecialRegister, n syntax.Node, want *isa.Operand) bool {
	if !want.Flags.Has(isa.Special) || want.Access != isa.Read || want.Type.Class() == isa.Float {
		return r.fail(MisplacedSpecial, n, want)
	}
	legacy := special.Narrow != isa.NoType && want.Type != isa.Pred &&
		special.Narrow.Bits() <= want.Type.Bits() && want.Type.Bits() <= special.Type.Bits()
	return (legacy || r.registerOf(special.Type, n, want)) && r.specialExists(special, n, want)
}

func (r *Reader) specialExists(special *isa.SpecialRegister, n syntax.Node, want *isa.Operand) bool {
	return special.Gate.Allows(r.module.Platform) || r.fail(GatedSpecial, n, want)
}

// kernelParametersInBody is where a .param inside a kernel belongs to the kernel, and not to a call.
var kernelParametersInBody = isa.MustGate("<1.4")

// variableName judges a variable that stands for its address, or for a texture or surface.
func (r *Reader) variableName(m *Name, n syntax.Node, want *isa.Operand) bool {
	space := m.Symbol.Space()
	switch {
	case want.Type.Class() == isa.Opaque:
		return m.Type == want.Type || space == ".tex" && want.Type == isa.TexRef || r.failOn(m.Type, WrongClass, n, want)
	case !want.Flags.Has(isa.Symbol) || want.Access != isa.Read:
		return r.fail(WrongShape, n, want)
	case m.Type.Class() == isa.Opaque:
		return want.Type == isa.U64 || r.fail(AddressType, n, want)
	case space == ".param" && m.Symbol.Kind() == index.Variable && !kernelParametersInBody.Contains(r.module.Platform):
		return r.fail(CallParameter, n, want)
	default:
		return want.Type != isa.Pred && want.AdmitsInteger() || r.fail(AddressType, n, want)
	}
}

// selected judges %v.x, %tid.x and %r1.b0.
func (r *Reader) selected(n syntax.Node, want *isa.Operand) bool {
	m, selector := r.resolve(n.First()), n.First().Next().Text()[1:]
	switch {
	case m.IsUnknown():
		return true
	case m.Kind == RegisterOperand && m.Vector == 1 && matchesSelector(want, selector):
		return r.registerOf(m.Type, n, want)
	case m.Vector == 1 || !isComponent(selector):
		return r.fail(WrongSelector, n, want)
	case m.Kind == SpecialOperand:
		return r.specialValue(m.Special, n, want)
	case m.Kind == RegisterOperand:
		return r.registerOf(m.Type, n, want)
	default:
		return r.fail(WrongShape, n, want)
	}
}

func matchesSelector(want *isa.Operand, selector string) bool {
	return slices.ContainsFunc(want.Selectors, func(pattern string) bool {
		matched, _ := path.Match(pattern, selector) // A bad pattern matches nothing, which its row's test shows.
		return matched
	})
}

// isComponent does not ask how long the vector is, since ptxas takes %v.z of a .v2 register.
func isComponent(selector string) bool {
	return len(selector) == 1 && strings.Contains("xyzwrgba", selector)
}

// negated judges !p and -a.
func (r *Reader) negated(n syntax.Node, want *isa.Operand) bool {
	if n.Operator() == "!" && want.Type == isa.Pred {
		inner := n.First()
		if inner.Kind() == syntax.Name {
			if m := r.resolve(inner); m.Type == isa.Pred || m.IsUnknown() {
				return m.Kind != SpecialOperand || r.specialExists(m.Special, inner, want)
			}
		}
	} else if n.Operator() == "-" && want.Flags.Has(isa.Negate) {
		return r.scalar(n.First(), want)
	}
	return r.fail(WrongNegation, n, want)
}

// withOffset judges name+4. After a variable it is an address, which counts as 32 bits wide.
// After a register it is a sum. Only a fixed type minds the width.
func (r *Reader) withOffset(n syntax.Node, want *isa.Operand) bool {
	r.seen.HasSum = true
	if !r.integerOffset(n.First().Next(), want) {
		return false
	}
	switch m := r.resolve(n.First()); {
	case m.IsUnknown():
		return true
	case m.Kind == RegisterOperand && m.Vector == 1 && want.Flags.Has(isa.RegisterOnly) && want.Flags.Has(isa.Exact):
		return r.registerOf(m.Type, n.First(), want) // The scale of cvt refuses 1, but takes %rs1+1.
	case want.Flags.Has(isa.RegisterOnly | isa.ConstantOnly):
		return r.fail(WrongShape, n, want)
	case m.Kind == VariableOperand:
		fitsWidth := want.Flags.Has(isa.Loose|isa.Symbol) || want.Type.Bits() == 32
		return want.Type != isa.Pred && want.AdmitsInteger() && fitsWidth || r.fail(AddressType, n, want)
	case m.Kind == FunctionOperand:
		return r.named(n.First(), want)
	case m.Kind != RegisterOperand && m.Kind != SpecialOperand || m.Vector > 1:
		return r.fail(WrongShape, n, want)
	case m.Kind == SpecialOperand && !r.specialExists(m.Special, n.First(), want):
		return false
	case !want.Flags.Has(isa.Loose):
		return r.registerOf(m.Type, n.First(), want)
	default:
		isFloatSum := m.Type.Class() == isa.Float && want.Type.Class() == isa.Float && want.Type != isa.F16x2
		return isFloatSum || want.AdmitsClass(m.Type) || r.failOn(m.Type, WrongClass, n.First(), want)
	}
}

func (r *Reader) integerOffset(n syntax.Node, want *isa.Operand) bool {
	value, err := n.Constant()
	if err != nil {
		return r.fail(InvalidConstant, n, want)
	}
	return !value.IsFloat || r.fail(FloatOffset, n, want)
}

func (r *Reader) constantValue(n syntax.Node, want *isa.Operand) bool {
	value, err := n.Constant()
	switch {
	case err != nil:
		return r.fail(InvalidConstant, n, want)
	case want.Flags.Has(isa.RegisterOnly):
		return r.fail(WrongShape, n, want)
	case value.IsFloat:
		return want.AdmitsFloat(floatType(value)) || r.failOn(floatType(value), WrongLiteral, n, want)
	case want.Kind == isa.Value && !want.AdmitsInteger():
		return r.failOn(isa.S64, WrongLiteral, n, want)
	case want.Ranges == nil:
		return true
	default:
		number, known := r.integerValue(n)
		return !known || want.AllowsConstant(number) || r.fail(OutOfRange, n, want)
	}
}

// integerValue returns the value of an operand that is an integer constant.
func (r *Reader) integerValue(n syntax.Node) (value int64, known bool) {
	if !n.IsConstant() {
		return 0, false
	}
	for _, unknown := range r.module.unknownConstants {
		if n.Span().Start <= unknown.Start && unknown.End <= n.Span().End {
			return 0, false
		}
	}
	constant, err := n.Constant()
	return constant.Int, err == nil && !constant.IsFloat
}

func floatType(value syntax.Constant) isa.Type {
	if value.Single {
		return isa.F32
	}
	return isa.F64
}
