package ir

import (
	"slices"

	"github.com/ptx-lsp/ptx-lsp/internal/isa"
)

// Opcode is a form of the table with its optional operands chosen. Instructions share one
// if they are spelt alike, so what is derived from the form is worked out once.
type Opcode struct {
	*isa.Match // without a form if none fits
	Spelling   *isa.Spelling
	Layout     []*isa.Operand
	Name       string    // without modifiers; "" if the table has no such op
	Space      isa.Space // the first that it names, without a part such as ::cluster
	References []Reference
	Arithmetic

	lastUser *Func
}

var noMatch = &isa.Match{}

// newOpcode takes a nil match for an instruction that fits no form.
func newOpcode(spelling *isa.Spelling, match *isa.Match, layout []*isa.Operand) *Opcode {
	op := &Opcode{Match: noMatch, Spelling: spelling}
	if spelling.Op != nil {
		op.Name = spelling.Op.Name
	}
	if match != nil {
		op.Match, op.Layout, op.Space = match, layout, match.Space().Base()
		op.References, op.Arithmetic = referencesOf(op), arithmeticOf(op)
	}
	return op
}

// Pure reports whether the results depend on nothing but the operands.
func (op *Opcode) Pure() bool { return op.Effects&^isa.CarryOut == 0 && op.Form != nil }

func (op *Opcode) slotOf(name string) uint8 {
	if slot := slices.IndexFunc(op.Layout, func(o *isa.Operand) bool { return o.Name == name }); slot >= 0 {
		return uint8(slot)
	}
	return NoSlot
}
