package eval

import (
	"math"

	"github.com/ptx-lsp/ptx-lsp/internal/float"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
)

func isFloat(t isa.Type) bool { return float.Of(t) != nil }

// A source reads a float operand.
type source struct {
	*float.Format
	flushes bool
}

func (s statement) source(t isa.Type) source { return source{float.Of(t), s.flushes(t)} }

// flushes reports whether .ftz applies to an operand of a type.
func (s statement) flushes(t isa.Type) bool {
	switch {
	case s.Action == isa.DoCvt:
		return t == isa.F32 && s.Has("ftz")
	case t == isa.F64 && !s.Has("approx"): // ptxas takes rcp.rn.ftz.f64, and compiles it as rcp.rn.f64.
		return false
	default:
		return s.Has("ftz")
	}
}

func (from source) bits(x uint64) uint64 {
	if from.flushes {
		return from.Flush(x)
	}
	return x
}

func (from source) value(x uint64) float64 { return from.Decode(from.bits(x)) }

// A result writes a float operand.
type result struct {
	source
	mode                     float.Mode
	sat, relu, positiveZeros bool
}

var modes = []choice[float.Mode]{
	{"rn", float.Nearest}, {"rz", float.TowardZero}, {"rm", float.Down}, {"rp", float.Up}, {"rna", float.NearestAway},
}

func (s statement) result(t isa.Type) *result {
	mode, _ := choose(s.Match, modes)
	if s.Has("satfinite") {
		mode |= float.Finite
	}
	return &result{s.source(t), mode, s.Has("sat"), s.Has("relu"), s.Has("pzo")}
}

// finish applies the modifiers that act after rounding.
func (to *result) finish(bits uint64) uint64 {
	bits = to.bits(bits)
	switch {
	case to.sat && !(to.Decode(bits) > 0), to.relu && bits&to.Sign() != 0, to.positiveZeros && bits == to.Sign():
		return 0
	case to.sat:
		return min(bits, to.Encode(1))
	default:
		return bits
	}
}

func (to *result) round(x float64) uint64 { return to.finish(to.Round(x, to.mode)) }

// floating returns the lane of an instruction on floats, or nil.
func (s statement) floating() lane {
	if !floatActions.Has(s.Action) {
		return nil
	}
	// A missing source has the type of the one before.
	var types [4]isa.Type
	for i := range types {
		types[i] = s.layout[min(i, len(s.layout)-1)].Type
	}
	return perElement(s.scalarFloating(s.result(types[0]), s.source(types[1]), s.source(types[2]), s.source(types[3])), types[:]...)
}

var floatActions = isa.SetOf(isa.DoAdd, isa.DoSub, isa.DoMul, isa.DoFma, isa.DoDiv, isa.DoDivFull, isa.DoRcp, isa.DoSqrt,
	isa.DoAbs, isa.DoNeg, isa.DoCopySign, isa.DoMin, isa.DoMax, isa.DoTestFloat,
	isa.DoRsqrt, isa.DoSin, isa.DoCos, isa.DoLg2, isa.DoEx2, isa.DoTanh)

func (s statement) scalarFloating(to *result, x, y, z source) lane {
	switch s.Action {
	case isa.DoAdd:
		return func(a, b, _, _ uint64) uint64 { return to.finish(to.Add(x.value(a), y.value(b), to.mode)) }
	case isa.DoSub:
		return func(a, b, _, _ uint64) uint64 { return to.finish(to.Sub(x.value(a), y.value(b), to.mode)) }
	case isa.DoMul:
		if x.Format == to.Format && y.Format != to.Format && to.Sign() == 1<<15 { // One kind of half is converted to the other first.
			return func(a, b, _, _ uint64) uint64 { return to.Mul(x.value(a), to.Decode(to.Encode(y.value(b))), to.mode) }
		}
		return func(a, b, _, _ uint64) uint64 { return to.finish(to.Mul(x.value(a), y.value(b), to.mode)) }
	case isa.DoFma:
		checksBounds := s.Has("oob")
		return func(a, b, c, _ uint64) uint64 {
			if checksBounds && (isOutOfBounds(a) || isOutOfBounds(b)) {
				return 0
			}
			return to.finish(to.FMA(x.value(a), y.value(b), z.value(c), to.mode))
		}
	case isa.DoDiv, isa.DoDivFull:
		byReciprocal := s.Has("approx")
		return func(a, b, _, _ uint64) uint64 {
			divisor := y.value(b)
			if byReciprocal {
				divisor = coarseDivisor(divisor)
			}
			return to.finish(to.Div(x.value(a), divisor, to.mode))
		}
	case isa.DoRcp:
		if x.Format == float.F64 && s.Has("approx") {
			return onHighWord(func(x float64) float64 { return 1 / x })
		}
		return func(a, _, _, _ uint64) uint64 { return to.finish(to.Div(1, x.value(a), to.mode)) }
	case isa.DoSqrt:
		return func(a, _, _, _ uint64) uint64 { return to.finish(to.Sqrt(x.value(a), to.mode)) }
	case isa.DoAbs:
		return func(a, _, _, _ uint64) uint64 {
			if x.Format == float.F64 && math.IsNaN(x.value(a)) {
				return a
			}
			return x.bits(a) &^ x.Sign()
		}
	case isa.DoNeg:
		return func(a, _, _, _ uint64) uint64 { return x.bits(a) ^ x.Sign() }
	case isa.DoCopySign:
		return func(a, b, _, _ uint64) uint64 { return pick(x.Sign(), a, b) }
	case isa.DoMin, isa.DoMax:
		op := s.extreme(x, s.Action == isa.DoMax)
		if len(s.layout) == 4 {
			return func(a, b, c, _ uint64) uint64 { return op(op(a, b, 0, 0), c, 0, 0) }
		}
		return op
	case isa.DoTestFloat:
		return s.testFloat(x)
	}
	if x.flushes && x.Format == float.F64 {
		return onHighWord(reciprocalRoot)
	}
	function := functions[s.Action]
	return func(a, _, _, _ uint64) uint64 { return to.round(function(x.value(a))) }
}

func isOutOfBounds(half uint64) bool { return half&0x7FFF == float.OutOfBounds }

// extreme returns the lane of min or max for two floats.
func (s statement) extreme(from source, larger bool) lane {
	sign := from.Sign()
	keepsNaN, bySize, xorsSigns := s.Has("NaN"), s.Has("abs"), s.Has("xorsign")
	return func(a, b, _, _ uint64) uint64 {
		a, b = from.bits(a), from.bits(b)
		signs := (a ^ b) & sign
		if bySize {
			a, b = a&^sign, b&^sign
		}
		switch x, y := from.Decode(a), from.Decode(b); {
		case math.IsNaN(x) && math.IsNaN(y), keepsNaN && (math.IsNaN(x) || math.IsNaN(y)):
			return from.Add(x, y, float.Nearest)
		case math.IsNaN(y):
		case math.IsNaN(x), (x < y || x == y && a&sign != 0) == larger:
			a = b
		}
		if xorsSigns {
			return a | signs
		}
		return a
	}
}

var floatClasses = []choice[func(x float64, subnormal bool) bool]{
	{"finite", func(x float64, _ bool) bool { return !math.IsNaN(x * 0) }},
	{"infinite", func(x float64, _ bool) bool { return math.IsInf(x, 0) }},
	{"number", func(x float64, _ bool) bool { return !math.IsNaN(x) }},
	{"notanumber", func(x float64, _ bool) bool { return math.IsNaN(x) }},
	{"normal", func(x float64, subnormal bool) bool { return !math.IsNaN(x*0) && !subnormal }},
	{"subnormal", func(_ float64, subnormal bool) bool { return subnormal }},
}

func (s statement) testFloat(from source) lane {
	belongs, ok := choose(s.Match, floatClasses)
	if !ok {
		return nil
	}
	return func(a, _, _, _ uint64) uint64 {
		x := from.value(a)
		return bit(belongs(x, x != 0 && from.Decode(from.Flush(a)) == 0))
	}
}
