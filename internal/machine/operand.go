package machine

import (
	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
)

// An operand is a list of slots: constants, sinks and the addresses of variables have one too.
type operand struct {
	want    *isa.Operand // nil in a call, and for a guard
	written sem.Operand
	slots   []slot     // of each element; of the base of an address
	parts   []*operand // of a pair, tuple or list, which has no slots
	negated bool
	sinks   uint32 // the elements that are written _

	// These are for an address, and for a .param variable that a call passes.
	offset   uint64
	narrow   bool // the base has 32 bits
	variable *variable
}

func (o *operand) isWritten() bool {
	return o.want != nil && o.want.Access&isa.Write != 0 && o.want.Kind != isa.Address
}

func (o *operand) isReplaced() bool { return o.isWritten() && o.want.Access&isa.Read == 0 }

// constant returns the value of an operand that must be one.
func (o *operand) constant() int {
	value, _ := o.written.Integer()
	return int(value)
}

type slotKind uint8

const (
	registerSlot slotKind = iota
	constantSlot
	addressSlot
	specialSlot
	carrySlot
	sinkSlot
	frameSlot
	sumSlot
)

type slotKey struct {
	kind   slotKind
	symbol index.Symbol
	name   string
	member int
	part   uint64 // the element of a register, the value of a constant, the offset from a variable
}

func (l *loader) slot(key slotKey) slot {
	s, _ := l.newSlot(key)
	return s
}

func (l *loader) newSlot(key slotKey) (s slot, isNew bool) {
	s, known := l.slots[key]
	if !known {
		s = slot(len(l.current.registers))
		l.slots[key] = s
		l.current.registers = append(l.current.registers, unset)
	}
	return s, !known
}

func (l *loader) constant(value uint64) slot {
	if l.constants[value] == nil {
		l.constants[value] = &register{}
		l.constants[value].fill(value, AllLanes, Taint{})
	}
	s := l.slot(slotKey{kind: constantSlot, part: value})
	l.current.registers[s] = l.constants[value]
	return s
}

func (l *loader) preset(key slotKey, p preset) slot {
	s, isNew := l.newSlot(key)
	if isNew {
		p.slot = s
		l.current.presets = append(l.current.presets, p)
	}
	return s
}

func (l *loader) operand(in *Instruction, written sem.Operand) *operand {
	o := &operand{want: written.Want, written: written, negated: written.Negated()}
	switch kind := written.Kind(); {
	case kind == sem.PairOperand || kind == sem.TupleOperand || kind == sem.ListOperand:
		for _, part := range written.Elements() {
			o.parts = append(o.parts, l.operand(in, part))
		}
		o.want = nil
	case kind == sem.AddressOperand || o.want != nil && o.want.Kind == isa.Address:
		l.address(in, o)
	case kind == sem.VariableOperand && in.Action == isa.DoCall:
		if v := l.variable(written.Name().Symbol, written.Member()); v.space == isa.Local {
			o.variable = v
		}
	default:
		if o.want != nil && o.want.Kind == isa.Pair {
			o.want = o.want.Parts[0]
		}
		if o.slots = l.values(in, written, o.want, nil); kind != sem.VectorOperand {
			break
		}
		for i, element := range written.Elements() {
			o.sinks |= uint32(bit(element.Kind() == sem.SinkOperand)) << i
		}
	}
	return o
}

// values appends the slots of a scalar or vector.
func (l *loader) values(in *Instruction, written sem.Operand, want *isa.Operand, slots []slot) []slot {
	t := isa.B64
	if want != nil && want.Type != isa.NoType {
		t = want.Type
	} else if in.Action == isa.DoCall {
		t = argumentType(in, written)
	}
	start := len(slots)
	switch written.Kind() {
	case sem.VectorOperand:
		for _, element := range written.Elements() {
			slots = l.values(in, element, want, slots)
		}
	case sem.RegisterOperand:
		name := written.Name()
		first, count := 0, int(name.Vector)
		if component, ok := written.Component(); ok && count > 1 {
			first, count = component, 1
		}
		slots = l.register(name.Symbol, written.Member(), name.Type, first, count, slots)
	case sem.SpecialOperand:
		slots = l.special(in, written, slots)
	case sem.IntegerOperand, sem.FloatOperand:
		value, _ := written.Bits(t)
		slots = append(slots, l.constant(value))
		if t == isa.B128 {
			slots = append(slots, l.constant(uint64(int64(value)>>63)))
		}
	case sem.SinkOperand:
		for range max(1, t.Bits()/64) {
			slots = append(slots, l.slot(slotKey{kind: sinkSlot}))
		}
	case sem.BrokenOperand: // It fits anywhere, since the mistake is reported on its declaration.
		panic(mistakeIn(in.View))
	case sem.FunctionOperand:
		slots = append(slots, l.constant(l.function(l.Module.FunctionOf(written.Name().Symbol)).address))
	case sem.VariableOperand, sem.ElementOperand:
		v := l.variable(written.Name().Symbol, written.Member())
		address := l.addressOf(in, v, v.offsetOf(written))
		if index := written.Index(); index.Exists() {
			address = l.addSum(in, l.values(in, index, nil, []slot{address}), 0, v.ElementBytes())
		}
		return append(slots, address)
	}
	if written.IsSum() {
		l.addOffset(in, written, slots[start:])
	}
	return slots
}

func (l *loader) register(symbol index.Symbol, member int, t isa.Type, first, count int, slots []slot) []slot {
	rows := max(1, t.Bits()/64)
	for part := first * rows; part < (first+count)*rows; part++ {
		slots = append(slots, l.slot(slotKey{symbol: symbol, member: member, part: uint64(part)}))
	}
	return slots
}

// formal returns where a function keeps a parameter or result.
func (l *loader) formal(declared sem.Variable) *operand {
	if first, _ := declared.Symbol.Definition(); first != declared.Symbol || declared.Symbol.Broken() || declared.Space != ".reg" && declared.Space != ".param" {
		panic(limitAt(declared.Symbol.Span(), "this parameter has a mistake"))
	}
	if declared.Space == ".reg" {
		return &operand{slots: l.register(declared.Symbol, 0, declared.Type, 0, declared.Vector, nil)}
	}
	return &operand{variable: l.variable(declared.Symbol, 0)}
}

// argumentType returns the type that a constant takes in a call.
func argumentType(in *Instruction, argument sem.Operand) isa.Type {
	call := in.View.Call()
	var signature sem.Signature
	if call.Callee.Kind() == sem.FunctionOperand {
		signature.Node = call.Callee.Name().Symbol.Declaration()
	} else if call.Targets.Name().IsDeclared() {
		signature.Node = sem.DirectiveOf(call.Targets.Name().Symbol).Node
	}
	for i, written := range call.Arguments.Elements() {
		if written.Node == argument.Node && signature.Parameters().At(i).Type != isa.NoType {
			return signature.Parameters().At(i).Type
		}
	}
	return isa.B64
}

// address decodes [base+offset] and array[index]. The latter has the index as a second slot.
func (l *loader) address(in *Instruction, o *operand) {
	base := o.written.Base()
	o.offset = uint64(o.written.Offset())
	switch base.Kind() {
	case sem.NoOperand:
		if value, ok := o.written.Integer(); ok {
			o.offset = uint64(value)
		}
		o.slots = []slot{l.constant(0)}
	case sem.VariableOperand:
		v := l.variable(base.Name().Symbol, base.Member())
		o.variable, o.offset = v, v.offsetOf(o.written)
		if v.space == isa.Local { // all share one base, since calls have many
			o.offset += v.offset
			o.slots = []slot{l.preset(slotKey{kind: frameSlot}, preset{value: func(_ *Warp, f *frame, _ int) uint64 { return localBase + f.base }})}
		} else {
			o.slots = []slot{l.addressOf(in, v, 0)}
		}
		if v.space != isa.Global && o.space() == isa.Generic {
			o.offset += l.window()
		}
		o.slots = l.values(in, o.written.Index(), nil, o.slots)
	default:
		o.slots = l.values(in, base, nil, nil)
		o.narrow = base.Name().Type.Bits() <= 32
	}
}

// space returns the state space that an address is taken to be in.
func (o *operand) space() isa.Space {
	if o.want == nil || o.want.Memory == nil {
		return isa.Generic
	}
	return o.want.Memory.Space
}

func (l *loader) addressOf(in *Instruction, v *variable, offset uint64) slot {
	if v.Type.Class() == isa.Opaque {
		in.Unmodelled = "textures, samplers and surfaces are not modelled"
	}
	key := slotKey{kind: addressSlot, symbol: v.Symbol, member: v.member, part: offset}
	return l.preset(key, preset{value: func(w *Warp, f *frame, _ int) uint64 { return w.addressOf(v, f) + offset }})
}
