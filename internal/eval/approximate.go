package eval

import (
	"math"

	"github.com/ptx-lsp/ptx-lsp/internal/float"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
)

// functions holds those that a GPU approximates. We give the rounded true value instead.
var functions = map[isa.Action]func(float64) float64{
	isa.DoSqrt: math.Sqrt, isa.DoRsqrt: reciprocalRoot, isa.DoSin: math.Sin, isa.DoCos: math.Cos, isa.DoTanh: math.Tanh,
	isa.DoEx2: exp2, isa.DoLg2: log2,
}

func reciprocalRoot(x float64) float64 {
	if x < 0 {
		return float.F64.Decode(float.F64.NaN()) // That of the host may have either sign.
	}
	return 1 / math.Sqrt(x)
}

// log2 keeps the digits that math.Log2 loses just above 1.
func log2(x float64) float64 { return math.Log(x) / math.Ln2 }

// exp2 is a faster math.Exp2 for the range of a single. Every softmax spends its time here.
func exp2(x float64) float64 {
	if !(math.Abs(x) < 1000) {
		return max(x, 0) * 0x1p128
	}
	const steps = int64(len(powersOfTwo))
	n := int64(x * float64(steps))
	r := (x - float64(n)/float64(steps)) * math.Ln2
	series := 1 + r*(1+r*(1.0/2+r*(1.0/6+r*(1.0/24+r*(1.0/120)))))
	return series * powersOfTwo[n&(steps-1)] * math.Float64frombits(uint64((1023*steps+n)/steps)<<52)
}

// powersOfTwo holds evenly spaced ones from 1 up to 2.
var powersOfTwo = func() (powers [128]float64) {
	for i := range powers {
		powers[i] = math.Exp2(float64(i) / float64(len(powers)))
	}
	return powers
}()

// coarseDivisor returns what div.approx divides by. It multiplies by the reciprocal, and flushes one that is subnormal.
func coarseDivisor(b float64) float64 {
	if math.Abs(b) > 0x1p126 {
		return b * math.Inf(1)
	}
	return b
}

// onHighWord makes the coarse approximations that read and write only the high half of a double.
func onHighWord(function func(float64) float64) lane {
	return func(a, _, _, _ uint64) uint64 {
		x := function(math.Float64frombits(float.F64.Flush(a &^ ones(32))))
		if math.IsNaN(x) {
			return 0x7FFFFFFF << 32
		}
		return float.F64.Flush((math.Float64bits(x) + 1<<31) &^ ones(32))
	}
}
