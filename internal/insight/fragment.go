package insight

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/layout"
	"github.com/ptx-lsp/ptx-lsp/internal/phrase"
)

// Fragments returns the layout of one operand of an opcode, or with no operand
// those of all. Its errors are worded for users.
func Fragments(opcode, operand string) ([]layout.Fragment, error) {
	spelling := isa.Lookup(opcode)
	if spelling.Op == nil {
		return nil, fmt.Errorf("%q is not an instruction", opcode)
	}
	if len(spelling.Matches) == 0 {
		return nil, fmt.Errorf("%s (ptx-lsp doc %s lists its forms)", spelling.Diagnose(isa.Platform{}).Message, spelling.Op.Name)
	}
	// One opcode of wgmma has a form with A in registers and one without.
	var all []layout.Fragment
	for _, m := range spelling.Matches {
		if fragments := layout.Fragments(m); len(fragments) > len(all) {
			all = fragments
		}
	}
	if all == nil {
		return nil, fmt.Errorf("%s has no known layout in registers: try mma, wmma, wgmma, ldmatrix, stmatrix, movmatrix, tcgen05.ld or tcgen05.st", opcode)
	}
	if operand == "" {
		return all, nil
	}
	var names []string
	for _, f := range all {
		if strings.EqualFold(f.Operand, operand) {
			return []layout.Fragment{f}, nil
		}
		names = append(names, f.Operand)
	}
	return nil, fmt.Errorf("%s holds no matrix %q in registers, only %s", spelling.Op.Name, operand, strings.Join(names, ", "))
}

// An Element is one element of a fragment, with its place in the registers and in the matrix.
type Element struct {
	Operand  string `json:"operand"`
	Thread   int    `json:"thread"`
	Element  int    `json:"element"`
	Register int    `json:"register"`
	Bit      int    `json:"bit"`
	Matrix   int    `json:"matrix"`
	Row      int    `json:"row"`
	Column   int    `json:"column"`
}

// Elements lists a fragment thread by thread.
func Elements(f *layout.Fragment) []Element {
	elements := make([]Element, 0, f.Threads*f.Elements)
	for thread := range f.Threads {
		for i := range f.Elements {
			p := f.At(thread, i)
			elements = append(elements, Element{f.Operand, thread, i, i / f.PerRegister(), i % f.PerRegister() * f.Bits, p.Matrix, p.Row, p.Column})
		}
	}
	return elements
}

// FragmentGrids draws each matrix of a fragment. Neighbours that share a register share a cell.
// The names of the registers may be left out.
func FragmentGrids(f *layout.Fragment, registers ...string) []Grid {
	tall, wide := cellSize(f)
	grids := make([]Grid, f.Matrices)
	for i := range grids {
		g := &grids[i]
		g.Title = fmt.Sprintf("%s: %dx%d %s, in %s of each thread", f.Operand, f.Rows, f.Columns, f.Type,
			phrase.Counted(f.Elements/f.PerRegister(), "register"))
		if f.Matrices > 1 {
			g.Title += fmt.Sprintf("; %s %d", f.MatrixNoun, i)
		}
		if i == 0 {
			g.Notes = slices.DeleteFunc([]string{"T5.r1 is register 1 of thread 5. Its low bits come first.", f.Note}, func(s string) bool { return s == "" })
		}
		g.Rows, g.Columns = spans(f.Rows, tall), spans(f.Columns, wide)
		g.Cells = make([]Cell, len(g.Rows)*len(g.Columns))
	}
	for _, e := range Elements(f) {
		g := &grids[e.Matrix]
		if cell := &g.Cells[e.Row/tall*len(g.Columns)+e.Column/wide]; cell.Label == "" {
			register := fmt.Sprint(e.Register)
			if e.Register < len(registers) {
				register += " (" + registers[e.Register] + ")"
			}
			*cell = Cell{
				Label: fmt.Sprintf("T%d.r%d", e.Thread, e.Register), Colour: e.Thread,
				Detail: fmt.Sprintf("row %s, column %s: thread %d, register %s, bits %s",
					span(e.Row, tall), span(e.Column, wide), e.Thread, register, span(e.Bit, tall*wide*f.Bits)),
			}
		}
	}
	return grids
}

// cellSize returns how many rows and columns the neighbours at the start of a register cover.
func cellSize(f *layout.Fragment) (tall, wide int) {
	first := f.At(0, 0)
	run := func(down, right int) int {
		n := 1
		for n < f.PerRegister() && f.At(0, n) == (layout.Place{Matrix: first.Matrix, Row: first.Row + n*down, Column: first.Column + n*right}) {
			n++
		}
		return n
	}
	return run(1, 0), run(0, 1)
}
