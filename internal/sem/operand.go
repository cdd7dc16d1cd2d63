package sem

import (
	"iter"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// An Operand is an operand, a part of one, or a guard. The zero Operand is an absent one.
type Operand struct {
	Node syntax.Node
	Want *isa.Operand // the table's innermost description of this place; nil if there is none

	reader *Reader
	scope  index.Scope
}

// OperandKind says what an operand is. A name keeps its kind under a selector,
// a negation or an offset: %tid.x, !%p1, table+4.
type OperandKind uint8

// The kinds of operand.
const (
	NoOperand OperandKind = iota
	RegisterOperand
	SpecialOperand
	VariableOperand // in memory, or a texture, sampler or surface
	FunctionOperand // or a kernel
	LabelOperand    // also that of a .branchtargets, .calltargets or .callprototype
	IntegerOperand
	FloatOperand
	SinkOperand
	VectorOperand  // {a, b}
	PairOperand    // d|p
	AddressOperand // [base+offset]
	ElementOperand // array[index+offset]
	TupleOperand   // [texture, {x, y}]
	ListOperand    // (a, b) in a call
	UndeclaredOperand
	BrokenOperand // it, or the declaration of its name, has a mistake
)

// Exists reports whether o is not the zero Operand.
func (o Operand) Exists() bool { return o.Node.Exists() }

// Span returns where o is written.
func (o Operand) Span() syntax.Span { return o.Node.Span() }

// Text returns o as it is written.
func (o Operand) Text() string { return o.Node.Text() }

// Kind returns what o is.
func (o Operand) Kind() OperandKind {
	switch o.Node.Kind() {
	case syntax.None:
		return NoOperand
	case syntax.Sink:
		return SinkOperand
	case syntax.Vector:
		return VectorOperand
	case syntax.Pair:
		return PairOperand
	case syntax.List:
		return ListOperand
	case syntax.Element:
		return ElementOperand
	case syntax.Address:
		if o.Len() > 1 || o.Want != nil && o.Want.Kind == isa.Tuple {
			return TupleOperand
		}
		return AddressOperand
	default:
	}
	if !o.IsConstant() {
		if kind := o.Name().Kind; kind != NoOperand {
			return kind
		}
		return BrokenOperand
	}
	switch value, err := o.Node.Constant(); {
	case err != nil:
		return BrokenOperand
	case value.IsFloat:
		return FloatOperand
	default:
		return IntegerOperand
	}
}

// IsName reports whether o is a name and nothing more.
func (o Operand) IsName() bool { return o.Node.Kind() == syntax.Name }

// IsSum reports whether o is a name with an offset, outside an address: table+4.
func (o Operand) IsSum() bool { return o.Node.Kind() == syntax.Binary && !o.IsConstant() }

// IsElement reports whether o is written array[i].
func (o Operand) IsElement() bool { return o.Node.Kind() == syntax.Element }

// FirstName returns the first name anywhere in o.
func (o Operand) FirstName() Operand {
	o.Node = firstName(o.Node)
	return o
}

// Base returns the bare name in %v.x, !p, name+4, [name+4], name[i] or a guard, or a bare name itself.
// There is none in [256], nor in a vector, pair or list.
func (o Operand) Base() Operand {
	for {
		switch o.Node.Kind() {
		case syntax.Name:
			return o
		case syntax.Guard, syntax.Selector, syntax.Unary, syntax.Binary, syntax.Address, syntax.Element:
			o.Node = o.Node.First()
		default:
			return Operand{}
		}
	}
}

// Name resolves [Operand.Base]. Without one, it returns the zero Name.
func (o Operand) Name() Name {
	if o = o.Base(); o.reader == nil {
		return Name{}
	}
	if o.reader.closed {
		return o.uncachedName()
	}
	o.enter()
	return *o.reader.resolve(o.Node)
}

// enter has the reader resolve names where o stands.
func (o Operand) enter() { o.reader.ranges.enter(o.scope, o.Span().Start) }

func (o Operand) uncachedName() (m Name) {
	symbol, declared := o.scope.Lookup(o.Text(), o.Span().Start)
	m.describe(o.Text(), symbol, declared)
	return m
}

// Member returns the number in a name such as %r12 that is declared by a range, or else 0.
// A symbol and a member identify a register or variable.
func (o Operand) Member() int {
	o = o.Base()
	name, text := o.Name(), o.Text()
	if !name.IsDeclared() || len(name.Symbol.Name()) == len(text) {
		return 0
	}
	_, number, _ := index.SplitMember(text)
	return number
}

// Negated reports whether a name has "!" or "-" before it.
func (o Operand) Negated() bool {
	kind := o.Node.Kind()
	return kind == syntax.Guard && o.Node.Operator() == "!" || kind == syntax.Unary && !o.IsConstant()
}

// WithoutNegation returns what follows the "!" or "-" before a name, or else o.
func (o Operand) WithoutNegation() Operand {
	if o.Negated() {
		o.Node = o.Node.First()
	}
	return o
}

// Selector returns what follows a name, without its dot: "x", "b0", "h10" or "".
func (o Operand) Selector() string { return strings.TrimPrefix(o.SelectorNode().Text(), ".") }

// SelectorNode returns the selector with its dot, or the zero Node.
func (o Operand) SelectorNode() syntax.Node {
	n := o.Node
	if n.Kind() == syntax.Unary {
		n = n.First()
	}
	if n.Kind() != syntax.Selector {
		return syntax.Node{}
	}
	return n.Child(syntax.Keyword)
}

// Component returns 0 to 3 for the selectors .x to .w and .r to .a.
func (o Operand) Component() (i int, ok bool) {
	selector := o.Selector()
	return strings.Index("xyzwrgba", selector) % 4, isComponent(selector)
}

// location returns the sum, name or constant in an address or between the brackets of an element.
func (o Operand) location() syntax.Node {
	switch o.Node.Kind() {
	case syntax.Address:
		return o.Node.First()
	case syntax.Element:
		return o.Node.First().Next()
	default:
		return o.Node
	}
}

// Offset returns the constant in name+4, [name+4] and [4], which counts bytes,
// or in array[4] and array[i+4], which counts elements. Without one it returns 0.
func (o Operand) Offset() int64 { return integer(o.OffsetNode()) }

// OffsetNode returns where [Operand.Offset] is written, or the zero Node.
func (o Operand) OffsetNode() syntax.Node {
	switch n := o.location(); {
	case n.IsConstant() && n != o.Node:
		return n
	case !n.IsConstant() && n.Kind() == syntax.Binary:
		return n.First().Next()
	default:
		return syntax.Node{}
	}
}

// Index returns the name between the brackets of array[i] or array[i+4].
func (o Operand) Index() Operand {
	if o.Node.Kind() != syntax.Element {
		return Operand{}
	}
	return Operand{o.location(), nil, o.reader, o.scope}.Base()
}

// Elements yields the parts of a vector, pair, tuple or list, and nothing for other operands.
func (o Operand) Elements() iter.Seq2[int, Operand] {
	return func(yield func(int, Operand) bool) {
		if kind := o.Node.Kind(); kind != syntax.Vector && kind != syntax.Pair && kind != syntax.Address && kind != syntax.List {
			return
		}
		parts := partsFor(o.Node, o.Want)
		for i, n := 0, o.Node.First(); n.Exists() && n.Kind() != syntax.Keyword && yield(i, o.child(n, &parts)); {
			i, n = i+1, n.Next()
		}
	}
}

// Len counts [Operand.Elements].
func (o Operand) Len() (count int) {
	for range o.Elements() {
		count++
	}
	return count
}

// At returns one of [Operand.Elements].
func (o Operand) At(i int) Operand {
	for at, element := range o.Elements() {
		if at == i {
			return element
		}
	}
	return Operand{}
}

// Split returns the parts of d|p. For any other operand it returns that and an absent one.
func (o Operand) Split() (first, second Operand) {
	if o.Node.Kind() == syntax.Pair {
		return o.At(0), o.At(1)
	}
	return o, Operand{}
}

func (o Operand) child(n syntax.Node, parts *partList) Operand {
	o.Node = n
	if part := parts.next(); part != nil {
		o.Want = part
		return o.narrowed()
	}
	return o
}

// narrowed picks the description that has the shape of the operand, where the table gives a choice.
func (o Operand) narrowed() Operand {
	if o.Want.Kind == isa.Pair && o.Node.Kind() != syntax.Pair {
		o.Want = o.Want.Parts[0]
	}
	if o.Want.Or == nil {
		return o
	}
	r := o.reader
	o.enter()
	for want := o.Want; want != nil; want = want.Or {
		if r.plainlyFits(o.Node, want) || r.operandAs(o.Node, want) {
			o.Want = want
			return o
		}
	}
	o.Want = alternativeFor(o.Node, o.Want)
	return o
}
