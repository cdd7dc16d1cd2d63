// Package array holds the typed arrays that kernels read and write: it fills,
// prints and compares them, and reads and writes NumPy's .npy files. It knows
// nothing of kernels.
package array

import (
	"encoding/binary"
	"fmt"
	"strconv"
	"strings"
)

// An Array is little-endian, with its last axis varying fastest.
type Array struct {
	Type  *Type
	Shape []int
	Data  []byte

	// dtype is what NumPy called the elements, if they came from a file.
	dtype string
}

// Size returns the bytes of an array, or an error if they exceed limit.
func Size(t *Type, shape []int, limit int64) (int, error) {
	size := float64(t.Size) // It is exact far past any limit, and cannot overflow.
	for _, length := range shape {
		size *= float64(length)
	}
	if size > float64(limit) {
		return 0, &TooLargeError{size}
	}
	return int(size), nil
}

// A TooLargeError refuses an array before any memory is taken for it.
type TooLargeError struct{ Bytes float64 }

func (e *TooLargeError) Error() string {
	return fmt.Sprintf("the array takes %.4g GB", e.Bytes/(1<<30))
}

// Len returns the number of elements.
func (a *Array) Len() int { return len(a.Data) / a.Type.Size }

// View returns the same bytes as elements of another type. The last axis makes up for their size.
func (a *Array) View(t *Type) (*Array, error) {
	if t.Size == a.Type.Size {
		return &Array{t, a.Shape, a.Data, a.dtype}, nil
	}
	outer, row := a.rows()
	if row *= a.Type.Size; row%t.Size != 0 {
		return nil, fmt.Errorf("a row has %d bytes, which is no whole number of %s", row, t)
	}
	return &Array{Type: t, Shape: append(outer[:len(outer):len(outer)], row/t.Size), Data: a.Data}, nil
}

// rows splits the shape into the outer axes and the length of the last.
func (a *Array) rows() (outer []int, length int) {
	if len(a.Shape) == 0 {
		return nil, 1
	}
	return a.Shape[:len(a.Shape)-1], a.Shape[len(a.Shape)-1]
}

// String gives the type and shape, as in f32[64x32].
func (a *Array) String() string { return fmt.Sprintf("%s[%s]", a.Type, join(a.Shape, "x")) }

// subscript words the place of element i, as in [2, 17].
func (a *Array) subscript(i int) string {
	indices := make([]int, len(a.Shape))
	for axis := len(indices) - 1; axis >= 0; axis-- {
		indices[axis], i = i%a.Shape[axis], i/a.Shape[axis]
	}
	return "[" + join(indices, ", ") + "]"
}

func join(numbers []int, separator string) string {
	words := make([]string, len(numbers))
	for i, n := range numbers {
		words[i] = strconv.Itoa(n)
	}
	return strings.Join(words, separator)
}

func (a *Array) bits(i int) uint64 {
	var word [8]byte
	copy(word[:a.Type.Size], a.Data[i*a.Type.Size:])
	return binary.LittleEndian.Uint64(word[:])
}

// Fill sets each element to the low bits of what next returns for its index.
func (a *Array) Fill(next func(i int) uint64) {
	var word [8]byte
	for i := range a.Len() {
		binary.LittleEndian.PutUint64(word[:], next(i))
		copy(a.Data[i*a.Type.Size:], word[:a.Type.Size])
	}
}
