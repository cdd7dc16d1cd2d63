package inline

import (
	"sort"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/inline/cxx"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// toPTX maps a cursor in the source. It fails outside the template's strings.
func (t *template) toPTX(offset int) (int, bool) {
	if _, ok := t.literalAt(offset); !ok {
		return 0, false
	}
	return sort.Search(len(t.origins), func(i int) bool { return t.origins[i].source.End > offset }), true
}

func (t *template) literalAt(offset int) (cxx.Literal, bool) {
	i := sort.Search(len(t.literals), func(i int) bool { return t.literals[i].Inside.End >= offset })
	if i == len(t.literals) || offset < t.literals[i].Inside.Start {
		return cxx.Literal{}, false
	}
	return t.literals[i], true
}

// toSource returns the source text that spells a span of the template, which must have a string.
// An empty span goes with the text before it.
func (t *template) toSource(span syntax.Span) cxx.Span {
	if span.Start < span.End {
		return cxx.Span{Start: t.origins[span.Start].source.Start, End: t.origins[span.End-1].source.End}
	}
	at := t.literals[0].Inside.Start
	if span.Start > 0 {
		at = t.origins[span.Start-1].source.End
	}
	return cxx.Span{Start: at, End: at}
}

// toSourceEdit maps an edit of the template. It fails for one that would cut a reference,
// or reach from one string into the next.
func (t *template) toSourceEdit(span syntax.Span, text string) (cxx.Span, string, bool) {
	if t.splitsPaste(span.Start) || t.splitsPaste(span.End) {
		return cxx.Span{}, "", false
	}
	source := t.toSource(span)
	literal, ok := t.literalAt(source.Start)
	if !ok || source.End > literal.Inside.End {
		return cxx.Span{}, "", false
	}
	for _, r := range t.referencesIn(span) {
		// The new text may repeat the old, where this stands as its value and not as %n.
		if r.named || t.text[r.ptx.Start] != '%' {
			return cxx.Span{}, "", false
		}
	}
	return source, t.escape(text, literal.Raw), true
}

func (t *template) splitsPaste(offset int) bool {
	return 0 < offset && offset < len(t.origins) && t.origins[offset].pasted && t.origins[offset] == t.origins[offset-1]
}

// escape spells PTX for one of the template's strings. %0 stays a reference.
func (t *template) escape(ptx string, raw bool) string {
	var text strings.Builder
	for i := range len(ptx) {
		switch c := ptx[i]; {
		case c == '%' && !t.verbatim && (i+1 == len(ptx) || !isDigit(ptx[i+1])):
			text.WriteString("%%")
		case raw:
			text.WriteByte(c)
		case c == '\n':
			text.WriteString(`\n`)
		case c == '\t':
			text.WriteString(`\t`)
		case c == '"' || c == '\\':
			text.WriteString(`\` + string(c))
		default:
			text.WriteByte(c)
		}
	}
	return text.String()
}

func overlap(a, b syntax.Span) bool { return a.Start < b.End && b.Start < a.End }

// firstOverlap searches spans that are in order and apart.
func firstOverlap(span syntax.Span, sorted []syntax.Span) (syntax.Span, bool) {
	i := sort.Search(len(sorted), func(i int) bool { return sorted[i].End > span.Start })
	if i == len(sorted) || !overlap(span, sorted[i]) {
		return syntax.Span{}, false
	}
	return sorted[i], true
}

func overlapsAny(span syntax.Span, sorted []syntax.Span) bool {
	_, ok := firstOverlap(span, sorted)
	return ok
}
