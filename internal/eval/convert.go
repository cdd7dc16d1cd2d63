package eval

import (
	"math"
	"math/bits"

	"github.com/ptx-lsp/ptx-lsp/internal/float"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
)

// convert defines cvt.
func (s statement) convert() Func {
	to, from := s.Types[0], s.Types[1]
	switch count, _ := elements(to); {
	case count > 1:
		return s.convertPacked(to, from)
	case to.IsInteger() && from.IsInteger():
		return perLane(resize(integerOf(to), integerOf(from), s.Has("sat")))
	case to.IsInteger():
		return perLane(s.floatToInteger(integerOf(to), s.source(from)))
	case from.IsInteger():
		return perLane(integerToFloat(s.result(to), integerOf(from)))
	default:
		return perLane(s.floatToFloat(s.result(to), s.source(from)))
	}
}

func resize(to, from integer, saturates bool) lane {
	switch {
	case !saturates:
		return func(a, _, _, _ uint64) uint64 { return to.extend(from.extend(a)) }
	case from.signed:
		return func(a, _, _, _ uint64) uint64 { return to.clamp(from.value(a)) }
	default:
		return func(a, _, _, _ uint64) uint64 { return min(from.extend(a), to.largest()) }
	}
}

var integerModes = []choice[float.Mode]{{"rni", float.Nearest}, {"rzi", float.TowardZero}, {"rmi", float.Down}, {"rpi", float.Up}}

func (s statement) floatToInteger(to integer, from source) lane {
	mode, _ := choose(s.Match, integerModes)
	var forNaN uint64
	if from.Format == float.F64 || to.width == 64 {
		forNaN = to.extend(1 << (to.width - 1))
	}
	return func(a, _, _, _ uint64) uint64 {
		// Go leaves open what a conversion out of range gives.
		switch x := float.RoundToInteger(from.value(a), mode); {
		case math.IsNaN(x):
			return forNaN
		case x >= float64(to.largest()):
			return to.largest()
		case x < 0:
			return uint64(int64(max(x, float64(to.smallest()))))
		default:
			return uint64(x)
		}
	}
}

func integerToFloat(to *result, from integer) lane {
	return func(a, _, _, _ uint64) uint64 {
		size, negative := from.extend(a), from.less(a, 0)
		if negative {
			size = -size
		}
		return to.finish(to.FromInteger(size, negative, to.mode))
	}
}

func (s statement) floatToFloat(to *result, from source) lane {
	if mode, ok := choose(s.Match, integerModes); ok {
		return func(a, _, _, _ uint64) uint64 { return to.round(float.RoundToInteger(from.value(a), mode)) }
	}
	return func(a, _, _, _ uint64) uint64 { return to.round(from.value(a)) }
}

// convertPacked converts to a packed type, from a packed type or from as many scalars, the highest first.
// The row after these holds the scales or the random bits.
func (s statement) convertPacked(to, from isa.Type) Func {
	count, width := elements(to)
	packed, stride := elements(from)
	read, write := s.elementReader(from), s.elementWriter(to)
	scaleStride, scales := uint(8), s.Has("scaled::n2::ue8m0")
	if s.Has("scaled::n1::ue8m0") {
		scaleStride, scales = 0, true
	}
	return func(out, in []*Row) {
		for i := range out[0] {
			var d uint64
			last := in[len(in)-1][i]
			for n := range count {
				a := in[0][i] >> (n * stride)
				if packed == 1 {
					a = in[count-1-n][i]
				}
				x := read(a)
				if scales {
					if scale := float.UE8M0.Decode(last >> (n * scaleStride)); width > stride {
						x *= scale
					} else {
						x /= scale
					}
				}
				d |= write(x, last, n) << (n * width)
			}
			out[0][i] = d
		}
	}
}

// fixedPointOne is 1.0 in the format s2f6.
const fixedPointOne = 1 << 6

func (s statement) elementReader(t isa.Type) func(bits uint64) float64 {
	if t == isa.S2F6x2 {
		return func(bits uint64) float64 { return float64(int8(bits)) / fixedPointOne }
	}
	return source{float.Of(t), s.Has("scaled::n1::ue8m0")}.value
}

// elementWriter returns the function that rounds element n of a result.
func (s statement) elementWriter(t isa.Type) func(x float64, rbits uint64, n uint) uint64 {
	to := s.result(t)
	switch {
	case t == isa.S2F6x2:
		lowest := float64(math.MinInt8)
		if to.relu {
			lowest = 0
		}
		return func(x float64, _ uint64, _ uint) uint64 {
			if math.IsNaN(x) {
				return math.MaxInt8
			}
			return uint64(uint8(int8(min(max(math.RoundToEven(x*fixedPointOne), lowest), math.MaxInt8))))
		}
	case s.Has("rs"):
		return func(x float64, rbits uint64, n uint) uint64 {
			return to.finish(to.RoundStochastic(x, randomBits(t, rbits, n), to.mode))
		}
	default:
		return func(x float64, _ uint64, _ uint) uint64 { return to.round(x) }
	}
}

// randomBits returns those for element n of a result, at the top of a word.
//
// Of four elements, two share 16 bits, and the manual does not say how. We give them to one as they are and
// to the other in reverse, so each is rounded without bias.
func randomBits(t isa.Type, rbits uint64, n uint) uint64 {
	var shared uint16
	switch t {
	case isa.F16x2:
		return rbits >> (16 * n) << (64 - 13)
	case isa.BF16x2:
		return rbits >> (16 * n) << (64 - 16)
	case isa.E2M1x4:
		bytes := rbits >> (n / 2 * 8)
		shared = uint16(bytes&0xFF | bytes>>8&0xFF00)
	default:
		shared = uint16(rbits >> (n / 2 * 16))
	}
	if n%2 == 1 {
		shared = bits.Reverse16(shared)
	}
	return uint64(shared) << (64 - 16)
}

// convertAndPack defines cvt.pack.
func (s statement) convertAndPack() lane {
	to := integerOf(s.Types[0])
	part := func(x uint64) uint64 { return to.clamp(int64(int32(x))) & ones(to.width) }
	return func(a, b, c, _ uint64) uint64 { return ((c<<to.width|part(a))<<to.width | part(b)) & ones(32) }
}
