package ir

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// String prints f for those who work on the analyses. It must be linked.
// A register is followed by the number of its definition, or by "?" if it has none:
//
//	b2: from b1 b2, to b2 b3, loop b2
//		i.1 = phi i.2 i.3
//		i.3 = add.u32 i.1 1
func (f *Func) String() string {
	var out strings.Builder
	for _, id := range f.Order {
		b := &f.Blocks[id]
		var parts []string
		list := func(title string, ids ...BlockID) {
			if len(ids) > 0 && ids[0] != None {
				for _, id := range ids {
					title += fmt.Sprintf(" b%d", id)
				}
				parts = append(parts, " "+title)
			}
		}
		list("from", b.Preds...)
		list("to", b.Succs...)
		list("loop", b.Loop)
		fmt.Fprintf(&out, "b%d:%s\n", id, strings.Join(parts, ","))
		for phi := b.FirstPhi; phi < b.PastPhi; phi++ {
			register := f.Defs[phi].Register
			fmt.Fprintf(&out, "\t%s = phi", f.formatDef(register, phi))
			for _, argument := range f.Arguments(phi) {
				out.WriteString(" " + f.formatDef(register, argument))
			}
			out.WriteByte('\n')
		}
		for at := b.First; at < b.Past; at++ {
			fmt.Fprintf(&out, "\t%s\n", f.formatInstruction(at))
		}
	}
	return out.String()
}

func (f *Func) formatInstruction(at InstrID) string {
	var before, after []string
	for _, o := range f.Operands(at) {
		switch text := f.formatOperand(&o); {
		case o.Slot == GuardSlot:
			before = append(before, "@"+text)
		case o.Is(Written):
			before = append(before, text, "=")
		default:
			after = append(after, text)
		}
	}
	return strings.Join(slices.Concat(before, []string{f.Opcode(at).Spelling.Text}, after), " ")
}

func (f *Func) formatOperand(o *Operand) string {
	text := "_"
	switch o.Kind {
	case IntegerOperand:
		return fmt.Sprint(o.Bits())
	case FloatOperand:
		return fmt.Sprintf("%#g", math.Float64frombits(uint64(o.Bits())))
	case RegisterOperand:
		text = f.formatDef(o.Register(), o.Def)
	case VariableOperand:
		text = f.Variables[o.id].Symbol.Name()
	case LabelOperand:
		text = f.Labels[o.id].Symbol.Name()
	case SpecialOperand:
		if text = "%other"; o.Special() < OtherPerThread {
			text = strings.TrimSuffix(followedSpecials[o.id].name+"."+followedSpecials[o.id].selector, ".")
		}
	default:
	}
	if o.Is(Negated) {
		text = "!" + text
	}
	if o.Offset != 0 {
		text += fmt.Sprintf("%+d", o.Offset)
	}
	return text
}

func (f *Func) formatDef(register RegisterID, def DefID) string {
	if def == Undefined {
		return f.RegisterName(register) + ".?"
	}
	return fmt.Sprintf("%s.%d", f.RegisterName(register), def)
}
