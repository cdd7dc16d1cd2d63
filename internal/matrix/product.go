// Package matrix computes what a tensor core does: D = A * B + C, for 16 rows
// at a time. It never knows where an element came from.
//
// The manual leaves the order and the rounding of the sums open. Here products
// are exact, and are added to C in the order of k, in f32.
package matrix

import (
	"math"
	"slices"

	"github.com/ptx-lsp/ptx-lsp/internal/float"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
)

// Rows is the height of A, C and D.
const Rows = 16

// A Product holds the operands of one multiplication. All matrices are stored
// column by column. A float32 holds every element but an f64, and every sum of
// one instruction's integer products.
type Product struct {
	N, K int
	A, B []float32

	// If A is sparse it has K/2 columns, and this holds the k of each of its elements.
	Sparse []uint8
	// With block scaling, these hold the factors of each row of A and of each column of B, side by side.
	ScaleA, ScaleB []float32

	C, D     isa.Type // F32, F16 or S32
	ShiftC   int      // C is divided by 2 to this power
	Xor      bool     // A and B hold bits, and differing ones count
	Saturate bool     // D is clamped to its finite range

	sums []uint32
}

// Accumulate turns the bits of C's elements into those of D's.
func (p *Product) Accumulate(d []uint32) {
	if p.D == isa.S32 {
		p.accumulateIntegers(d)
		return
	}
	if p.C == isa.F16 || p.ShiftC != 0 {
		from, factor := float.Of(p.C), math.Ldexp(1, -p.ShiftC)
		for i, c := range d {
			d[i] = math.Float32bits(float32(from.Decode(uint64(c)) * factor))
		}
	}
	p.add(d)
	if p.D == isa.F16 || p.Saturate {
		to := float.Of(p.D)
		for i, sum := range d {
			switch x := float64(math.Float32frombits(sum)); {
			case !p.Saturate:
				d[i] = uint32(to.Encode(x))
			case math.IsNaN(x):
				d[i] = 0
			default:
				d[i] = uint32(to.Round(x, float.Finite))
			}
		}
	}
}

func (p *Product) accumulateIntegers(d []uint32) {
	p.sums = slices.Grow(p.sums[:0], len(d))[:len(d)]
	clear(p.sums)
	p.add(p.sums)
	for i, c := range d {
		sum := int64(int32(c)) + int64(math.Float32frombits(p.sums[i]))
		if p.Saturate {
			sum = min(max(sum, math.MinInt32), math.MaxInt32)
		}
		d[i] = uint32(sum)
	}
}

// add adds A * B to a matrix of f32.
func (p *Product) add(d []uint32) {
	if len(p.Sparse) == 0 && len(p.ScaleA) == 0 && !p.Xor {
		addDense(d[:Rows*p.N], p.A[:Rows*p.K], p.B[:p.K*p.N])
		return
	}
	depth, blocks := len(p.A)/Rows, max(len(p.ScaleA)/Rows, 1)
	for at := range Rows * p.N {
		row, column := at%Rows, at/Rows
		b, sum := p.B[column*p.K:][:p.K], math.Float32frombits(d[at])
		for block := range blocks {
			// The factors may cancel each other outside the range of f32.
			scale := 1.0
			if len(p.ScaleA) > 0 {
				scale = float64(p.ScaleA[row*blocks+block]) * float64(p.ScaleB[column*blocks+block])
			}
			for i := block * depth / blocks; i < (block+1)*depth/blocks; i++ {
				k := i
				if len(p.Sparse) > 0 {
					k = int(p.Sparse[i*Rows+row])
				}
				if a := p.A[i*Rows+row]; !p.Xor {
					sum += float32(float64(a) * float64(b[k]) * scale)
				} else if a != b[k] {
					sum++
				}
			}
		}
		d[at] = math.Float32bits(sum)
	}
}

// addDensePortably is addDense in Go. The conversions keep the compiler from
// fusing a product with its sum, so that every host gives the same bits.
func addDensePortably(d []uint32, a, b []float32) {
	depth := len(a) / Rows
	for at := 0; at < len(d); at += 4 {
		sums, row := (*[4]uint32)(d[at:]), at%Rows
		s0, s1 := math.Float32frombits(sums[0]), math.Float32frombits(sums[1])
		s2, s3 := math.Float32frombits(sums[2]), math.Float32frombits(sums[3])
		for k, y := range b[at/Rows*depth:][:depth] {
			x := (*[4]float32)(a[k*Rows+row:])
			s0, s1, s2, s3 = s0+float32(x[0]*y), s1+float32(x[1]*y), s2+float32(x[2]*y), s3+float32(x[3]*y)
		}
		*sums = [4]uint32{math.Float32bits(s0), math.Float32bits(s1), math.Float32bits(s2), math.Float32bits(s3)}
	}
}
