package layout

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestSwizzles(t *testing.T) {
	// The pieces of 16 bytes in line 3, from the manual's tables.
	for s, want := range map[Swizzle]string{
		{}: "01234567", {Bytes: 32}: "10325476", {Bytes: 64}: "32107654", {Bytes: 96}: "10325476", {Bytes: 128}: "32107654",
		{Bytes: 128, Atom: 32}: "67452301", {Bytes: 128, Atom: 64}: "45670123",
	} {
		got := ""
		for piece := range 8 {
			got += fmt.Sprint(s.Apply(3*128+16*piece)/16 - 3*8)
		}
		if got != want {
			t.Errorf("%v: got %s, want %s", s, got, want)
		}
	}
	if got := (Swizzle{Bytes: 128}).Apply(5*128 + 3); got != 5*128+5*16+3 {
		t.Errorf("line 5 begins at %d", got)
	}
}

func TestCanonicalLayouts(t *testing.T) {
	plain := MatrixDescriptor{Start: 1024, Leading: 256, Stride: 128}
	wide := MatrixDescriptor{Start: 1024, Leading: 4096, Stride: 1024, Swizzle: Swizzle{Bytes: 128}}
	shifted := MatrixDescriptor{Start: 1024 + 384, Stride: 1024, BaseOffset: 3, Swizzle: Swizzle{Bytes: 128}}
	atoms := MatrixDescriptor{Leading: 4096, Stride: 512, Swizzle: Swizzle{Bytes: 128, Atom: 32}}
	for i, c := range [][2]int{
		{plain.KMajor(9, 20), 1024 + 128 + 16 + 256 + 4},
		{plain.MNMajor(9, 20), 1024 + 256 + 16 + 128 + 4},
		{wide.KMajor(10, 20), 1024 + 1024 + 256 + 48 + 4},
		{wide.MNMajor(10, 148), 1024 + 1024 + 256 + 4096 + 48 + 4},
		{shifted.KMajor(1, 0), 1024 + 384 + 128 + 16},
		{atoms.MNMajor(5, 4), 512 + 128 + 32 + 4},
	} {
		if c[0] != c[1] {
			t.Errorf("case %d: got %d, want %d", i, c[0], c[1])
		}
	}
}

func TestZeroColumns(t *testing.T) {
	// The manual's fourth example, with column 0 first.
	z := ZeroColumns(0x01020100 | 0b0011<<32 | 1<<39 | 2<<40 | 3<<48 | 2<<56)
	for part, want := range []string{"1110000111", "1100001110", "0011100001", "0001110000"} {
		for column, bit := range want {
			if z.Masks(part, column) != (bit == '1') || (z&^(1<<39)).Masks(part, column) {
				t.Errorf("part %d, column %d", part, column)
			}
		}
	}
}

func TestPanels(t *testing.T) {
	for _, c := range []struct {
		m, group   int
		ws, sparse bool
		last       Panel
	}{
		{m: 128, group: 1, last: Panel{112, 112, 0, 0, 64}},
		{m: 64, group: 1, last: Panel{96, 48, 0, 0, 64}},
		{m: 64, group: 1, ws: true, last: Panel{112, 48, 1, 32, 32}},
		{m: 32, group: 1, ws: true, last: Panel{112, 16, 3, 48, 16}},
		{m: 128, group: 2, last: Panel{112, 48, 1, 32, 32}},
		{m: 128, group: 2, sparse: true, last: Panel{96, 48, 0, 0, 64}},
	} {
		d := InstructionDescriptor{M: c.m, N: 64, Sparse: c.sparse}
		if panels := d.Panels(c.group, c.ws); panels[len(panels)-1] != c.last {
			t.Errorf("%+v: got %+v", c, panels)
		}
	}
}

func TestBoxes(t *testing.T) {
	m := DenseTensorMap(0, F32, []uint32{8, 3, 3, 2}, []uint32{4, 3, 2, 1}, Swizzle{})
	m.Steps[1] = 2
	if got, want := slices.Collect(m.Tile(Point{4, 1, -1})), []Point{{4, 1, -1}, {4, 3, -1}, {4, 1, 0}, {4, 3, 0}}; !slices.Equal(got, want) {
		t.Errorf("the tile is %v", got)
	}
	for p, want := range map[Point]string{{4, 1, 2}: "0 4 240", {-2, 1}: "2 4 32", {6}: "0 2 24", {8}: "0 0 0", {0, 3}: "0 0 0", {0, 0, -1}: "0 0 0"} {
		if got := fmt.Sprint(m.Clip(p)); got != want {
			t.Errorf("Clip(%v) = %s, want %s", p, got, want)
		}
	}
	// A 3x3 filter with padding, at its middle pixel.
	m.Im2col, m.Steps[1], m.Box[1], m.Lower, m.Upper = true, 1, 5, [3]int16{-1, -1}, [3]int16{-1, -1}
	if got := fmt.Sprint(slices.Collect(m.Pixels(Point{0, 1, 0}, Point{1, 1}))); !strings.HasPrefix(got, "[[0 2 1 0 0] [0 0 2 0 0] [0 1 2 0 0] [0 2 2 0 0] [0 0 0 1 0]]") {
		t.Errorf("the pixels are %s", got)
	}
}
