package index

import (
	"hash/maphash"
	"math"
	"slices"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// entry is a part of a chunk that bears on names or scopes.
type entry struct {
	name        string // of a symbol, or the keyword of a directive
	fingerprint uint64 // of the text that declares it; equal entries may differ in offsets
	statement   uint32 // the start of the statement in the chunk
	at          uint32 // the start of the name; for a header's end and a "}", the end
	hash        uint32 // of the name
	count       int32  // of a range, or none; of "{", how many
	kind        Kind
	space       space
	dataType    dataType
	vector      uint8
	hasBody     bool
	linked      bool // has a linkage directive
	broken      bool
	percent     bool // the name starts with %, which would take a cache miss to see
}

// The kinds of entry that declare nothing.
const (
	openBrace Kind = iota + 128
	closeBrace
	headerEnd
	section
	directive
)

type space uint8

var spaceNames = [...]string{"", ".reg", ".param", ".local", ".shared", ".global", ".const", ".tex"}

// dataType is an index into typeNames, which keeps an entry small.
type dataType uint8

var typeNames = [...]string{
	"", ".b32", ".b64", ".pred", ".f32", ".f64", ".b8", ".b16", ".b128", ".u8", ".u16", ".u32", ".u64",
	".s8", ".s16", ".s32", ".s64", ".f16", ".f16x2", ".texref", ".samplerref", ".surfref",
}

const firstModuleSpace = 4 // .shared; those before it belong in functions

func (e *entry) declares() bool { return e.kind < openBrace }

func (e *entry) hasName() bool { return e.declares() && e.name != "" }

func (e *entry) isHeader() bool { return e.kind == Kernel || e.kind == Function }

// from is where the entry takes effect.
func (e *entry) from() uint32 {
	if e.isHeader() {
		return e.statement
	}
	return e.at
}

var seed = maphash.MakeSeed()

func fingerprint(n syntax.Node) uint64 { return maphash.String(seed, n.Text()) }

func sameEntry(a, b entry) bool {
	return a.fingerprint == b.fingerprint && a.kind == b.kind && a.name == b.name && a.count == b.count && a.hasBody == b.hasBody && a.broken == b.broken
}

func sameOutline(a, b []entry) bool { return slices.EqualFunc(a, b, sameEntry) }

// sameTables reports whether two outlines build the same tables, as they do while
// the type, size or initial value of a declaration is typed.
func sameTables(a, b []entry) bool {
	return slices.EqualFunc(a, b, func(a, b entry) bool {
		return sameEntry(a, b) || a.declares() && a.kind == b.kind && a.name == b.name && a.hasBody == b.hasBody &&
			(a.count == none) == (b.count == none) && a.belongsToModule() == b.belongsToModule()
	})
}

type outliner struct {
	entries []entry
	base    int
	current syntax.Node
	opened  int // braces in a row
}

func outline(chunk syntax.Chunk) []entry {
	count := 0
	for s := chunk.First(); s.Exists(); s = s.Next() {
		count += likelyEntries(s)
	}
	o := outliner{entries: make([]entry, 0, count), base: chunk.Span().Start}
	for s := chunk.First(); s.Exists(); s = s.Next() {
		if s.Kind() != syntax.Instruction {
			o.current = s
			o.statement(s)
		}
	}
	return o.entries
}

func likelyEntries(s syntax.Node) int {
	switch s.Kind() {
	case syntax.Instruction, syntax.Directive:
		return 0
	case syntax.BlockOpen:
		if s.Next().Kind() == syntax.BlockOpen {
			return 0
		}
		return 1
	case syntax.Function:
		return 2 + s.Child(syntax.Results).NumChildren() + s.Child(syntax.Parameters).NumChildren()
	default:
		return 1
	}
}

func (o *outliner) statement(s syntax.Node) {
	switch s.Kind() {
	case syntax.BlockOpen:
		o.openBrace(s)
	case syntax.BlockClose:
		o.add(entry{kind: closeBrace}, s.Span().End)
	case syntax.Label:
		o.label(s)
	case syntax.Variable:
		o.variables(s, Variable)
	case syntax.Function:
		o.header(s)
	case syntax.Directive:
		o.directive(s)
	default:
	}
	if s.Broken() && s.Kind() != syntax.Function {
		o.unreadNames(s)
	}
}

// unreadNames declares the names after the mistake in what looks like a
// declaration, so that their uses do not become mistakes too.
func (o *outliner) unreadNames(s syntax.Node) {
	const most = 64
	read, isDeclaration, added := s.Span().Start, s.Kind() == syntax.Variable, 0
	for part := range s.Children() {
		read = part.Span().End
	}
	for word := range s.Words() {
		switch {
		case word.Kind == syntax.Keyword && slices.Contains(spaceNames[:], word.Text):
			isDeclaration = true
		case word.Span.Start < read || !isDeclaration:
		case word.Kind == syntax.Name && added < most:
			o.add(entry{kind: Variable, name: word.Text, count: none, vector: 1, fingerprint: fingerprint(s)}, word.Span.Start)
			added++
		case word.Text == "<" && added > 0:
			o.entries[len(o.entries)-1].count = math.MaxInt32
		}
	}
}

func (o *outliner) add(e entry, at int) {
	e.statement, e.at = uint32(o.current.Span().Start-o.base), uint32(at-o.base)
	e.hash, e.percent = hashName(e.name), strings.HasPrefix(e.name, "%")
	e.broken = o.current.Broken() || e.vector > 0 && (e.space == 0 || e.dataType == 0)
	o.entries = append(o.entries, e)
}

// openBrace folds a run of braces that is too deep in any case into one entry.
func (o *outliner) openBrace(s syntax.Node) {
	last := len(o.entries) - 1
	if last < 0 || o.entries[last].kind != openBrace {
		o.opened = 0
	}
	if o.opened++; o.opened > maxDepth+1 {
		o.entries[last].count++
	} else {
		o.add(entry{kind: openBrace, count: 1}, s.Span().Start)
	}
}

func (o *outliner) label(s syntax.Node) {
	e := entry{kind: Label, name: s.First().Text(), count: none}
	switch s.Next().Keyword() {
	case ".branchtargets":
		e.kind = BranchTargets
	case ".calltargets":
		e.kind = CallTargets
	case ".callprototype":
		e.kind = CallPrototype
	}
	if e.kind != Label {
		e.fingerprint = fingerprint(s.Next())
	}
	o.add(e, s.Span().Start)
}

func (o *outliner) variables(declaration syntax.Node, kind Kind) {
	e := entry{kind: kind, vector: 1, fingerprint: fingerprint(declaration)}
	for part := range declaration.Children() {
		if part.Kind() != syntax.Declarator {
			e.readAttribute(part.Keyword())
			continue
		}
		name := part.First()
		if name.Kind() != syntax.Name {
			continue
		}
		e.name, e.count = name.Text(), none
		if count := name.Next(); count.Kind() == syntax.Count {
			e.count = math.MaxInt32 // An unfinished count admits every member.
			if value, err := count.First().Constant(); err == nil && uint64(value.Int) < math.MaxInt32 {
				e.count = int32(value.Int)
			}
		}
		o.add(e, name.Span().Start)
	}
}

func (e *entry) readAttribute(word string) {
	if known := slices.Index(spaceNames[:], word); known > 0 {
		if e.space == 0 { // A second one belongs to .ptr.
			e.space = space(known)
		}
		return
	}
	switch word {
	case ".visible", ".extern", ".weak", ".common":
		e.linked = true
	case ".v2", ".v4", ".v8":
		e.vector = word[2] - '0'
	case ".align", ".attribute", ".ptr":
	default:
		e.dataType = dataType(max(0, slices.Index(typeNames[:], word)))
	}
}

func (o *outliner) header(s syntax.Node) {
	name := s.Child(syntax.Name)
	e := entry{kind: Function, name: name.Text(), count: none, hasBody: s.HasBody(), fingerprint: fingerprint(s)}
	if s.Attribute(".entry").Exists() {
		e.kind = Kernel
	}
	o.add(e, max(name.Span().Start, s.Span().Start))
	for result := range s.Child(syntax.Results).Children() {
		o.variables(result, Result)
	}
	for parameter := range s.Child(syntax.Parameters).Children() {
		o.variables(parameter, Parameter)
	}
	o.add(entry{kind: headerEnd, hasBody: s.HasBody()}, s.Span().End)
}

func (o *outliner) directive(s syntax.Node) {
	switch word := s.Keyword(); word {
	case ".section":
		o.add(entry{kind: section, name: word, fingerprint: fingerprint(s)}, s.Span().Start)
	case ".version", ".target", ".address_size", ".file", ".alias":
		o.add(entry{kind: directive, name: word, fingerprint: fingerprint(s)}, s.Span().Start)
	}
}

// SplitMember splits the name of a range's member, such as %r12, into the
// range's name and the member's number. Leading zeros are allowed, and a huge
// number wraps, as in ptxas. The result is false if name ends in no digit.
func SplitMember(name string) (stem string, number int, ok bool) {
	end := len(name)
	for end > 0 && name[end-1]-'0' < 10 {
		end--
	}
	stem = name[:end]
	var wrapped uint32
	for _, digit := range []byte(name[len(stem):]) {
		wrapped = wrapped*10 + uint32(digit-'0')
	}
	return stem, int(wrapped), len(stem) < len(name)
}
