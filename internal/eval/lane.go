package eval

import (
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/isa"
)

// A lane computes one result from up to four sources. It ignores those that its instruction lacks.
type lane func(a, b, c, d uint64) uint64

// perLane returns the Func that runs op in each lane, or nil if op is nil.
func perLane(op lane) Func {
	if op == nil {
		return nil
	}
	return func(out, in []*Row) {
		result, last := out[0], len(in)-1
		a, b, c, d := in[0], in[min(1, last)], in[min(2, last)], in[min(3, last)]
		for i := range result {
			result[i] = op(a[i], b[i], c[i], d[i])
		}
	}
}

// elements returns how many values a type packs, and how many bits each takes up.
func elements(t isa.Type) (count, width uint) {
	count = 1
	if name := t.String(); strings.HasSuffix(name, "x2") {
		count = 2
	} else if strings.HasSuffix(name, "x4") {
		count = 4
	}
	return count, uint(t.Bits()) / count
}

// perElement applies op to each element of packed operands, of the given types. The result's type comes first.
// A source that is not packed goes to every element.
func perElement(op lane, types ...isa.Type) lane {
	count, width := elements(types[0])
	if count == 1 || op == nil {
		return op
	}
	var strides [3]uint
	for i, t := range types[1:] {
		if n, stride := elements(t); n > 1 {
			strides[i] = stride
		}
	}
	return func(a, b, c, _ uint64) (packed uint64) {
		for i := range count {
			packed |= op(a>>(i*strides[0]), b>>(i*strides[1]), c>>(i*strides[2]), 0) & ones(width) << (i * width)
		}
		return packed
	}
}

// An integer is the type of an integer, or of the elements of a packed one.
type integer struct {
	width  uint
	signed bool
}

func integerOf(t isa.Type) integer {
	_, width := elements(t)
	return integer{width, t.Class() == isa.Signed || t == isa.S16x2 || t == isa.S8x4}
}

// extend widens the low bits of x to 64.
func (t integer) extend(x uint64) uint64 {
	unused := (64 - t.width) & 63
	if t.signed {
		return uint64(int64(x<<unused) >> unused)
	}
	return x << unused >> unused
}

// value is extend for the types whose values all fit an int64.
func (t integer) value(x uint64) int64 { return int64(t.extend(x)) }

// key maps the values of t to unsigned numbers that have the same order.
func (t integer) key(x uint64) uint64 { return x<<((64-t.width)&63) ^ bit(t.signed)<<63 }

func (t integer) less(a, b uint64) bool { return t.key(a) < t.key(b) }

func (t integer) smallest() int64 { return -int64(bit(t.signed)) << (t.width - 1) }

func (t integer) largest() uint64 { return ones(t.width) >> bit(t.signed) }

// clamp brings x into the range of t.
func (t integer) clamp(x int64) uint64 {
	if x < 0 {
		return uint64(max(x, t.smallest()))
	}
	return min(uint64(x), t.largest())
}

// ones returns a mask of the n low bits. n may exceed 64.
func ones(n uint) uint64 { return 1<<n - 1 }

func bit(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}
