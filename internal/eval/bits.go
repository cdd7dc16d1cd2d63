package eval

import (
	"math/bits"

	"github.com/ptx-lsp/ptx-lsp/internal/isa"
)

// notFound is the position that bfind and fns give if there is no such bit.
const notFound = 0xFFFFFFFF

// bitwise returns the lane of an instruction that works on bits and bytes, or nil.
func (s statement) bitwise() lane {
	t := integerOf(s.Types[0])
	all, amount := ones(t.width), s.amount()
	switch s.Action {
	case isa.DoAnd:
		return func(a, b, _, _ uint64) uint64 { return a & b & all }
	case isa.DoOr:
		return func(a, b, _, _ uint64) uint64 { return (a | b) & all }
	case isa.DoXor:
		return func(a, b, _, _ uint64) uint64 { return (a ^ b) & all }
	case isa.DoNot:
		return func(a, _, _, _ uint64) uint64 { return ^a & all }
	case isa.DoCnot:
		return func(a, _, _, _ uint64) uint64 { return bit(a&all == 0) }
	case isa.DoShl:
		return func(a, b, _, _ uint64) uint64 { return a << uint32(b) }
	case isa.DoShr:
		return func(a, b, _, _ uint64) uint64 { return t.shiftRight(a, uint(uint32(b))) }
	case isa.DoShfLeft:
		return func(a, b, c, _ uint64) uint64 { return join(a, b) << amount(c) >> 32 }
	case isa.DoShfRight:
		return func(a, b, c, _ uint64) uint64 { return join(a, b) >> amount(c) }
	case isa.DoPopc:
		return func(a, _, _, _ uint64) uint64 { return uint64(bits.OnesCount64(a & all)) }
	case isa.DoClz:
		return func(a, _, _, _ uint64) uint64 { return uint64(t.width) - uint64(bits.Len64(a&all)) }
	case isa.DoBrev:
		return func(a, _, _, _ uint64) uint64 { return bits.Reverse64(a) >> (64 - t.width) }
	case isa.DoBfind:
		return t.highestBit(s.Has("shiftamt"))
	case isa.DoFns:
		return nthBit
	case isa.DoBfe:
		return func(a, start, length, _ uint64) uint64 {
			return t.field(t.shiftRight(a, uint(uint8(start))), uint(uint8(length)))
		}
	case isa.DoBfi:
		return func(a, b, start, length uint64) uint64 {
			field := ones(uint(uint8(length))) << uint8(start)
			return b&^field | a<<uint8(start)&field
		}
	case isa.DoSzext:
		return func(a, length, _, _ uint64) uint64 { return t.field(a, amount(length)) }
	case isa.DoBmsk:
		return func(start, length, _, _ uint64) uint64 { return ones(amount(length)) << amount(start) }
	case isa.DoPrmt:
		selector := s.PermuteSelector()
		return func(a, b, c, _ uint64) uint64 { return permute(join(a, b), selector(c)) }
	default:
		return nil
	}
}

// amount returns the function that reads a number of bits by .clamp or .wrap.
func (s statement) amount() func(uint64) uint {
	if s.Has("wrap") {
		return func(n uint64) uint { return uint(n & 31) }
	}
	return func(n uint64) uint { return uint(min(uint32(n), 32)) }
}

// join puts two words together.
func join(low, high uint64) uint64 { return low&ones(32) | high<<32 }

func (t integer) shiftRight(a uint64, n uint) uint64 {
	if t.signed {
		return uint64(t.value(a) >> n)
	}
	return t.extend(a) >> n
}

// field extends the low bits of a.
func (t integer) field(a uint64, length uint) uint64 {
	if length == 0 {
		return 0
	}
	return integer{min(length, t.width), t.signed}.extend(a)
}

func (t integer) highestBit(fromTop bool) lane {
	return func(a, _, _, _ uint64) uint64 {
		if t.less(a, 0) {
			a = ^a
		}
		switch length := uint64(bits.Len64(t.extend(a))); {
		case length == 0:
			return notFound
		case fromTop:
			return uint64(t.width) - length
		default:
			return length - 1
		}
	}
}

func nthBit(mask, base, offset, _ uint64) uint64 {
	n, step := int64(int32(offset)), uint32(1)
	if n < 0 {
		n, step = -n, ^uint32(0)
	}
	for place := uint32(base); place < 32; place += step {
		if mask>>place&1 != 0 {
			if n--; n <= 0 {
				return uint64(place)
			}
		} else if n == 0 {
			break
		}
	}
	return notFound
}

func permute(bytes uint64, selector uint16) uint64 {
	// The top bit of a nibble turns a shift by 0 into one by 7, which spreads the sign.
	byteBy := func(nibble uint16) uint64 { return uint64(uint8(int8(bytes>>(nibble&7*8)) >> (nibble >> 3 & 1 * 7))) }
	return byteBy(selector) | byteBy(selector>>4)<<8 | byteBy(selector>>8)<<16 | byteBy(selector>>12)<<24
}

func (s statement) lop3() Func {
	combine := s.combiner()
	return func(out, in []*Row) {
		var entries [8]uint64
		for n := range entries {
			entries[n] = -(in[3][0] >> n & 1) // The table is a constant.
		}
		for i := range out[0] {
			a, b, c := in[0][i], in[1][i], in[2][i]
			byC := func(n int) uint64 { return pick(c, entries[n+1], entries[n]) }
			d := pick(a, pick(b, byC(6), byC(4)), pick(b, byC(2), byC(0)))
			if len(out) > 1 {
				out[1][i] = combine.apply(uint32(d) != 0, in[4][i])
			}
			out[0][i] = d
		}
	}
}

// pick takes the bits of a where mask has ones, and those of b elsewhere.
func pick(mask, a, b uint64) uint64 { return b ^ (a^b)&mask }
