package inline

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/ide"
	"github.com/ptx-lsp/ptx-lsp/internal/inline/host"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// Hover explains the PTX at offset, or shows what an operand is bound to.
func (d *Document) Hover(offset int) (ide.Hover, bool) {
	c, ok := d.cursorAt(offset)
	if !ok {
		return ide.Hover{}, false
	}
	if number, at, ok := c.operandAt(); ok {
		var tile ide.Hover
		if c.inString {
			tile = c.features().HoverTile(c.at)
		}
		return ide.Hover{Span: c.absolute(at), Text: ide.Paragraphs(c.explainOperand(number), tile.Text), Picture: tile.Picture}, true
	}
	hover, ok := c.features().Hover(c.at)
	at, inside := c.locate(hover.Span)
	if !ok || !c.inString || !inside || strings.Contains(hover.Text.Plain, unknownText) {
		return ide.Hover{}, false
	}
	hover.Span = c.absolute(at)
	return hover, true
}

func (f *fragment) explainOperand(number int) ide.Text {
	operand := f.Operands[number]
	role := "an input"
	switch {
	case operand.Shown == "":
		return ide.Prose(operand.Name + " is an operand whose list is computed at run time.")
	case operand.ReadWrite:
		role = "read and written"
	case operand.Output:
		role = "an output, only written"
	}
	meaning := fmt.Sprintf("%s is %s", operand.Name, role)
	if operand.Class.String() != "" {
		meaning += ": " + operand.Class.String()
	}
	if operand.EarlyClobber {
		meaning += " that no input shares"
	}
	const longest = 400
	return ide.Paragraphs(ide.Source(f.Fence, clip(operand.Shown, longest)), ide.Prose(meaning+"."))
}

// Signatures helps with the operands of the instruction at offset.
func (d *Document) Signatures(offset int) (ide.SignatureHelp, bool) {
	c, ok := d.cursorAt(offset)
	if !ok || !c.inString {
		return ide.SignatureHelp{}, false
	}
	help, ok := c.features().Signatures(c.at)
	return help, ok && !slices.ContainsFunc(help.Signatures, func(s ide.Signature) bool { return strings.Contains(s.Label, unknownText) })
}

// Definition leads from a reference to its expression, and from a PTX name to its
// declaration in this site or an earlier one of the function.
func (d *Document) Definition(offset int) (ide.Link, bool) {
	c, ok := d.cursorAt(offset)
	if !ok || !c.inString {
		return ide.Link{}, false
	}
	if number, at, ok := c.operandAt(); ok {
		operand := c.Operands[number]
		name := operand.Expression
		if name.Start == name.End {
			name = operand.Span
		}
		return ide.Link{Origin: c.absolute(at), Name: c.absolute(name), Whole: c.absolute(operand.Span)}, true
	}
	if link, ok := c.features().Definition(c.at); ok && link.Name.Start >= c.start {
		origin, _ := c.locate(link.Origin)
		name, _ := c.locate(link.Name)
		whole, _ := c.locate(link.Whole)
		return ide.Link{Origin: c.absolute(origin), Name: c.absolute(name), Whole: c.absolute(whole)}, true
	}
	path := c.index.File().Path(c.at)
	if len(path) == 0 || path[len(path)-1].Kind() != syntax.Name {
		return ide.Link{}, false
	}
	use := path[len(path)-1]
	declared, ok := c.section.scopes.inherit(use.Text(), c.site)
	if !ok {
		return ide.Link{}, false
	}
	name := host.Shift(declared.site.inSection(declared.at), c.sectionStart)
	return ide.Link{Origin: c.absolute(c.sourceOf(use)), Name: name, Whole: name}, true
}

// Highlights returns the uses, within its site, of the operand or the name at offset.
func (d *Document) Highlights(ctx context.Context, offset int) ([]ide.Highlight, error) {
	c, ok := d.cursorAt(offset)
	if !ok {
		return nil, nil
	}
	if number, _, ok := c.operandAt(); ok {
		return c.operandHighlights(ctx, number)
	}
	found, err := c.features().Highlights(ctx, c.at)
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
		if r.Operand != number {
			continue
		}
		name := host.Shift(r.ptx, c.start)
		if asRegister == nil && c.Operands[number].Class.IsRegister() {
			if asRegister, err = c.features().Highlights(ctx, name.Start); err != nil {
				return nil, err
			}
		}
		highlight := ide.Highlight{Span: c.absolute(r.Source)}
		if i := slices.IndexFunc(asRegister, func(h ide.Highlight) bool { return h.Span == name }); i >= 0 {
			highlight.Access = asRegister[i].Access
		}
		highlights = append(highlights, highlight)
	}
	return append(highlights, ide.Highlight{Span: c.absolute(c.Operands[number].Span)}), nil
}
