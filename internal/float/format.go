// Package float reads and writes the floating-point formats of PTX, and rounds arithmetic to them in every mode.
// It never sees an instruction, and its results do not depend on the host.
package float

import (
	"math"
	"sync"

	"github.com/ptx-lsp/ptx-lsp/internal/isa"
)

// A Format is a way to lay out a float in bits. A float64 holds every value of every format.
type Format struct {
	fraction uint // bits of it
	bias     int
	padding  uint // unused bits below the fraction
	// These leave out the padding.
	sign     uint64 // the bit; zero if the format has no negative numbers
	largest  uint64 // the largest finite number
	overflow uint64 // what a larger one becomes: infinity, or failing that NaN, or failing that largest
	ones     uint64 // every bit below the sign

	tabulated sync.Once
	table     []float32
}

// The formats that programs refer to by name. Of knows the others too.
var (
	F64  = newFormat(11, 52, signed|withInfinity)
	F32  = newFormat(8, 23, signed|withInfinity)
	F16  = newFormat(5, 10, signed|withInfinity)
	BF16 = newFormat(8, 7, signed|withInfinity)
	// UE8M0 holds the powers of two that scale blocks. It has no zero.
	UE8M0 = newFormat(8, 0, withNaN)
)

var formatsByName = map[string]*Format{
	"f64": F64, "f32": F32, "f16": F16, "bf16": BF16, "ue8m0": UE8M0,
	"tf32":  newFormat(8, 10, signed|withInfinity|inWord),
	"e5m2":  newFormat(5, 2, signed|withInfinity),
	"e4m3":  newFormat(4, 3, signed|withNaN),
	"e3m2":  newFormat(3, 2, signed),
	"e2m3":  newFormat(2, 3, signed),
	"e2m1":  newFormat(2, 1, signed),
	"ue4m3": newFormat(4, 3, withNaN),
	"ue5m3": newFormat(5, 3, withNaN),
}

// Of returns the format of t, or of its elements if it is packed. It is nil if they are no floats.
func Of(t isa.Type) *Format { return formatsByType[t] }

var formatsByType = func() (byType [math.MaxUint8 + 1]*Format) {
	for name, f := range formatsByName {
		for _, packing := range []string{"", "x2", "x4", "p4x4"} {
			if t, ok := isa.ParseType(name + packing); ok {
				byType[t] = f
			}
		}
	}
	return byType
}()

type traits uint8

const (
	signed       traits = 1 << iota
	withInfinity        // the top exponent is for infinity and NaNs, as in IEEE 754
	withNaN             // only all ones is special
	inWord              // stands at the top of 32 bits
)

func newFormat(exponent, fraction uint, has traits) *Format {
	ones := uint64(1)<<(exponent+fraction) - 1
	f := &Format{fraction: fraction, bias: 1<<(exponent-1) - 1, ones: ones, largest: ones, overflow: ones}
	if has&signed != 0 {
		f.sign = ones + 1
	}
	if has&withInfinity != 0 {
		f.overflow = ones >> fraction << fraction
	}
	if has&(withInfinity|withNaN) != 0 {
		f.largest = f.overflow - 1
	}
	if has&inWord != 0 {
		f.padding = 31 - exponent - fraction
	}
	return f
}

// Decode returns the value of the low bits. It ignores those that are not part of the format.
func (f *Format) Decode(bits uint64) float64 {
	switch f {
	case F64:
		return math.Float64frombits(bits)
	case F32:
		return float64(math.Float32frombits(uint32(bits)))
	}
	bits >>= f.padding
	var x float64
	switch size := bits & f.ones; {
	case size == f.overflow && f.largest < size && size < f.ones:
		x = math.Inf(1)
	case size > f.largest:
		return math.NaN()
	case size>>f.fraction == 0 && f != UE8M0:
		x = float64(size) * math.Float64frombits(uint64(1023+1-f.bias-int(f.fraction))<<52)
	default:
		x = math.Float64frombits(size<<(52-f.fraction) + uint64(1023-f.bias)<<52)
	}
	if bits&f.sign != 0 {
		return -x
	}
	return x
}

// Table returns the value of every pattern of bits, for loops that cannot afford Decode. Its length is a power
// of two: 64 for a format of 6 bits. It is nil for a format of more than 16 bits. The caller must not change it.
func (f *Format) Table() []float32 {
	if f.sign > 1<<15 {
		return nil
	}
	f.tabulated.Do(func() {
		f.table = make([]float32, (f.sign|f.ones)+1)
		for bits := range f.table {
			f.table[bits] = float32(f.Decode(uint64(bits)))
		}
	})
	return f.table
}

// Sign returns the sign bit, or zero if the format has none.
func (f *Format) Sign() uint64 { return f.sign << f.padding }

// NaN returns the NaN that instructions produce. A format without one has its largest number there.
func (f *Format) NaN() uint64 {
	if f == F64 {
		return 0xFFF8 << 48
	}
	return f.ones << f.padding
}

// Flush turns a subnormal number into the zero of its sign.
func (f *Format) Flush(bits uint64) uint64 {
	if bits>>f.padding&f.ones>>f.fraction == 0 {
		return bits & f.Sign()
	}
	return bits
}

// OutOfBounds is the NaN that a tensor copy puts in each 16 bits of an element outside its tensor, and that fma.oob
// turns into zero. The manual does not give its bits.
const OutOfBounds = 0x7FF7
