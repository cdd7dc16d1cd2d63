package ide

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/phrase"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// PrepareRename returns the name at offset, or an error that says why it cannot be renamed.
func (d Document) PrepareRename(offset int) (syntax.Span, error) {
	m, _, err := d.renameable(offset)
	return m.name.Span(), err
}

// Rename returns the edits that give the symbol at offset a new name, in the
// order of the text. A member of a range gets a declaration of its own. If any
// name would then mean something else, the error says which.
//
// Other modules that share the name are the caller's concern: see [Document.LinkageAt].
func (d Document) Rename(ctx context.Context, offset int, name string) ([]syntax.Edit, error) {
	_, r, err := d.renameable(offset)
	if err != nil || name == r.String() {
		return nil, err
	}
	plan := renaming{Document: d, old: r, name: name}
	if err := cmp.Or(plan.checkSpelling(), plan.checkScope(), plan.checkShorthands()); err != nil {
		return nil, err
	}
	edits, err := plan.edits(ctx)
	if err == nil {
		err = plan.checkMeaning(ctx, edits)
	}
	if err != nil {
		return nil, err
	}
	return edits, nil
}

func (d Document) renameable(offset int) (mention, referent, error) {
	m, r, ok := d.referentAt(offset)
	switch name := m.name.Text(); {
	case name == "":
		return m, r, errors.New("there is no register, variable, label or function here to rename")
	case !ok && isa.LookupSpecial(name) != nil:
		return m, r, fmt.Errorf("%s is a special register, and cannot be renamed", name)
	case !ok:
		return m, r, fmt.Errorf("%s is not declared", name)
	case r.Declaration().Broken():
		return m, r, fmt.Errorf("the declaration of %s on line %d has a syntax error; mend that first", name, d.lineOf(r.Span().Start))
	case r.member != noMember && isLinked(r.Symbol):
		return m, r, fmt.Errorf("%s is part of a range that other modules can see, and cannot be renamed alone", name)
	}
	return m, r, nil
}

type renaming struct {
	Document
	old  referent
	name string
}

var identifier = regexp.MustCompile(`^([a-zA-Z][\w$]*|[_$%][\w$]+)$`)

// reservedNames look like identifiers, but ptxas refuses `.global .u32 NAME;`.
var reservedNames = []string{"WARP_SZ", "function_name", "inlined_at", "A7"}

func (p renaming) wholeRange() bool {
	return isRange(p.old.Symbol) && p.old.member == noMember
}

func (p renaming) checkSpelling() error {
	switch {
	case !identifier.MatchString(p.name):
		return fmt.Errorf("%q is not a legal name: it must start with a letter, _, $ or %%, and go on with letters, digits, _ or $", phrase.Clip(p.name, 100, "…"))
	case slices.Contains(reservedNames, p.name):
		return fmt.Errorf("%s is a reserved word", p.name)
	case p.wholeRange() && isDigit(p.name[len(p.name)-1]):
		return fmt.Errorf("%s cannot name a range, because it ends in a digit", p.name)
	}
	for _, special := range isa.SpecialRegisters() {
		if p.takes(special.Name) {
			return fmt.Errorf("%s is a special register", special.Name)
		}
	}
	return nil
}

// takes reports whether the renamed symbol would answer to name.
func (p renaming) takes(name string) bool {
	if !p.wholeRange() {
		return name == p.name
	}
	count, _ := p.old.Range()
	stem, number, isMember := index.SplitMember(name)
	return isMember && stem == p.name && number < count
}

// checkScope looks for a clash with another declaration of the same scope.
func (p renaming) checkScope() error {
	stem, number, isMember := index.SplitMember(p.name)
	for other := range p.old.Scope().Symbols() {
		count, isRange := other.Range()
		switch {
		case !isRange && p.takes(other.Name()):
			return fmt.Errorf("%s is already declared on line %d", other.Name(), p.lineOf(other.Span().Start))
		case isRange && (p.wholeRange() && other.Name() == p.name || isMember && other.Name() == stem && number < count):
			return fmt.Errorf("%s is already declared by %s<%d> on line %d", p.name, other.Name(), count, p.lineOf(other.Span().Start))
		}
	}
	return nil
}

// checkShorthands looks at `.branchtargets L<3>;`, which names L0, L1 and L2 without spelling them.
func (p renaming) checkShorthands() error {
	if p.old.Kind() != index.Label {
		return nil
	}
	for statement := range p.old.Scope().Statements() {
		if statement.Keyword() != ".branchtargets" {
			continue
		}
		for entry, size := range (sem.Directive{Node: statement}).Targets() {
			count, err := size.Constant()
			for _, name := range [...]string{p.old.Name(), p.name} {
				if stem, number, ok := index.SplitMember(name); err == nil && ok && stem == entry.Text() && int64(number) < count.Int {
					return fmt.Errorf("%s is one of the labels %s<%d> on line %d", name, stem, count.Int, p.lineOf(entry.Span().Start))
				}
			}
		}
	}
	return nil
}

func (p renaming) edits(ctx context.Context) ([]syntax.Edit, error) {
	edits, err := findMentions(ctx, p.Document, p.old, p.whole(), func(m mention) syntax.Edit {
		span := m.name.Span()
		switch {
		case p.wholeRange():
			span.End = span.Start + len(p.old.Name())
		case p.old.member != noMember && m.declares():
			return p.ownDeclaration(m.statement)
		}
		return syntax.Edit{Span: span, Text: p.name}
	})
	slices.SortStableFunc(edits, func(a, b syntax.Edit) int { return a.Span.Start - b.Span.Start })
	return edits, err
}

// ownDeclaration declares the new name after the range, and on a new line if the range has a line to itself.
func (p renaming) ownDeclaration(declaration syntax.Node) syntax.Edit {
	file, span := p.file(), declaration.Span()
	text := attributesOf(declaration) + " " + p.name + ";"
	firstLine, column := file.Position(span.Start)
	lastLine, endColumn := file.Position(span.End)
	indent, rest := file.Line(firstLine)[:column], file.Line(lastLine)[endColumn:]
	if after := strings.TrimSpace(rest); strings.TrimSpace(indent) != "" || after != "" && !strings.HasPrefix(after, "//") {
		return diag.Insert(span.End, " "+text)
	}
	return diag.Insert(span.End+len(rest), diag.LineBreak(file)+indent+text)
}

// checkMeaning makes the edits and resolves the result. The new symbol must
// be named at the edited places, and nowhere else.
func (p renaming) checkMeaning(ctx context.Context, edits []syntax.Edit) error {
	changed := syntax.Span{Start: edits[0].Span.Start, End: edits[len(edits)-1].Span.End}
	inChanged := make([]syntax.Edit, len(edits))
	expected := make([]int, len(edits)) // where the new name starts in the result
	declaredAt, growth := 0, 0
	for i, edit := range edits {
		inChanged[i] = diag.Replace(syntax.Span{Start: edit.Span.Start - changed.Start, End: edit.Span.End - changed.Start}, edit.Text)
		expected[i] = edit.Span.Start + growth + strings.LastIndex(edit.Text, p.name)
		if edit.Span.Start == p.old.Span().Start || edit.Text != p.name {
			declaredAt = expected[i]
		}
		growth += len(edit.Text) - (edit.Span.End - edit.Span.Start)
	}
	after := p.Document
	after.Index = p.Index.Update(p.file().Edit(changed.Start, changed.End, diag.Apply(p.file().Slice(changed), inChanged)))
	found, err := after.References(ctx, declaredAt)
	if err != nil {
		return err
	}

	// lineBefore tells where an offset of the result lies in the user's text.
	lineBefore := func(offset int) int {
		for _, edit := range edits {
			if edit.Span.Start >= offset {
				break
			}
			offset -= len(edit.Text) - (edit.Span.End - edit.Span.Start)
		}
		return p.lineOf(offset)
	}
	for i := range max(len(found), len(expected)) {
		switch {
		case i == len(expected) || i < len(found) && found[i].Span.Start < expected[i]:
			name, line := after.file().Slice(found[i].Span), lineBefore(found[i].Span.Start)
			if found[i].Declares {
				return fmt.Errorf("%s is already declared on line %d", name, line)
			}
			return fmt.Errorf("the new name would capture the %s on line %d, which means something else", name, line)
		case i == len(found) || found[i].Span.Start > expected[i]:
			where := "elsewhere"
			if _, other, ok := after.referentAt(expected[i]); ok {
				where = "on line " + strconv.Itoa(lineBefore(other.Span().Start))
			}
			return fmt.Errorf("the use on line %d would mean the %s declared %s", p.lineOf(edits[i].Span.Start), p.name, where)
		}
	}
	return nil
}
