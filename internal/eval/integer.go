package eval

import (
	"math/bits"

	"github.com/ptx-lsp/ptx-lsp/internal/isa"
)

// arithmetic returns the lane of an instruction of integer arithmetic, or nil.
func (s statement) arithmetic() lane {
	typ := s.Types[0]
	return perElement(s.scalarArithmetic(integerOf(typ)), typ, typ, typ)
}

func (s statement) scalarArithmetic(t integer) lane {
	switch s.Action {
	case isa.DoAdd, isa.DoSub:
		sign := 1 - 2*int64(bit(s.Action == isa.DoSub))
		if s.Has("sat") {
			return func(a, b, _, _ uint64) uint64 { return t.clamp(t.value(a) + sign*t.value(b)) }
		}
		return func(a, b, _, _ uint64) uint64 { return a + uint64(sign)*b }
	case isa.DoMulLo, isa.DoMulHi, isa.DoMulWide, isa.DoMul24Lo, isa.DoMul24Hi:
		return s.product(t)
	case isa.DoMadLo, isa.DoMadHi, isa.DoMadWide, isa.DoMad24Lo, isa.DoMad24Hi:
		product := s.product(t)
		if s.Has("sat") {
			return func(a, b, c, _ uint64) uint64 { return t.clamp(t.value(product(a, b, 0, 0)) + t.value(c)) }
		}
		return func(a, b, c, _ uint64) uint64 { return product(a, b, 0, 0) + c }
	case isa.DoClmadLo, isa.DoClmadHi:
		return carryless(s.Action == isa.DoClmadHi)
	case isa.DoSad:
		return func(a, b, c, _ uint64) uint64 {
			if t.less(a, b) {
				return c + b - a
			}
			return c + a - b
		}
	case isa.DoDiv:
		return func(a, b, _, _ uint64) uint64 { quotient, _ := t.divide(a, b); return quotient }
	case isa.DoRem:
		return func(a, b, _, _ uint64) uint64 { _, remainder := t.divide(a, b); return remainder }
	case isa.DoAbs:
		return func(a, _, _, _ uint64) uint64 { return uint64(max(t.value(a), -t.value(a))) }
	case isa.DoNeg:
		return func(a, _, _, _ uint64) uint64 { return -a }
	case isa.DoMin, isa.DoMax:
		return t.extreme(s.Action == isa.DoMax, s.Has("relu"))
	case isa.DoDp4a:
		return s.dotProduct(4, 0)
	case isa.DoDp2aLo:
		return s.dotProduct(2, 0)
	case isa.DoDp2aHi:
		return s.dotProduct(2, 2)
	default:
		return nil
	}
}

// product returns the part of a * b that a multiplication keeps.
func (s statement) product(t integer) lane {
	var dropped uint
	switch s.Action {
	case isa.DoMulHi, isa.DoMadHi, isa.DoMadCarryHi:
		dropped = t.width
	case isa.DoMul24Lo, isa.DoMad24Lo:
		t.width = 24
	case isa.DoMul24Hi, isa.DoMad24Hi:
		t.width, dropped = 24, 16
	}
	if dropped < 64 {
		return func(a, b, _, _ uint64) uint64 { return t.extend(a) * t.extend(b) >> dropped }
	}
	return func(a, b, _, _ uint64) uint64 {
		high, _ := bits.Mul64(a, b)
		if t.signed {
			high -= a>>63*b + b>>63*a
		}
		return high
	}
}

// divide gives all ones for a division by zero, like the code that ptxas emits.
func (t integer) divide(a, b uint64) (quotient, remainder uint64) {
	switch a, b = t.extend(a), t.extend(b); {
	case b == 0:
		return ones(64), ones(64)
	case t.signed:
		return uint64(int64(a) / int64(b)), uint64(int64(a) % int64(b))
	default:
		return a / b, a % b
	}
}

func (t integer) extreme(larger, relu bool) lane {
	return func(a, b, _, _ uint64) uint64 {
		if t.less(a, b) == larger {
			a = b
		}
		if relu && t.less(a, 0) {
			return 0
		}
		return a
	}
}

// dotProduct multiplies the n parts of a by as many bytes of b, from the given one on.
func (s statement) dotProduct(n, first uint) lane {
	left, right := integerOf(s.Types[0]), integerOf(s.Types[1])
	left.width, right.width = 32/n, 8
	return func(a, b, c, _ uint64) uint64 {
		for i := range n {
			c += left.extend(a>>(i*left.width)) * right.extend(b>>(8*(first+i)))
		}
		return c
	}
}

func carryless(keepsHigh bool) lane {
	return func(a, b, c, _ uint64) uint64 {
		for ; b != 0; b &= b - 1 {
			if place := bits.TrailingZeros64(b); keepsHigh {
				c ^= a >> (64 - place)
			} else {
				c ^= a << place
			}
		}
		return c
	}
}

// withCarry defines the instructions that read or write the carry flag.
//
// A GPU subtracts by adding the complement, so its flag is set when there is no borrow. The manual says the
// opposite, which shows only in a chain that mixes the two: after sub.cc.u32 d, 0, 1, addc.u32 d, 0, 0 gives 0.
func (s statement) withCarry() Func {
	t := integerOf(s.Types[0])
	reads, writes := s.Effects.Has(isa.CarryIn), s.Effects.Has(isa.CarryOut)
	subtracts := bit(s.Action == isa.DoSub || s.Action == isa.DoSubCarry)
	first, second := lane(func(a, _, _, _ uint64) uint64 { return a }), 1
	multiplies := len(s.layout) == 4
	if multiplies {
		first, second = s.product(t), 2
	}
	saturates := s.Has("sat") && !multiplies // ptxas compiles madc.hi.sat as madc.hi.
	return func(out, in []*Row) {
		for i := range out[0] {
			x, y, carry := first(in[0][i], in[1][i], 0, 0), in[second][i]^-subtracts, subtracts
			if reads {
				carry = in[len(in)-1][i] & 1
			}
			sum, carried := bits.Add64(x&ones(t.width), y&ones(t.width), carry)
			carried |= sum >> t.width
			if saturates {
				sum = t.clamp(t.value(x) + t.value(y) + int64(carry))
			}
			out[0][i] = sum
			if writes {
				out[1][i] = carried
			}
		}
	}
}
