package host

import (
	"slices"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
)

// A Statement is one alternative of a site.
type Statement struct {
	*Dialect
	// Template is the PTX with the dialect's escapes undone, and one byte for each reference.
	Template   *Text
	References []Reference // in the order of the template
	Operands   []Operand   // as the template numbers them
	Escapes    Doubled     // what the dialect wants doubled, outside references

	Reach    Reach // what this alternative needs, beyond its site
	Branches []int // identify the choices that lead to it

	IsModule     bool // the template is a whole module, and has no operands
	Unfinished   bool // it is still being typed
	OpenString   bool // so much so that its template cannot be judged
	Unreadable   bool // Check refuses the template, and what is meant is unclear
	MoreOperands bool // the list may go on out of sight
	Verbatim     bool // the compiler expands nothing in the template
	OneWord      bool // it has nothing but a template without spaces
	ForeignTrait bool // it has a constraint or a clobber that only other processors have

	Volatile bool
	Promises []Promise
	// NoClobber, if not nil, says that the compiler assumes no access to memory unless told.
	NoClobber *Promise

	// Check, if not nil, returns the mistakes in the dialect's own syntax.
	Check func(PTX) diag.List
}

// refersAt reports whether a byte of the template stands for a reference.
func (s *Statement) refersAt(offset int) bool {
	_, found := slices.BinarySearchFunc(s.References, offset, func(r Reference, offset int) int { return r.At - offset })
	return found
}

// PTX is what a dialect may ask the core about a template. Offsets are in [Statement.Template].
type PTX interface {
	HasStatements() bool
	InComment(offset int) bool
	IsDeclared(name string, offset int) bool
}

// A Reference is a place in a template where the compiler puts something.
type Reference struct {
	Operand  int // or one of the constants below
	At       int // in the template
	Source   Span
	Spelling string
	ByName   bool
	Typed    string // for a Sigil, the PTX to put in its place
}

// What a reference may stand for, other than an operand.
const (
	NoOperand    = -1 - iota // one that the statement does not list
	UniqueNumber             // differs in each copy of the statement
	Sigil                    // the first character of a reference, and no more
)

// An Operand is a value that the host hands to a template, or gets from it.
type Operand struct {
	Span
	Binding
	Name       string // as the template refers to it
	Shown      string // as it is written, on one line
	Constraint Span   // what [Dialect.Spell] replaces; empty if it cannot be edited
	Expression Span   // empty if there is none, or it is out of sight
	Code       string // the expression, on one line
	Value      string // of a constant, if that is known
	Output     bool
	// MayBeUnused says that the operand has a purpose even if the template never refers to it.
	MayBeUnused bool
}

// UnseenOperand stands for one that a template refers to, in a list that is computed.
func UnseenOperand(name string, list Span) Operand {
	return Operand{Span: list, Binding: Binding{Class: AnyValue}, Name: name, MayBeUnused: true}
}

// A Binding is what a constraint says.
type Binding struct {
	Class        Class
	WriteOnly    bool
	ReadWrite    bool
	EarlyClobber bool // the output shares its register with no input
}

// A Class is what an operand puts into the template.
type Class uint8

// The classes.
const (
	NoClass Class = iota // the constraint is wrong, so it may be any text
	Bits32
	Bits64
	Bits16
	Float32
	Float64
	Bits128
	Predicate
	Constant // an integer
	AnyText
	AnyValue // a register or a constant, of a type that is out of sight
)

var classes = [...]struct {
	register    isa.Type
	description string
}{
	Bits32:    {isa.B32, "a 32-bit register"},
	Bits64:    {isa.B64, "a 64-bit register"},
	Bits16:    {isa.B16, "a 16-bit register"},
	Float32:   {isa.F32, "a 32-bit float register"},
	Float64:   {isa.F64, "a 64-bit float register"},
	Bits128:   {isa.B128, "a 128-bit register"},
	Predicate: {isa.Pred, "a predicate"},
	Constant:  {description: "an integer constant"},
	AnyText:   {description: "a constant string, pasted as text"},
	AnyValue:  {},
}

// Register returns the type of the class's register, or NoType.
func (c Class) Register() isa.Type { return classes[c].register }

// IsRegister reports whether the class is a register of a known type.
func (c Class) IsRegister() bool { return c.Register() != isa.NoType }

// String describes the class in a message. It is empty for those of which nothing is known.
func (c Class) String() string { return classes[c].description }

// A Promise is something that a statement tells the compiler its instructions do not do.
type Promise struct {
	Forbids  isa.Effects
	OfMemory bool     // it is about accesses and fences, and not about being a pure function
	Words    string   // for a message: "without volatile"
	Fix      diag.Fix // takes it back; it may have no edits
}

// A Dialect is what all statements of one syntax have in common.
type Dialect struct {
	Language string // as people call the host
	Fence    string // as Markdown does
	// Register, with a number, is the PTX name that the core gives an operand.
	Register string
	// Spell writes a constraint, or returns "" if the dialect has none for the binding.
	Spell func(Binding) string

	WriteOnly, ReadWrite string // how messages call the two kinds of output
	Updated              string // the second kind again, as in: make it a "+" output
	ToShared             string // the function that converts a pointer to an offset in shared memory, if pointers are followed
	UntypedFloats        bool   // a float operand is mere bits on every target
	UnusedIsError        bool
}

// The codes of the mistakes that dialects find in their own syntax.
const (
	BadConstraint diag.Code = "asm-bad-constraint"
	BadPercent    diag.Code = "asm-bad-percent"
	BadTemplate   diag.Code = "asm-bad-template"
)
