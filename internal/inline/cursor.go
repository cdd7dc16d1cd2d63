package inline

import (
	"slices"

	"github.com/ptx-lsp/ptx-lsp/internal/ide"
	"github.com/ptx-lsp/ptx-lsp/internal/inline/host"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// A cursor is a place in a site: in one of its strings, or on a constraint.
// Its fragment is made anew for each request, which costs less than keeping all of them.
type cursor struct {
	*fragment
	section      *section
	sectionStart int
	site         *site
	frame        host.Cursor // if the site has a frame
	offset       int         // in the site

	inString bool
	string   host.Cursor
	at       int // in the function
}

func (d *Document) cursorAt(offset int) (cursor, bool) {
	for start, section := range d.placed {
		for _, s := range section.sites {
			if s.isSilent || !s.touches(syntax.Span{Start: offset - start, End: offset - start}) {
				continue
			}
			if c, ok := (cursor{section: section, sectionStart: start, site: s}).enter(offset-start, d.options); ok {
				return c, true
			}
		}
	}
	return cursor{}, false
}

// touches reports whether some part of the site may lie at a span of its section.
func (s *site) touches(span syntax.Span) bool {
	near := func(own syntax.Span) bool {
		own = s.inSection(own)
		return own.Start <= span.End && span.Start <= own.End
	}
	return near(syntax.Span{End: s.End - s.Start}) || slices.ContainsFunc(s.Elsewhere, near)
}

// enter takes the first alternative that has an offset of the section.
func (c cursor) enter(offset int, options Options) (_ cursor, ok bool) {
	if c.site.Frame != nil {
		if c.frame, ok = c.site.Frame.CursorAt(offset); !ok || c.site.Frame.InHole(offset) {
			return c, false
		}
		offset = c.frame.Offset
	}
	c.offset = offset - c.site.Start
	for _, statement := range c.site.Read() {
		c.use(newFragment(statement, c.site.resultKey, options))
		if _, _, onOperand := c.operandAt(); c.inString || onOperand {
			return c, true
		}
	}
	return c, false
}

func (c *cursor) use(f *fragment) {
	c.string, c.inString = f.ptx.CursorAt(c.offset)
	c.inString = c.inString && !f.Template.InHole(c.offset)
	c.fragment, c.at = f, f.start+c.string.Offset
}

// operandAt returns the operand whose reference or constraint is at the cursor, and that span.
func (c cursor) operandAt() (number int, at syntax.Span, ok bool) {
	for _, r := range slices.Backward(c.references) {
		if r.Source.Contains(c.offset) {
			return r.Operand, r.Source, r.Operand >= 0
		}
	}
	for number, operand := range c.Operands {
		if at := operand.Constraint; at.Start <= c.offset && c.offset < at.End {
			return number, at, true
		}
	}
	return 0, syntax.Span{}, false
}

// absolute converts a span of the site.
func (c cursor) absolute(span syntax.Span) syntax.Span {
	return host.Shift(c.site.inSection(span), c.sectionStart)
}

// spell returns the source text that gives some text of the dialect at the cursor, and how a list shows it.
func (c cursor) spell(text string) (source, label string, ok bool) {
	source, ok = c.string.Spell(text)
	if label = c.string.Shown(text); ok && c.site.Frame != nil {
		source, ok = c.frame.Spell(source)
		label = c.frame.Shown(label)
	}
	return source, label, ok
}

func (f *fragment) features() ide.Document {
	d := ide.Of(f.module())
	d.Fragment = !f.IsModule
	return d
}
