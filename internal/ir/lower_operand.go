package ir

import (
	"math"

	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
)

func (l *lowering) add(o Operand, slot uint8, flags Flags) {
	if o.Kind == LabelOperand {
		l.f.Labels[o.id].Used = true
	}
	o.Slot, o.Flags = slot, flags
	l.f.operands = append(l.f.operands, o)
}

func (l *lowering) guard(guard sem.Operand) {
	var flags Flags
	if guard.Negated() {
		flags = Negated
	}
	l.add(l.resolve(guard.Base(), ""), GuardSlot, flags)
}

func (l *lowering) operands(in *sem.Instruction) {
	for slot, plain := range in.PlainOperands() {
		want := in.Layout[slot]
		if want.Access&isa.Read != 0 && !l.plainOperand(plain, want, uint8(slot), 0) {
			l.operand(in.At(slot), uint8(slot), 0)
		}
		if want.Access&isa.Write != 0 && !l.plainOperand(plain, want, uint8(slot), Written) {
			l.operand(in.At(slot), uint8(slot), Written)
		}
	}
}

// plainOperand is a shortcut for [lowering.operand], and reports whether it applied.
func (l *lowering) plainOperand(o sem.Plain, want *isa.Operand, slot uint8, flags Flags) bool {
	lowered := Operand{Kind: RegisterOperand, Offset: int32(o.Integer), Flags: flags, Slot: slot}
	switch {
	case o.Shape == sem.PlainInteger && want.Type != isa.Pred && want.Or == nil && want.Parts == nil:
		lowered.Kind, lowered.id = IntegerOperand, int32(o.Integer>>32)
	case o.Shape == sem.PlainName, o.Shape == sem.PlainAddress && want.Kind == isa.Address && int64(lowered.Offset) == o.Integer:
		if lowered.id = int32(l.knownMember(o.Name)); lowered.id == None {
			return false
		}
		if o.Shape == sem.PlainAddress {
			lowered.Flags = 0
		}
	default:
		return false
	}
	l.f.operands = append(l.f.operands, lowered)
	return true
}

func (l *lowering) operand(o sem.Operand, slot uint8, flags Flags) {
	if o.IsName() { // Most are, and this spares them a second lookup.
		l.add(l.resolve(o, ""), slot, flags)
		return
	}
	if o.IsConstant() {
		l.add(constantOperand(o), slot, flags)
		return
	}
	switch kind := o.Kind(); kind {
	case sem.SinkOperand:
	case sem.PairOperand:
		first, second := o.Split()
		l.operand(first, slot, flags)
		l.operand(second, slot, flags|Second)
	case sem.AddressOperand:
		l.operand(o.At(0), slot, flags&^Written)
	case sem.ElementOperand:
		l.element(o, slot, flags&^Written)
	case sem.VectorOperand, sem.ListOperand, sem.TupleOperand:
		if flags |= Partial; kind == sem.TupleOperand {
			flags &^= Written
		}
		for _, part := range o.Elements() {
			l.operand(part, slot, flags)
		}
	default:
		l.decorated(o, slot, flags)
	}
}

// decorated lowers a name with a negation, a selector or an offset.
func (l *lowering) decorated(o sem.Operand, slot uint8, flags Flags) {
	selector := o.Selector()
	lowered := l.resolve(o.Base(), selector)
	switch {
	case o.Negated() && o.Node.Operator() == "!":
		flags |= Negated
	case o.Negated(), selector != "" && lowered.Kind != SpecialOperand, !lowered.setOffset(o, 1):
		flags |= Partial
	}
	l.add(lowered, slot, flags)
}

// element lowers array[4] to an offset, and array[i] to two parts.
func (l *lowering) element(o sem.Operand, slot uint8, flags Flags) {
	array, index := l.resolve(o.Base(), ""), o.Index()
	if index.Exists() || array.Kind != VariableOperand || !array.setOffset(o, l.f.Variables[array.id].stride) {
		flags |= Partial
	}
	if l.add(array, slot, flags); index.Exists() {
		l.add(l.resolve(index, ""), slot, flags)
	}
}

// setOffset takes over the offset of written, in units of stride, and reports whether it fits.
func (o *Operand) setOffset(written sem.Operand, stride int64) bool {
	n := written.Offset()
	o.Offset = int32(n * stride)
	return n == int64(int32(n)) && int64(o.Offset) == n*stride
}

func constantOperand(o sem.Operand) Operand {
	kind := IntegerOperand
	bits, ok := o.Integer()
	if !ok {
		value, _ := o.Constant()
		if !value.IsFloat {
			return Operand{} // It has a mistake, or stands in for a value that is not known.
		}
		kind, bits = FloatOperand, int64(math.Float64bits(value.Float))
	} else if bits != 0 && o.Want != nil && o.Want.Type == isa.Pred {
		bits = 1
	}
	return Operand{Kind: kind, id: int32(bits >> 32), Offset: int32(bits)}
}
