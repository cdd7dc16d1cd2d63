package index

import (
	"iter"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// ScopeKind says what opened a [Scope].
type ScopeKind uint8

// The kinds of scope.
const (
	ModuleScope   ScopeKind = iota
	FunctionScope           // the parameters and the body of a kernel, function or prototype
	BlockScope              // braces within a body
	SectionScope            // a .section
)

// Scope is a handle on a region that names are declared in. Pass it by value.
type Scope struct {
	x  *Index
	id int32
}

type scope struct {
	parent      int32
	owner       int32 // the function or section that this is, or is in
	first, past int32 // entries
	brace       int32 // the entry of its "{"
	names       nameTable
	percent     idRange // holds all its names that start with %
	kind        ScopeKind
	hasRanges   bool
	tooDeep     bool
	unclosed    bool
	damaged     bool
}

type idRange struct{ first, past int32 }

const moduleScope = 0

// Module returns the outermost scope.
func (x *Index) Module() Scope { return Scope{x, moduleScope} }

// ScopeAt returns the innermost scope at offset. A scope includes its header and its braces.
func (x *Index) ScopeAt(offset int) Scope {
	id := x.entryBefore(offset)
	if id == none {
		return x.Module()
	}
	// Where a "}" is missing, the next statement's start ends the function.
	if next := id + 1; int(next) < len(x.places) && x.places[next].scope == moduleScope &&
		x.entry(next).kind == Variable && x.offset(next, x.entry(next).statement) <= offset {
		return x.Module()
	}
	return Scope{x, x.places[id].scope}
}

func (s Scope) stored() *scope { return &s.x.scopes[s.id] }

// Kind returns what opened s.
func (s Scope) Kind() ScopeKind { return s.stored().kind }

// Parent returns the scope around s. The module has none.
func (s Scope) Parent() (Scope, bool) {
	return Scope{s.x, max(moduleScope, s.stored().parent)}, s.id != moduleScope
}

// Outermost returns the function or section that s is or lies in, or else the module.
func (s Scope) Outermost() Scope { return Scope{s.x, max(moduleScope, s.stored().owner)} }

// Function returns the kernel or function that s is or lies in.
func (s Scope) Function() (Symbol, bool) {
	outermost := s.Outermost().stored()
	if outermost.kind != FunctionScope || !s.x.entry(outermost.first).isHeader() {
		return Symbol{}, false
	}
	return Symbol{s.x, outermost.first}, true
}

// Span returns the text of s, from its header or "{" to its "}".
func (s Scope) Span() syntax.Span {
	x, stored := s.x, s.stored()
	if s.id == moduleScope {
		return x.file.Span()
	}
	span := syntax.Span{Start: x.offset(stored.first, x.entry(stored.first).statement), End: x.file.Len()}
	switch {
	case !stored.unclosed:
		span.End = x.offset(stored.past-1, x.entry(stored.past-1).at)
	case int(stored.past) < len(x.places):
		span.End = x.offset(stored.past, x.entry(stored.past).statement)
	}
	return span
}

// Brace returns the "{" of s, or the zero Node if it has none.
func (s Scope) Brace() syntax.Node {
	if s.id == moduleScope || s.stored().brace == none {
		return syntax.Node{}
	}
	return s.x.statement(s.stored().brace)
}

// Unclosed reports whether s has no "}". It is false in a function that nests too deep.
func (s Scope) Unclosed() bool { return s.stored().unclosed && !s.Outermost().stored().tooDeep }

// Damaged reports whether the function around s has a missing "}" or header,
// or nests too deep. Lookups in it rest on a guess.
func (s Scope) Damaged() bool { return s.Outermost().stored().damaged }

// BraceFault says what is wrong with a brace.
type BraceFault uint8

// The faults of a brace.
const (
	Paired  BraceFault = iota // nothing is wrong
	Stray                     // it pairs with nothing, or opens a body that no header asks for
	TooDeep                   // it is the first in its function that nests more than 1000 deep
)

// Fault returns what is wrong with a [syntax.BlockOpen] or [syntax.BlockClose].
func (x *Index) Fault(brace syntax.Node) BraceFault {
	if !x.irregular {
		return Paired
	}
	span := brace.Span()
	for id := x.entryBefore(span.End); id != none; id-- {
		if start := x.offset(id, x.entry(id).statement); start == span.Start {
			return x.faults[id]
		} else if start < span.Start {
			break
		}
	}
	return Paired
}

// Lookup returns the declaration that a name at offset in s refers to: the
// innermost one before offset, or a label further on. For a member of a range,
// that is the range. For a function, it is the first declaration.
func (s Scope) Lookup(name string, offset int) (Symbol, bool) {
	x, hash := s.x, hashName(name)
	stem, number, isMember := SplitMember(name)
	label := int32(none)
	for scope := s.id; scope != none; scope = x.scopes[scope].parent {
		names := x.scopes[scope].names
		if isMember && x.scopes[scope].hasRanges {
			if id := x.find(names, stem, hashName(stem), true); id != none {
				if e := x.entry(id); number < int(e.count) && x.offset(id, e.at) <= offset {
					return Symbol{x, id}, true
				}
			}
		}
		id := x.find(names, name, hash, false)
		if id == none {
			continue
		}
		e := x.entry(id)
		if e.kind == Label && label != none {
			continue
		}
		if x.offset(id, e.from()) <= offset {
			return Symbol{x, id}, true
		}
		if e.kind.isLabel() && label == none {
			label = id
		}
	}
	return x.symbol(label)
}

// Declared returns the first declaration of name in s itself, wherever it stands.
func (s Scope) Declared(name string) (Symbol, bool) {
	return s.x.symbol(s.x.find(s.stored().names, name, hashName(name), false))
}

// DeclaredRange is like [Scope.Declared] for a range, such as %r for %r<4>.
func (s Scope) DeclaredRange(name string) (Symbol, bool) {
	return s.x.symbol(s.x.find(s.stored().names, name, hashName(name), true))
}

// Symbols iterates over the declarations in s itself, in source order.
func (s Scope) Symbols() iter.Seq[Symbol] { return s.SymbolsWithPrefix("") }

// SymbolsWithPrefix is [Scope.Symbols] for the names that start with prefix.
// If that starts with %, as registers do, it passes over no more than lies between such names.
func (s Scope) SymbolsWithPrefix(prefix string) iter.Seq[Symbol] {
	return func(yield func(Symbol) bool) { s.yieldSymbols(prefix, yield) }
}

func (s Scope) yieldSymbols(prefix string, yield func(Symbol) bool) {
	x, ids := s.x, idRange{s.stored().first, s.stored().past}
	if strings.HasPrefix(prefix, "%") {
		ids = s.stored().percent
	}
	for id := ids.first; id < ids.past; id++ {
		if e := x.entry(id); x.homeOf(id, e) == s.id && e.hasName() && strings.HasPrefix(e.name, prefix) && !yield(Symbol{x, id}) {
			return
		}
		if inner := x.places[id].scope; inner != s.id && x.scopes[inner].first == id {
			id = x.scopes[inner].past - 1
		}
	}
}

// Statements iterates over the statements of s, with its header, braces and inner blocks.
func (s Scope) Statements() iter.Seq[syntax.Node] { return s.x.file.StatementsIn(s.Span()) }
