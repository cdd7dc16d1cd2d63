package eval

import (
	"math"
	"sync"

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
	case t == isa.F32x2:
		return s.quickPair()
	case float.Of(t).Sign() == 1<<15:
		return s.quickHalves(t)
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
			if hot.hasSubnormal(row) {
				plain(out, in)
				return
			}
		}
		if f(out, in); flushesResult && hot.hasSubnormal(out[0]) {
			each1(out, out, float.F32.Flush)
		}
	}
}

func single(bits uint64) float32 { return math.Float32frombits(uint32(bits)) }

// singleBits makes every NaN the canonical one.
func singleBits(x float32) uint64 {
	if x != x {
		return 0x7FFFFFFF
	}
	return uint64(math.Float32bits(x))
}

func (s statement) quickSingle() Func {
	switch s.Action {
	case isa.DoAdd:
		return hot.addSingles
	case isa.DoSub:
		return hot.subtractSingles
	case isa.DoMul:
		return hot.multiplySingles
	case isa.DoFma:
		return hot.fmaSingles
	case isa.DoDiv, isa.DoDivFull:
		if s.Has("approx") {
			return func(out, in []*Row) {
				each2(out, in, func(a, b uint64) uint64 { return singleBits(single(a) / float32(coarseDivisor(float64(single(b))))) })
			}
		}
		return func(out, in []*Row) {
			each2(out, in, func(a, b uint64) uint64 { return singleBits(single(a) / single(b)) })
		}
	case isa.DoRcp:
		return func(out, in []*Row) { each1(out, in, func(a uint64) uint64 { return singleBits(1 / single(a)) }) }
	case isa.DoSqrt, isa.DoRsqrt, isa.DoSin, isa.DoCos, isa.DoLg2, isa.DoEx2, isa.DoTanh:
		function := functions[s.Action]
		return func(out, in []*Row) {
			// In one loop, each lane's conversion would wait for the register that holds the last lane's result.
			each1(out, in, func(a uint64) uint64 { return math.Float64bits(float64(single(a))) })
			each1(out, out, func(a uint64) uint64 { return math.Float64bits(function(double(a))) })
			each1(out, out, func(a uint64) uint64 { return singleBits(float32(double(a))) })
		}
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

// quickPair runs the loop for singles on each half of an .f32x2.
func (s statement) quickPair() Func {
	f := s.quickSingle()
	if f == nil || s.Has("ftz") {
		return nil
	}
	return func(out, in []*Row) {
		rows := borrow(len(in))
		defer scratch.Put(rows)
		high := (*rows)[:len(in)]
		for i := range in {
			each1(high[i:], in[i:], func(a uint64) uint64 { return a >> 32 })
		}
		f(high[:1], high)
		f(out, in)
		for i, low := range out[0] {
			out[0][i] = join(low, high[0][i])
		}
	}
}

// quickHalves computes a sum, product or fma of .f16 or .bf16 as a single.
func (s statement) quickHalves(t isa.Type) Func {
	if s.Has("ftz") || s.Has("relu") || s.Has("oob") {
		return nil
	}
	// Each is a*b + c. The places 3 and up are those of the constants.
	const one, minusOne, minusZero = 3, 4, 5
	var places [3]int
	switch s.Action {
	case isa.DoAdd:
		places = [3]int{1, one, 0}
	case isa.DoSub:
		places = [3]int{1, minusOne, 0}
	case isa.DoMul:
		places = [3]int{0, 1, minusZero}
	case isa.DoFma:
		places = [3]int{0, 1, 2}
	default:
		return nil
	}
	format, bits := float.Of(t), uint(t.Bits())
	table := halves(format)
	return func(out, in []*Row) {
		d, a, b, c := out[0], in[0], in[1], in[len(in)-1]
		terms := [...]float32{one: 1, minusOne: -1, minusZero: single(1 << 31)}
		for i := range d {
			var packed uint64
			for at := uint(0); at < bits; at += 16 {
				terms[0], terms[1], terms[2] = table[uint16(a[i]>>at)], table[uint16(b[i]>>at)], table[uint16(c[i]>>at)]
				product, addend := float64(float64(terms[places[0]])*float64(terms[places[1]])), float64(terms[places[2]])
				sum := float32(product + addend)
				switch rounded := singleBits(sum); {
				case rounded&0xFFF == 0 && (float64(sum)-product != addend || float64(sum)-addend != product):
					packed |= format.Add(product, addend, float.Nearest) << at // An inexact single may have become a tie.
				case format == float.F16:
					packed |= toHalf(rounded) << at
				default:
					packed |= toBfloat(rounded) << at
				}
			}
			d[i] = packed
		}
	}
}

func halves(format *float.Format) *[1 << 16]float32 { return (*[1 << 16]float32)(format.Table()) }

func (s statement) quickDouble() Func {
	switch s.Action {
	case isa.DoAdd:
		return hot.addDoubles
	case isa.DoSub:
		return hot.subtractDoubles
	case isa.DoMul:
		return hot.multiplyDoubles
	case isa.DoFma:
		return hot.fmaDoubles
	default:
		return nil
	}
}

func double(bits uint64) float64 { return math.Float64frombits(bits) }

// doubleBits makes a NaN that came from the given sources the same on every host.
func doubleBits(x float64, a, b, c uint64) uint64 {
	if x != x {
		return nanFrom(a, b, c)
	}
	return math.Float64bits(x)
}

func nanFrom(a, b, c uint64) uint64 {
	return float.PassNaN(math.NaN(), double(a), double(b), double(c))
}

var scratch = sync.Pool{New: func() any { return new([]*Row) }}

// borrow returns at least n rows, which go back to scratch.
func borrow(n int) *[]*Row {
	rows := scratch.Get().(*[]*Row)
	for len(*rows) < n {
		*rows = append(*rows, new(Row))
	}
	return rows
}
