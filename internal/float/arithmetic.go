package float

import "math"

// The operations below round once. Unless the format is F64, the sources of a product, quotient or root must have
// at most 24 significant bits. A product is then exact in a float64, and a quotient or root is too far from every
// shorter number for the first rounding to matter.
//
// Each product is converted to float64 where it is made, because Go may otherwise fuse it with a sum.

// Add returns the bits of a + b.
func (f *Format) Add(a, b float64, mode Mode) uint64 {
	if f == F64 {
		return f.FMA(a, 1, b, mode)
	}
	sum, lost := twoSum(a, b)
	if sum == 0 && mode&^Finite == Down {
		sum = -(-a - b)
	}
	// Rounding to odd keeps the trace of what was lost, so that a second rounding gives what one would.
	if bits := math.Float64bits(sum); bits&1 == 0 && (lost < 0 || lost > 0) {
		sum = math.Nextafter(sum, math.Copysign(math.Inf(1), lost))
	}
	return f.Round(sum, mode)
}

// Sub returns the bits of a - b.
func (f *Format) Sub(a, b float64, mode Mode) uint64 {
	if !math.IsNaN(b) {
		b = -b
	}
	return f.Add(a, b, mode)
}

// Mul returns the bits of a * b.
func (f *Format) Mul(a, b float64, mode Mode) uint64 {
	product := float64(a * b)
	if f != F64 {
		return f.Round(product, mode)
	}
	return f.FMA(a, b, math.Copysign(0, product), mode)
}

// FMA returns the bits of a*b + c.
func (f *Format) FMA(a, b, c float64, mode Mode) uint64 {
	if f != F64 {
		return f.Add(float64(a*b), c, mode)
	}
	nearest := math.FMA(a, b, c)
	if mode == Nearest || !finite(a) || !finite(b) || !finite(c) {
		return PassNaN(nearest, a, b, c)
	}
	if nearest == 0 && mode == Down {
		nearest = -math.FMA(-a, b, -c)
	}
	return direct(nearest, excess(a, b, c, nearest), mode)
}

// Div returns the bits of a / b.
func (f *Format) Div(a, b float64, mode Mode) uint64 {
	nearest := a / b
	switch {
	case f != F64:
		return f.Round(nearest, mode)
	case mode == Nearest || !finite(a) || !finite(b) || b == 0:
		return PassNaN(nearest, a, b)
	case !finite(nearest):
		return direct(nearest, -nearest, mode)
	}
	return direct(nearest, excess(-nearest, b, a, 0)*math.Copysign(1, b), mode)
}

// Sqrt returns the bits of the square root of a.
func (f *Format) Sqrt(a float64, mode Mode) uint64 {
	nearest := math.Sqrt(a)
	switch {
	case f != F64:
		return f.Round(nearest, mode)
	case mode == Nearest || !finite(nearest):
		return PassNaN(nearest, a)
	}
	return direct(nearest, excess(-nearest, nearest, a, 0), mode)
}

// PassNaN returns the bits of a double-precision result. If it is NaN, it has the payload of the first source that is.
func PassNaN(result float64, sources ...float64) uint64 {
	if !math.IsNaN(result) {
		return math.Float64bits(result)
	}
	for _, x := range sources {
		if math.IsNaN(x) {
			const quiet = 1 << 51
			return math.Float64bits(x) | quiet
		}
	}
	return F64.NaN()
}

// direct turns the nearest float64 into the one that mode asks for, given the side on which the true value lies.
func direct(nearest, side float64, mode Mode) uint64 {
	bits, negative := math.Float64bits(nearest), math.Signbit(nearest)
	switch outside := side < 0 == negative; {
	case side == 0:
	case outside && mode.outward(negative):
		bits++
	case !outside && mode.inward(negative):
		bits--
	}
	return bits
}

// excess returns a number with the sign of a*b + c - near, computed exactly.
// near is zero or the nearest float64 to a*b + c.
func excess(a, b, c, near float64) float64 {
	if !finite(near) {
		return -near
	}
	// Scale the larger term to about 1, so that nothing overflows or underflows. A term that is far
	// smaller than the last bit of the other counts only by its sign, and need not be that small.
	const negligible = -200
	a, aExponent := math.Frexp(a)
	b, bExponent := math.Frexp(b)
	c, cExponent := math.Frexp(c)
	scale := aExponent + bExponent
	if a == 0 || b == 0 || c != 0 && cExponent > scale {
		scale = cExponent
	}
	if a != 0 && b != 0 {
		a = math.Ldexp(a, max(aExponent+bExponent-scale, negligible))
	}
	product := float64(a * b)
	terms := [...]float64{product, math.FMA(a, b, -product), math.Ldexp(c, max(cExponent-scale, negligible)), math.Ldexp(-near, -scale)}

	// Shewchuk's expansion: afterwards the terms do not overlap, and grow in size.
	for i := range terms {
		for j := range i {
			terms[i], terms[j] = twoSum(terms[i], terms[j])
		}
	}
	largest := 0.0
	for _, term := range terms {
		if term != 0 {
			largest = term
		}
	}
	return largest
}

// twoSum returns a + b and what its rounding lost, which is NaN if the sum is not finite.
func twoSum(a, b float64) (sum, lost float64) {
	sum = a + b
	fromB := sum - a
	return sum, (a - (sum - fromB)) + (b - fromB)
}

func finite(x float64) bool { return math.Abs(x) <= math.MaxFloat64 }
