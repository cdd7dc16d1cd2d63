package float

import (
	"math"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/ptx-lsp/ptx-lsp/internal/isa"
)

func TestKnownValues(t *testing.T) {
	inf, nan := math.Inf(1), math.NaN()
	for name, values := range map[string]map[uint64]float64{
		"f16x2":    {0x3C00: 1, 0x7BFF: 65504, 0x8001: -0x1p-24, 0x7C00: inf, 0x7FFF: nan},
		"bf16":     {0xC000: -2, 0x0001: 0x1p-133, 0xFF80: -inf, 0x7FFF: nan},
		"tf32":     {0x3F802000: 1 + 0x1p-10, 0x00002000: 0x1p-136, 0x7F800000: inf, 0x7FFFE000: nan},
		"e4m3x4":   {0x7E: 448, 0x78: 256, 0x81: -0x1p-9, 0x7F: nan},
		"e5m2":     {0x7B: 57344, 0x01: 0x1p-16, 0xFC: -inf, 0x7F: nan},
		"e2m3":     {0x1F: 7.5, 0x21: -0.125},
		"e3m2":     {0x1F: 28, 0x01: 0.0625},
		"e2m1p4x4": {0x7: 6, 0x9: -0.5},
		"ue8m0":    {0x00: 0x1p-127, 0x7F: 1, 0xFE: 0x1p127, 0xFF: nan},
		"ue4m3":    {0x7E: 448, 0x38: 1, 0x7F: nan},
		"ue5m3":    {0xFE: 114688, 0x78: 1, 0xFF: nan},
	} {
		typ, _ := isa.ParseType(name)
		f := Of(typ)
		for bits, want := range values {
			if got := f.Decode(bits); !same(got, want) {
				t.Errorf("%s: %#x is %v, want %v", name, bits, got, want)
			}
			if got := f.Encode(want); got != bits {
				t.Errorf("%s: %v is %#x, want %#x", name, want, got, bits)
			}
		}
	}
	if Of(isa.U32) != nil || Of(isa.TexRef) != nil {
		t.Error("a type that holds no floats has a format")
	}
}

func TestEveryNumberSurvivesEveryMode(t *testing.T) {
	for name, f := range formatsByName {
		for bits, x := range f.Table() {
			for mode := range Up + 1 {
				if got := f.Round(float64(x), mode); x == x && got != uint64(bits) {
					t.Fatalf("%s, mode %d: %#x comes back as %#x", name, mode, bits, got)
				}
			}
		}
	}
}

func TestBeyondTheRange(t *testing.T) {
	for _, c := range []struct {
		format string
		x      float64
		mode   Mode
		want   uint64
	}{
		{"f16", math.Inf(-1), Finite, 0xFBFF},
		{"f16", math.Inf(1), TowardZero, 0x7C00},
		{"e4m3", 464, Nearest, 0x7E},
		{"e4m3", 465, Nearest, 0x7F},
		{"e4m3", -1e9, Finite, 0xFE},
		{"e2m1", -math.NaN(), Finite, 0x7},
		{"ue8m0", 0, Up, 0},
		{"ue8m0", 0x1p-130, Up, 0},
		{"ue8m0", 0x1.1p-127, Up, 1},
		{"ue8m0", -3, Up, 0x81},
		{"ue8m0", 0x1.1p127, Up, 0xFF},
		{"ue8m0", 0x1.1p127, Up | Finite, 0xFE},
	} {
		if got := formatsByName[c.format].Round(c.x, c.mode); got != c.want {
			t.Errorf("%+v: got %#x", c, got)
		}
	}
}

var bigModes = map[Mode]big.RoundingMode{
	Nearest: big.ToNearestEven, NearestAway: big.ToNearestAway, TowardZero: big.ToZero, Down: big.ToNegativeInf, Up: big.ToPositiveInf,
}

func TestAgainstBig(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, name := range []string{"f64", "f32", "tf32", "f16", "bf16", "e5m2", "e3m2", "e2m3", "e2m1"} {
		f := formatsByName[name]
		for range 3000 {
			a, b, c := f.sample(random), f.sample(random), f.sample(random)
			if near := f.Decode(f.Encode(-a * b)); random.IntN(4) == 0 && finite(near) {
				c = near
			}
			mode := Mode(random.IntN(int(Up + 1)))
			if f == F64 && mode == NearestAway {
				continue
			}
			// Wide enough to hold any a*b + c.
			exact := func() *big.Float { return new(big.Float).SetPrec(3400).SetMode(bigModes[mode]) }
			x, y, z := big.NewFloat(a), big.NewFloat(b), big.NewFloat(c)
			check := func(op string, got uint64, result *big.Float) {
				if want := f.roundBig(result, mode); !same(f.Decode(got), want) {
					t.Fatalf("%s.%s, mode %d, of %x, %x, %x: got %x, want %x", op, name, mode, a, b, c, f.Decode(got), want)
				}
			}
			check("add", f.Add(a, b, mode), bigSum(exact(), x, y))
			check("mul", f.Mul(a, b, mode), exact().Mul(x, y))
			check("fma", f.FMA(a, b, c, mode), bigSum(exact(), exact().Mul(x, y), z))
			if b != 0 {
				check("div", f.Div(a, b, mode), exact().SetPrec(200).Quo(x, y))
			}
			if a > 0 {
				check("sqrt", f.Sqrt(a, mode), new(big.Float).SetPrec(200).Set(new(big.Float).SetPrec(300).Sqrt(x)))
			}
			wide := F64.sample(random)
			check("round", f.Round(wide, mode), big.NewFloat(wide))
			n := sparseBits(random)>>random.IntN(64) | 1
			check("integer", f.FromInteger(n, false, mode), exact().SetUint64(n))
			check("integer", f.FromInteger(n, true, mode), exact().Neg(exact().SetUint64(n)))
		}
	}
}

// bigSum mends the sign that big.Float gives to 0 + -0 when rounding down.
func bigSum(sum, x, y *big.Float) *big.Float {
	if sum.Add(x, y).Sign() == 0 && x.Signbit() != y.Signbit() && sum.Mode() == big.ToNegativeInf {
		sum.SetFloat64(math.Copysign(0, -1))
	}
	return sum
}

// sample returns a finite number. It favours the ends of the range, and fractions that make ties.
func (f *Format) sample(random *rand.Rand) float64 {
	top := int(f.largest >> f.fraction)
	exponent := [...]int{0, f.bias / 2, f.bias, f.bias, top, random.IntN(top)}[random.IntN(6)]
	exponent = min(max(exponent+int(random.NormFloat64()*float64(random.UintN(f.fraction))), 0), top)
	return f.Decode((random.Uint64()&f.sign | uint64(exponent)<<f.fraction | sparseBits(random)&(1<<f.fraction-1)) << f.padding)
}

func sparseBits(random *rand.Rand) uint64 {
	few := uint64(1)<<random.IntN(64) | 1<<random.IntN(64)
	return [...]uint64{0, few, ^few, random.Uint64()}[random.IntN(4)]
}

// roundBig is the slow and obvious twin of Round.
func (f *Format) roundBig(x *big.Float, mode Mode) float64 {
	sign := 1.0
	if x.Signbit() {
		sign = -1
	}
	// Beside the smallest normal number, a subnormal one is rounded at the right place.
	offset := new(big.Float)
	if x.MantExp(nil) <= 1-f.bias || x.Sign() == 0 {
		offset.SetFloat64(math.Ldexp(sign, 1-f.bias))
	}
	rounded := new(big.Float).SetPrec(f.fraction+1).SetMode(bigModes[mode]).Add(x, offset)
	size, _ := rounded.Sub(rounded, offset).Abs(rounded).Float64()
	if largest := f.Decode(f.largest << f.padding); size > largest {
		size = math.Inf(1)
		if f.largest == f.ones || mode == TowardZero || mode == Down && sign > 0 || mode == Up && sign < 0 {
			size = largest
		}
	}
	return math.Copysign(size, sign)
}

func same(a, b float64) bool {
	return math.Float64bits(a) == math.Float64bits(b) || math.IsNaN(a) && math.IsNaN(b)
}
