package layout

import (
	"slices"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/isa"
)

// A Fragment says which element of a matrix each thread holds in the registers
// of one operand. A thread's elements count in register order, low bits first.
type Fragment struct {
	Operand       string   // its name in the instruction table
	Type          isa.Type // of an element
	Bits          int      // the room that an element takes in a register
	Threads       int
	Elements      int // in each thread
	Rows, Columns int
	Matrices      int    // how many matrices the operand spans
	MatrixNoun    string // what tells them apart, if there are several
	Note          string // what a reader must know about rows and columns

	At func(thread, element int) Place
}

// A Place is the position of an element.
type Place struct{ Matrix, Row, Column int }

// PerRegister returns how many elements a register holds.
func (f *Fragment) PerRegister() int { return max(32/f.Bits, 1) }

// Fragments returns the layouts of an instruction's operands, in their order.
// It returns nil for an instruction that moves no matrix through registers, and
// for a form that the manual lacks.
func Fragments(m *isa.Match) []Fragment {
	if m.Form.Quirk {
		return nil
	}
	switch m.Action {
	case isa.DoMma, isa.DoWgmma, isa.DoWmma, isa.DoWmmaLoadA, isa.DoWmmaLoadB, isa.DoWmmaLoadC, isa.DoWmmaStore:
		return productFragments(m)
	case isa.DoLoadMatrix, isa.DoStoreMatrix:
		return []Fragment{movedFragment(m)}
	case isa.DoMoveMatrix:
		a := Fragment{Operand: "a", Type: isa.B16, Bits: 16, Threads: 32, Elements: 2, Rows: 8, Columns: 8, Matrices: 1, At: byRows(8, 8, 8, 2)}
		d := a
		d.Operand, d.At, d.Note = "d", transposed(a.At), "Rows and columns are those of the source."
		return []Fragment{d, a}
	case isa.DoTcgen05Load, isa.DoTcgen05LoadReduce, isa.DoTcgen05Store:
		return []Fragment{tensorMemoryFragment(m)}
	}
	return nil
}

// byRows is the pattern behind nearly every fragment. Each group of four
// threads holds one of eight rows, and each thread a run of neighbouring
// elements in it. A thread's next run lies eight rows down while the tile is
// that tall, then further right, then in the tile below. A thread that holds
// more than its share holds it again.
func byRows(rows, columns, tileRows, run int) func(thread, element int) Place {
	down, across := tileRows/8, columns/(4*run)
	return func(thread, element int) Place {
		i := element / run % (rows / 8 * across)
		return Place{
			Row:    thread/4 + i%down*8 + i/(down*across)*tileRows,
			Column: thread%4*run + element%run + i/down%across*4*run,
		}
	}
}

func transposed(at func(int, int) Place) func(int, int) Place {
	return func(thread, element int) Place {
		p := at(thread, element)
		return Place{p.Matrix, p.Column, p.Row}
	}
}

func productFragments(m *isa.Match) []Fragment {
	var fragments []Fragment
	var a Fragment // what the metadata describes, wherever it lies
	for _, matrix := range m.Fragments() {
		f := Fragment{
			Operand: strings.ToLower(matrix.Matrix), Type: matrix.Element, Bits: room(m, matrix.Element),
			Threads: 32, Rows: matrix.Rows, Columns: matrix.Columns, Matrices: 1,
		}
		if matrix.Sparse {
			f.Columns, f.Note = f.Columns/2, "Columns count the stored elements; the metadata says where they belong."
			a = f
		}
		if matrix.Operand != nil {
			f.Elements = matrix.Operand.Count * f.PerRegister()
			f.At = productLayout(m, &f)
			fragments = append(fragments, f)
		}
	}
	if a.Bits != 0 {
		fragments = append(fragments, metadataFragment(a.Bits, a.Columns))
	}
	if m.Has("block_scale") {
		fragments = append(fragments, scaleFragments(m.Types[len(m.Types)-1])...)
	}
	if m.Action == isa.DoWgmma {
		for i := range fragments {
			fragments[i].stackWarps()
		}
	}
	return fragments
}

// room returns the bits that an element of a product takes in a register.
func room(m *isa.Match, t isa.Type) int {
	if t.Bits() == 6 || t == isa.E2M1 && !m.Has("kind::mxf4") && !m.Has("kind::mxf4nvf4") {
		return 8
	}
	return t.Bits()
}

// productLayout returns the layout within one warp.
func productLayout(m *isa.Match, f *Fragment) func(int, int) Place {
	switch {
	case m.Action == isa.DoMma && m.Shape() == "m8n8k4" && f.Bits < 64:
		f.Matrices, f.MatrixNoun = 4, "product"
		return quadPairLayout(m, f)
	case m.Action == isa.DoWgmma:
		f.Rows = 16
	case m.Action != isa.DoMma:
		f.Note = "The manual leaves this layout open. This is how ptx-lsp runs it: as a tiling of mma."
	}
	switch {
	case f.Operand == "a":
		return byRows(f.Rows, f.Columns, min(f.Rows, 16), f.PerRegister())
	case f.Operand == "b" && f.Columns == 32:
		// wmma.m8n32k16 is m32n8k16 with everything transposed.
		return transposed(byRows(32, f.Rows, 16, f.PerRegister()))
	case f.Operand == "b":
		return transposed(byRows(f.Columns, f.Rows, 8, f.PerRegister()))
	case f.Rows == 8 && f.Columns == 32:
		return transposed(byRows(32, 8, 16, 2))
	}
	return byRows(f.Rows, f.Columns, min(f.Rows, 16), 2)
}

// stackWarps turns the layout of one warp into that of a warpgroup.
func (f *Fragment) stackWarps() {
	inWarp := f.At
	f.Threads, f.Rows = 128, 64
	f.At = func(thread, element int) Place {
		p := inWarp(thread%32, element)
		p.Row += thread / 32 * 16
		return p
	}
}

// quadPairLayout is that of mma.m8n8k4 on f16, where threads 4i to 4i+3 and the
// four that stand 16 further share product i.
func quadPairLayout(m *isa.Match, f *Fragment) func(int, int) Place {
	majors := slices.DeleteFunc(strings.Split(m.String(), "."), func(word string) bool { return word != "row" && word != "col" })
	operand, single := f.Operand, f.Type == isa.F32
	return func(thread, element int) Place {
		product, t, high := thread/4%4, thread%4, thread/16*4
		switch {
		case operand == "a" && majors[0] == "col":
			return Place{product, element + high, t}
		case operand == "b" && majors[1] == "row":
			return Place{product, t, element + high}
		case operand == "b":
			return Place{product, element, t + high}
		case single:
			return Place{product, t&1 + element&2 + high, element&5 + t&2}
		}
		return Place{product, t + high, element}
	}
}

// metadataFragment lays out the 4-bit patterns of 16 rows of a sparse A, each of
// which stores that many elements of that many bits.
func metadataFragment(bits, stored int) Fragment {
	patterns := stored / StoredPerPattern(bits)
	f := Fragment{
		Operand: "metadata", Type: isa.U4, Bits: 4, Threads: 32, Elements: 8, Rows: 16, Columns: patterns,
		Matrices: 16 / patterns, MatrixNoun: "selector", Note: "A column is one group of A: its pattern holds two 2-bit indices.",
	}
	f.At = func(thread, element int) Place {
		selector, t := thread%4/(patterns/4), thread%(patterns/4)
		if bits >= 16 {
			return Place{selector, thread/4 + element/4*8, t*4 + element%4}
		}
		return Place{selector, thread/4 + t%2*8, t/2*8 + element}
	}
	return f
}

func scaleFragments(t isa.Type) []Fragment {
	const note = "The bytes of a register count along K, from the one that the selector names."
	return []Fragment{{
		Operand: "scaleA", Type: t, Bits: 8, Threads: 32, Elements: 4, Rows: 16, Columns: 4, Matrices: 2, MatrixNoun: "thread selector", Note: note,
		At: func(thread, element int) Place { return Place{thread % 4 / 2, thread/4 + thread%2*8, element} },
	}, {
		Operand: "scaleB", Type: t, Bits: 8, Threads: 32, Elements: 4, Rows: 4, Columns: 8, Matrices: 4, MatrixNoun: "thread selector", Note: note,
		At: func(thread, element int) Place { return Place{thread % 4, element, thread / 4} },
	}}
}

func registers(m *isa.Match) int {
	return m.Operands[slices.IndexFunc(m.Operands, func(o *isa.Operand) bool { return o.Name == "r" })].Count
}

// movedFragment is the layout of ldmatrix and stmatrix.
func movedFragment(m *isa.Match) Fragment {
	f := Fragment{
		Operand: "r", Type: isa.B8, Bits: 8, Threads: 32, Rows: 8, Columns: 16, MatrixNoun: "matrix",
		Note: "Rows are as in shared memory. Threads give their addresses in order, from thread 0.",
	}
	var one func(int, int) Place
	switch m.Shape() {
	case "m8n8":
		f.Type, f.Bits, f.Columns, one = isa.B16, 16, 8, byRows(8, 8, 8, 2)
	case "m8n16":
		one = byRows(8, 16, 8, 4)
	case "m16n8":
		one = byRows(16, 8, 16, 2)
	case "m16n16":
		f.Rows, one = 16, byRows(16, 16, 16, 4)
	}
	if m.Has("trans") {
		one = transposed(one)
	}
	each := f.Rows * f.Columns / 32
	f.Elements = registers(m) * f.PerRegister()
	f.Matrices = f.Elements / each
	f.At = func(thread, element int) Place {
		p := one(thread, element%each)
		p.Matrix = element / each
		return p
	}
	return f
}

// tensorMemoryFragment is the layout of tcgen05.ld and tcgen05.st.
func tensorMemoryFragment(m *isa.Match) Fragment {
	n := registers(m)
	f := Fragment{
		Operand: "r", Type: isa.B32, Bits: 32, Threads: 32, Elements: n, Rows: 16, Columns: 2 * n, Matrices: 1,
		Note: "Rows are lanes of tensor memory. Both they and the columns count from the address.",
	}
	switch {
	case m.Has("32x32b"):
		f.Rows, f.Columns, f.At = 32, n, func(thread, r int) Place { return Place{0, thread, r} }
	case m.Has("16x32bx2"):
		f.Matrices, f.MatrixNoun, f.Columns = 2, "half", n
		f.At = func(thread, r int) Place { return Place{thread / 16, thread % 16, r} }
	case m.Has("16x64b"):
		f.At = func(thread, r int) Place { return Place{0, thread/4 + thread%2*8, 2*r + thread/2%2} }
	case m.Has("16x128b"):
		f.At = byRows(16, 2*n, 16, 1)
	default:
		f.At = byRows(16, 2*n, 16, 2)
	}
	if whole := f.At; m.Has("pack::16b") || m.Has("unpack::16b") {
		f.Type, f.Bits, f.Elements, f.Columns = isa.B16, 16, 2*n, 2*f.Columns
		f.At = func(thread, element int) Place {
			p := whole(thread, element/2)
			p.Column = 2*p.Column + element%2
			return p
		}
	}
	return f
}
