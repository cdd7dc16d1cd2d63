package eval

import "github.com/ptx-lsp/ptx-lsp/internal/isa"

// quick returns a loop without calls for a common form, or nil.
func (s statement) quick() Func {
	if len(s.Types) == 0 || s.Effects != 0 || s.Has("sat") {
		return nil
	}
	t := s.Types[0]
	switch count, _ := elements(t); {
	case s.Action == isa.DoMov:
		return s.quickMove()
	case s.Action == isa.DoSelp:
		return hot.choose
	case s.Action == isa.DoCvt:
		return s.quickConvert(t, s.Types[1])
	case len(s.Types) > 1:
		return nil
	case isFloat(t):
		return s.quickFloat(t)
	case count > 1:
		return nil
	default:
		return s.quickInteger(integerOf(t))
	}
}

func (s statement) quickMove() Func {
	to, from := s.shape(0).Count, s.shape(1).Count
	width := uint(s.Types[0].Bits())
	half := width / 2 & 63
	switch {
	case s.Vector > 1 || width > 64:
		return nil
	case width == 1:
		return hot.lowBit
	case to == 0 && from == 0:
		return func(out, in []*Row) { *out[0] = *in[0] }
	case to == 0 && from == 2:
		low := ones(half)
		return func(out, in []*Row) { each2(out, in, func(a, b uint64) uint64 { return a&low | b<<(half&63) }) }
	case to == 2 && from == 0:
		return func(out, in []*Row) {
			low, high := out[0], out[1]
			for i, a := range in[0] {
				low[i], high[i] = a, a>>(half&63)
			}
		}
	default:
		return nil
	}
}

func (s statement) quickInteger(t integer) Func {
	unused := 64 - t.width
	switch s.Action {
	case isa.DoAdd:
		return hot.add
	case isa.DoSub:
		return hot.subtract
	case isa.DoMulLo:
		if t.width <= 32 {
			return hot.multiplyUnsigned
		}
		return func(out, in []*Row) { each2(out, in, func(a, b uint64) uint64 { return a * b }) }
	case isa.DoMadLo:
		if t.width <= 32 {
			return hot.multiplyAddUnsigned
		}
		return func(out, in []*Row) { each3(out, in, func(a, b, c uint64) uint64 { return a*b + c }) }
	case isa.DoMulWide:
		return forWords(t, hot.multiplySigned, hot.multiplyUnsigned)
	case isa.DoMadWide:
		return forWords(t, hot.multiplyAddSigned, hot.multiplyAddUnsigned)
	case isa.DoMulHi:
		return forWords(t,
			func(out, in []*Row) { each2(out, in, func(a, b uint64) uint64 { return signed(a) * signed(b) >> 32 }) },
			func(out, in []*Row) { each2(out, in, func(a, b uint64) uint64 { return word(a) * word(b) >> 32 }) })
	case isa.DoNeg:
		return func(out, in []*Row) { each1(out, in, func(a uint64) uint64 { return -a }) }
	case isa.DoMin, isa.DoMax:
		if s.Has("relu") {
			return nil
		}
		flip := t.key(0) ^ -bit(s.Action == isa.DoMax)
		return func(out, in []*Row) {
			each2(out, in, func(a, b uint64) uint64 {
				return (min(a<<(unused&63)^flip, b<<(unused&63)^flip) ^ flip) >> (unused & 63)
			})
		}
	case isa.DoAnd:
		return quickLogic(hot.and, t)
	case isa.DoOr:
		return quickLogic(hot.or, t)
	case isa.DoXor:
		return quickLogic(hot.xor, t)
	case isa.DoNot:
		all := ones(t.width)
		return func(out, in []*Row) { each1(out, in, func(a uint64) uint64 { return ^a & all }) }
	case isa.DoShl:
		return hot.shiftLeft
	case isa.DoShr:
		if t.width == 32 {
			return forWords(t, hot.shiftRightSigned, hot.shiftRightUnsigned)
		}
		return func(out, in []*Row) {
			each2(out, in, func(a, b uint64) uint64 { return t.shiftRight(a, uint(word(b))) })
		}
	case isa.DoSetp:
		return s.quickSetp(t)
	default:
		return nil
	}
}

// forWords chooses between the loops for .s32 and for the other 32-bit types.
func forWords(t integer, signed, unsigned Func) Func {
	switch {
	case t.width != 32:
		return nil
	case t.signed:
		return signed
	default:
		return unsigned
	}
}

func quickLogic(wide Func, t integer) Func {
	if t.width > 1 {
		return wide
	}
	return func(out, in []*Row) {
		wide(out, in)
		hot.lowBit(out, out)
	}
}

// plainRelation returns what a setp tests, if it does nothing more.
func (s statement) plainRelation() (isa.Relation, bool) {
	r := s.Comparison().Relation
	return r, s.shape(0).Count == 0 && len(s.layout) == 3
}

func (s statement) quickSetp(t integer) Func {
	r, ok := s.plainRelation()
	if !ok {
		return nil
	}
	// Three of the six relations are the opposites of the others.
	opposite := bit(r == isa.Less|isa.Greater || r == isa.Less|isa.Equal || r == isa.Greater|isa.Equal)
	if opposite != 0 {
		r ^= isa.Less | isa.Equal | isa.Greater
	}
	all, flip := ones(t.width), bit(t.signed)<<(t.width-1)
	switch r {
	case isa.Equal:
		return func(out, in []*Row) { hot.equal(out[0], in[0], in[1], all, flip, opposite) }
	case isa.Less:
		return func(out, in []*Row) { hot.less(out[0], in[0], in[1], all, flip, opposite) }
	default:
		return func(out, in []*Row) { hot.less(out[0], in[1], in[0], all, flip, opposite) }
	}
}
