// Package insight explains a kernel to its author: where the elements of a
// matrix lie, and what a descriptor says.
//
// It only presents what other packages know, and never predicts a time.
package insight

import (
	"fmt"
	"html"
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

// The picture paints its own background, so it can be read on a page of either theme.
const svgStyle = `<style>
svg{--paper:#fff;--ink:#1f2328;--shade:84%}
@media (prefers-color-scheme:dark){svg{--paper:#1e1e1e;--ink:#e6e6e6;--shade:27%}}
text{font:12px monospace;fill:var(--ink,#1f2328);pointer-events:none}
.paper{fill:var(--paper,#fff)}.title{font-weight:bold}.middle{text-anchor:middle}.end{text-anchor:end}
g rect{fill:hsl(var(--hue) 55% var(--shade))}g:hover rect{stroke:var(--ink);stroke-width:2}
</style>`

// SVG draws the grids in colour, one below the other. Pointing at a cell shows its detail.
func SVG(grids []Grid) string {
	const letter, line, border = 8, 22, 12
	var body strings.Builder
	right, y := 0, border
	text := func(x int, class, s string) {
		fmt.Fprintf(&body, `<text x="%d" y="%d" class="%s">%s</text>`, x, y+15, class, html.EscapeString(s))
	}
	for _, g := range grids {
		class := "title"
		for _, s := range append([]string{g.Title}, g.Notes...) {
			text(border, class, s)
			right, y, class = max(right, border+letter*len(s)), y+line, "note"
		}
		margin, width := g.widths()
		left, pitch := border+letter*(margin+1), letter*(width+1)
		right = max(right, left+pitch*len(g.Columns))
		for column, heading := range g.Columns {
			text(left+column*pitch+pitch/2, "middle", heading)
		}
		for row, heading := range g.Rows {
			y += line
			text(left-letter, "end", heading)
			for column, cell := range g.Cells[row*len(g.Columns):][:len(g.Columns)] {
				x := left + column*pitch
				// Steps of the golden angle keep neighbours apart. The plain fill serves viewers without CSS.
				fmt.Fprintf(&body, "\n"+`<g style="--hue:%d"><title>%s</title><rect x="%d" y="%d" width="%d" height="%d" fill="#ddd"/>`,
					cell.Colour*137%360, html.EscapeString(cell.Detail), x, y, pitch-1, line-1)
				text(x+pitch/2, "middle", cell.Label)
				body.WriteString("</g>")
			}
		}
		y += 2 * line
	}
	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d">`+"\n%s\n"+
		`<rect class="paper" width="100%%" height="100%%" fill="#fff"/>`+"\n%s\n</svg>\n", right+border, y-line+border, svgStyle, &body)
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
