package ide

import (
	"cmp"
	"context"
	"strconv"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// A Reference is one place where a symbol is named.
type Reference struct {
	Span     syntax.Span
	Declares bool
}

// References returns every place that names the symbol at offset, in the order
// of the text. For a member of a range those are the uses of that member and
// the range's declaration; for the range itself, the uses of all members.
func (d Document) References(ctx context.Context, offset int) ([]Reference, error) {
	_, r, ok := d.referentAt(offset)
	if !ok {
		return nil, nil
	}
	return findMentions(ctx, d, r, d.whole(), func(m mention) Reference { return Reference{m.name.Span(), m.declares()} })
}

// A Highlight is a reference with what happens there.
type Highlight struct {
	Span   syntax.Span
	Access isa.Access // zero in a declaration, and for labels and functions
}

// highlightReach is how far from the cursor highlights are sought. Editors ask
// at every move of the cursor, and show only what is near it.
const highlightReach = 128 << 10

// Highlights is [Document.References] for the text around offset.
func (d Document) Highlights(ctx context.Context, offset int) ([]Highlight, error) {
	_, r, ok := d.referentAt(offset)
	if !ok {
		return nil, nil
	}
	near := syntax.Span{Start: max(0, offset-highlightReach), End: offset + highlightReach}
	found, err := findMentions(ctx, d, r, near, func(m mention) mention { return m })
	highlights, reader := make([]Highlight, len(found)), d.reader()
	for i, m := range found {
		highlights[i].Span = m.name.Span()
		if m.statement.Kind() == syntax.Instruction && r.Space() != "" {
			highlights[i].Access = accessTo(reader.Instruction(m.statement), m.name.Span(), isRegister(r.Symbol))
		}
	}
	return highlights, err
}

func accessTo(instruction sem.Instruction, name syntax.Span, isRegister bool) isa.Access {
	if isCall(instruction.Opcode.Text()) {
		if overlap(instruction.Call().Results.Span(), name) {
			return isa.Write
		}
		return isa.Read
	}
	for _, operand := range instruction.Operands() {
		if !isRegister && operand.Want != nil && operand.Want.Memory != nil && overlap(operand.Span(), name) {
			return cmp.Or(operand.Want.Memory.Access, isa.Read)
		}
	}
	for use := range instruction.Names() {
		if use.Span() == name && use.Access != 0 {
			return use.Access
		}
	}
	return isa.Read
}

// findMentions describes each name within a span that stands for r or declares it.
func findMentions[T any](ctx context.Context, d Document, r referent, within syntax.Span, describe func(mention) T) ([]T, error) {
	name, scope := r.Name(), r.Scope().Span()
	if r.Scope().Kind() == index.SectionScope {
		scope = d.whole()
	}
	// Debug sections can name whatever has an address, from outside its scope.
	if isRegister(r.Symbol) || !d.Index.Directive(".section").Exists() {
		if !overlap(within, scope) {
			return nil, nil
		}
		within = syntax.Span{Start: max(within.Start, scope.Start), End: min(within.End, scope.End)}
	}
	spelt := func(m mention) bool {
		if !isRange(r.Symbol) || m.declares() {
			return m.name.Text() == name && r.member == noMember
		}
		stem, number, isMember := index.SplitMember(m.name.Text())
		return isMember && stem == name && (r.member == noMember || r.member == number)
	}
	// Every statement has a %r, so a member is sought by its number, and its declaration is added.
	var declaration []T
	needle := name
	if r.member != noMember {
		needle = strconv.Itoa(r.member)
		if m, ok := d.mentionAt(r.Span().Start); ok && overlap(r.Span(), within) {
			declaration = []T{describe(m)}
		}
	}
	found, err := search[T]{within, needle, func(found []T, statement syntax.Node) []T {
		if !overlap(statement.Span(), scope) && !isData(statement) {
			return found
		}
		for m := range mentions(statement) {
			if !spelt(m) {
				continue
			}
			if other, ok := d.resolve(m); ok && other.Symbol == r.Symbol {
				found = append(found, describe(m))
			}
		}
		return found
	}}.in(ctx, d.file())
	return append(declaration, found...), err
}
