package ide

import (
	"slices"

	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// maxSelections keeps the answer, which nests each span in the next, within the depth that JSON parsers take.
const maxSelections = 60

// Selections returns ever larger spans around offset, from a word to the whole text.
func (d Document) Selections(offset int) []syntax.Span {
	var spans []syntax.Span
	grow := func(span syntax.Span) {
		inner := syntax.Span{Start: offset, End: offset}
		if len(spans) > 0 {
			inner = spans[len(spans)-1]
		}
		if span.Start <= inner.Start && inner.End <= span.End && (span != inner || len(spans) == 0) {
			spans = append(spans, span)
		}
	}
	for _, n := range slices.Backward(d.file().Path(offset)) {
		if n.Kind() == syntax.Opcode {
			var touched syntax.Span
			for word := range n.Words() {
				if word.Span.Contains(offset) {
					touched = word.Span
				}
			}
			grow(touched)
		}
		grow(n.Span())
	}
	for scope, more := d.Index.ScopeAt(offset), true; more; scope, more = scope.Parent() {
		if brace := scope.Brace(); brace.Exists() {
			grow(syntax.Span{Start: brace.Span().Start, End: scope.Span().End})
		}
		grow(scope.Span())
	}
	if spans == nil { // In a banner.
		return []syntax.Span{{Start: offset, End: offset}}
	}
	if len(spans) > maxSelections {
		spans = append(spans[:maxSelections-1], spans[len(spans)-1])
	}
	return spans
}
