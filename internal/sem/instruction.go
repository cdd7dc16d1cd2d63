package sem

import (
	"iter"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// An Instruction is a statement seen through a form of the table.
type Instruction struct {
	Statement syntax.Node
	Opcode    syntax.Node
	Spelling  *isa.Spelling

	// Fits says that Match is legal on the module's platform and takes the operands, among
	// which an undeclared name fits anywhere. If not, Match and Layout are the nearest ones.
	Fits   bool
	Match  *isa.Match     // nil if the opcode fits no form
	Layout []*isa.Operand // one for each operand; nil if their number is wrong

	Contents // of an instruction that Fits

	reader *Reader
	scope  index.Scope
}

// Contents says what is among the operands of an instruction.
type Contents struct {
	HasUndeclared bool
	HasSum        bool // a name with an offset, outside an address
	HasSymbol     bool // the name of a variable or function
}

// Scope returns the scope that the instruction stands in.
func (in Instruction) Scope() index.Scope { return in.scope }

// Respelt returns the instruction as it would be with another opcode.
func (in Instruction) Respelt(opcode string) Instruction {
	in.Spelling, in.Match, in.Layout, in.Fits = isa.Lookup(opcode), nil, nil, false
	in.reader.match(&in)
	return in
}

// IsGuarded reports whether the instruction has a guard.
func (in *Instruction) IsGuarded() bool { return in.Statement.First() != in.Opcode }

// Guard returns the predicate of @p or @!p, if there is one; see [Operand.Negated].
func (in Instruction) Guard() Operand {
	if guard := in.Statement.First(); guard.Kind() == syntax.Guard {
		return Operand{guard, nil, in.reader, in.scope}
	}
	return Operand{}
}

// NumOperands counts the operands as they are written.
func (in Instruction) NumOperands() (count int) {
	for n := in.Opcode.Next(); n.Exists(); n = n.Next() {
		count++
	}
	return count
}

// At returns operand i, counted from 0.
func (in Instruction) At(i int) Operand { return in.operand(i, skip(in.Opcode, i+1)) }

// Operands yields each operand with its position.
func (in Instruction) Operands() iter.Seq2[int, Operand] {
	return func(yield func(int, Operand) bool) {
		for i, n := 0, in.Opcode.Next(); n.Exists() && yield(i, in.operand(i, n)); {
			i, n = i+1, n.Next()
		}
	}
}

func (in *Instruction) operand(i int, n syntax.Node) Operand {
	if !n.Exists() {
		return Operand{}
	}
	o := Operand{n, nil, in.reader, in.scope}
	if i >= len(in.Layout) {
		return o
	}
	if o.Want = in.Layout[i]; i == 0 && dropsSecondResult(n, o.Want) {
		o.Node = n.First()
	}
	return o.narrowed()
}

// Operand returns the operand that the table calls name. It may be a part of a pair or tuple.
// The name of a pair is that of its first part, and gives the whole pair; see [Operand.Split].
func (in Instruction) Operand(name string) Operand {
	for _, o := range in.Operands() {
		if o.Want != nil && o.Want.Name == name {
			return o
		}
	}
	for _, o := range in.Operands() {
		if o.Want == nil || o.Want.Parts == nil {
			continue
		}
		for _, part := range o.Elements() {
			if part.Want.Name == name {
				return part
			}
		}
	}
	return Operand{}
}

// FirstAddress returns the first operand in brackets.
func (in Instruction) FirstAddress() Operand {
	for i, n := 0, in.Opcode.Next(); n.Exists(); i, n = i+1, n.Next() {
		if n.Kind() == syntax.Address {
			return in.operand(i, n)
		}
	}
	return Operand{}
}

// Call is the operands of a call: (Results), Callee, (Arguments), Targets.
type Call struct {
	Results, Arguments Operand // lists, which may be absent
	Callee             Operand // a function, or a register that holds its address
	Targets            Operand // for a register: a .callprototype, .calltargets or table of functions
	Stray              Operand // the first operand that has no place in that order
}

// Call takes the operands as those of a call.
func (in Instruction) Call() (call Call) {
	rest := in.Opcode.Next()
	take := func(kind syntax.Kind) (o Operand) {
		if rest.Kind() == kind && rest.Exists() {
			o, rest = Operand{rest, nil, in.reader, in.scope}, rest.Next()
		}
		return o
	}
	call.Results = take(syntax.List)
	if call.Callee = take(syntax.Name); call.Callee.Exists() {
		call.Arguments = take(syntax.List)
		call.Targets = take(syntax.Name)
	}
	call.Stray = take(rest.Kind())
	return call
}

// A Use is one name in the operands of an instruction.
type Use struct {
	Operand            // the bare name, with the innermost description around it
	Access  isa.Access // of the register itself, so Read inside an address; zero if unknown
	Partial bool       // only a component or a field of it is meant, as in %v.x
}

// Names yields every name in the operands, in the order of the text.
func (in Instruction) Names() iter.Seq[Use] {
	return func(yield func(Use) bool) {
		isCall := in.Match != nil && in.Match.Effects.Has(isa.Call)
		for i, o := range in.Operands() {
			access := isa.Access(0)
			if isCall { // Its operands are all optional, so their number does not tell them apart.
				if access = isa.Read; i == 0 && o.Node.Kind() == syntax.List {
					access = isa.Write
				}
			}
			if !o.names(access, yield) {
				return
			}
		}
	}
}

// names yields the names in o. An access that is not zero overrides that of the table.
func (o Operand) names(access isa.Access, yield func(Use) bool) bool {
	if kind := o.Node.Kind(); kind == syntax.Name || kind == syntax.Selector {
		if access == 0 && o.Want != nil {
			if access = o.Want.Access; o.Want.Kind == isa.Address {
				access = isa.Read
			}
		}
		return yield(Use{o.Base(), access, kind == syntax.Selector})
	}
	parts := partsFor(o.Node, o.Want)
	for child := o.Node.First(); child.Exists(); child = child.Next() {
		if !o.child(child, &parts).names(access, yield) {
			return false
		}
	}
	return true
}

// Name returns the opcode as messages show it: without spaces and comments.
func (in Instruction) Name() string {
	if text := in.Opcode.Text(); !strings.ContainsAny(text, " \t\r\n\f\v/") {
		return text
	}
	var name strings.Builder
	for word := range in.Opcode.Words() {
		name.WriteString(word.Text)
	}
	return name.String()
}

// ModifierSpan returns where a modifier, given without its dot, is written, or else the whole opcode.
func (in Instruction) ModifierSpan(word string) syntax.Span {
	for _, m := range in.Spelling.Modifiers {
		if m.Word == word {
			return in.OpcodeSpan(m.Offset, m.End())
		}
	}
	return in.Opcode.Span()
}

// OpcodeSpan returns where a part of the spelling lies in the file.
func (in Instruction) OpcodeSpan(start, end int) syntax.Span {
	base := in.Opcode.Span().Start
	return syntax.Span{Start: base + start, End: base + end}
}

// OperandsSpan covers all operands, or the opcode if there are none.
func (in Instruction) OperandsSpan() syntax.Span {
	first := in.Opcode.Next()
	if !first.Exists() {
		return in.Opcode.Span()
	}
	return syntax.Span{Start: first.Span().Start, End: skip(in.Opcode, in.NumOperands()).Span().End}
}
