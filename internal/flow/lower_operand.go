package flow

import (
	"math"

	"github.com/ptx-lsp/ptx-lsp/syntax"
)

func (l *lowering) operand(n syntax.Node, slot uint8, flags operandFlags) {
	var o operand
	switch kind := n.Kind(); {
	case kind == syntax.Name:
		o = l.resolve(n, "")
	case kind == syntax.Selector:
		if o = l.resolve(n.First(), n.Text()); o.kind != specialOperand {
			flags |= partial
		}
	case n.IsConstant():
		o = constantOperand(n)
	case kind == syntax.Binary:
		o = l.resolve(n.First(), "")
		offset, ok := integerOf(n.First().Next())
		if o.offset = int32(offset); !ok || int64(o.offset) != offset {
			flags |= partial
		}
	case kind == syntax.Element && n.First().Next().IsConstant():
		o = l.resolve(n.First(), "")
		if !l.addIndex(&o, n.First().Next()) {
			flags = flags&^written | partial
		}
	default:
		l.parts(n, slot, flags)
		return
	}
	if o.kind == labelOperand {
		l.f.labels[o.id].used = true
	}
	o.slot, o.flags = slot, flags
	l.f.operandPool = append(l.f.operandPool, o)
}

// addIndex turns a variable into one of its elements, and reports whether it could.
func (l *lowering) addIndex(o *operand, index syntax.Node) bool {
	i, ok := integerOf(index)
	if o.kind != variableOperand || !ok || i != int64(int32(i)) {
		return false
	}
	offset := i * l.f.variables[o.id].stride
	o.offset = int32(offset)
	return int64(o.offset) == offset
}

func (l *lowering) parts(n syntax.Node, slot uint8, flags operandFlags) {
	switch kind := n.Kind(); {
	case kind == syntax.Pair:
		l.operand(n.First(), slot, flags)
		l.operand(n.First().Next(), slot, flags|second)
		return
	case kind == syntax.Unary && n.Operator() == "!":
		flags |= negated
	case kind == syntax.Address && !n.First().Next().Exists():
		flags &^= written
	case kind == syntax.Address || kind == syntax.Element:
		flags = flags&^written | partial
	default:
		flags |= partial
	}
	for part := n.First(); part.Exists(); part = part.Next() {
		l.operand(part, slot, flags)
	}
}

func constantOperand(n syntax.Node) operand {
	value, err := n.Constant()
	kind, bits := integerOperand, value.Int
	switch {
	case err != nil:
		return operand{}
	case value.IsFloat:
		kind, bits = floatOperand, int64(math.Float64bits(value.Float))
	}
	return operand{kind: kind, id: int32(bits >> 32), offset: int32(bits)}
}
