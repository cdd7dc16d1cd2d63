package insight

import (
	"fmt"
	"html"
	"strings"
)

// An editor's panel forbids styles, so attributes say all that matters: ink is currentColor,
// and colours are translucent. This style only adds the theme of a browser.
const svgStyle = `<style>
@media (prefers-color-scheme:dark){svg{color:#e6e6e6}.paper{fill:#1e1e1e}}
[data-group]:hover rect{stroke:currentColor;stroke-width:2}
</style>`

// SVG draws the grids in colour, one below the other. Pointing at a cell shows its detail.
func SVG(grids []Grid) string {
	const letter, line, border = 8, 22, 12
	var body strings.Builder
	right, y := 0, border
	text := func(x int, attributes, s string) {
		fmt.Fprintf(&body, `<text x="%d" y="%d"%s>%s</text>`, x, y+15, attributes, html.EscapeString(s))
	}
	for _, g := range grids {
		attributes := ` text-anchor="start" font-weight="bold"`
		for _, s := range append([]string{g.Title}, g.Notes...) {
			text(border, attributes, s)
			right, y, attributes = max(right, border+letter*len(s)), y+line, ` text-anchor="start"`
		}
		margin, width := g.widths()
		left, pitch := border+letter*(margin+1), letter*(width+1)
		right = max(right, left+pitch*len(g.Columns))
		for column, heading := range g.Columns {
			text(left+column*pitch+pitch/2, "", heading)
		}
		for row, heading := range g.Rows {
			y += line
			text(left-letter, ` text-anchor="end"`, heading)
			for column, cell := range g.Cells[row*len(g.Columns):][:len(g.Columns)] {
				x := left + column*pitch
				// Steps of the golden angle keep neighbours apart.
				fmt.Fprintf(&body, "\n"+`<g data-group="%d"><title>%s</title><rect x="%d" y="%d" width="%d" height="%d" fill="hsl(%d,70%%,50%%)" fill-opacity=".3"/>`,
					cell.Colour, html.EscapeString(cell.Detail), x, y, pitch-1, line-1, cell.Colour*137%360)
				text(x+pitch/2, "", cell.Label)
				body.WriteString("</g>")
			}
		}
		y += 2 * line
	}
	return fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" `+
		`font-family="monospace" font-size="12" text-anchor="middle" fill="currentColor">`+"\n%s\n"+
		`<rect class="paper" width="100%%" height="100%%" fill="#fff"/>`+"\n%s\n</svg>\n", right+border, y-line+border, svgStyle, &body)
}
