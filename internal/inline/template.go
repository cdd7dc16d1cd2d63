package inline

import (
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/inline/host"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// Placeholders for text that only the host knows.
const (
	unknownText     = "$unknown" // it lexes as a name or as the end of one
	unknownConstant = "1"
	uniqueNumber    = "271828"
)

// A template is the PTX that the compiler makes of a statement, except that an operand in a
// register has a name of ours. It maps offsets both ways between that PTX and the source.
type template struct {
	host.Statement
	ptx  *host.Text
	text string

	references []reference   // to operands, listed or not
	holes      []syntax.Span // placeholders for unknown text
	constants  []syntax.Span // placeholders for unknown integers
	untyped    []syntax.Span // operands of unknown type, which stay undeclared and so fit anywhere
	unique     []syntax.Span
	comments   []syntax.Span
	pastes     []paste
}

type reference struct {
	host.Reference
	ptx syntax.Span
}

// A paste says where the PTX goes on after the byte at an offset of the statement's template.
type paste struct{ at, next int }

func expand(statement host.Statement) *template {
	t := &template{Statement: statement}
	w, pending := host.NewRewriter(statement.Template, 0), statement.References
	for rest := w.From.String(); rest != ""; rest = w.From.String()[w.At:] {
		if len(pending) > 0 {
			rest = rest[:pending[0].At-w.At]
		}
		known, _, hasHole := strings.Cut(rest, string(host.Hole))
		if w.Keep(len(known)); hasHole {
			t.holes = append(t.holes, t.paste(w, unknownText))
		} else if len(pending) > 0 {
			t.substitute(w, pending[0])
			pending = pending[1:]
		}
	}
	t.ptx, t.text = w.Done(), w.To.String()
	t.findComments()
	return t
}

func (t *template) paste(w *host.Rewriter, text string) syntax.Span {
	w.Replace(1, text)
	t.pastes = append(t.pastes, paste{w.At - 1, w.To.Len()})
	return syntax.Span{Start: w.To.Len() - len(text), End: w.To.Len()}
}

func (t *template) substitute(w *host.Rewriter, r host.Reference) {
	before, after := w.To.String(), w.From.String()[w.At+1:]
	isGlued := before != "" && continuesWord(before[len(before)-1]) || after != "" && isNameByte(after[0])
	text, kind := unknownText, &t.holes
	switch o := t.operand(r.Operand); {
	case r.Operand == host.Sigil:
		t.paste(w, r.Typed)
		return
	case r.Operand == host.UniqueNumber:
		t.unique = append(t.unique, t.paste(w, uniqueNumber))
		return
	case o.Class.IsRegister() && after != "" && '0' <= after[0] && after[0] <= '9': // That is another of the compiler's registers.
	case o.Class.IsRegister():
		text, kind = t.registerName(r.Operand), nil
	case o.Value != "":
		text, kind = o.Value, nil
	case o.Class == host.Constant && isGlued:
		text = unknownConstant
	case o.Class == host.Constant:
		text, kind = unknownConstant, &t.constants
	case o.Class == host.AnyValue && !isGlued && !isInExpression(before, after):
		text, kind = t.registerName(r.Operand), &t.untyped
	}
	span := t.paste(w, text)
	if t.references = append(t.references, reference{r, span}); kind != nil {
		*kind = append(*kind, span)
	}
}

// isInExpression reports whether a value stands where a constant can, and a name cannot.
func isInExpression(before, after string) bool {
	const operators = "+-*/<>&^~("
	before, after = strings.TrimRight(before, " \t"), strings.TrimLeft(after, " \t")
	return before != "" && strings.Contains(operators, before[len(before)-1:]) || after != "" && strings.Contains(operators[1:], after[:1])
}

// operand returns the zero Operand for one that the statement does not list.
func (t *template) operand(number int) host.Operand {
	if number < 0 {
		return host.Operand{}
	}
	return t.Operands[number]
}

func (t *template) registerName(number int) string { return t.Register + strconv.Itoa(number) }

// respelt puts the references of the dialect in place of our names for operands, and passes
// the rest of some PTX or a message through plain.
func (t *template) respelt(text string, plain func(string) string) string {
	var out strings.Builder
	done := 0
	for at := 0; at < len(text); at++ {
		rest, ok := strings.CutPrefix(text[at:], t.Register)
		if !ok || at > 0 && isNameByte(text[at-1]) && len(t.Register) == 1 {
			continue
		}
		if number, digits := host.LeadingNumber(rest, 10, len(rest)); digits > 0 && number < len(t.Operands) {
			out.WriteString(plain(text[done:at]) + t.Operands[number].Name)
			done = at + len(t.Register) + digits
			at = done - 1
		}
	}
	return out.String() + plain(text[done:])
}

func (t *template) inWords(message string) string {
	return t.respelt(message, func(text string) string { return text })
}

// escape spells PTX for the dialect.
func (t *template) escape(ptx string) string { return t.respelt(ptx, t.Escapes.Escape) }

// toSourceEdit maps an edit of the PTX.
func (t *template) toSourceEdit(edit syntax.Edit) (syntax.Edit, bool) {
	// The new text may repeat the old, where these stand as their values.
	isValue := func(r reference) bool { return r.ByName || !t.operand(r.Operand).Class.IsRegister() }
	if slices.ContainsFunc(t.referencesIn(edit.Span), isValue) || strings.Contains(edit.Text, unknownText) {
		return edit, false
	}
	edit.Text = t.escape(edit.Text)
	return t.ptx.Edit(edit)
}

// offsetOf converts an offset of the statement's template.
func (t *template) offsetOf(at int) int {
	i := sort.Search(len(t.pastes), func(i int) bool { return t.pastes[i].at >= at })
	if i == 0 {
		return at
	}
	return t.pastes[i-1].next + at - t.pastes[i-1].at - 1
}

func (t *template) findComments() {
	if !strings.Contains(t.text, "/") {
		return
	}
	for token := range syntax.Tokens(t.text) {
		if token.Kind == syntax.Comment {
			t.comments = append(t.comments, token.Span)
		}
	}
	t.holes = slices.DeleteFunc(t.holes, func(hole syntax.Span) bool { return t.inComment(hole.Start) })
}

func (t *template) inComment(offset int) bool {
	return overlapsAny(syntax.Span{Start: offset, End: offset + 1}, t.comments)
}

// referencesIn returns the references that lie in a span of the PTX.
func (t *template) referencesIn(span syntax.Span) []reference {
	first := sort.Search(len(t.references), func(i int) bool { return t.references[i].ptx.End > span.Start })
	past := sort.Search(len(t.references), func(i int) bool { return t.references[i].ptx.Start >= span.End })
	return t.references[first:max(first, past)]
}

func isNameByte(c byte) bool {
	return 'a' <= c|0x20 && c|0x20 <= 'z' || '0' <= c && c <= '9' || c == '_' || c == '$' || c == host.Hole
}

func continuesWord(c byte) bool { return isNameByte(c) || strings.IndexByte(".:%", c) >= 0 }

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
