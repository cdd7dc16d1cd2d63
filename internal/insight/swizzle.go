package insight

import (
	"fmt"

	"github.com/ptx-lsp/ptx-lsp/internal/layout"
)

// A Piece is some bytes of a box's row that a swizzle keeps together.
type Piece struct {
	Row     int `json:"row"`
	Offset  int `json:"offset"` // within the row
	Bytes   int `json:"bytes"`
	Address int `json:"address"` // in shared memory, from the start of the pattern
	Bank    int `json:"bank"`    // the first
}

const lineBytes = 128

// Pieces lists one period of a swizzle in the order of addresses, for a box
// whose rows are as wide as the swizzle.
func Pieces(s layout.Swizzle) []Piece {
	size, width := 16, s.Bytes
	if s.Flip {
		size = 8
	}
	if width == 0 || lineBytes%width != 0 {
		width = lineBytes
	}
	var pieces []Piece
	for address := 0; address < s.Period(); address += size {
		from := s.Apply(address)
		pieces = append(pieces, Piece{from / width, from % width, size, address, address % lineBytes / 4})
	}
	return pieces
}

// SwizzleGrids draws every swizzle that a tensor map can have, the usual ones first.
func SwizzleGrids() (grids []Grid) {
	for _, s := range []layout.Swizzle{
		{Bytes: 128}, {Bytes: 64}, {Bytes: 32}, {Bytes: 96}, {Bytes: 128, Atom: 32}, {Bytes: 128, Atom: 32, Flip: true}, {Bytes: 128, Atom: 64},
	} {
		g := SwizzleGrid(s)
		if grids != nil {
			g.Notes = nil
		}
		grids = append(grids, g)
	}
	return grids
}

// SwizzleGrid draws one period of a swizzle as lines of shared memory.
func SwizzleGrid(s layout.Swizzle) Grid {
	pieces := Pieces(s)
	g := Grid{
		Title:   fmt.Sprintf("%s, which repeats every %d bytes", s, s.Period()),
		Notes:   []string{"Addresses go down, and banks across.", "r1+32 is the piece at byte 32 of row 1 of the box."},
		Columns: spans(lineBytes/4, pieces[0].Bytes/4),
	}
	for _, p := range pieces {
		if p.Bank == 0 {
			g.Rows = append(g.Rows, fmt.Sprint(p.Address))
		}
		g.Cells = append(g.Cells, Cell{
			Label: fmt.Sprintf("r%d+%d", p.Row, p.Offset), Colour: p.Offset / p.Bytes,
			Detail: fmt.Sprintf("row %d, bytes %s: address %d, banks %s", p.Row, span(p.Offset, p.Bytes), p.Address, span(p.Bank, p.Bytes/4)),
		})
	}
	return g
}
