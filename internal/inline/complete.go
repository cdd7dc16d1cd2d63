package inline

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/ide"
	"github.com/ptx-lsp/ptx-lsp/internal/inline/cxx"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// Complete returns what may be written at offset, spelt for the string that it stands in.
func (d *Document) Complete(offset int) (ide.Completions, bool) {
	c, ok := d.cursorAt(offset)
	if !ok || !c.inString {
		return ide.Completions{}, false
	}
	typed, isReference := c.typedReference()
	if isReference {
		// Neither a lone % nor the value of a constant is a word to complete, but %a is.
		key := c.resultKey
		key.source = key.source[:typed.Start] + "%a" + key.source[typed.End:]
		if c, ok = d.cursorIn(key, c.site, typed.Start+1); !ok {
			return ide.Completions{}, false
		}
	}
	found := c.features().Complete(c.ptx)
	literal, _ := c.literalAt(c.offset)
	if !isReference {
		if typed, ok = c.replacedBy(found.Span, literal); !ok {
			return ide.Completions{}, false
		}
	}
	completions := ide.Completions{Span: c.absolute(typed), Incomplete: found.Incomplete}
	wanted := c.wantedOperands()
	if isReference || typed.Start == typed.End {
		completions.Items = c.constantItems(wanted)
	}
	for _, item := range found.Items {
		if item, ok := c.adapt(item, literal.Raw, wanted); ok {
			completions.Items = append(completions.Items, item)
		}
	}
	return completions, true
}

// typedReference returns the reference, or the lone percent sign, that the cursor is in or behind.
func (c cursor) typedReference() (cxx.Span, bool) {
	if r, ok := c.referenceAt(c.offset); ok && !r.named && r.source.Start < c.offset {
		return r.source, true
	}
	for _, p := range c.percents {
		if p.source.Start == c.offset-1 && (p.kind == beforeSymbol || p.kind == endingTemplate) {
			return cxx.Span{Start: p.source.Start, End: c.offset}, true
		}
	}
	return cxx.Span{}, false
}

// replacedBy maps the word that a completion replaces, which must lie in the cursor's string.
func (c cursor) replacedBy(word syntax.Span, literal cxx.Literal) (cxx.Span, bool) {
	if word.Start == word.End {
		return cxx.Span{Start: c.offset, End: c.offset}, true
	}
	at, ok := c.locate(word)
	at.End = min(at.End, literal.Inside.End)
	return at, ok && literal.Inside.Start <= at.Start && at.Start <= c.offset && c.offset <= at.End
}

// wantedOperands returns what each form of the instruction takes at the cursor.
func (c cursor) wantedOperands() (wanted []*isa.Operand) {
	help, ok := c.features().Signatures(c.ptx)
	if !ok {
		return nil
	}
	file := c.index.File()
	s := file.StatementAt(c.ptx)
	if !s.Exists() {
		s = file.StatementBefore(c.ptx)
	}
	for _, m := range isa.Lookup(s.Child(syntax.Opcode).Text()).Matches {
		if help.ActiveParameter < len(m.Operands) {
			wanted = append(wanted, m.Operands[help.ActiveParameter])
		}
	}
	return wanted
}

func (f *fragment) constantItems(wanted []*isa.Operand) (items []ide.Item) {
	takesInteger := func(want *isa.Operand) bool {
		return want.Kind == isa.Immediate ||
			want.Kind == isa.Value && want.Access == isa.Read && want.AdmitsInteger() && !want.Flags.Has(isa.RegisterOnly)
	}
	if !slices.ContainsFunc(wanted, takesInteger) {
		return nil
	}
	for number := range f.statement.Operands {
		if f.constraint(number).letter == 'n' {
			items = append(items, ide.Item{Label: operandName(number), Kind: ide.ValueItem, Detail: f.binding(number)})
		}
	}
	return items
}

// adapt spells an item for a C++ string. It refuses our own function, and an input as a destination.
func (f *fragment) adapt(item ide.Item, raw bool, wanted []*isa.Operand) (ide.Item, bool) {
	if number, err := strconv.Atoi(strings.TrimPrefix(item.Label, "%")); err == nil && item.Kind == ide.RegisterItem && number < len(f.statement.Operands) {
		item.Detail, item.Doc = f.binding(number), nil
		isDestination := len(wanted) > 0 && !slices.ContainsFunc(wanted, func(want *isa.Operand) bool {
			return want.Kind != isa.Value || want.Access&isa.Write == 0
		})
		return item, f.statement.Operands[number].Output || !isDestination
	}
	if item.Label == functionName || strings.Contains(item.Label, unknownText) {
		return item, false
	}
	item.Insert = f.escape(cmp.Or(item.Insert, item.Label), raw)
	if item.Label = f.escape(item.Label, true); f.escape(item.Snippet, raw) != item.Snippet {
		item.Snippet = "" // Its escapes would need escapes of their own.
	}
	return item, true
}
