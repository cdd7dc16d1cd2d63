package host

import "strings"

// A Rewriter builds the value that one layer, such as formatting, makes of a text.
type Rewriter struct {
	From    *Text
	To      *Text
	At      int // how much of From is done
	doubled Doubled
}

// NewRewriter starts a layer in which the given characters are special.
func NewRewriter(from *Text, doubled Doubled) *Rewriter {
	return &Rewriter{From: from, To: new(Text), doubled: doubled}
}

// Next copies up to the next of some characters, and returns the text from there on.
// It returns "" when it has copied all.
func (r *Rewriter) Next(characters string) string {
	plain := strings.IndexAny(r.From.String()[r.At:], characters)
	if plain < 0 {
		plain = r.From.Len() - r.At
	}
	r.Keep(plain)
	return r.From.String()[r.At:]
}

// Done copies the rest, with the marks of empty literals at its end.
func (r *Rewriter) Done() *Text {
	r.Keep(r.From.Len() - r.At)
	return r.To
}

// Keep copies the next bytes.
func (r *Rewriter) Keep(length int) {
	r.To.Copy(r.From, r.At, r.At+length, r.doubled)
	r.At += length
}

// Replace puts a value in place of the next bytes.
func (r *Rewriter) Replace(length int, value string) {
	r.To.Paste(value, r.From, r.At, r.At+length, r.doubled)
	r.At += length
}

// Source returns where the next bytes are written.
func (r *Rewriter) Source(length int) Span {
	return r.From.Source(Span{Start: r.At, End: r.At + length})
}

// Refer takes the next bytes for a reference to an operand.
func (r *Rewriter) Refer(length, operand int) Reference {
	spelling := r.From.String()[r.At : r.At+length]
	reference := Reference{Operand: operand, At: r.To.Len(), Source: r.Source(length), Spelling: spelling}
	r.Replace(length, "0")
	return reference
}
