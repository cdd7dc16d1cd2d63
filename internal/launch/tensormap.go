package launch

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/array"
	"github.com/ptx-lsp/ptx-lsp/internal/layout"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
)

// mapOptions describe a tensor map. Lists are in the array's own order, the outermost axis first.
type mapOptions struct {
	box, dims, strides, steps, lower, upper []int
	typeName                                string
	swizzle                                 layout.Swizzle
	interleave                              int
	fillNaN, im2col                         bool
}

// tensorMap passes a map by value, or by address if the parameter is a pointer.
func (b *binder) tensorMap(text, place string, wanted sem.Shape) (Value, error) {
	to, o, err := b.buffer(text, place)
	if err != nil {
		return Value{}, err
	}
	described, err := takeMapOptions(o)
	if err != nil {
		return Value{}, err
	}
	var v Value
	if to.To.Array != nil {
		m, err := described.over(to.To, to.Offset)
		if err != nil {
			return Value{}, err
		}
		bytes, address := m.Encode(), layout.MapFields["global_address"]
		to.At, to.Size = address.Offset, address.Size
		// CUDA 13 doubled the alignment of CUtensorMap, which the parameter then shows.
		align := min(max(layout.TensorMapAlign, int(wanted.Align)), layout.TensorMapBytes)
		v = Value{Bytes: bytes[:], Pointers: []Pointer{to}, align: align, kind: "a tensor map"}
	}
	if wanted.Space != "" && wanted.Bytes() == int64(b.addressSize) {
		return b.inMemory(v, place), nil
	}
	return v, nil
}

func takeMapOptions(o *options) (m mapOptions, _ error) {
	asIs := func(text string) (string, error) { return text, nil }
	only := func(word string) func(string) (bool, error) {
		return func(text string) (bool, error) {
			if text != word {
				return false, fmt.Errorf("this takes %s", cmp.Or(word, "no value"))
			}
			return true, nil
		}
	}
	hasBox := take(o, "box", &m.box, parseShape)
	take(o, "swizzle", &m.swizzle.Bytes, parseCount)
	take(o, "atom", &m.swizzle.Atom, parseCount)
	take(o, "flip", &m.swizzle.Flip, only(""))
	take(o, "type", &m.typeName, asIs)
	take(o, "fill", &m.fillNaN, only("nan"))
	take(o, "dims", &m.dims, parseShape)
	take(o, "strides", &m.strides, parseShape)
	take(o, "steps", &m.steps, parseShape)
	take(o, "interleave", &m.interleave, parseCount)
	take(o, "im2col", &m.im2col, only(""))
	take(o, "lower", &m.lower, parseCorner)
	take(o, "upper", &m.upper, parseCorner)
	switch err := o.finish(); {
	case err != nil:
		return m, err
	case !hasBox:
		return m, errors.New("a tensor map needs the box that one copy moves, as in :box=64x128")
	case !slices.Contains([]int{0, 16, 32}, m.interleave):
		return m, errors.New("interleave is 16 or 32")
	}
	return m, m.swizzle.Check()
}

func parseCorner(text string) (corner []int, _ error) {
	for distance := range strings.SplitSeq(text, "x") {
		n, err := strconv.ParseInt(distance, 10, 16)
		if err != nil {
			return nil, errors.New("give distances such as -1x-1")
		}
		corner = append(corner, int(n))
	}
	return corner, nil
}

// over returns the map of a buffer, with the offset in place of its address.
func (o mapOptions) over(buffer *Buffer, offset int) (m layout.TensorMap, _ error) {
	t, ok := layout.ElementTypeNamed(cmp.Or(o.typeName, mapTypeFor(buffer.Array.Type)))
	if !ok {
		return m, fmt.Errorf("a tensor map has no type %q", o.typeName)
	}
	dims := o.dims
	if dims == nil {
		if dims = slices.Clone(buffer.Array.Shape); len(dims) > 0 {
			dims[len(dims)-1] = dims[len(dims)-1] * 8 * buffer.Array.Type.Size / t.Bits()
		}
	}
	if err := o.checkLengths(len(dims)); err != nil {
		return m, err
	}
	m = layout.DenseTensorMap(uint64(offset), t, innermostFirst[uint32](dims), innermostFirst[uint32](o.box), o.swizzle)
	m.Interleave, m.FillNaN, m.Im2col = o.interleave, o.fillNaN, o.im2col
	copy(m.Strides[:], innermostFirst[uint64](o.strides))
	copy(m.Steps[:], innermostFirst[uint32](o.steps))
	copy(m.Lower[:], innermostFirst[int16](o.lower))
	copy(m.Upper[:], innermostFirst[int16](o.upper))
	if err := m.Check(); err != nil {
		return m, fmt.Errorf("the driver would refuse this tensor map, whose dimension 0 is the last axis: %w", err)
	}
	return m, nil
}

func (o mapOptions) checkLengths(rank int) error {
	if rank < 1 || rank > layout.MaxRank {
		return fmt.Errorf("a tensor has 1 to %d axes, and this one has %d", layout.MaxRank, rank)
	}
	boxRank := rank
	if o.im2col {
		boxRank = 2 // pixels and channels
	}
	for _, list := range []struct {
		name    string
		numbers []int
		length  int
	}{
		{"box", o.box, boxRank}, {"dims", o.dims, rank}, {"strides", o.strides, rank - 1}, {"steps", o.steps, rank},
		{"lower", o.lower, rank - 2}, {"upper", o.upper, rank - 2},
	} {
		switch {
		case list.numbers == nil:
		case len(list.numbers) != list.length:
			return fmt.Errorf("%s has %d numbers, but a tensor with %d axes needs %d", list.name, len(list.numbers), rank, max(0, list.length))
		case int64(slices.Max(list.numbers)) > math.MaxUint32:
			return fmt.Errorf("%s has a number of more than 32 bits", list.name)
		}
	}
	return nil
}

// mapTypeFor moves the types that tensor maps lack as unsigned integers.
func mapTypeFor(t *array.Type) string {
	if _, ok := layout.ElementTypeNamed(t.Name); ok {
		return t.Name
	}
	return fmt.Sprint("u", 8*t.Size)
}

func innermostFirst[N int16 | uint32 | uint64](numbers []int) (reversed []N) {
	for _, n := range slices.Backward(numbers) {
		reversed = append(reversed, N(n))
	}
	return reversed
}
