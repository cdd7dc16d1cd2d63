package flow

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"unicode"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// Drawing is the control-flow graph of a function in the DOT language of Graphviz.
type Drawing struct {
	Name   string
	DOT    string
	Blocks []DrawnBlock
}

// DrawnBlock ties the name of a DOT node to the text of its block.
type DrawnBlock struct {
	ID   string
	Span syntax.Span
}

// Draw draws the function whose scope is body. It returns nil for a prototype.
func Draw(ctx context.Context, ix *index.Index, body index.Scope) (*Drawing, error) {
	f := newLowering(ix).lower(ctx, body)
	if f == nil {
		return nil, ctx.Err()
	}
	d := drawer{function: f, pressures: f.pressures(), labels: map[instrID]label{}}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if !f.hasGraph {
		return nil, errors.New("the branches of this function are too tangled to draw")
	}
	for _, l := range f.labels {
		if _, taken := d.labels[l.at]; l.used && !taken && l.targets == nil {
			d.labels[l.at] = l
		}
	}
	d.graph()
	return &Drawing{f.symbol.Name(), d.out.String(), d.drawn}, nil
}

type drawer struct {
	*function
	pressures []blockPressure
	labels    map[instrID]label
	out       strings.Builder
	drawn     []DrawnBlock
}

func (d *drawer) graph() {
	fmt.Fprintf(&d.out, "digraph \"%s\" {\n", escapeDOT(d.symbol.Name()))
	d.out.WriteString("  graph [fontname=\"Courier\", fontsize=10, labeljust=l];\n" +
		"  node [shape=box, fontname=\"Courier\", fontsize=10];\n" +
		"  edge [fontname=\"Courier\", fontsize=10];\n")
	// The blocks of a loop follow its header in the order.
	var open []blockID
	for _, id := range d.order {
		for len(open) > 0 && d.blocks[id].loop != open[len(open)-1] && d.blocks[id].outerLoop != open[len(open)-1] {
			d.out.WriteString("  }\n")
			open = open[:len(open)-1]
		}
		if d.blocks[id].loop == id {
			fmt.Fprintf(&d.out, "  subgraph cluster_b%d {\n  label=\"loop\"; style=rounded; color=\"#3b8eea\";\n", id)
			open = append(open, id)
		}
		d.node(id)
	}
	d.out.WriteString(strings.Repeat("  }\n", len(open)))
	for id := range d.exit {
		if !d.blocks[id].reachable() {
			d.node(id)
		}
	}
	for id := range d.exit {
		d.edges(id)
	}
	d.out.WriteString("}\n")
}

// isDrawn leaves out the entry, the exit, and a closing brace that nothing runs into.
func (d *drawer) isDrawn(id blockID) bool {
	b := &d.blocks[id]
	return b.first < b.past && (b.reachable() || b.first != d.impliedReturn())
}

// A block shows this many instructions at each end, and a line this many characters.
const (
	shownAtEachEnd = 4
	shownWidth     = 64
)

func (d *drawer) node(id blockID) {
	if !d.isDrawn(id) {
		return
	}
	b := &d.blocks[id]
	past := max(b.first+1, min(b.past, d.impliedReturn()))
	span := syntax.Span{Start: int(d.instructions[b.first].start), End: d.statement(past - 1).Span().End}
	title, style := "", ""
	if l, ok := d.labels[b.first]; ok {
		title, span.Start = shorten(l.symbol.Name())+": ", l.symbol.Span().Start
	}
	line, _ := d.ix.File().Position(span.Start)
	lines := []string{fmt.Sprintf("%sline %d", title, line+1)}
	if !b.reachable() {
		lines, style = append(lines, "unreachable"), ", style=dashed"
	} else if d.pressures != nil {
		lines = append(lines, fmt.Sprintf("live registers: %d on entry, peak %d", d.pressures[id].onEntry.registers, d.pressures[id].peak.registers))
	}
	lines = append(lines, "")
	for at := b.first; at < past; at++ {
		if hidden := past - at - shownAtEachEnd; at == b.first+shownAtEachEnd && hidden > 1 {
			lines, at = append(lines, fmt.Sprintf("... %d more", hidden)), at+hidden
		}
		lines = append(lines, shorten(d.statement(at).Text()))
	}
	fmt.Fprintf(&d.out, "  b%d [label=\"", id)
	for _, line := range lines {
		d.out.WriteString(escapeDOT(line) + `\l`)
	}
	fmt.Fprintf(&d.out, "\"%s];\n", style)
	span.End = max(span.Start, span.End)
	d.drawn = append(d.drawn, DrawnBlock{fmt.Sprintf("b%d", id), span})
}

func (d *drawer) edges(id blockID) {
	b := &d.blocks[id]
	for i, succ := range b.succs {
		if !d.isDrawn(id) || !d.isDrawn(succ) {
			continue
		}
		var attributes []string
		if i == 0 && len(b.succs) == 2 && d.role(b.last()) == branch {
			attributes = append(attributes, fmt.Sprintf("label=\" %s\"", escapeDOT(shorten(d.slotNode(b.last(), guardSlot).Text()))))
		}
		if b.reachable() && d.goesBack(id, succ) {
			// Left out of the ranking, or Graphviz may put a loop's header below its body.
			attributes = append(attributes, `color="#3b8eea"`, "constraint=false")
		}
		if fmt.Fprintf(&d.out, "  b%d -> b%d", id, succ); attributes != nil {
			fmt.Fprintf(&d.out, " [%s]", strings.Join(attributes, ", "))
		}
		d.out.WriteString(";\n")
	}
}

// shorten puts text on one short line of printable characters.
func shorten(text string) string {
	var line []rune
	for _, r := range text {
		switch {
		case len(line) == shownWidth:
			return string(line[:shownWidth-3]) + "..."
		case unicode.IsPrint(r) && r != ' ':
			line = append(line, r)
		case len(line) > 0 && line[len(line)-1] != ' ':
			line = append(line, ' ')
		}
	}
	return string(line)
}

// escapeDOT keeps text from ending its string, or being read as an escape or an entity.
var escapeDOT = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;").Replace
