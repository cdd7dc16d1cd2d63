package check

import (
	"slices"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// genericSpaces are those whose variables a generic address can name.
var genericSpaces = []string{"global", "shared", "local"}

func (c *checker) address(n syntax.Node, want *isa.Operand) bool {
	if n.Kind() == syntax.Element && want.Flags.Has(isa.Indexed) {
		return c.arrayElement(n, want) && c.addressBase(n.First(), want)
	}
	if n.Kind() != syntax.Address {
		return c.bareAddress(n, want)
	}
	location := n.First()
	if after := location.Next(); after.Kind() == syntax.Keyword && !c.mayBeUnified(n) {
		return c.fail(misplacedUnified, after, want)
	} else if after.Exists() && after.Kind() != syntax.Keyword {
		return c.fail(wrongShape, n, want)
	}
	switch {
	case location.Kind() == syntax.Name:
		return c.addressBase(location, want)
	case location.IsConstant():
		allowed := want.Flags.Has(isa.Absolute) || slices.Contains(want.Spaces, "local")
		return c.integerOffset(location, want) && (allowed || c.fail(absoluteAddress, location, want))
	case want.Flags.Has(isa.NoOffset):
		return c.fail(unwantedOffset, location, want)
	default:
		return c.addressBase(location.First(), want) && c.integerOffset(location.First().Next(), want)
	}
}

// bareAddress judges an operand without brackets. Where ptxas allows that, it takes any value but
// an integer: cp.async.bulk.tensor.1d.global.shared::cta.bulk_group [map, {x}], 0.5; assembles.
func (c *checker) bareAddress(n syntax.Node, want *isa.Operand) bool {
	if n.Kind() == syntax.Sink && want.Flags.Has(isa.Sink) {
		return true
	}
	_, isInteger := c.integerValue(n)
	if !want.Flags.Has(isa.Bare) || isInteger || n.Kind() == syntax.Vector || n.Kind() == syntax.Pair || n.Kind() == syntax.Sink {
		return c.fail(wrongShape, n, want)
	}
	base := firstName(n)
	if !base.Exists() {
		return true
	}
	switch m := c.meaningOf(base); {
	case m.kind == specialRegister:
		return c.fail(misplacedSpecial, n, want)
	case m.kind != register:
		return c.addressBase(base, want)
	case n.Kind() == syntax.Unary:
		return n.Operator() == "!" && m.typ == isa.Pred || c.fail(wrongShape, n, want)
	default:
		return (m.vector > 1) == (n.Kind() == syntax.Selector) || c.fail(wrongShape, n, want)
	}
}

// mayBeUnified reports whether an address may be followed by .unified. Like ptxas,
// it asks for the second operand of an instruction whose first state space, if any, is .global.
func (c *checker) mayBeUnified(address syntax.Node) bool {
	opcode := c.statement.Child(syntax.Opcode)
	if first := opcode.Next(); first.Next() != address || first.Kind() == syntax.Address && first.NumChildren() > 1 {
		return false
	}
	if name := firstName(address); name.Exists() {
		if m := c.meaningOf(name); m.kind == memoryVariable && !strings.Contains(m.symbol.Declaration().Text(), ".unified") {
			return false
		}
	}
	for word := range opcode.Words() {
		space, _, _ := strings.Cut(word.Text, "::")
		if directive := isa.LookupDirective(space); directive != nil && directive.IsSpace {
			return space == ".global"
		}
	}
	return true
}

func (c *checker) addressBase(name syntax.Node, want *isa.Operand) bool {
	switch m := c.meaningOf(name); {
	case m.fitsAnywhere() || want.Flags.Has(isa.Loose) && m.vector == 1:
		return true
	case m.kind == register && m.vector == 1:
		return want.AdmitsRegister(m.typ) || c.failOn(m.typ, wrongBase, name, want)
	case m.kind == specialRegister && m.vector == 1 && m.typ != isa.Pred && !want.Flags.Has(isa.Tensor|isa.Exact):
		return c.specialExists(m.special, name, want)
	case m.kind != memoryVariable || want.Flags.Has(isa.RegisterOnly) || m.typ.Class() == isa.Opaque && want.Flags.Has(isa.Indexed|isa.Wide):
		return c.fail(wrongBase, name, want)
	default:
		spaces := want.Spaces
		if spaces == nil {
			spaces = genericSpaces
		}
		space := m.symbol.Space()
		// ptxas does not ask where a texture or surface lives: cp.async takes [surface] for .shared.
		return space == "" || m.typ.Class() == isa.Opaque && !want.Flags.Has(isa.Exact) || slices.Contains(spaces, space[1:]) || c.fail(wrongSpace, name, want)
	}
}

// arrayElement judges array[i], where i is an integer register or constant, or their sum.
func (c *checker) arrayElement(n syntax.Node, want *isa.Operand) bool {
	array := n.First()
	if m := c.meaningOf(array); !m.fitsAnywhere() && (m.kind != memoryVariable || !isArray(m.symbol)) {
		return c.fail(notAnArray, array, want)
	}
	subscript := array.Next()
	if subscript.IsConstant() {
		return c.integerOffset(subscript, want)
	}
	if subscript.Kind() == syntax.Binary {
		if subscript = subscript.First(); !c.integerOffset(subscript.Next(), want) {
			return false
		}
	}
	m := c.meaningOf(subscript)
	return m.fitsAnywhere() || m.vector == 1 && (m.typ.IsInteger() || m.typ.Class() == isa.Untyped) || c.fail(wrongIndex, subscript, want)
}

func isArray(variable index.Symbol) bool {
	return variable.Declarator().Child(syntax.Dimension).Exists()
}
