package eval

import (
	"math"

	"github.com/ptx-lsp/ptx-lsp/internal/float"
)

// loops holds the hottest loops, which a processor with vector instructions replaces.
type loops struct {
	add, subtract, and, or, xor, shiftLeft, choose, lowBit Func

	// These read 32 bits of each factor, and of what they shift or extend.
	multiplySigned, multiplyUnsigned, multiplyAddSigned, multiplyAddUnsigned Func
	shiftRightSigned, shiftRightUnsigned, extendSigned, extendUnsigned       Func

	addSingles, subtractSingles, multiplySingles, fmaSingles, toHalves, fromHalves Func
	addDoubles, subtractDoubles, multiplyDoubles, fmaDoubles                       Func

	// These compare the bits in mask, without a sign but after an XOR with flip. If opposite is 1, they negate the result.
	equal, less func(d, a, b *Row, mask, flip, opposite uint64)

	hasSubnormal func(singles *Row) bool

	// These are behind the methods of [Row].
	displace func(to, from *Row, offset, mask, stride uint64) (spread uint64, even bool)
	widen    func(to *Row, from *Words)
	narrow   func(to *Words, from *Row) (same uint32)
	lowBits  func(r *Row) uint32
}

// hot holds the best loops for this processor.
var hot = vectorLoops(portable)

var portable = loops{
	displace: displace, widen: widen, narrow: narrow, lowBits: lowBitsOf,

	add:       func(out, in []*Row) { each2(out, in, func(a, b uint64) uint64 { return a + b }) },
	subtract:  func(out, in []*Row) { each2(out, in, func(a, b uint64) uint64 { return a - b }) },
	and:       func(out, in []*Row) { each2(out, in, func(a, b uint64) uint64 { return a & b }) },
	or:        func(out, in []*Row) { each2(out, in, func(a, b uint64) uint64 { return a | b }) },
	xor:       func(out, in []*Row) { each2(out, in, func(a, b uint64) uint64 { return a ^ b }) },
	shiftLeft: func(out, in []*Row) { each2(out, in, func(a, b uint64) uint64 { return a << word(b) }) },
	choose:    func(out, in []*Row) { each3(out, in, func(a, b, c uint64) uint64 { return pick(-(c & 1), a, b) }) },
	lowBit:    func(out, in []*Row) { each1(out, in, func(a uint64) uint64 { return a & 1 }) },

	multiplySigned:      func(out, in []*Row) { each2(out, in, func(a, b uint64) uint64 { return signed(a) * signed(b) }) },
	multiplyUnsigned:    func(out, in []*Row) { each2(out, in, func(a, b uint64) uint64 { return word(a) * word(b) }) },
	multiplyAddSigned:   func(out, in []*Row) { each3(out, in, func(a, b, c uint64) uint64 { return signed(a)*signed(b) + c }) },
	multiplyAddUnsigned: func(out, in []*Row) { each3(out, in, func(a, b, c uint64) uint64 { return word(a)*word(b) + c }) },
	shiftRightSigned:    func(out, in []*Row) { each2(out, in, func(a, b uint64) uint64 { return uint64(int32(a) >> word(b)) }) },
	shiftRightUnsigned:  func(out, in []*Row) { each2(out, in, func(a, b uint64) uint64 { return word(a) >> word(b) }) },
	extendSigned:        func(out, in []*Row) { each1(out, in, signed) },
	extendUnsigned:      func(out, in []*Row) { each1(out, in, word) },

	addSingles: func(out, in []*Row) {
		each2(out, in, func(a, b uint64) uint64 { return singleBits(single(a) + single(b)) })
	},
	subtractSingles: func(out, in []*Row) {
		each2(out, in, func(a, b uint64) uint64 { return singleBits(single(a) - single(b)) })
	},
	multiplySingles: func(out, in []*Row) {
		each2(out, in, func(a, b uint64) uint64 { return singleBits(single(a) * single(b)) })
	},
	fmaSingles: func(out, in []*Row) {
		d, a, b, c := out[0], in[0], in[1], in[2]
		for i := range d {
			// Rounding twice is wrong only if the first time ends on a tie of the second.
			x, y, z := float64(single(a[i])), float64(single(b[i])), float64(single(c[i]))
			sum := float64(x*y) + z
			const dropped, smallestNormal = 1<<29 - 1, (1023 - 126) << 52
			if bits := math.Float64bits(sum); bits&dropped == dropped/2+1 || bits<<1-1 < smallestNormal<<1 {
				d[i] = float.F32.FMA(x, y, z, float.Nearest)
			} else {
				d[i] = singleBits(float32(sum))
			}
		}
	},
	toHalves: func(out, in []*Row) { each1(out, in, toHalf) },
	fromHalves: func(out, in []*Row) {
		table := halves(float.F16)
		each1(out, in, func(a uint64) uint64 { return singleBits(table[uint16(a)]) })
	},

	addDoubles: func(out, in []*Row) {
		each2(out, in, func(a, b uint64) uint64 { return doubleBits(double(a)+double(b), a, b, 0) })
	},
	subtractDoubles: func(out, in []*Row) {
		each2(out, in, func(a, b uint64) uint64 { return doubleBits(double(a)-double(b), a, b, 0) })
	},
	multiplyDoubles: func(out, in []*Row) {
		each2(out, in, func(a, b uint64) uint64 { return doubleBits(double(a)*double(b), a, b, 0) })
	},
	fmaDoubles: func(out, in []*Row) {
		each3(out, in, func(a, b, c uint64) uint64 { return doubleBits(math.FMA(double(a), double(b), double(c)), a, b, c) })
	},

	equal: func(d, a, b *Row, mask, _, opposite uint64) {
		for i := range d {
			d[i] = bit((a[i]^b[i])&mask == 0) ^ opposite
		}
	},
	less: func(d, a, b *Row, mask, flip, opposite uint64) {
		for i := range d {
			d[i] = bit(a[i]&mask^flip < b[i]&mask^flip) ^ opposite
		}
	},

	hasSubnormal: func(singles *Row) bool {
		smallest := uint32(math.MaxUint32)
		for _, bits := range singles {
			smallest = min(smallest, uint32(bits)<<1-1) // This drops the sign, and makes zero the largest.
		}
		return smallest < 1<<24-1
	},
}

// The compiler inlines these three together with their operation, which gives each caller a loop of its own.

func each1(out, in []*Row, op func(a uint64) uint64) {
	d, a := out[0], in[0]
	for i := range d {
		d[i] = op(a[i])
	}
}

func each2(out, in []*Row, op func(a, b uint64) uint64) {
	d, a, b := out[0], in[0], in[1]
	for i := range d {
		d[i] = op(a[i], b[i])
	}
}

func each3(out, in []*Row, op func(a, b, c uint64) uint64) {
	d, a, b, c := out[0], in[0], in[1], in[2]
	for i := range d {
		d[i] = op(a[i], b[i], c[i])
	}
}

func word(x uint64) uint64 { return uint64(uint32(x)) }

func signed(x uint64) uint64 { return uint64(int32(x)) }
