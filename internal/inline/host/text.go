package host

import (
	"encoding/binary"
	"slices"
	"sort"
	"strconv"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// Hole stands in a value for text that is known only to the compiler, or at run time.
// It is a control character, so it passes through every kind of quoting.
const Hole = '\x1a'

// A Text is the value of some strings of a source, and knows which source text spells each byte.
// A layer such as formatting reads one Text and builds the next, so the mapping always leads
// to the source in one step. The zero Text is empty, and must not be copied once it is added to.
type Text struct {
	value strings.Builder
	runs  []run
}

// A run is a stretch of the value. An empty one marks the start of a literal, which may have no other.
type run struct {
	at      int // in the value
	source  Span
	literal *Literal // nil for a hole between literals
	pasted  bool     // it stands for its source as a whole, and not byte for byte
	doubled Doubled
}

// A Literal is a string in the source.
type Literal struct {
	Inside Span   // between the quotes
	Quote  string // what ends it
	Raw    bool   // a backslash is plain text
}

// Doubled is a set of characters that are written twice to stand for themselves.
type Doubled uint8

// The characters.
const (
	Percents Doubled = 1 << iota
	Dollars
	Braces
)

var doubledCharacters = map[Doubled]string{Percents: "%", Dollars: "$", Braces: "{}"}

// Escape doubles the characters of d in text.
func (d Doubled) Escape(text string) string {
	for kind, characters := range doubledCharacters {
		for i := 0; d&kind != 0 && i < len(characters); i++ {
			text = strings.ReplaceAll(text, characters[i:i+1], characters[i:i+1]+characters[i:i+1])
		}
	}
	return text
}

// String returns the value.
func (t *Text) String() string { return t.value.String() }

// Len returns the length of the value.
func (t *Text) Len() int { return t.value.Len() }

// HasHoles reports whether a part of the value is unknown.
func (t *Text) HasHoles() bool { return HasHoles(t.String()) }

// HasHoles reports whether a part of a value is unknown.
func HasHoles(value string) bool { return strings.IndexByte(value, Hole) >= 0 }

// An Unescaper returns the value and the length of the escape that starts a text.
type Unescaper func(text string) (value string, length int)

// AddLiteral appends the value of a literal of source.
func (t *Text) AddLiteral(source string, literal Literal, unescape Unescaper) {
	at, end := literal.Inside.Start, literal.Inside.End
	t.add("", run{source: Span{Start: at, End: at}, literal: &literal})
	for at < end {
		plain := strings.IndexByte(source[at:end], '\\')
		if plain < 0 || literal.Raw {
			plain = end - at
		}
		value, length := source[at:at+plain], plain
		if plain == 0 {
			value, length = unescape(source[at:end])
		}
		if value != "" {
			t.add(value, run{source: Span{Start: at, End: at + length}, literal: &literal, pasted: plain == 0})
		}
		at += length
	}
}

// AddComputed appends what an expression of the source yields, which is mostly a [Hole].
func (t *Text) AddComputed(value string, source Span) {
	t.add(value, run{source: source, pasted: true})
}

// AddHole appends the unknown value of an expression of the source.
func (t *Text) AddHole(source Span) { t.AddComputed(string(Hole), source) }

// Append appends all of another text.
func (t *Text) Append(other *Text) { t.Copy(other, 0, other.Len(), 0) }

// Copy appends the bytes of another text from start to end, in which the given characters are special.
func (t *Text) Copy(from *Text, start, end int, doubled Doubled) {
	first := sort.Search(len(from.runs), func(i int) bool { return from.runs[i].at >= start })
	if first > 0 && from.endOf(first-1) > start {
		first--
	}
	for i := first; i < len(from.runs) && from.runs[i].at <= end; i++ {
		r := from.runs[i]
		low, high := max(r.at, start), min(from.endOf(i), end)
		if low == high && from.endOf(i) > r.at {
			continue
		}
		if !r.pasted {
			r.source = Span{Start: r.source.Start + low - r.at, End: r.source.Start + high - r.at}
		}
		r.doubled |= doubled
		t.add(from.String()[low:high], r)
	}
}

// Paste appends a value in place of the bytes of another text from start to end.
func (t *Text) Paste(value string, from *Text, start, end int, doubled Doubled) {
	r := from.runs[from.runAt(start)]
	t.add(value, run{source: from.Source(Span{Start: start, End: end}), literal: r.literal, pasted: true, doubled: r.doubled | doubled})
}

func (t *Text) add(value string, r run) {
	r.at = t.value.Len()
	t.value.WriteString(value)
	t.runs = append(t.runs, r)
}

func (t *Text) endOf(i int) int {
	if i+1 == len(t.runs) {
		return t.value.Len()
	}
	return t.runs[i+1].at
}

// runAt returns the run that holds a byte of the value.
func (t *Text) runAt(offset int) int {
	return sort.Search(len(t.runs), func(i int) bool { return t.runs[i].at > offset }) - 1
}

// Shifted returns the text with its source moved.
func (t *Text) Shifted(by int) *Text {
	moved, literals := new(Text), map[*Literal]*Literal{nil: nil}
	moved.value.WriteString(t.String())
	for _, r := range t.runs {
		if _, ok := literals[r.literal]; !ok {
			literals[r.literal] = &Literal{Shift(r.literal.Inside, by), r.literal.Quote, r.literal.Raw}
		}
		r.source, r.literal = Shift(r.source, by), literals[r.literal]
		moved.runs = append(moved.runs, r)
	}
	return moved
}

// Key returns a string that is equal only for texts with the same value from the same places.
func (t *Text) Key() string {
	key := append(binary.AppendVarint(nil, int64(t.Len())), t.String()...)
	for _, r := range t.runs {
		for _, n := range [...]int{r.at, r.source.Start, r.source.End, int(r.doubled)} {
			key = binary.AppendVarint(key, int64(n))
		}
		if key = strconv.AppendBool(key, r.pasted); r.literal != nil {
			key = append(strconv.AppendBool(binary.AppendVarint(key, int64(r.literal.Inside.End)), r.literal.Raw), r.literal.Quote...)
		}
	}
	return string(key)
}

// Literals returns the inside of each literal that the value is made of.
func (t *Text) Literals() (insides []Span) {
	var last *Literal
	for _, r := range t.runs {
		if r.literal != nil && r.literal != last {
			insides, last = append(insides, r.literal.Inside), r.literal
		}
	}
	return insides
}

// Source returns the source text that spells a span of the value. An empty span goes with the
// text before it. One that joins strings from places out of order ends with the first of them.
func (t *Text) Source(span Span) Span {
	if len(t.runs) == 0 {
		return Span{}
	}
	if span.Start >= span.End {
		at := t.runs[0].source.Start
		if span.Start > 0 {
			at = t.sourceOfByte(span.Start - 1).End
		}
		return Span{Start: at, End: at}
	}
	source := Span{Start: t.sourceOfByte(span.Start).Start, End: t.sourceOfByte(span.End - 1).End}
	if source.End < source.Start {
		source.End = t.runs[t.runAt(span.Start)].source.End
	}
	return source
}

func (t *Text) sourceOfByte(offset int) Span {
	r := t.runs[t.runAt(offset)]
	if r.pasted {
		return r.source
	}
	return Span{Start: r.source.Start + offset - r.at, End: r.source.Start + offset - r.at + 1}
}

// A Cursor is a place in a literal.
type Cursor struct {
	Offset  int // in the value
	Literal Span
	run     run
}

// CursorAt maps a cursor in the source. It fails outside the literals.
func (t *Text) CursorAt(offset int) (c Cursor, ok bool) {
	for i, r := range t.runs {
		if r.literal == nil || !r.literal.Inside.Contains(offset) {
			continue
		}
		c, ok = Cursor{t.endOf(i), r.literal.Inside, r}, true
		if r.source.End > offset {
			if c.Offset = r.at; !r.pasted {
				c.Offset += max(0, offset-r.source.Start)
			}
			break
		}
	}
	return c, ok
}

// InHole reports whether an offset of the source lies inside what is computed, such as the field of an f-string.
func (t *Text) InHole(offset int) bool {
	return slices.ContainsFunc(t.runs, func(r run) bool {
		return r.pasted && r.source.Start < offset && offset < r.source.End && t.String()[r.at:min(r.at+1, t.Len())] == string(Hole)
	})
}

// Shown spells a value as it would look at the cursor, apart from backslashes.
func (c Cursor) Shown(value string) string { return c.run.doubled.Escape(value) }

// Spell returns the source text that gives a value at the cursor. A raw string cannot hold every value.
func (c Cursor) Spell(value string) (string, bool) {
	literal, value := c.run.literal, c.Shown(value)
	if literal.Raw {
		return value, !strings.Contains(value, literal.Quote) && (len(literal.Quote) > 1 || !strings.Contains(value, "\n"))
	}
	return strings.NewReplacer(`\`, `\\`, "\n", `\n`, "\t", `\t`, literal.Quote, `\`+literal.Quote).Replace(value), true
}

// Edit maps an edit of the value. It fails for one that would cut an escape, touch a hole, or
// reach from one literal into the next.
func (t *Text) Edit(edit syntax.Edit) (syntax.Edit, bool) {
	span := edit.Span
	if t.splitsPaste(span.Start) || t.splitsPaste(span.End) || HasHoles(t.String()[span.Start:span.End]+edit.Text) || len(t.runs) == 0 {
		return edit, false
	}
	first := t.runs[max(0, t.runAt(min(span.Start, span.End-1)))]
	source := t.Source(span)
	if first.literal == nil || !first.literal.Inside.Contains(source.Start) || source.End > first.literal.Inside.End ||
		span.Start < span.End && t.runs[t.runAt(span.End-1)].literal != first.literal {
		return edit, false
	}
	text, ok := Cursor{run: first}.Spell(edit.Text)
	return syntax.Edit{Span: source, Text: text}, ok
}

func (t *Text) splitsPaste(offset int) bool {
	if offset == 0 || offset >= t.Len() {
		return false
	}
	r := t.runs[t.runAt(offset)]
	return r.pasted && r.at < offset
}
