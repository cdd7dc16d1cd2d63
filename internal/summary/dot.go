package summary

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"unicode"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/facts"
	"github.com/ptx-lsp/ptx-lsp/internal/ir"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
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
	f := ir.Lower(ctx, sem.NewModule(ix, sem.Options{}), body)
	if f == nil {
		return nil, ctx.Err()
	}
	d := drawer{Func: f, pressures: pressures(f), labels: map[ir.InstrID]ir.Label{}}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if !f.HasGraph {
		return nil, errors.New("the branches of this function are too tangled to draw")
	}
	for _, l := range f.Labels {
		if _, taken := d.labels[l.At]; l.Used && !taken && l.Symbol.Kind() == index.Label {
			d.labels[l.At] = l
		}
	}
	d.graph()
	return &Drawing{f.Source.Name(), d.out.String(), d.drawn}, nil
}

type drawer struct {
	*ir.Func
	pressures []facts.BlockPressure
	labels    map[ir.InstrID]ir.Label
	out       strings.Builder
	drawn     []DrawnBlock
}

func (d *drawer) graph() {
	fmt.Fprintf(&d.out, "digraph \"%s\" {\n", escapeDOT(d.Source.Name()))
	d.out.WriteString("  graph [fontname=\"Courier\", fontsize=10, labeljust=l];\n" +
		"  node [shape=box, fontname=\"Courier\", fontsize=10];\n" +
		"  edge [fontname=\"Courier\", fontsize=10];\n")
	// The blocks of a loop follow its header in the order.
	var open []ir.BlockID
	for _, id := range d.Order {
		for len(open) > 0 && d.Blocks[id].Loop != open[len(open)-1] && d.Blocks[id].OuterLoop != open[len(open)-1] {
			d.out.WriteString("  }\n")
			open = open[:len(open)-1]
		}
		if d.Blocks[id].Loop == id {
			fmt.Fprintf(&d.out, "  subgraph cluster_b%d {\n  label=\"loop\"; style=rounded; color=\"#3b8eea\";\n", id)
			open = append(open, id)
		}
		d.node(id)
	}
	d.out.WriteString(strings.Repeat("  }\n", len(open)))
	for id := range d.Exit {
		if !d.Blocks[id].Reachable() {
			d.node(id)
		}
	}
	for id := range d.Exit {
		d.edges(id)
	}
	d.out.WriteString("}\n")
}

// isDrawn leaves out the entry, the exit, and a closing brace that nothing runs into.
func (d *drawer) isDrawn(id ir.BlockID) bool {
	b := &d.Blocks[id]
	return b.First < b.Past && (b.Reachable() || b.First != d.ImpliedReturn())
}

// A block shows this many instructions at each end, and a line this many characters.
const (
	shownAtEachEnd = 4
	shownWidth     = 64
)

func (d *drawer) node(id ir.BlockID) {
	if !d.isDrawn(id) {
		return
	}
	b := &d.Blocks[id]
	past := max(b.First+1, min(b.Past, d.ImpliedReturn()))
	span := syntax.Span{Start: d.Start(b.First), End: d.Statement(past - 1).Span().End}
	title, style := "", ""
	if l, ok := d.labels[b.First]; ok {
		title, span.Start = shorten(l.Symbol.Name())+": ", l.Symbol.Span().Start
	}
	line, _ := d.File().Position(span.Start)
	lines := []string{fmt.Sprintf("%sline %d", title, line+1)}
	if !b.Reachable() {
		lines, style = append(lines, "unreachable"), ", style=dashed"
	} else if d.pressures != nil {
		lines = append(lines, fmt.Sprintf("live registers: %d on entry, peak %d", d.pressures[id].OnEntry.Registers, d.pressures[id].Peak.Registers))
	}
	lines = append(lines, "")
	for at := b.First; at < past; at++ {
		if hidden := past - at - shownAtEachEnd; at == b.First+shownAtEachEnd && hidden > 1 {
			lines, at = append(lines, fmt.Sprintf("... %d more", hidden)), at+hidden
		}
		lines = append(lines, shorten(d.Statement(at).Text()))
	}
	fmt.Fprintf(&d.out, "  b%d [label=\"", id)
	for _, line := range lines {
		d.out.WriteString(escapeDOT(line) + `\l`)
	}
	fmt.Fprintf(&d.out, "\"%s];\n", style)
	span.End = max(span.Start, span.End)
	d.drawn = append(d.drawn, DrawnBlock{fmt.Sprintf("b%d", id), span})
}

func (d *drawer) edges(id ir.BlockID) {
	b := &d.Blocks[id]
	for i, succ := range b.Succs {
		if !d.isDrawn(id) || !d.isDrawn(succ) {
			continue
		}
		var attributes []string
		if i == 0 && len(b.Succs) == 2 && d.Action(b.Last()) == isa.DoBranch {
			attributes = append(attributes, fmt.Sprintf("label=\" %s\"", escapeDOT(shorten(d.InSlot(b.Last(), ir.GuardSlot).Text()))))
		}
		if b.Reachable() && d.GoesBack(id, succ) {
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
