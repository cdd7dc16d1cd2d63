// Package index maps the names of a PTX file to their declarations, with the
// scoping rules of ptxas.
//
// It reads only declarations, labels, braces and module directives. It never
// looks at an instruction and stores no uses, so that editing an instruction
// costs it next to nothing. It records duplicates and unpaired braces, and
// leaves judging them to the caller.
package index

import (
	"iter"
	"slices"
	"sort"

	"github.com/ptx-lsp/ptx-lsp/internal/parallel"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// Index holds the scopes and symbols of one [syntax.File]. It is immutable, and
// safe for concurrent use.
type Index struct {
	file     *syntax.File
	outlines []*[]entry // by chunk; each edit copies these, and a pointer is a third of a slice
	*tables
}

// tables hold no offsets, so that they outlive edits that keep the outline.
// An entry's id is its position in all outlines joined.
type tables struct {
	firstID    []int32 // of each chunk, and the number of entries
	places     []place // by id
	scopes     []scope
	functions  []int32   // the scope of each header
	slots      []slot    // of all name tables
	debugNames nameTable // the labels of all sections

	repeats     map[int32]int32 // the next declaration of the same name in the same scope
	faults      map[int32]BraceFault
	directives  map[string][]int32 // ids by keyword
	sourceFiles map[int64]int32
	irregular   bool // some scope rests on a guess
}

// place is what pairing the braces adds to an entry.
type place struct {
	chunk int32
	scope int32 // in effect after the entry
}

const none = -1

// Build indexes a file.
func Build(file *syntax.File) *Index {
	x := &Index{file: file, outlines: outlinesOf(file, 0, file.NumChunks())}
	x.buildTables(0)
	return x
}

// Update indexes an edited version of x's file, reusing what it can.
// The result is that of [Build].
func (x *Index) Update(file *syntax.File) *Index {
	leading, trailing := file.SharedChunks(x.file)
	past := len(x.outlines) - trailing
	fresh := outlinesOf(file, leading, file.NumChunks()-trailing)
	updated := &Index{file, slices.Concat(x.outlines[:leading], fresh, x.outlines[past:]), x.tables}
	if !slices.EqualFunc(x.outlines[leading:past], fresh, func(a, b *[]entry) bool { return sameTables(*a, *b) }) {
		updated.buildTables(len(x.scopes))
	}
	return updated
}

func outlinesOf(file *syntax.File, first, past int) []*[]entry {
	outlines, pointers := make([][]entry, past-first), make([]*[]entry, past-first)
	parallel.For(len(outlines), func(i int) { outlines[i], pointers[i] = outline(file.Chunk(first+i)), &outlines[i] })
	return pointers
}

// File returns the file that x describes.
func (x *Index) File() *syntax.File { return x.file }

// Resolve returns the declaration that a name at offset refers to.
func (x *Index) Resolve(name string, offset int) (Symbol, bool) {
	return x.ScopeAt(offset).Lookup(name, offset)
}

// DeclaredAt returns the symbol whose name, in its declaration, starts at offset.
func (x *Index) DeclaredAt(offset int) (Symbol, bool) {
	// A function's entry stands before those of its results.
	for id := x.entryBefore(offset); id != none; id-- {
		symbol := Symbol{x, id}
		if symbol.entry().declares() && symbol.Span().Start == offset {
			return symbol, true
		}
		if kind := symbol.Kind(); kind != Result {
			break
		}
	}
	return Symbol{}, false
}

// Symbols iterates over every declaration in the file, in source order.
func (x *Index) Symbols() iter.Seq[Symbol] {
	return func(yield func(Symbol) bool) {
		for id := range int32(len(x.places)) {
			if x.entry(id).declares() && !yield(Symbol{x, id}) {
				return
			}
		}
	}
}

// Functions iterates over the scopes of all kernels, functions and prototypes.
func (x *Index) Functions() iter.Seq[Scope] {
	return func(yield func(Scope) bool) {
		for _, id := range x.functions {
			if !yield(Scope{x, id}) {
				return
			}
		}
	}
}

// Directives iterates over the statements with one of the keywords .version,
// .target, .address_size, .file, .section and .alias.
func (x *Index) Directives(keyword string) iter.Seq[syntax.Node] {
	return func(yield func(syntax.Node) bool) {
		for _, id := range x.directives[keyword] {
			if !yield(x.statement(id)) {
				return
			}
		}
	}
}

// Directive returns the first of [Index.Directives], or the zero Node.
func (x *Index) Directive(keyword string) syntax.Node {
	for directive := range x.Directives(keyword) {
		return directive
	}
	return syntax.Node{}
}

// SourceFile returns the first .file directive with the given number, or the zero Node.
func (x *Index) SourceFile(number int64) syntax.Node {
	id, ok := x.sourceFiles[number]
	if !ok {
		return syntax.Node{}
	}
	return x.statement(id)
}

// DebugLabel returns the label of that name in any .section.
// Those labels are apart from all other names.
func (x *Index) DebugLabel(name string) (Symbol, bool) {
	return x.symbol(x.find(x.debugNames, name, hashName(name), false))
}

func (x *Index) symbol(id int32) (Symbol, bool) {
	if id == none {
		return Symbol{}, false
	}
	return Symbol{x, id}, true
}

func (x *Index) entry(id int32) *entry {
	chunk := x.places[id].chunk
	return &(*x.outlines[chunk])[id-x.firstID[chunk]]
}

// offset turns an offset in the chunk of an entry into one in the file.
func (x *Index) offset(id int32, inChunk uint32) int {
	return x.file.Chunk(int(x.places[id].chunk)).Span().Start + int(inChunk)
}

func (x *Index) statement(id int32) syntax.Node {
	return x.file.StatementAt(x.offset(id, x.entry(id).statement))
}

// entryBefore returns the last entry that takes effect at or before offset.
func (x *Index) entryBefore(offset int) int32 {
	chunk := x.file.ChunkAt(offset)
	offset -= x.file.Chunk(chunk).Span().Start
	outline := *x.outlines[chunk]
	after := sort.Search(len(outline), func(i int) bool { return int(outline[i].from()) > offset })
	return x.firstID[chunk] + int32(after) - 1
}
