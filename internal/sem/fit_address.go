package sem

import (
	"slices"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// genericSpaces are those whose variables a generic address can name.
var genericSpaces = []string{"global", "shared", "local"}

func (r *Reader) address(n syntax.Node, want *isa.Operand) bool {
	if n.Kind() == syntax.Element && want.Flags.Has(isa.Indexed) {
		return r.arrayElement(n, want) && r.addressBase(n.First(), want)
	}
	if n.Kind() != syntax.Address {
		return r.bareAddress(n, want)
	}
	location := n.First()
	if after := location.Next(); after.Kind() == syntax.Keyword && !r.mayBeUnified(n) {
		return r.fail(MisplacedUnified, after, want)
	} else if after.Exists() && after.Kind() != syntax.Keyword {
		return r.fail(WrongShape, n, want)
	}
	switch {
	case location.Kind() == syntax.Name:
		return r.addressBase(location, want)
	case location.IsConstant():
		allowed := want.Flags.Has(isa.Absolute) || slices.Contains(want.Spaces, "local")
		return r.integerOffset(location, want) && (allowed || r.fail(AbsoluteAddress, location, want))
	case want.Flags.Has(isa.NoOffset):
		return r.fail(UnwantedOffset, location, want)
	default:
		return r.addressBase(location.First(), want) && r.integerOffset(location.First().Next(), want)
	}
}

// bareAddress judges an operand without brackets. Where ptxas allows that, it takes any value but
// an integer: cp.async.bulk.tensor.1d.global.shared::cta.bulk_group [map, {x}], 0.5; assembles.
func (r *Reader) bareAddress(n syntax.Node, want *isa.Operand) bool {
	if n.Kind() == syntax.Sink && want.Flags.Has(isa.Sink) {
		return true
	}
	_, isInteger := r.integerValue(n)
	if !want.Flags.Has(isa.Bare) || isInteger || n.Kind() == syntax.Vector || n.Kind() == syntax.Pair || n.Kind() == syntax.Sink {
		return r.fail(WrongShape, n, want)
	}
	base := firstName(n)
	if !base.Exists() {
		return true
	}
	switch m := r.resolve(base); {
	case m.Kind == SpecialOperand:
		return r.fail(MisplacedSpecial, n, want)
	case m.Kind != RegisterOperand:
		return r.addressBase(base, want)
	case n.Kind() == syntax.Unary:
		return n.Operator() == "!" && m.Type == isa.Pred || r.fail(WrongShape, n, want)
	default:
		return (m.Vector > 1) == (n.Kind() == syntax.Selector) || r.fail(WrongShape, n, want)
	}
}

// mayBeUnified reports whether an address may be followed by .unified. Like ptxas,
// it asks for the second operand of an instruction whose first state space, if any, is .global.
func (r *Reader) mayBeUnified(address syntax.Node) bool {
	opcode := r.opcode
	if first := opcode.Next(); first.Next() != address || first.Kind() == syntax.Address && first.NumChildren() > 1 {
		return false
	}
	if name := firstName(address); name.Exists() {
		if m := r.resolve(name); m.Kind == VariableOperand && !strings.Contains(m.Symbol.Declaration().Text(), ".unified") {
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

func (r *Reader) addressBase(name syntax.Node, want *isa.Operand) bool {
	switch m := r.resolve(name); {
	case m.IsUnknown() || want.Flags.Has(isa.Loose) && m.Vector == 1:
		return true
	case m.Kind == RegisterOperand && m.Vector == 1:
		return want.AdmitsRegister(m.Type) || r.failOn(m.Type, WrongBase, name, want)
	case m.Kind == SpecialOperand && m.Vector == 1 && m.Type != isa.Pred && !want.Flags.Has(isa.Tensor|isa.Exact):
		return r.specialExists(m.Special, name, want)
	case m.Kind != VariableOperand || want.Flags.Has(isa.RegisterOnly) || m.Type.Class() == isa.Opaque && want.Flags.Has(isa.Indexed|isa.Wide):
		return r.fail(WrongBase, name, want)
	default:
		spaces := want.Spaces
		if spaces == nil {
			spaces = genericSpaces
		}
		space := m.Symbol.Space()
		// ptxas does not ask where a texture or surface lives: cp.async takes [surface] for .shared.
		return space == "" || m.Type.Class() == isa.Opaque && !want.Flags.Has(isa.Exact) || slices.Contains(spaces, space[1:]) || r.fail(WrongSpace, name, want)
	}
}

// arrayElement judges array[i], where i is an integer register or constant, or their sum.
func (r *Reader) arrayElement(n syntax.Node, want *isa.Operand) bool {
	array := n.First()
	if m := r.resolve(array); !m.IsUnknown() && (m.Kind != VariableOperand || !isArray(m.Symbol)) {
		return r.fail(NotAnArray, array, want)
	}
	subscript := array.Next()
	if subscript.IsConstant() {
		return r.integerOffset(subscript, want)
	}
	if subscript.Kind() == syntax.Binary {
		if subscript = subscript.First(); !r.integerOffset(subscript.Next(), want) {
			return false
		}
	}
	m := r.resolve(subscript)
	return m.IsUnknown() || m.Vector == 1 && (m.Type.IsInteger() || m.Type.Class() == isa.Untyped) || r.fail(WrongIndex, subscript, want)
}

func isArray(variable index.Symbol) bool {
	return variable.Declarator().Child(syntax.Dimension).Exists()
}
