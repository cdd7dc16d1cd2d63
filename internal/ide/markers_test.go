package ide_test

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/ide"
	"github.com/ptx-lsp/ptx-lsp/internal/insight"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/lineinfo"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// markers are the calls of a marker file, besides mark(name, piece), which names a span.
var markers = map[string]func(marker){
	// def(piece, mark), or def(piece) for no definition.
	"def": func(m marker) {
		var got []string
		if link, ok := m.doc.Definition(m.cursor()); ok {
			got = []string{m.nameOf(link.Name)}
		}
		m.expect(got, m.args[1:], nil)
	},

	// refs(piece, mark...)
	"refs": func(m marker) {
		found, err := m.doc.References(m.Context(), m.cursor())
		m.expect(each(found, func(r ide.Reference) string { return m.nameOf(r.Span) }), m.args[1:], err)
	},

	// access(piece, "read" | "write" | "none") is the highlight of the piece itself.
	"access": func(m marker) {
		found, err := m.doc.Highlights(m.Context(), m.cursor())
		found = slices.DeleteFunc(found, func(h ide.Highlight) bool { return h.Span.Start != m.cursor() })
		names := map[isa.Access]string{0: "none", isa.Read: "read", isa.Write: "write", isa.Read | isa.Write: "both"}
		m.expect(each(found, func(h ide.Highlight) string { return names[h.Access] }), m.args[1:], err)
	},

	// hover(piece, part...), or hover(piece) for no hover.
	"hover": func(m marker) {
		doc := m.doc
		doc.SourceLine = func(at lineinfo.Position) (string, error) {
			if strings.Contains(at.File, "gone") {
				return "", fmt.Errorf("%s is missing", at.File)
			}
			return fmt.Sprintf("  line %d of %s", at.Line, at.File), nil
		}
		hover, _ := doc.Hover(m.cursor())
		m.expectParts(hover.Text.Plain)
	},

	// markdown(piece, part...) is hover in Markdown.
	"markdown": func(m marker) {
		hover, _ := m.doc.Hover(m.cursor())
		m.expectParts(hover.Text.Markdown)
	},

	// picture(piece, part...) is the title of the hover's picture, its sketch and the details of its cells.
	"picture": func(m marker) {
		var parts []string
		if hover, _ := m.doc.Hover(m.cursor()); hover.Picture != nil {
			parts = []string{hover.Picture.Title, hover.Picture.Sketch.Plain}
			for _, grid := range hover.Picture.Grids() {
				parts = append(append(parts, grid.Title), each(grid.Cells, func(c insight.Cell) string { return c.Detail })...)
			}
		}
		m.expectParts(strings.Join(parts, "\n"))
	},

	// complete(typed, "all labels in order")
	"complete": func(m marker) { m.expect(m.labels(), strings.Fields(m.args[1]), nil) },

	// offers(typed, "label !absent ...")
	"offers": func(m marker) {
		labels := m.labels()
		for label := range strings.FieldsSeq(m.args[1]) {
			if label, absent := strings.CutPrefix(label, "!"); slices.Contains(labels, label) == absent {
				m.failf("wrong about %s in %q", label, labels)
			}
		}
	},

	// accept(typed, label, the resulting line, [part of the item's detail])
	"accept": func(m marker) {
		doc, cursor := m.typed()
		list := doc.Complete(cursor)
		i := slices.IndexFunc(list.Items, func(item ide.Item) bool { return item.Label == m.args[1] })
		if i < 0 {
			m.failf("%s is not offered", m.args[1])
			return
		}
		item := list.Items[i]
		line, _ := doc.Index.File().Position(cursor)
		m.expect([]string{doc.Index.File().Edit(list.Span.Start, list.Span.End, cmp.Or(item.Insert, item.Label)).Line(line)}, m.args[2:3], nil)
		if len(m.args) > 3 && !strings.Contains(item.Detail, m.args[3]) {
			m.failf("the detail is %q", item.Detail)
		}
	},

	// signature(typed, the active signature with «» around the active parameter), or signature(typed) for none.
	"signature": func(m marker) {
		doc, cursor := m.typed()
		var got []string
		if help, ok := doc.Signatures(cursor); ok {
			active := help.Signatures[help.ActiveSignature]
			if help.ActiveParameter < len(active.Parameters) {
				at := active.Parameters[help.ActiveParameter].Span
				active.Label = active.Label[:at.Start] + "«" + active.Label[at.Start:at.End] + "»" + active.Label[at.End:]
			}
			got = []string{active.Label}
		}
		m.expect(got, m.args[1:], nil)
	},

	// rename(piece, name, each line of the result that is new...)
	"rename": func(m marker) {
		edits, err := m.doc.Rename(m.Context(), m.cursor(), m.args[1])
		before := slices.Collect(strings.Lines(m.text))
		after := slices.DeleteFunc(slices.Collect(strings.Lines(diag.Apply(m.text, edits))), func(line string) bool { return slices.Contains(before, line) })
		m.expect(each(after, strings.TrimSpace), m.args[2:], err)
	},

	// refuse(piece, name, the start of the error)
	"refuse": func(m marker) {
		if edits, err := m.doc.Rename(m.Context(), m.cursor(), m.args[1]); edits != nil || err == nil || !strings.HasPrefix(err.Error(), m.args[2]) {
			m.failf("as %s: got %d edits and %v", m.args[1], len(edits), err)
		}
	},

	// outline("entry[child child]"...)
	"outline": func(m marker) {
		entries, err := m.doc.Outline(m.Context())
		m.expect(each(entries, func(e ide.Entry) string {
			if e.Children == nil {
				return e.Display
			}
			return fmt.Sprint(e.Display, each(e.Children, func(child ide.Entry) string { return child.Display }))
		}), m.args, err)
	},

	// callers(piece, "function: site site"...), and the same for callees.
	"callers": func(m marker) { m.expectCalls(m.doc.Callers(m.Context(), m.cursor())) },
	"callees": func(m marker) { m.expectCalls(m.doc.Callees(m.Context(), m.cursor())) },

	// fold(mark at its end) for a fold that starts on this line, or fold() for none.
	"fold": func(m marker) {
		folds, err := m.doc.Folds(m.Context())
		folds = slices.DeleteFunc(folds, func(f ide.Fold) bool { return !m.line.Contains(f.Span.Start) })
		m.expect(each(folds, func(f ide.Fold) string { return fmt.Sprint(f.Span.End) }),
			each(m.args, func(mark string) string { return fmt.Sprint(m.marks[mark].End) }), err)
	},

	// selects(piece, the first line of each selection...)
	"selects": func(m marker) {
		m.expect(each(m.doc.Selections(m.cursor()), func(span syntax.Span) string {
			first, _, _ := strings.Cut(m.slice(span), "\n")
			return first
		}), m.args[1:], nil)
	},

	// tokens("text=kind+trait"...) for the whole line.
	"tokens": func(m marker) {
		kinds := []string{"function", "control", "modifier", "type", "variable", "parameter", "label", "number"}
		tokens, err := m.doc.Tokens(m.Context(), m.line)
		m.expect(each(tokens, func(token ide.Token) string {
			text := m.text[token.Start:token.Start+token.Length] + "=" + kinds[token.Kind]
			for bit, trait := range []string{"+declaration", "+readonly", "+memory", "+builtin"} {
				if token.Traits>>bit&1 == 1 {
					text += trait
				}
			}
			return text
		}), strings.Fields(m.args[0]), err)
	},

	// hints(piece before the hint, label, ...) for the whole line.
	"hints": func(m marker) {
		hints, err := m.doc.Hints(m.Context(), m.line, ide.HintKinds{FloatValues: true, DemangledNames: true, SourcePositions: true})
		var want []string
		for pair := range slices.Chunk(m.args, 2) {
			want = append(want, fmt.Sprint(ide.Hint{Offset: m.find(pair[0]).End, Label: pair[1]}))
		}
		m.expect(each(hints, func(hint ide.Hint) string { return fmt.Sprint(hint) }), want, err)
	},

	// source(piece, "file:line:column"), or source(piece) for none.
	"source": func(m marker) {
		var got []string
		if at, _, ok := m.doc.SourceAt(m.cursor()); ok {
			got = []string{fmt.Sprintf("%s:%d:%d", at.File, at.Line, at.Column)}
		}
		m.expect(got, m.args[1:], nil)
	},
}

func (m marker) labels() []string {
	doc, cursor := m.typed()
	return each(doc.Complete(cursor).Items, func(item ide.Item) string { return item.Label })
}

func (m marker) expectCalls(calls []ide.Call, err error) {
	m.expect(each(calls, func(call ide.Call) string {
		return call.Function.Display + ": " + strings.Join(each(call.Sites, m.slice), " ")
	}), m.args[1:], err)
}
