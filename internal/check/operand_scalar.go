package check

import (
	"path"
	"slices"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

func (c *checker) scalar(n syntax.Node, want *isa.Operand) bool {
	kind := n.Kind()
	switch {
	case kind == syntax.Sink:
		return want.Flags.Has(isa.Sink) || c.fail(wrongShape, n, want)
	case want.Flags.Has(isa.SinkOnly), want.Flags.Has(isa.Simple) && kind != syntax.Name && !n.IsConstant():
		return c.fail(wrongShape, n, want)
	case kind == syntax.Name:
		return c.named(n, want)
	case kind == syntax.Selector:
		return c.selected(n, want)
	case kind == syntax.Vector && want.Flags.Has(isa.Braces):
		return c.elements(n, 1, want)
	case want.Access&isa.Write != 0:
		return c.fail(wrongShape, n, want)
	case n.IsConstant():
		return c.constantValue(n, want)
	case kind == syntax.Unary:
		return c.negated(n, want)
	case kind == syntax.Binary:
		return c.withOffset(n, want)
	case kind == syntax.Element && want.Flags.Has(isa.Symbol) && want.Type != isa.Pred && want.AdmitsInteger():
		return c.arrayElement(n, want)
	default:
		return c.fail(wrongShape, n, want)
	}
}

func (c *checker) named(n syntax.Node, want *isa.Operand) bool {
	switch m := c.meaningOf(n); {
	case m.kind == register && m.vector == 1:
		return c.registerOf(m.typ, n, want)
	case m.fitsAnywhere():
		return true
	case m.kind == specialRegister && m.vector == 1:
		return c.specialValue(m.special, n, want)
	case m.kind == memoryVariable:
		return c.variableName(m, n, want)
	case m.kind == functionName:
		// ptxas takes a function for a value of any type: add.f32 d, a, kernel; assembles.
		return want.Flags.Has(isa.Loose|isa.Symbol) && want.Access == isa.Read && !want.Flags.Has(isa.RegisterOnly|isa.Simple) || c.fail(wrongShape, n, want)
	default:
		return c.fail(wrongShape, n, want)
	}
}

func (c *checker) registerOf(t isa.Type, n syntax.Node, want *isa.Operand) bool {
	switch {
	case want.Flags.Has(isa.ConstantOnly) || want.Type.Class() == isa.Opaque:
		return c.fail(wrongShape, n, want)
	case !want.AdmitsClass(t):
		return want.Overlooks(t) || c.failOn(t, wrongClass, n, want)
	default:
		return want.AdmitsWidth(t) || c.failOn(t, wrongWidth, n, want)
	}
}

func (c *checker) specialValue(special *isa.SpecialRegister, n syntax.Node, want *isa.Operand) bool {
	if !want.Flags.Has(isa.Special) || want.Access != isa.Read || want.Type.Class() == isa.Float {
		return c.fail(misplacedSpecial, n, want)
	}
	legacy := special.Narrow != isa.NoType && want.Type != isa.Pred &&
		special.Narrow.Bits() <= want.Type.Bits() && want.Type.Bits() <= special.Type.Bits()
	return (legacy || c.registerOf(special.Type, n, want)) && c.specialExists(special, n, want)
}

func (c *checker) specialExists(special *isa.SpecialRegister, n syntax.Node, want *isa.Operand) bool {
	return special.Gate.Allows(c.platform) || c.fail(gatedSpecial, n, want)
}

// kernelParametersInBody is where a .param inside a kernel belongs to the kernel, and not to a call.
var kernelParametersInBody = isa.MustGate("<1.4")

// variableName judges a variable that stands for its address, or for a texture or surface.
func (c *checker) variableName(m *meaning, n syntax.Node, want *isa.Operand) bool {
	space := m.symbol.Space()
	switch {
	case want.Type.Class() == isa.Opaque:
		return m.typ == want.Type || space == ".tex" && want.Type == isa.TexRef || c.failOn(m.typ, wrongClass, n, want)
	case !want.Flags.Has(isa.Symbol) || want.Access != isa.Read:
		return c.fail(wrongShape, n, want)
	case m.typ.Class() == isa.Opaque:
		return want.Type == isa.U64 || c.fail(addressType, n, want)
	case space == ".param" && m.symbol.Kind() == index.Variable && !kernelParametersInBody.Contains(c.platform):
		return c.fail(callParameter, n, want)
	default:
		return want.Type != isa.Pred && want.AdmitsInteger() || c.fail(addressType, n, want)
	}
}

// selected judges %v.x, %tid.x and %r1.b0.
func (c *checker) selected(n syntax.Node, want *isa.Operand) bool {
	m, selector := c.meaningOf(n.First()), n.First().Next().Text()[1:]
	switch {
	case m.fitsAnywhere():
		return true
	case m.kind == register && m.vector == 1 && matchesSelector(want, selector):
		return c.registerOf(m.typ, n, want)
	case m.vector == 1 || !isComponent(selector):
		return c.fail(wrongSelector, n, want)
	case m.kind == specialRegister:
		return c.specialValue(m.special, n, want)
	case m.kind == register:
		return c.registerOf(m.typ, n, want)
	default:
		return c.fail(wrongShape, n, want)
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
func (c *checker) negated(n syntax.Node, want *isa.Operand) bool {
	if n.Operator() == "!" && want.Type == isa.Pred {
		inner := n.First()
		if inner.Kind() == syntax.Name {
			if m := c.meaningOf(inner); m.typ == isa.Pred || m.fitsAnywhere() {
				return m.kind != specialRegister || c.specialExists(m.special, inner, want)
			}
		}
	} else if n.Operator() == "-" && want.Flags.Has(isa.Negate) {
		return c.scalar(n.First(), want)
	}
	return c.fail(wrongNegation, n, want)
}

// withOffset judges name+4. After a variable it is an address, which counts as 32 bits wide.
// After a register it is a sum. Only a fixed type minds the width.
func (c *checker) withOffset(n syntax.Node, want *isa.Operand) bool {
	c.sawSum = true
	if !c.integerOffset(n.First().Next(), want) {
		return false
	}
	switch m := c.meaningOf(n.First()); {
	case m.fitsAnywhere():
		return true
	case m.kind == register && m.vector == 1 && want.Flags.Has(isa.RegisterOnly) && want.Flags.Has(isa.Exact):
		return c.registerOf(m.typ, n.First(), want) // The scale of cvt refuses 1, but takes %rs1+1.
	case want.Flags.Has(isa.RegisterOnly | isa.ConstantOnly):
		return c.fail(wrongShape, n, want)
	case m.kind == memoryVariable:
		fitsWidth := want.Flags.Has(isa.Loose|isa.Symbol) || want.Type.Bits() == 32
		return want.Type != isa.Pred && want.AdmitsInteger() && fitsWidth || c.fail(addressType, n, want)
	case m.kind == functionName:
		return c.named(n.First(), want)
	case m.kind != register && m.kind != specialRegister || m.vector > 1:
		return c.fail(wrongShape, n, want)
	case m.kind == specialRegister && !c.specialExists(m.special, n.First(), want):
		return false
	case !want.Flags.Has(isa.Loose):
		return c.registerOf(m.typ, n.First(), want)
	default:
		isFloatSum := m.typ.Class() == isa.Float && want.Type.Class() == isa.Float && want.Type != isa.F16x2
		return isFloatSum || want.AdmitsClass(m.typ) || c.failOn(m.typ, wrongClass, n.First(), want)
	}
}

func (c *checker) integerOffset(n syntax.Node, want *isa.Operand) bool {
	value, err := n.Constant()
	if err != nil {
		return c.fail(invalidConstant, n, want)
	}
	return !value.IsFloat || c.fail(floatOffset, n, want)
}

func (c *checker) constantValue(n syntax.Node, want *isa.Operand) bool {
	value, err := n.Constant()
	switch {
	case err != nil:
		return c.fail(invalidConstant, n, want)
	case want.Flags.Has(isa.RegisterOnly):
		return c.fail(wrongShape, n, want)
	case value.IsFloat:
		return want.AdmitsFloat(floatType(value)) || c.failOn(floatType(value), wrongLiteral, n, want)
	case want.Kind == isa.Value && !want.AdmitsInteger():
		return c.failOn(isa.S64, wrongLiteral, n, want)
	case want.Ranges == nil:
		return true
	default:
		number, known := c.integerValue(n)
		return !known || want.AllowsConstant(number) || c.fail(outOfRange, n, want)
	}
}

// integerValue returns the value of an operand that is an integer constant.
// Every rule about values asks here.
func (c *checker) integerValue(n syntax.Node) (value int64, known bool) {
	if !n.IsConstant() {
		return 0, false
	}
	for _, unknown := range c.options.UnknownConstants {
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
