package eval

import "math"

// The hottest loops. They are variables so that a processor with vector instructions can replace them.
var (
	addRows      Func = func(out, in []*Row) { each2(out, in, func(a, b uint64) uint64 { return a + b }) }
	subtractRows Func = func(out, in []*Row) { each2(out, in, func(a, b uint64) uint64 { return a - b }) }
	andRows      Func = func(out, in []*Row) { each2(out, in, func(a, b uint64) uint64 { return a & b }) }
	orRows       Func = func(out, in []*Row) { each2(out, in, func(a, b uint64) uint64 { return a | b }) }
	xorRows      Func = func(out, in []*Row) { each2(out, in, func(a, b uint64) uint64 { return a ^ b }) }
	shiftLeft    Func = func(out, in []*Row) { each2(out, in, func(a, b uint64) uint64 { return a << word(b) }) }
	selectRows   Func = func(out, in []*Row) { each3(out, in, func(a, b, c uint64) uint64 { return pick(-(c & 1), a, b) }) }
	keepLowBit   Func = func(out, in []*Row) { each1(out, in, func(a uint64) uint64 { return a & 1 }) }

	// These read 32 bits of each factor, or of what they shift.
	multiplySigned      Func = func(out, in []*Row) { each2(out, in, func(a, b uint64) uint64 { return signed(a) * signed(b) }) }
	multiplyUnsigned    Func = func(out, in []*Row) { each2(out, in, func(a, b uint64) uint64 { return word(a) * word(b) }) }
	multiplyAddSigned   Func = func(out, in []*Row) { each3(out, in, func(a, b, c uint64) uint64 { return signed(a)*signed(b) + c }) }
	multiplyAddUnsigned Func = func(out, in []*Row) { each3(out, in, func(a, b, c uint64) uint64 { return word(a)*word(b) + c }) }
	shiftRightSigned    Func = func(out, in []*Row) { each2(out, in, func(a, b uint64) uint64 { return uint64(int32(a) >> word(b)) }) }
	shiftRightUnsigned  Func = func(out, in []*Row) { each2(out, in, func(a, b uint64) uint64 { return word(a) >> word(b) }) }

	addSingles Func = func(out, in []*Row) {
		each2(out, in, func(a, b uint64) uint64 { return singleBits(single(a) + single(b)) })
	}
	subtractSingles Func = func(out, in []*Row) {
		each2(out, in, func(a, b uint64) uint64 { return singleBits(single(a) - single(b)) })
	}
	multiplySingles Func = func(out, in []*Row) {
		each2(out, in, func(a, b uint64) uint64 { return singleBits(single(a) * single(b)) })
	}
	fmaSingles Func = fmaThroughDoubles

	// These compare the bits in mask, as unsigned numbers after an XOR with flip. opposite is 1 to negate the result.
	equalRows = func(d, a, b *Row, mask, opposite uint64) {
		for i := range d {
			d[i] = bit((a[i]^b[i])&mask == 0) ^ opposite
		}
	}
	lessRows = func(d, a, b *Row, mask, flip, opposite uint64) {
		for i := range d {
			d[i] = bit(a[i]&mask^flip < b[i]&mask^flip) ^ opposite
		}
	}
)

func single(bits uint64) float32 { return math.Float32frombits(uint32(bits)) }

// singleBits makes every NaN the canonical one.
func singleBits(x float32) uint64 {
	if x != x {
		return 0x7FFFFFFF
	}
	return uint64(math.Float32bits(x))
}
