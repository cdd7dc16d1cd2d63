package inline

import (
	"context"
	"fmt"
	"slices"
	"sort"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/ide"
	"github.com/ptx-lsp/ptx-lsp/internal/inline/cxx"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// A cursor is a place in an asm statement: in one of its strings, or on a constraint.
// Its fragment is made anew for each request, which costs less than keeping all of them.
type cursor struct {
	*fragment
	site     cxx.Site
	offset   int // in the source of the statement
	inString bool
	ptx      int // in the function, if inString
}

func (d *Document) cursorAt(offset int) (cursor, bool) {
	i := sort.Search(len(d.statements), func(i int) bool { return d.statements[i].Start > offset }) - 1
	if i < 0 || offset > d.statements[i].End || d.statements[i].isSilent {
		return cursor{}, false
	}
	return d.cursorIn(d.statements[i].resultKey, d.statements[i].Site, offset-d.statements[i].Start)
}

// cursorIn takes the first #if alternative that has the offset.
func (d *Document) cursorIn(key resultKey, site cxx.Site, offset int) (cursor, bool) {
	for _, v := range key.variants() {
		c := cursor{fragment: key.fragmentOf(v, d.options), site: site, offset: offset}
		c.ptx, c.inString = c.toPTX(offset)
		c.ptx += c.start
		if _, _, onOperand := c.operand(); c.inString || onOperand {
			return c, true
		}
	}
	return cursor{}, false
}

// operand returns the operand whose reference or constraint is at the cursor, and that span.
func (c cursor) operand() (number int, at cxx.Span, ok bool) {
	if r, ok := c.referenceAt(c.offset); ok {
		return r.operand, r.source, r.operand != noOperand
	}
	for number, operand := range c.statement.Operands {
		if at := operand.Constraint.Span; at.Start <= c.offset && c.offset < at.End {
			return number, at, true
		}
	}
	return 0, cxx.Span{}, false
}

func (c cursor) absolute(span cxx.Span) syntax.Span { return shift(syntax.Span(span), c.site.Start) }

func (f *fragment) features() ide.Document {
	return ide.Document{Index: f.index, Platform: f.platform, Fragment: true, UnknownConstants: f.checkOptions(f.platform).UnknownConstants}
}

// Hover explains the PTX at offset, or shows what an operand is bound to.
func (d *Document) Hover(offset int) (ide.Hover, bool) {
	c, ok := d.cursorAt(offset)
	if !ok {
		return ide.Hover{}, false
	}
	if number, at, ok := c.operand(); ok {
		var tile ide.Hover
		if c.inString {
			tile = c.features().HoverTile(c.ptx)
		}
		return ide.Hover{Span: c.absolute(at), Text: ide.Paragraphs(c.explainOperand(number), tile.Text), Picture: tile.Picture}, true
	}
	hover, ok := c.features().Hover(c.ptx)
	at, inside := c.locate(hover.Span)
	if !ok || !inside || strings.Contains(hover.Text.Plain, unknownText) {
		return ide.Hover{}, false
	}
	hover.Span = c.absolute(at)
	return hover, true
}

func (f *fragment) explainOperand(number int) ide.Text {
	operand, c := f.statement.Operands[number], f.constraint(number)
	role := "an input"
	switch {
	case c.readWrite:
		role = "read and written"
	case operand.Output:
		role = "an output, only written"
	}
	meaning := fmt.Sprintf("%s is %s", operandName(number), role)
	if c.letter != 0 {
		meaning += ": " + meaningOf(c.letter).description
	}
	if c.earlyClobber {
		meaning += " that no input shares"
	}
	const longest = 400
	return ide.Paragraphs(ide.CPP(clip(cxx.OneLine(operand.In(f.source)), longest)), ide.Prose(meaning+"."))
}

// Signatures helps with the operands of the instruction at offset.
func (d *Document) Signatures(offset int) (ide.SignatureHelp, bool) {
	c, ok := d.cursorAt(offset)
	if !ok || !c.inString {
		return ide.SignatureHelp{}, false
	}
	help, ok := c.features().Signatures(c.ptx)
	return help, ok && !slices.ContainsFunc(help.Signatures, func(s ide.Signature) bool { return strings.Contains(s.Label, unknownText) })
}

// Definition leads from a reference to its C++ expression, and from a PTX name to its
// declaration in this statement or an earlier one of the function.
func (d *Document) Definition(offset int) (ide.Link, bool) {
	c, ok := d.cursorAt(offset)
	if !ok || !c.inString {
		return ide.Link{}, false
	}
	if number, at, ok := c.operand(); ok {
		operand := c.statement.Operands[number]
		name := operand.Expression
		if name.Start == name.End {
			name = operand.Constraint.Span
		}
		return ide.Link{Origin: c.absolute(at), Name: c.absolute(name), Whole: c.absolute(operand.Span)}, true
	}
	if link, ok := c.features().Definition(c.ptx); ok && link.Name.Start >= c.start {
		origin, _ := c.locate(link.Origin)
		name, _ := c.locate(link.Name)
		whole, _ := c.locate(link.Whole)
		return ide.Link{Origin: c.absolute(origin), Name: c.absolute(name), Whole: c.absolute(whole)}, true
	}
	path := c.index.File().Path(c.ptx)
	if len(path) == 0 || path[len(path)-1].Kind() != syntax.Name {
		return ide.Link{}, false
	}
	use := path[len(path)-1]
	declared, ok := d.scopes.inherit(use.Text(), c.site)
	name := shift(syntax.Span(declared.at), declared.site.Start)
	return ide.Link{Origin: c.absolute(c.sourceOf(use)), Name: name, Whole: name}, ok
}

// Highlights returns the uses, within its statement, of the operand or the name at offset.
func (d *Document) Highlights(ctx context.Context, offset int) ([]ide.Highlight, error) {
	c, ok := d.cursorAt(offset)
	if !ok {
		return nil, nil
	}
	if number, _, ok := c.operand(); ok {
		return c.operandHighlights(ctx, number)
	}
	found, err := c.features().Highlights(ctx, c.ptx)
	var highlights []ide.Highlight
	for _, h := range found {
		if at, ok := c.locate(h.Span); ok {
			highlights = append(highlights, ide.Highlight{Span: c.absolute(at), Access: h.Access})
		}
	}
	return highlights, err
}

// operandHighlights goes by the references, since a constant operand leaves no name in the PTX.
func (c cursor) operandHighlights(ctx context.Context, number int) (highlights []ide.Highlight, err error) {
	var asRegister []ide.Highlight
	for _, r := range c.references {
		if r.operand != number {
			continue
		}
		name := shift(r.ptx, c.start)
		if asRegister == nil && c.constraint(number).isRegister() {
			if asRegister, err = c.features().Highlights(ctx, name.Start); err != nil {
				return nil, err
			}
		}
		highlight := ide.Highlight{Span: c.absolute(r.source)}
		if i := slices.IndexFunc(asRegister, func(h ide.Highlight) bool { return h.Span == name }); i >= 0 {
			highlight.Access = asRegister[i].Access
		}
		highlights = append(highlights, highlight)
	}
	return append(highlights, ide.Highlight{Span: c.absolute(c.statement.Operands[number].Span)}), nil
}
