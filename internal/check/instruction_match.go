package check

import (
	"iter"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// A Matcher pairs the instructions of one file with their forms in the table.
// It is fastest when given statements in order, and is not safe for concurrent use.
type Matcher struct{ c checker }

// NewMatcher returns a Matcher for the file of ix.
func NewMatcher(ix *index.Index, options Options) *Matcher {
	return &Matcher{checker{module: readModule(ix, options)}}
}

// Match returns the form of an Instruction statement, and whether that is legal and takes its operands.
// If not, the result is the nearest form, which may have no Layout or even no Match.
// Undeclared names fit anywhere, and the statement may be broken.
func (m *Matcher) Match(statement syntax.Node) (Instruction, bool) {
	opcode := statement.Child(syntax.Opcode)
	m.c.statement = statement
	m.c.enter(statement)
	return m.c.match(opcode, isa.Lookup(opcode.Text()))
}

// An Instruction is a statement seen through a form of the table.
type Instruction struct {
	Opcode   syntax.Node // the operands are its next siblings
	Spelling *isa.Spelling
	Match    *isa.Match     // nil if the opcode fits no form
	Layout   []*isa.Operand // one for each operand; nil if their number is wrong
}

// Operands yields each operand with its description, which is nil if there is no Layout.
func (in Instruction) Operands() iter.Seq2[syntax.Node, *isa.Operand] {
	return func(yield func(syntax.Node, *isa.Operand) bool) {
		for i, n := 0, in.Opcode.Next(); n.Exists(); i, n = i+1, n.Next() {
			var want *isa.Operand
			if i < len(in.Layout) {
				want = alternativeFor(n, in.Layout[i])
			}
			if !yield(n, want) {
				return
			}
		}
	}
}

// Operand returns the operand that the table calls name, or the zero Node if it is absent.
func (in Instruction) Operand(name string) syntax.Node {
	for n, want := range in.Operands() {
		if want != nil && want.Name == name {
			return n
		}
	}
	return syntax.Node{}
}

// A Use is one name in the operands of an instruction.
type Use struct {
	Name    syntax.Node
	Operand *isa.Operand // the innermost description around it; nil if there is no Layout
	Access  isa.Access   // of the register itself, so Read inside an address; zero if unknown
	Partial bool         // only a component or a field of it is meant, as in %v.x
}

// Names yields every name in the operands, in the order of the text.
func (in Instruction) Names() iter.Seq[Use] {
	return func(yield func(Use) bool) {
		for n, want := range in.Operands() {
			if !yieldNames(n, want, yield) {
				return
			}
		}
	}
}

func yieldNames(n syntax.Node, want *isa.Operand, yield func(Use) bool) bool {
	if want != nil && want.Kind == isa.Pair && n.Kind() != syntax.Pair {
		want = alternativeFor(n, want.Parts[0])
	}
	switch n.Kind() {
	case syntax.Name:
		return yield(Use{n, want, accessOf(want), false})
	case syntax.Selector:
		return yield(Use{n.First(), want, accessOf(want), true})
	default:
	}
	parts := partsFor(n, want)
	for child := n.First(); child.Exists(); child = child.Next() {
		inner := want
		if part := parts.next(); part != nil {
			inner = alternativeFor(child, part)
		}
		if !yieldNames(child, inner, yield) {
			return false
		}
	}
	return true
}

func accessOf(want *isa.Operand) isa.Access {
	switch {
	case want == nil:
		return 0
	case want.Kind == isa.Address:
		return isa.Read
	default:
		return want.Access
	}
}

// alternativeFor picks the first alternative of an operand that has the shape of n.
func alternativeFor(n syntax.Node, want *isa.Operand) *isa.Operand {
	if want.Or == nil {
		return want
	}
	for o := want; o != nil; o = o.Or {
		bracketed := o.Kind == isa.Address || o.Kind == isa.Tuple
		if n.Kind() == syntax.Vector && o.Count == n.NumChildren() ||
			n.Kind() != syntax.Vector && o.Count == 0 && bracketed == (n.Kind() == syntax.Address) {
			return o
		}
	}
	return want
}

// partList goes through the parts of a Pair or Tuple that a node's children stand for.
type partList struct {
	rest     []*isa.Operand
	optional int // how many optional parts are present; they are the first ones
}

func partsFor(n syntax.Node, want *isa.Operand) partList {
	if want == nil || want.Parts == nil {
		return partList{}
	}
	parts := partList{want.Parts, n.NumChildren()}
	for _, part := range want.Parts {
		if !part.Optional {
			parts.optional--
		}
	}
	return parts
}

func (p *partList) next() *isa.Operand {
	for len(p.rest) > 0 {
		part := p.rest[0]
		p.rest = p.rest[1:]
		if !part.Optional {
			return part
		}
		if p.optional > 0 {
			p.optional--
			return part
		}
	}
	return nil
}

// spanOf returns where a modifier, given without its dot, is written, or else the whole opcode.
func (in Instruction) spanOf(modifier string) syntax.Span {
	for _, m := range in.Spelling.Modifiers {
		if m.Word == modifier {
			return in.spanIn(m.Offset, m.End())
		}
	}
	return in.Opcode.Span()
}

func (in Instruction) spanIn(start, end int) syntax.Span {
	base := in.Opcode.Span().Start
	return syntax.Span{Start: base + start, End: base + end}
}

// name returns the opcode as messages show it: without spaces and comments.
func (in Instruction) name() string {
	var name strings.Builder
	for word := range in.Opcode.Words() {
		name.WriteString(word.Text)
	}
	return name.String()
}
