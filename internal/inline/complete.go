package inline

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/ide"
	"github.com/ptx-lsp/ptx-lsp/internal/inline/host"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// Complete returns what may be written at offset, spelt for the string that it stands in.
func (d *Document) Complete(offset int) (ide.Completions, bool) {
	c, ok := d.cursorAt(offset)
	if !ok || !c.inString {
		return ide.Completions{}, false
	}
	typed, isReference := c.openReference()
	found := c.features().Complete(c.at)
	if !isReference {
		if typed, ok = c.replacedBy(found.Span); !ok {
			return ide.Completions{}, false
		}
	}
	completions := ide.Completions{Span: c.absolute(typed), Incomplete: found.Incomplete}
	if !completions.Span.Contains(offset) { // The cursor is inside an escape of the frame.
		return ide.Completions{}, false
	}
	wanted := c.wantedOperands()
	if isReference || typed.Start == typed.End {
		found.Items = append(c.valueItems(wanted), found.Items...)
	}
	for _, item := range found.Items {
		if item, ok := c.adapt(item, wanted); ok {
			completions.Items = append(completions.Items, item)
		}
	}
	return completions, true
}

// openReference returns the reference, or its lone first character, that the cursor is in or behind.
// Neither that character nor the value of a constant is a word to complete, so it puts one there.
func (c *cursor) openReference() (typed syntax.Span, ok bool) {
	i := slices.IndexFunc(c.References, func(r host.Reference) bool {
		return r.Source.Start < c.offset && c.offset <= r.Source.End && r.Operand != host.UniqueNumber
	})
	if i < 0 {
		return typed, false
	}
	statement, r := c.Statement, c.References[i]
	word := c.Register[:1] + "a"
	if typed = r.Source; r.Operand == host.Sigil {
		typed.End, word = c.offset, word+r.Spelling[1:]
	}
	statement.References = slices.Clone(statement.References)
	statement.References[i].Operand, statement.References[i].Typed = host.Sigil, word
	c.use(newFragment(statement, c.site.resultKey, c.options))
	c.at = c.start + c.offsetOf(r.At) + 1
	return typed, true
}

// replacedBy maps the word that a completion replaces, which must lie in the cursor's string.
func (c cursor) replacedBy(word syntax.Span) (syntax.Span, bool) {
	if word.Start == word.End {
		return syntax.Span{Start: c.offset, End: c.offset}, true
	}
	at, ok := c.locate(word)
	at.End = min(at.End, c.string.Literal.End)
	return at, ok && c.string.Literal.Start <= at.Start && at.Start <= c.offset && c.offset <= at.End
}

// wantedOperands returns what each form of the instruction takes at the cursor.
func (c cursor) wantedOperands() (wanted []*isa.Operand) {
	help, ok := c.features().Signatures(c.at)
	if !ok {
		return nil
	}
	file := c.index.File()
	s := file.StatementAt(c.at)
	if !s.Exists() {
		s = file.StatementBefore(c.at)
	}
	for _, m := range isa.Lookup(s.Child(syntax.Opcode).Text()).Matches {
		if help.ActiveParameter < len(m.Operands) {
			wanted = append(wanted, m.Operands[help.ActiveParameter])
		}
	}
	return wanted
}

// valueItems offers the operands that the function does not declare.
func (f *fragment) valueItems(wanted []*isa.Operand) (items []ide.Item) {
	takesInteger := slices.ContainsFunc(wanted, func(want *isa.Operand) bool {
		return want.Kind == isa.Immediate ||
			want.Kind == isa.Value && want.Access == isa.Read && want.AdmitsInteger() && !want.Flags.Has(isa.RegisterOnly)
	})
	for number, operand := range f.Operands {
		if operand.Class == host.Constant && takesInteger || operand.Class == host.AnyValue && len(wanted) > 0 {
			items = append(items, ide.Item{Label: f.registerName(number), Kind: ide.ValueItem})
		}
	}
	return items
}

// adapt spells an item for the cursor's string. It refuses our own names, and an input as a destination.
func (c cursor) adapt(item ide.Item, wanted []*isa.Operand) (_ ide.Item, ok bool) {
	if item.Label == functionName || strings.Contains(item.Label, unknownText) {
		return item, false
	}
	digits, isName := strings.CutPrefix(item.Label, c.Register)
	if number, err := strconv.Atoi(digits); isName && err == nil && 0 <= number && number < len(c.Operands) {
		item.Detail, item.Doc = c.shown(number), nil
		isDestination := len(wanted) > 0 && !slices.ContainsFunc(wanted, func(want *isa.Operand) bool {
			return want.Kind != isa.Value || want.Access&isa.Write == 0
		})
		if isDestination && !c.Operands[number].Output {
			return item, false
		}
	}
	item.Insert, _, ok = c.spell(c.escape(cmp.Or(item.Insert, item.Label)))
	_, item.Label, _ = c.spell(c.escape(item.Label))
	if snippet, _, _ := c.spell(c.escape(item.Snippet)); snippet != item.Snippet {
		item.Snippet = "" // Its escapes would need escapes of their own.
	}
	return item, ok
}
