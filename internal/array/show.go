package array

import (
	"bufio"
	"fmt"
	"io"
	"math"
)

// Print writes the elements from one flat index up to another, in columns. A
// line starts with the place of its first element, and a row starts a line.
func (a *Array) Print(out io.Writer, from, to int) error {
	const perLine = 8
	width := 0
	for i := from; i < to; i++ {
		width = max(width, len(a.Type.Format(a.bits(i))))
	}
	_, row := a.rows()
	lines := bufio.NewWriter(out) // It keeps the first error for Flush.
	for i := from; i < to; {
		fmt.Fprintf(lines, "%*s", 2+len(a.subscript(a.Len()-1)), a.subscript(i))
		for end := min(to, i+perLine, i-i%row+row); i < end; i++ {
			fmt.Fprintf(lines, "  %*s", width, a.Type.Format(a.bits(i)))
		}
		fmt.Fprintln(lines)
	}
	return lines.Flush()
}

// A Tolerance lets an element differ by Absolute + Relative × |expected|.
type Tolerance struct{ Absolute, Relative float64 }

// A Comparison holds an array to another, by value.
type Comparison struct{ got, want *Array }

// Compare pairs the elements of two arrays in order, whatever their shapes. An
// unsigned array beside one with elements of the same size counts as their bits,
// which is how NumPy holds bf16 and fp8.
func Compare(got, want *Array) (Comparison, error) {
	if got.Len() != want.Len() {
		return Comparison{}, fmt.Errorf("the buffer is %s, with %d elements, but the file is %s, with %d", got, got.Len(), want, want.Len())
	}
	var err error
	switch {
	case got.Type.Size != want.Type.Size:
	case want.Type.isUnsigned():
		want, err = want.View(got.Type)
	case got.Type.isUnsigned():
		got, err = got.View(want.Type)
	}
	return Comparison{got, want}, err
}

// Differences counts the elements that differ now, and words the first few.
// Any NaN equals any other, and 0 equals -0.
func (c Comparison) Differences(tolerance Tolerance, most int) (count int, first []string) {
	for i := range c.got.Len() {
		got, want := c.got.bits(i), c.want.bits(i)
		if c.agree(got, want, tolerance) {
			continue
		}
		if count++; count <= most {
			first = append(first, fmt.Sprintf("%s is %s, not %s", c.got.subscript(i), c.got.Type.Format(got), c.want.Type.Format(want)))
		}
	}
	return count, first
}

func (c Comparison) agree(gotBits, wantBits uint64, tolerance Tolerance) bool {
	got, want := c.got.Type.value(gotBits), c.want.Type.value(wantBits)
	if !isFinite(got) || !isFinite(want) {
		return got == want || math.IsNaN(got) && math.IsNaN(want)
	}
	distance := math.Abs(got - want)
	if t := c.got.Type; t == c.want.Type && !t.IsFloat() && t.Size == 8 && got*want > 0 {
		distance = float64(max(gotBits, wantBits) - min(gotBits, wantBits)) // A float64 would drop the low bits.
	}
	return distance <= tolerance.Absolute+tolerance.Relative*math.Abs(want)
}
