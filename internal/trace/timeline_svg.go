package trace

import (
	"fmt"
	"html"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/machine"
	"github.com/ptx-lsp/ptx-lsp/internal/phrase"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// Lengths in the picture, whose font has a fixed width.
const (
	letter, lineHeight  = 6.7, 16
	boxHeight, rowPitch = 18, 24
	gutter, border      = 22, 10
	leastWidth          = 440
)

const alarm = "#e5484d" // legible on light and dark

// A canvas is a timeline while it is drawn, from the top down.
type canvas struct {
	Run
	strings.Builder
	marks    []syntax.Span
	width, y int
	boxes    map[*act]box
	barriers map[string]int // their colours
}

type box struct{ x, y, width int }

func (r Run) draw(columns []*column, left int, fault *machine.Fault, caption string) Timeline {
	c := &canvas{Run: r, y: border, boxes: map[*act]box{}, barriers: map[string]int{}}
	places := c.place(columns)
	c.paragraph(caption, "")
	c.paragraph("Time runs down. A box has its line, and # the phase of its barrier. Arrows lead from arrivals to the wait that they end.", ` opacity=".7"`)
	if left > 0 && fault != nil {
		c.paragraph(fmt.Sprintf("… after %s:", phrase.Counted(left, "earlier step")), ` opacity=".7"`)
	}
	c.headings(columns, places)
	c.body(columns, places)
	c.headings(columns, places)
	if fault != nil {
		c.explain(fault)
	} else if left > 0 {
		c.paragraph(fmt.Sprintf("… and %s.", phrase.Counted(left, "later step")), ` opacity=".7"`)
	}
	return Timeline{Marks: c.marks, SVG: fmt.Sprintf(`<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %d" font-family="monospace" font-size="11" fill="currentColor">`+
		`<marker id="head" viewBox="0 0 6 6" refX="6" refY="3" markerWidth="6" markerHeight="6" orient="auto"><path d="M0 0L6 3L0 6z"/></marker>`+
		"\n%s</svg>\n", c.width, c.y+border, c.String())}
}

func widthOf(text string) int { return int(letter*float64(utf8.RuneCountInString(text))) + 10 }

func (c *canvas) place(columns []*column) (places []box) {
	x := border
	for _, column := range columns {
		width := widthOf(c.warps(column.warps))
		for _, a := range column.acts {
			width = max(width, widthOf(c.label(a)))
		}
		places, x = append(places, box{x: x, width: width}), x+width+gutter
	}
	c.width = max(leastWidth, x-gutter+border)
	return places
}

func (c *canvas) text(x, y int, attributes, text string) {
	fmt.Fprintf(c, `<text x="%d" y="%d"%s>%s</text>`+"\n", x, y+13, attributes, html.EscapeString(strings.ToValidUTF8(text, "?")))
}

// paragraph wraps to the narrowest picture, so that it can be read without scrolling sideways.
func (c *canvas) paragraph(text, attributes string) {
	for words := strings.Fields(strings.ReplaceAll(text, "`", "")); len(words) > 0; c.y += lineHeight {
		n := 1
		for n < len(words) && widthOf(strings.Join(words[:n+1], " ")) < leastWidth-border {
			n++
		}
		c.text(border, c.y, attributes, strings.Join(words[:n], " "))
		words = words[n:]
	}
	c.y += lineHeight / 4
}

func (c *canvas) headings(columns []*column, places []box) {
	for i, column := range columns {
		c.text(places[i].x+5, c.y, ` font-weight="bold"`, c.warps(column.warps))
	}
	c.y += rowPitch
}

func (c *canvas) body(columns []*column, places []box) {
	top := c.y
	for i, column := range columns {
		for _, a := range column.acts {
			c.boxes[a] = box{places[i].x, top + a.row*rowPitch, places[i].width}
			c.y = max(c.y, c.boxes[a].y+rowPitch)
		}
	}
	blamed := map[blame]*act{}
	for _, column := range columns {
		for _, a := range column.acts {
			for _, cause := range a.causes {
				c.arrow(cause, a, ` stroke="currentColor" opacity=".45" marker-end="url(#head)"`)
			}
			blamed[a.blame] = a
		}
	}
	c.arrow(blamed[otherParty], blamed[atFault], ` stroke="`+alarm+`" stroke-width="2" stroke-dasharray="4 3"`)
	for _, column := range columns {
		for _, a := range column.acts {
			c.box(a, column)
		}
	}
}

// arrow joins the facing sides of two boxes in different columns.
func (c *canvas) arrow(from, to *act, attributes string) {
	a, b := c.boxes[from], c.boxes[to]
	if a.width == 0 || b.width == 0 || a.x == b.x {
		return
	}
	bend := gutter
	if a.x < b.x {
		a.x += a.width
	} else {
		b.x, bend = b.x+b.width, -gutter
	}
	a.y, b.y = a.y+boxHeight/2, b.y+boxHeight/2
	fmt.Fprintf(c, `<path d="M%d %dC%d %d %d %d %d %d" fill="none"%s/>`+"\n", a.x, a.y, a.x+bend/2, a.y, b.x-bend/2, b.y, b.x, b.y, attributes)
}

func (c *canvas) box(a *act, of *column) {
	b, paint, ink, group := c.boxes[a], `fill="currentColor" fill-opacity=".08"`, "", ""
	if a.phase.barrier != "" {
		if _, known := c.barriers[a.phase.barrier]; !known {
			c.barriers[a.phase.barrier] = len(c.barriers)
		}
		// Steps of the golden angle keep neighbours apart, within the hues that are not red.
		colour := c.barriers[a.phase.barrier]
		paint = fmt.Sprintf(`fill="hsl(%d,70%%,50%%)" fill-opacity=".25"`, 40+(160+colour*103)%270)
		group = fmt.Sprintf(` data-group="%d.%d.%d"`, colour, a.phase.block, a.phase.number)
	}
	if a.kind == machine.Hangs || a.blame != blameless {
		paint, ink = paint+` stroke="`+alarm+`" stroke-width="2"`, ` font-weight="bold"`
	}
	// The backing hides the arrows that pass behind.
	shape := fmt.Sprintf(`x="%d" y="%d" width="%d" height="%d" rx="3"`, b.x, b.y, b.width, boxHeight)
	fmt.Fprintf(c, `<rect class="backing" %s fill="none"/><g data-mark="%d"%s><title>%s</title><rect %[1]s %[5]s/>`,
		shape, c.mark(statementOf(a.in)), group, html.EscapeString(c.detail(a, of)), paint)
	c.text(b.x+5, b.y, ink, c.label(a))
	c.WriteString("</g>\n")
}

func (c *canvas) mark(span syntax.Span) int {
	if !slices.Contains(c.marks, span) {
		c.marks = append(c.marks, span)
	}
	return slices.Index(c.marks, span)
}

// explain writes the finding and its notes, which the panel shows first.
func (c *canvas) explain(f *machine.Fault) {
	note := func(span syntax.Span, message, attributes string) {
		fmt.Fprintf(c, `<g data-mark="%d">`, c.mark(span))
		c.paragraph(fmt.Sprintf("Line %d: %s", c.lineOf(span), message), attributes)
		c.WriteString("</g>\n")
	}
	c.WriteString(`<g data-focus="">`)
	defer c.WriteString("</g>")
	note(f.Span, f.Message, ` fill="`+alarm+`" font-weight="bold"`)
	for _, n := range f.Notes {
		note(n.Span, n.Message, "")
	}
}

const maxName = 24

func (c *canvas) label(a *act) string {
	name := phrase.Clip(strings.TrimPrefix(a.phase.barrier, "the "), maxName, "…")
	if a.phase.block != a.warp/maxWarps && a.in.Protocol != isa.ClusterBarrierProtocol {
		name += fmt.Sprint("@", a.phase.block)
	}
	var words string
	numbered := fmt.Sprint(name, " #", a.phase.number)
	if a.phase.number < 0 {
		numbered = name + " (new)"
	}
	switch {
	case a.kind == machine.Exited:
		words = "exit"
	case a.kind == machine.Initialises:
		words = "init " + name
		if a.times > 1 {
			words = "init mbarrier"
		}
	case a.kind == machine.Hangs && name == "":
		words = "STUCK " + shortName(a.in)
	case a.kind == machine.Hangs:
		words = "STUCK " + numbered
	case a.kind == executes:
		words = shortName(a.in)
	case a.kind == awaitsWork:
		if words = shortName(a.in); a.in.View.NumOperands() == 1 {
			words += " " + phrase.Clip(a.in.View.At(0).Text(), maxName, "…")
		}
	case a.isMeeting():
		words = numbered
	case a.kind == machine.Passes:
		words = "wait " + numbered
	case a.kind == machine.Arrives:
		words = "arrive " + numbered
	default:
		words = "async " + numbered
	}
	if a.times > 1 {
		words += fmt.Sprint(" ×", a.times)
	}
	return fmt.Sprint(c.lineOf(statementOf(a.in)), " ", words)
}

func shortName(in *machine.Instruction) string {
	if !in.IsWritten() {
		return "ret"
	}
	return phrase.Clip(in.View.Spelling.Op.Name, maxName, "…")
}

func (c *canvas) detail(a *act, of *column) string {
	at := fmt.Sprintf("phase %d of %s", a.phase.number, a.phase.barrier)
	if a.phase.block != a.warp/maxWarps && a.in.Protocol != isa.ClusterBarrierProtocol {
		at += fmt.Sprint(" in block ", a.phase.block)
	}
	var verb string
	switch {
	case a.kind == machine.Exited:
		verb = "exit"
	case a.kind == machine.Initialises && a.times > 1:
		verb = fmt.Sprintf("initialise %d mbarriers, the first being %s", a.times, a.phase.barrier)
	case a.kind == machine.Initialises:
		verb = "initialise " + a.phase.barrier
	case a.kind == machine.Hangs && a.phase.barrier != "":
		verb = "wait for ever for " + at
	case a.kind == machine.Hangs:
		verb = "stay here for ever"
	case a.kind == executes, a.kind == awaitsWork:
		verb = "execute " + shortName(a.in)
	case a.kind == machine.Passes && a.phase.number < 0:
		verb = "pass at once, since a new " + a.phase.barrier + " counts as having completed a phase of parity 1"
	case a.kind == machine.Passes:
		verb = "wait until " + at + " is complete"
	case a.kind == machine.Arrives:
		verb = fmt.Sprintf("arrive at %s, with %s", at, phrase.Counted(a.threads, "thread"))
	default:
		verb = "start " + shortName(a.in) + ", which completes on " + at
	}
	who := of.warps
	if a.kind == machine.Initialises {
		who = who[:1]
	}
	return fmt.Sprintf("Line %d: %s %s", c.lineOf(statementOf(a.in)), c.warps(who), conjugate(verb, len(who)))
}
