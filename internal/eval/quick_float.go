package eval

import (
	"math"

	"github.com/ptx-lsp/ptx-lsp/internal/float"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
)

func (s statement) quickFloat(t isa.Type) Func {
	mode, _ := choose(s.Match, modes)
	switch {
	case mode != float.Nearest:
		return nil
	case t == isa.F64:
		return s.quickDouble()
	case t != isa.F32:
		return nil
	}
	f := s.quickSingle()
	if f == nil || !s.Has("ftz") {
		return f
	}
	// Subnormal sources are rare, so they take the long way.
	plain, flushesResult := s.plain(), s.Action != isa.DoSetp
	return func(out, in []*Row) {
		for _, row := range in {
			if hasSubnormal(row) {
				plain(out, in)
				return
			}
		}
		if f(out, in); flushesResult && hasSubnormal(out[0]) {
			each1(out, out, float.F32.Flush)
		}
	}
}

var hasSubnormal = func(row *Row) bool {
	smallest := uint32(math.MaxUint32)
	for _, bits := range row {
		smallest = min(smallest, uint32(bits)<<1-1) // This drops the sign, and makes zero the largest.
	}
	return smallest < 1<<24-1
}

func (s statement) quickSingle() Func {
	switch s.Action {
	case isa.DoAdd:
		return addSingles
	case isa.DoSub:
		return subtractSingles
	case isa.DoMul:
		return multiplySingles
	case isa.DoFma:
		return fmaSingles
	case isa.DoDiv, isa.DoDivFull:
		if s.Has("approx") {
			return nil
		}
		return func(out, in []*Row) {
			each2(out, in, func(a, b uint64) uint64 { return singleBits(single(a) / single(b)) })
		}
	case isa.DoRcp:
		return func(out, in []*Row) { each1(out, in, func(a uint64) uint64 { return singleBits(1 / single(a)) }) }
	case isa.DoNeg:
		return func(out, in []*Row) { each1(out, in, func(a uint64) uint64 { return a ^ 1<<31 }) }
	case isa.DoAbs:
		return func(out, in []*Row) { each1(out, in, func(a uint64) uint64 { return a &^ (1 << 31) }) }
	case isa.DoMin, isa.DoMax:
		if len(s.layout) > 3 || s.Has("NaN") || s.Has("abs") {
			return nil
		}
		flip := uint32(bit(s.Action == isa.DoMax)) << 31
		return func(out, in []*Row) {
			each2(out, in, func(a, b uint64) uint64 { return smaller(uint32(a)^flip, uint32(b)^flip, flip) })
		}
	case isa.DoSetp:
		if r, ok := s.plainRelation(); ok {
			return func(out, in []*Row) {
				each2(out, in, func(a, b uint64) uint64 { return bit(holds(r, single(a), single(b))) })
			}
		}
	}
	return nil
}

// smaller returns the smaller of two singles, with its sign flipped if asked. It overlooks a NaN.
func smaller(a, b, flip uint32) uint64 {
	x, y := math.Float32frombits(a), math.Float32frombits(b)
	if x != x {
		x = y
	} else if y == y {
		x = min(x, y)
	}
	return singleBits(math.Float32frombits(math.Float32bits(x) ^ flip))
}

// fmaThroughDoubles rounds twice, which is wrong only if the first rounding ends on a tie of the second.
func fmaThroughDoubles(out, in []*Row) {
	each3(out, in, func(a, b, c uint64) uint64 {
		x, y, z := float64(single(a)), float64(single(b)), float64(single(c))
		sum := float64(x*y) + z
		bits := math.Float64bits(sum)
		const dropped, smallestNormal = 1<<29 - 1, (1023 - 126) << 52
		if bits&dropped == dropped/2+1 || bits<<1-1 < smallestNormal<<1 {
			return float.F32.FMA(x, y, z, float.Nearest)
		}
		return singleBits(float32(sum))
	})
}

func (s statement) quickDouble() Func {
	double := math.Float64frombits
	// Which NaN comes out depends on the host, so a NaN takes the long way.
	settle := func(x float64, plain lane, a, b, c uint64) uint64 {
		if x != x {
			return plain(a, b, c, 0)
		}
		return math.Float64bits(x)
	}
	switch plain := s.floating(); s.Action {
	case isa.DoAdd:
		return func(out, in []*Row) {
			each2(out, in, func(a, b uint64) uint64 { return settle(double(a)+double(b), plain, a, b, 0) })
		}
	case isa.DoSub:
		return func(out, in []*Row) {
			each2(out, in, func(a, b uint64) uint64 { return settle(double(a)-double(b), plain, a, b, 0) })
		}
	case isa.DoMul:
		return func(out, in []*Row) {
			each2(out, in, func(a, b uint64) uint64 { return settle(double(a)*double(b), plain, a, b, 0) })
		}
	case isa.DoFma:
		return func(out, in []*Row) {
			each3(out, in, func(a, b, c uint64) uint64 { return settle(math.FMA(double(a), double(b), double(c)), plain, a, b, c) })
		}
	default:
		return nil
	}
}

func (s statement) quickConvert(to, from isa.Type) Func {
	if to.IsInteger() && from.IsInteger() {
		return quickResize(integerOf(to), integerOf(from))
	}
	if mode, _ := choose(s.Match, modes); mode != float.Nearest || s.Has("rs") || s.Has("relu") || s.Has("satfinite") || s.Has("pzo") || s.Has("ftz") {
		return nil
	}
	switch [2]isa.Type{to, from} {
	case [2]isa.Type{isa.F32, isa.S32}:
		return func(out, in []*Row) {
			each1(out, in, func(a uint64) uint64 { return uint64(math.Float32bits(float32(int32(a)))) })
		}
	case [2]isa.Type{isa.F32, isa.U32}:
		return func(out, in []*Row) {
			each1(out, in, func(a uint64) uint64 { return uint64(math.Float32bits(float32(uint32(a)))) })
		}
	case [2]isa.Type{isa.F32, isa.F16}:
		table := (*[1 << 16]float32)(float.F16.Table())
		return func(out, in []*Row) { each1(out, in, func(a uint64) uint64 { return singleBits(table[uint16(a)]) }) }
	case [2]isa.Type{isa.F32, isa.BF16}:
		return func(out, in []*Row) { each1(out, in, func(a uint64) uint64 { return singleBits(single(a << 16)) }) }
	case [2]isa.Type{isa.F16, isa.F32}:
		return func(out, in []*Row) { each1(out, in, func(a uint64) uint64 { return toHalf(a) }) }
	case [2]isa.Type{isa.BF16, isa.F32}:
		return func(out, in []*Row) { each1(out, in, func(a uint64) uint64 { return toBfloat(a) }) }
	case [2]isa.Type{isa.F16x2, isa.F32}:
		return func(out, in []*Row) { each2(out, in, func(a, b uint64) uint64 { return toHalf(a)<<16 | toHalf(b) }) }
	case [2]isa.Type{isa.BF16x2, isa.F32}:
		return func(out, in []*Row) {
			each2(out, in, func(a, b uint64) uint64 { return toBfloat(a)<<16 | toBfloat(b) })
		}
	default:
		return nil
	}
}

func quickResize(to, from integer) Func {
	// Flipping the sign bit and subtracting it extends the sign, and does nothing if the bit is zero.
	narrower := from
	if to.width <= from.width {
		narrower = to
	}
	kept, sign, all := ones(narrower.width), bit(narrower.signed)<<(narrower.width-1), to.extend(ones(64))
	return func(out, in []*Row) { each1(out, in, func(a uint64) uint64 { return (a&kept ^ sign - sign) & all }) }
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
