package sem

import (
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// A Fault is why an operand does not suit its description.
type Fault struct {
	Kind  FaultKind
	Found isa.Type // for the kinds that are about a type
	At    Operand  // the part that is wrong, with what is wanted there
}

// FaultKind says what is wrong with an operand.
type FaultKind uint8

// The faults, in four groups: of shape, of type, of an address and of value.
const (
	WrongShape FaultKind = iota
	WrongLength
	WrongElement
	OnlySinks
	ComponentWithConstant
	WrongSelector
	WrongNegation
	MisplacedSpecial
	CallParameter
	LaterTable

	WrongWidth
	WrongClass
	WrongLiteral
	MixedElements
	AddressType

	WrongBase
	WrongSpace
	AbsoluteAddress
	UnwantedOffset
	MisplacedUnified
	FloatOffset
	NotAnArray
	WrongIndex

	OutOfRange
	InvalidConstant
	GatedSpecial
)

// depth says how much of the operand was right. Of several faults, the deepest counts.
func (f Fault) depth() int {
	switch {
	case f.Kind <= WrongLength:
		return int(f.Kind)
	case f.Kind < OutOfRange:
		return 2
	default:
		return 3
	}
}

func (r *Reader) fail(kind FaultKind, at syntax.Node, want *isa.Operand) bool {
	return r.failOn(isa.NoType, kind, at, want)
}

func (r *Reader) failOn(found isa.Type, kind FaultKind, at syntax.Node, want *isa.Operand) bool {
	r.fault = Fault{kind, found, Operand{at, want, r, r.ranges.scope}}
	return false
}

// Try returns how many operands in a row suit a layout, and the fault of the next if that is not all.
// The layout must not be longer than the operands.
func (in Instruction) Try(layout []*isa.Operand) (passed int, fault Fault) {
	r := in.reader
	r.enter(&in)
	passed = r.operands(in.Opcode.Next(), layout)
	return passed, r.fault
}

// Suits reports whether the first operands suit a layout, which must not be longer than they.
func (in Instruction) Suits(layout []*isa.Operand) bool {
	passed, _ := in.Try(layout)
	return passed == len(layout)
}

// SuitsAsBase reports whether the name in o could be the base of the address that is wanted there.
func (o Operand) SuitsAsBase() bool {
	o.enter()
	return o.reader.addressBase(o.Base().Node, o.Want)
}
