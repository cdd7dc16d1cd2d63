// Package insight explains a kernel to its author: where the elements of a
// matrix lie, and what a descriptor says.
//
// It only presents what other packages know, and never predicts a time.
package insight

import (
	"fmt"
	"strings"
)

// A Grid is a picture of a matrix, or of a piece of memory.
type Grid struct {
	Title         string
	Notes         []string
	Rows, Columns []string // their headings
	Cells         []Cell   // row by row
}

// A Cell is one box of a Grid.
type Cell struct {
	Label, Detail string
	Colour        int // cells that belong together have the same number
}

const textWidth = 120

// Text draws the grids with characters. It cuts a wide one into bands.
func Text(grids []Grid) string {
	var out strings.Builder
	for i, g := range grids {
		if i > 0 {
			out.WriteString("\n")
		}
		fmt.Fprintln(&out, strings.Join(append([]string{g.Title}, g.Notes...), "\n"))
		margin, width := g.widths()
		band := 1
		for margin+2*band*(width+1) <= textWidth {
			band *= 2
		}
		for first := 0; first < len(g.Columns); first += band {
			end := min(first+band, len(g.Columns))
			fmt.Fprintf(&out, "\n%*s", margin, "")
			for _, heading := range g.Columns[first:end] {
				fmt.Fprintf(&out, " %*s", width, heading)
			}
			for row, heading := range g.Rows {
				fmt.Fprintf(&out, "\n%*s", margin, heading)
				for _, cell := range g.Cells[row*len(g.Columns):][first:end] {
					fmt.Fprintf(&out, " %*s", width, cell.Label)
				}
			}
			out.WriteString("\n")
		}
	}
	return out.String()
}

// widths returns the length of the longest row heading, and of the longest text in a column.
func (g *Grid) widths() (margin, width int) {
	for _, heading := range g.Rows {
		margin = max(margin, len(heading))
	}
	for _, heading := range g.Columns {
		width = max(width, len(heading))
	}
	for _, cell := range g.Cells {
		width = max(width, len(cell.Label))
	}
	return margin, width
}

// span words the numbers from first on: "4" or "4-7".
func span(first, count int) string {
	if count == 1 {
		return fmt.Sprint(first)
	}
	return fmt.Sprintf("%d-%d", first, first+count-1)
}

// spans cuts the numbers below n into spans of equal length.
func spans(n, each int) []string {
	var headings []string
	for first := 0; first < n; first += each {
		headings = append(headings, span(first, each))
	}
	return headings
}
