package ir

// Operand is one name or constant. A vector gives several with the same slot,
// and an operand that is both read and written gives one of each.
type Operand struct {
	id     int32 // of a register, variable, special register or label; the high half of a constant
	Offset int32 // what is added to it; the low half of a constant
	Def    DefID // of a register: the write that is read, or this write
	Kind   OperandKind
	Flags  Flags
	Slot   uint8 // position among the operands as written
}

// OperandKind says what an operand names.
type OperandKind uint8

// The kinds of operand.
const (
	OtherOperand OperandKind = iota
	RegisterOperand
	IntegerOperand
	FloatOperand
	VariableOperand
	SpecialOperand
	LabelOperand
)

// Flags say how an operand is used.
type Flags uint8

// The flags.
const (
	Written Flags = 1 << iota
	Negated       // !p
	Partial       // in a vector, or with a selector: not the operand's whole value
	Second        // q in p|q
)

// Slots that no written operand has.
const (
	GuardSlot  = 255
	ResultSlot = 254 // the return value, written by st.param and read by ret
	NoSlot     = 253
)

// Is reports whether o has any of the flags.
func (o *Operand) Is(flags Flags) bool { return o.Flags&flags != 0 }

// IsRead reports whether o reads a register.
func (o *Operand) IsRead() bool { return o.Kind == RegisterOperand && o.Flags&Written == 0 }

// IsWrite reports whether o writes a register.
func (o *Operand) IsWrite() bool { return o.Kind == RegisterOperand && o.Flags&Written != 0 }

// Exists is false for the operand that stands in for a missing one.
func (o *Operand) Exists() bool { return o.Slot != NoSlot }

// Register is for a [RegisterOperand].
func (o *Operand) Register() RegisterID { return RegisterID(o.id) }

// Variable is for a [VariableOperand].
func (o *Operand) Variable() VariableID { return VariableID(o.id) }

// Special is for a [SpecialOperand].
func (o *Operand) Special() Special { return Special(o.id) }

// Label is for a [LabelOperand], and indexes [Func.Labels].
func (o *Operand) Label() int { return int(o.id) }

// Bits returns an integer, or a float as a float64. For a name, it is equal where name and offset are.
func (o *Operand) Bits() int64 { return int64(o.id)<<32 | int64(uint32(o.Offset)) }

// Operands returns those of an instruction: its guard, then the others as they are written.
func (f *Func) Operands(at InstrID) []Operand {
	if at == f.ImpliedReturn() {
		return f.operands[f.instrs[at].first:]
	}
	return f.operands[f.instrs[at].first:f.instrs[at+1].first]
}

// Guard returns the predicate that an instruction runs under, or nil.
func (f *Func) Guard(at InstrID) *Operand {
	if operands := f.Operands(at); len(operands) > 0 && operands[0].Slot == GuardSlot {
		return &operands[0]
	}
	return nil
}

var missing = Operand{Slot: NoSlot}

// Operand returns the first operand in a slot. A missing one has no known value.
func (f *Func) Operand(at InstrID, slot uint8) *Operand {
	operands := f.Operands(at)
	for i := range operands {
		if operands[i].Slot == slot {
			return &operands[i]
		}
	}
	return &missing
}

// Named is like [Func.Operand], by the name that the instruction table gives it.
func (f *Func) Named(at InstrID, name string) *Operand {
	return f.Operand(at, f.Opcode(at).slotOf(name))
}
