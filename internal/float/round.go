package float

import (
	"math"
	"math/bits"
)

// A Mode says how to round.
type Mode uint8

// The modes.
const (
	Nearest     Mode = iota // a tie goes to the even neighbour
	NearestAway             // a tie goes away from zero
	TowardZero
	Down
	Up

	// Finite may be added to any mode. What is too large, infinity included, then becomes the largest number.
	Finite Mode = 8
)

// outward reports whether an inexact number of this sign always goes away from zero.
func (mode Mode) outward(negative bool) bool {
	return mode&^Finite == Up && !negative || mode&^Finite == Down && negative
}

// inward reports whether an inexact number of this sign always goes towards zero.
func (mode Mode) inward(negative bool) bool {
	return mode&^Finite == TowardZero || mode.outward(!negative)
}

// Encode returns the bits of the number that is nearest to x.
func (f *Format) Encode(x float64) uint64 { return f.Round(x, Nearest) }

// Round returns the bits of x, rounded. A format without a sign takes the size of x.
func (f *Format) Round(x float64, mode Mode) uint64 {
	if f == F64 {
		return math.Float64bits(x)
	}
	kept, rest := f.cut(x)
	const half = 1 << 63
	switch mode &^ Finite {
	case Nearest:
		_, carry := bits.Add64(rest, half-1+kept&1, 0)
		kept += carry
	case NearestAway:
		kept += rest >> 63
	default:
		if rest != 0 && mode.outward(x < 0 && f.sign != 0) {
			kept++
		}
	}
	return f.finish(x, kept, mode)
}

// RoundStochastic rounds x away from zero if adding random to the bits that are cut off carries.
// The random bits stand at the top of their word.
func (f *Format) RoundStochastic(x float64, random uint64, mode Mode) uint64 {
	kept, rest := f.cut(x)
	_, carry := bits.Add64(rest, random, 0)
	return f.finish(x, kept+carry, mode)
}

// cut splits the size of x into the bits that the format keeps and the rest, which is a fraction of 1<<64.
func (f *Format) cut(x float64) (kept, rest uint64) {
	size := math.Float64bits(x) &^ (1 << 63)
	exponent := int(size>>52) - 1023 + f.bias
	significand := size&(1<<52-1) | 1<<52
	dropped := 52 - f.fraction
	switch {
	case exponent > 0 || exponent == 0 && f == UE8M0:
	case size == 0 || f == UE8M0:
		return 0, 0
	default:
		dropped, exponent = dropped+uint(1-exponent), 1
		if dropped > 64 {
			return 0, significand>>(dropped-64) | 1
		}
	}
	return uint64(exponent-1)<<f.fraction + significand>>dropped, significand << (64 - dropped)
}

// finish gives the rounded size its sign, and brings it into range.
func (f *Format) finish(x float64, size uint64, mode Mode) uint64 {
	sign := uint64(int64(math.Float64bits(x))>>63) & f.sign
	if size > f.largest {
		switch {
		case math.IsNaN(x):
			return f.NaN()
		case mode&Finite != 0 || mode.inward(sign != 0) && !math.IsInf(x, 0):
			size = f.largest
		default:
			size = f.overflow
		}
	}
	return (sign | size) << f.padding
}

// RoundToInteger rounds x to a whole number.
func RoundToInteger(x float64, mode Mode) float64 {
	switch mode {
	case TowardZero:
		return math.Trunc(x)
	case Down:
		return math.Floor(x)
	case Up:
		return math.Ceil(x)
	default:
		return math.RoundToEven(x)
	}
}

// FromInteger returns the bits of an integer, rounded.
func (f *Format) FromInteger(size uint64, negative bool, mode Mode) uint64 {
	lost := size & (1<<max(bits.Len64(size)-53, 0) - 1)
	high, low := float64(size-lost), float64(lost)
	if negative {
		high, low = -high, -low
	}
	if lost == 0 {
		return f.Round(high, mode)
	}
	return f.Add(high, low, mode)
}
