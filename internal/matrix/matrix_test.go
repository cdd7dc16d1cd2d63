package matrix

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ptx-lsp/ptx-lsp/internal/isa"
)

func noise(n int) []float32 {
	random, values := rand.New(rand.NewPCG(uint64(n), 1)), make([]float32, n)
	for i := range values {
		values[i] = float32(random.NormFloat64())
	}
	return values
}

func filled[T any](n int, v T) []T { return slices.Repeat([]T{v}, n) }

func TestEveryPathGivesTheSameBits(t *testing.T) {
	const n, k = 24, 32
	p := Product{N: n, K: k, A: noise(Rows * k), B: noise(k * n), C: isa.F32, D: isa.F32}
	fast := filled(Rows*n, math.Float32bits(0.3))
	portable, general := slices.Clone(fast), slices.Clone(fast)
	p.Accumulate(fast)
	addDensePortably(portable, p.A, p.B)
	p.ScaleA, p.ScaleB = filled[float32](2*Rows, 0x1p127), filled[float32](2*n, 0x1p-127)
	p.Accumulate(general)
	if !slices.Equal(fast, portable) || !slices.Equal(fast, general) {
		t.Errorf("got %v, %v and %v", fast[:4], portable[:4], general[:4])
	}
}

func TestAccumulate(t *testing.T) {
	inf, f32 := float32(math.Inf(1)), math.Float32bits
	for name, c := range map[string]struct {
		p       Product
		a, b    []float32 // a row and a column
		c, want uint32
	}{
		"wraps":      {Product{D: isa.S32}, []float32{2, 3}, []float32{5, 7}, math.MaxInt32, 1<<31 + 30},
		"saturates":  {Product{D: isa.S32, Saturate: true}, []float32{2, 3}, []float32{5, 7}, math.MaxInt32, math.MaxInt32},
		"xor":        {Product{D: isa.S32, Xor: true}, []float32{0, 0, 1, 1}, []float32{0, 1, 0, 1}, 5, 7},
		"f16":        {Product{C: isa.F16, D: isa.F16}, []float32{2, 3}, []float32{5, 7}, 0x3c00, 0x5000},
		"finite f16": {Product{C: isa.F32, D: isa.F16, Saturate: true}, []float32{500}, []float32{500}, 0, 0x7bff},
		"shifted":    {Product{C: isa.F32, D: isa.F32, ShiftC: 2}, []float32{2}, []float32{5}, f32(8), f32(12)},
		"sparse":     {Product{C: isa.F32, D: isa.F32, Sparse: append(filled[uint8](Rows, 1), filled[uint8](Rows, 3)...)}, []float32{2, 3}, []float32{inf, 5, inf, 7}, 0, f32(31)},
		"scaled":     {Product{C: isa.F32, D: isa.F32, ScaleA: slices.Repeat([]float32{2, 4}, Rows), ScaleB: []float32{1, 8}}, []float32{2, 3}, []float32{5, 7}, 0, f32(692)},
	} {
		c.p.N, c.p.K, c.p.B = 1, len(c.b), c.b
		for _, a := range c.a {
			c.p.A = append(c.p.A, filled(Rows, a)...)
		}
		d := filled(Rows, c.c)
		if c.p.Accumulate(d); !slices.Equal(d, filled(Rows, c.want)) {
			t.Errorf("%s: got %#x, want %#x", name, d, c.want)
		}
	}
}

func TestNarrowElements(t *testing.T) {
	for _, c := range []struct {
		t        isa.Type
		bits     int
		register uint32
		piece    [16]byte // with the element second
		want     float32
	}{
		{isa.E2M1, 8, 0b00_1011_00, [16]byte{0b1011_0000}, -1.5},
		{isa.E2M1, 4, 0xfb, [16]byte{0b1011_0000}, -1.5},
		{isa.E3M2, 8, 0b101110, [16]byte{0b10_000000, 0b1011}, -1.5},
		{isa.S4, 4, 0x1d, [16]byte{0xd0}, -3},
		{isa.B1, 1, 3, [16]byte{2}, 1},
		{isa.TF32, 32, 0x3fc01fff, [16]byte{4: 0xff, 0x1f, 0xc0, 0x3f}, 1.5},
	} {
		e, values := ElementOf(c.t, c.bits), make([]float32, 256)
		if e.Unpack(values, 2, &c.piece); e.Value(c.register) != c.want || values[2] != c.want {
			t.Errorf("%v: got %v and %v", c.t, e.Value(c.register), values[2])
		}
	}
}

func BenchmarkDense(b *testing.B) {
	x, y, d := noise(Rows*16), noise(16*128), make([]uint32, Rows*128)
	for name, add := range map[string]func([]uint32, []float32, []float32){"host": addDense, "portable": addDensePortably} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				add(d, x, y)
			}
		})
	}
}
