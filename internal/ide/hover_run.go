package ide

import (
	"cmp"
	"context"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/trace"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// WithRun adds to the hover at an offset what a run did there. It calls run only if
// the place may have something to show. That returns nil if there is none, and else also the words that name it.
func (d Document) WithRun(ctx context.Context, hover Hover, offset int, run func() (*trace.Run, string)) Hover {
	path := d.file().Path(offset)
	if len(path) < 2 {
		return hover
	}
	leaf, isOpcode := path[len(path)-1], path[len(path)-1].Kind() == syntax.Opcode
	if !isOpcode && leaf.Kind() != syntax.Name {
		return hover
	}
	r, caption := run()
	if r == nil {
		return hover
	}
	var accounts []*trace.Account
	var descriptor Hover
	switch _, named, _ := d.referentAt(offset); {
	case isOpcode:
		accounts = append(accounts, r.FlowAt(ctx, offset), r.BarrierAt(ctx, offset), r.AccessAt(ctx, offset))
	case named.Symbol != (index.Symbol{}) && named.Kind() == index.Label:
		accounts = append(accounts, r.FlowAt(ctx, offset))
	case named.Symbol != (index.Symbol{}) && named.Space() == ".shared":
		accounts = append(accounts, r.BarriersIn(ctx, named.String()))
	default:
		if values := r.ValuesAt(ctx, offset); values != nil {
			accounts, descriptor = append(accounts, &values.Account), d.hoverComputedDescriptor(path, values)
		}
	}
	told := tell(accounts)
	if told.Plain == "" {
		return hover
	}
	// What is known of an opcode is long, and the same everywhere.
	parts := []Text{Paragraphs(told, descriptor.Text, Prose(caption)), hover.Text}
	if !isOpcode {
		parts[0], parts[1] = parts[1], parts[0]
	}
	return Hover{cmp.Or(hover.Span, leaf.Span()), divided(parts), cmp.Or(hover.Picture, descriptor.Picture)}
}

func tell(accounts []*trace.Account) (told Text) {
	for _, a := range accounts {
		if a == nil {
			continue
		}
		facts := make([]Text, len(a.Facts))
		for i, fact := range a.Facts {
			facts[i] = withCode(fact)
		}
		if told = Paragraphs(told, withCode(a.Subject+":"), bullets(facts)); a.Drawing != "" {
			told = Paragraphs(told, codeBlock("text", strings.TrimRight(a.Drawing, "\n")))
		}
	}
	return told
}

// withCode takes what lies between backticks as code, and nothing else as Markdown.
func withCode(text string) Text {
	var parts []Text
	for i, part := range strings.Split(printable(text), "`") {
		if i%2 == 0 {
			parts = append(parts, Prose(part))
		} else {
			parts = append(parts, code(part))
		}
	}
	return join("", parts...)
}
