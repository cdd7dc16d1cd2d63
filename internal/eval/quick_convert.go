package eval

import (
	"math"

	"github.com/ptx-lsp/ptx-lsp/internal/float"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
)

func (s statement) quickConvert(to, from isa.Type) Func {
	if to.IsInteger() && from.IsInteger() {
		return quickResize(integerOf(to), integerOf(from))
	}
	if mode, _ := choose(s.Match, modes); mode != float.Nearest || s.Has("rs") || s.Has("relu") || s.Has("satfinite") || s.Has("pzo") || s.Has("ftz") {
		return nil
	}
	type pair [2]isa.Type
	switch (pair{to, from}) {
	case pair{isa.F32, isa.S32}:
		return func(out, in []*Row) {
			each1(out, in, func(a uint64) uint64 { return uint64(math.Float32bits(float32(int32(a)))) })
		}
	case pair{isa.F32, isa.U32}:
		return func(out, in []*Row) {
			each1(out, in, func(a uint64) uint64 { return uint64(math.Float32bits(float32(uint32(a)))) })
		}
	case pair{isa.S32, isa.F32}:
		if !s.Has("rzi") {
			return nil
		}
		return func(out, in []*Row) { each1(out, in, truncate) }
	case pair{isa.F32, isa.F64}:
		return func(out, in []*Row) {
			each1(out, in, func(a uint64) uint64 { return singleBits(float32(double(a))) })
		}
	case pair{isa.F64, isa.F32}:
		return func(out, in []*Row) {
			each1(out, in, func(a uint64) uint64 { return math.Float64bits(float64(single(a))) })
		}
	case pair{isa.F32, isa.F16}:
		return hot.fromHalves
	case pair{isa.F32, isa.BF16}:
		return func(out, in []*Row) { each1(out, in, func(a uint64) uint64 { return singleBits(single(a << 16)) }) }
	case pair{isa.F16, isa.F32}:
		return hot.toHalves
	case pair{isa.BF16, isa.F32}:
		return func(out, in []*Row) { each1(out, in, toBfloat) }
	case pair{isa.F16x2, isa.F32}:
		return func(out, in []*Row) { each2(out, in, func(a, b uint64) uint64 { return toHalf(a)<<16 | toHalf(b) }) }
	case pair{isa.BF16x2, isa.F32}:
		return func(out, in []*Row) {
			each2(out, in, func(a, b uint64) uint64 { return toBfloat(a)<<16 | toBfloat(b) })
		}
	default:
		return nil
	}
}

func quickResize(to, from integer) Func {
	narrower := from
	if to.width <= from.width {
		narrower = to
	}
	if narrower.width == 32 {
		return forWords(narrower, hot.extendSigned, hot.extendUnsigned)
	}
	// Flipping the sign bit and subtracting it extends the sign, and does nothing if there is none.
	kept, sign, all := ones(narrower.width), bit(narrower.signed)<<(narrower.width-1), to.extend(ones(64))
	return func(out, in []*Row) { each1(out, in, func(a uint64) uint64 { return (a&kept ^ sign - sign) & all }) }
}

func truncate(a uint64) uint64 {
	x := float64(single(a))
	if math.IsNaN(x) {
		return 0
	}
	return uint64(int64(min(max(x, math.MinInt32), math.MaxInt32)))
}

func toHalf(a uint64) uint64 {
	size := a & (1<<31 - 1)
	switch {
	case size > 0x7F800000:
		return 0x7FFF
	case size < 0x38800000: // A subnormal half has the step of a single near 0.5.
		size = uint64(math.Float32bits(single(size)+0.5)) - 0x3F000000
	default:
		size = min((size-0x38000000+0xFFF+size>>13&1)>>13, 0x7C00)
	}
	return a>>16&0x8000 | size
}

func toBfloat(a uint64) uint64 {
	if a&(1<<31-1) > 0x7F800000 {
		return 0x7FFF
	}
	return word(a+0x7FFF+a>>16&1) >> 16
}
