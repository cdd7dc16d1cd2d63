package ide

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/mangled"
	"github.com/ptx-lsp/ptx-lsp/internal/parallel"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// An Entry is a declaration as lists show it.
type Entry struct {
	Name     string // as written
	Display  string // demangled
	Detail   string
	Kind     EntryKind
	NameSpan syntax.Span
	Whole    syntax.Span
	Children []Entry
}

// An EntryKind says what an [Entry] declares.
type EntryKind uint8

// The kinds of entries.
const (
	FunctionEntry EntryKind = iota
	VariableEntry
	ConstantEntry
	LabelEntry
	SectionEntry
	ModuleEntry
)

// maxOutline is about as many entries as editors can show without a pause.
// In a longer outline, the later functions have no children.
const maxOutline = 20_000

// Outline returns the functions, variables and sections of the module, in the order of the text.
func (d Document) Outline(ctx context.Context) ([]Entry, error) {
	symbols := d.moduleSymbols()
	entries := make([]Entry, len(symbols))
	parallel.For(len(symbols), func(i int) {
		if ctx.Err() == nil {
			entries[i] = entryFor(symbols[i])
		}
	})
	next, room := 0, maxOutline-len(entries)
	for symbol := range d.Index.Symbols() {
		if room <= 0 || ctx.Err() != nil {
			break
		}
		owner, inFunction := symbol.Scope().Function()
		if !inFunction || !isLandmark(symbol) {
			continue
		}
		for next < len(symbols) && symbols[next].Span().Start < owner.Span().Start {
			next++
		}
		if next < len(symbols) && symbols[next] == owner && owner.Declaration().HasBody() {
			child := entryFor(symbol)
			if mangled.Is(owner.Name()) && child.Kind == VariableEntry {
				child.Display = strings.TrimPrefix(child.Display, owner.Name()+"_")
			}
			entries[next].Children = append(entries[next].Children, child)
			room--
		}
	}
	for section := range d.Index.Directives(".section") {
		if name := (sem.Directive{Node: section}).Argument(0); name.Exists() {
			whole := section.Span()
			whole.End = max(whole.End, d.Index.ScopeAt(whole.Start).Span().End)
			entries = append(entries, Entry{Name: name.Text(), Display: name.Text(), Kind: SectionEntry, NameSpan: name.Span(), Whole: whole})
		}
	}
	slices.SortStableFunc(entries, func(a, b Entry) int { return a.NameSpan.Start - b.NameSpan.Start })
	return entries, ctx.Err()
}

// ModuleEntry puts an outline under one entry, for a text that has other modules too.
func (d Document) ModuleEntry(outline []Entry) Entry {
	entry := Entry{Display: "module", Kind: ModuleEntry, Whole: d.whole(), NameSpan: d.file().Chunk(0).First().Span(), Children: outline}
	if d.Platform.Target != 0 {
		entry.Display += " for " + d.Platform.Target.String()
	}
	return entry
}

// moduleSymbols has one declaration for each name of the module: the definition, if there is one.
func (d Document) moduleSymbols() []index.Symbol {
	var symbols []index.Symbol
	for symbol := range d.Index.Module().Symbols() {
		if definition, defined := symbol.Definition(); definition == symbol && (defined || symbol == firstDeclaration(symbol)) {
			symbols = append(symbols, symbol)
		}
	}
	return symbols
}

// isLandmark leaves out the temporaries of inner blocks, and the labels that LLVM makes for debuggers.
func isLandmark(symbol index.Symbol) bool {
	if !isLabel(symbol) {
		return symbol.Scope().Kind() == index.FunctionScope
	}
	name := strings.TrimLeft(symbol.Name(), "$L_")
	stem, _, numbered := index.SplitMember(name)
	return !numbered || len(name) == len(symbol.Name()) || stem != "tmp" && stem != "func_begin" && stem != "func_end"
}

func entryFor(symbol index.Symbol) Entry {
	entry := Entry{
		Name: symbol.Name(), Display: mangled.Display(symbol.Name()), Detail: typeOf(symbol),
		Kind: VariableEntry, NameSpan: symbol.Span(), Whole: extent(symbol),
	}
	if count, isRange := symbol.Range(); isRange {
		entry.Display += fmt.Sprintf("<%d>", count)
	}
	switch {
	case sem.IsFunction(symbol):
		entry.Kind = FunctionEntry
		if !symbol.Declaration().HasBody() {
			entry.Detail = "prototype"
		}
	case isLabel(symbol):
		entry.Kind, entry.Detail = LabelEntry, ""
	case symbol.Space() == ".const":
		entry.Kind = ConstantEntry
	}
	return entry
}

// A Global is a function or variable of the module.
type Global struct {
	Entry
	Defined bool // its body or storage is here
	Linked  bool // other modules can mean the same by its name
}

// Globals returns the functions and variables of the module, in the order of the text.
func (d Document) Globals() []Global {
	symbols := d.moduleSymbols()
	globals := make([]Global, len(symbols))
	for i, symbol := range symbols {
		linkage, linked := linkageOf(symbol)
		globals[i] = Global{entryFor(symbol), linkage.Defined, linked}
	}
	return globals
}
