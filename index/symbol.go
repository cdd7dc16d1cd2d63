package index

import (
	"iter"

	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// Kind says what a [Symbol] declares.
type Kind uint8

// The kinds of symbol.
const (
	Variable      Kind = iota + 1 // in any state space, registers included
	Parameter                     // of a kernel or function
	Result                        // a return parameter
	Kernel                        // .entry
	Function                      // .func
	Label                         // of an instruction, or in a .section
	BranchTargets                 // the label of a .branchtargets
	CallTargets                   // the label of a .calltargets
	CallPrototype                 // the label of a .callprototype
)

func (k Kind) isLabel() bool { return Label <= k && k <= CallPrototype }

// String names the kind in plain words.
func (k Kind) String() string {
	return [...]string{
		"nothing", "variable", "parameter", "return parameter", "kernel", "function",
		"label", "list of branch targets", "list of call targets", "call prototype",
	}[k]
}

// Symbol is a handle on one declaration. A range such as %r<100> is one Symbol.
// Symbols of the same [Index] can be compared with ==.
type Symbol struct {
	x  *Index
	id int32
}

func (s Symbol) entry() *entry { return s.x.entry(s.id) }

// Name returns the declared name; for %r<100>, that is %r.
func (s Symbol) Name() string { return s.entry().name }

// Kind returns what s declares.
func (s Symbol) Kind() Kind { return s.entry().kind }

// Span returns where the name stands in the declaration.
func (s Symbol) Span() syntax.Span {
	start := s.x.offset(s.id, s.entry().at)
	return syntax.Span{Start: start, End: start + len(s.Name())}
}

// Range returns the number of members if s is a range.
func (s Symbol) Range() (count int, ok bool) {
	count = int(s.entry().count)
	return max(0, count), count != none
}

// Space returns the state space, such as ".reg", or "" if s has none.
func (s Symbol) Space() string { return spaceNames[s.entry().space] }

// Type returns the type of one element, such as ".b32", or "" if s has no valid one.
func (s Symbol) Type() string { return typeNames[s.entry().dataType] }

// Vector returns the length of a variable's vector type, or 1 for a scalar.
func (s Symbol) Vector() int { return int(s.entry().vector) }

// Broken reports whether the statement that declares s has a syntax
// error, or gives a variable no state space or no type.
func (s Symbol) Broken() bool { return s.entry().broken }

// Scope returns the scope that s is declared in.
func (s Symbol) Scope() Scope { return Scope{s.x, s.x.homeOf(s.id, s.entry())} }

// Body returns the scope of a kernel's or function's parameters and statements.
// For other symbols it is the same as [Symbol.Scope].
func (s Symbol) Body() Scope { return Scope{s.x, s.x.places[s.id].scope} }

// Declaration returns the [syntax.Variable], [syntax.Function] or [syntax.Label] that declares s.
// The directive of a label such as [CallPrototype] is the next statement.
func (s Symbol) Declaration() syntax.Node {
	statement := s.x.statement(s.id)
	if kind := s.Kind(); kind == Parameter || kind == Result {
		statement, _ = statement.DeclaratorAt(s.Span().Start)
	}
	return statement
}

// Declarator returns the [syntax.Declarator] of a variable or parameter, or the zero Node.
func (s Symbol) Declarator() syntax.Node {
	_, declarator := s.x.statement(s.id).DeclaratorAt(s.Span().Start)
	return declarator
}

// Dimensions returns the lengths of an array, outermost first, or nil for a
// scalar. A length that is left out is that of the initial value, or else 0.
func (s Symbol) Dimensions() []int64 {
	var lengths []int64
	declarator := s.Declarator()
	for part := range declarator.Children() {
		if part.Kind() != syntax.Dimension {
			continue
		}
		length, _ := part.First().Constant() // An empty dimension gives 0.
		if length.Int == 0 && lengths == nil {
			length.Int = int64(declarator.Child(syntax.Initializer).Child(syntax.Vector).NumChildren())
		}
		lengths = append(lengths, length.Int)
	}
	return lengths
}

// Declarations iterates over every declaration of s's name in its scope, s
// among them. Prototypes and .extern variables may be repeated; any other
// second one is a mistake.
func (s Symbol) Declarations() iter.Seq[Symbol] {
	return func(yield func(Symbol) bool) {
		e := s.entry()
		id := s.x.find(*s.x.tableFor(s.id, e), e.name, e.hash, e.count != none)
		for more := id != none; more && yield(Symbol{s.x, id}); {
			id, more = s.x.repeats[id]
		}
	}
}

// Definition returns the declaration of s that has a body, or else the first
// that is not .extern. If there is none in this file, it returns s and false.
func (s Symbol) Definition() (Symbol, bool) {
	for other := range s.Declarations() {
		e := other.entry()
		if e.hasBody || !e.isHeader() && (!e.linked || !other.Declaration().Attribute(".extern").Exists()) {
			return other, true
		}
	}
	return s, false
}
