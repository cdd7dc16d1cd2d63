package sem

import (
	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// A Reader makes the views of a module's instructions, and caches the names that it resolves.
// It and its views belong to one goroutine, until [Reader.Close]. Views stay valid as it moves on.
type Reader struct {
	// Watcher, if not nil, is told of each lookup that the cache does not answer.
	Watcher Watcher

	module *Module
	ranges knownRanges
	recent [8]Name // spares describing a symbol again, and telling the Watcher of it
	closed bool

	// The state of matching one instruction.
	opcode syntax.Node
	fault  Fault
	seen   Contents
}

// A Watcher learns which names a result depends on.
type Watcher interface {
	LookedUp(name string, symbol index.Symbol, found bool)
}

// NewReader returns a Reader for m.
func NewReader(m *Module) *Reader { return &Reader{module: m} }

// Reset makes r a new Reader for m.
func (r *Reader) Reset(m *Module) { *r = Reader{module: m} }

// Close ends the making of views. Any goroutine may then read the operands of those that were made.
func (r *Reader) Close() { r.closed = true }

// Instruction views a [syntax.Instruction], which may be broken.
func (r *Reader) Instruction(statement syntax.Node) Instruction {
	return r.InstructionIn(r.module.Index.ScopeAt(statement.Span().Start), statement)
}

// InstructionIn is [Reader.Instruction] for a caller that knows the scope.
func (r *Reader) InstructionIn(scope index.Scope, statement syntax.Node) (in Instruction) {
	r.Read(&in, scope, statement)
	return in
}

// Read is [Reader.InstructionIn] without the copy, for a caller that reads every instruction.
func (r *Reader) Read(in *Instruction, scope index.Scope, statement syntax.Node) {
	r.spell(in, scope, statement)
	r.match(in)
}

func (r *Reader) spell(in *Instruction, scope index.Scope, statement syntax.Node) {
	opcode := statement.Child(syntax.Opcode)
	*in = Instruction{}
	in.Statement, in.Opcode, in.reader, in.scope = statement, opcode, r, scope
	in.Spelling = isa.Lookup(opcode.Text())
}

// Operand views a value outside an instruction, such as an initial value.
func (r *Reader) Operand(scope index.Scope, n syntax.Node) Operand { return Operand{n, nil, r, scope} }

// Name is what a name in an operand stands for.
type Name struct {
	Kind    OperandKind
	Type    isa.Type             // of one element of a register or variable
	Vector  uint8                // 1 for a scalar
	Symbol  index.Symbol         // unless it is a special register or undeclared
	Special *isa.SpecialRegister // if it is one
}

// IsUnknown reports whether too little is known of the name to object to it.
func (n Name) IsUnknown() bool { return n.Kind >= UndeclaredOperand }

// IsDeclared reports whether the name has a Symbol.
func (n Name) IsDeclared() bool { return n.Symbol != index.Symbol{} }

// resolve looks a name up where r.ranges was last entered. The result is valid until the next call.
func (r *Reader) resolve(name syntax.Node) *Name {
	text := name.Text()
	stem, number := SplitMember(text)
	if known := r.ranges.of(stem); known.has(stem, number) {
		return &known.Name
	}
	symbol, declared := r.ranges.scope.Lookup(text, name.Span().Start)
	m := &r.recent[recentIndex(text)%uint(len(r.recent))]
	if !declared || m.Symbol != symbol {
		if m.describe(text, symbol, declared); r.Watcher != nil {
			r.Watcher.LookedUp(text, symbol, declared)
		}
		r.seen.HasUndeclared = r.seen.HasUndeclared || m.Kind == UndeclaredOperand
	}
	r.seen.HasSymbol = r.seen.HasSymbol || m.Kind == VariableOperand || m.Kind == FunctionOperand
	if m.Kind == RegisterOperand && stem != 0 && number >= 0 {
		r.ranges.remember(stem, m)
	}
	return m
}

// recentIndex is the same for all members of a range, and seldom for names that are used together.
func recentIndex(name string) uint {
	switch {
	case name == "": // in a broken statement
		return 0
	case len(name) > 1 && name[0] == '%':
		return uint(name[1])
	default:
		return uint(name[0]) + uint(name[len(name)-1])
	}
}

// describe makes m what a lookup has found.
func (m *Name) describe(text string, symbol index.Symbol, declared bool) {
	if !declared {
		*m = Name{Kind: UndeclaredOperand, Vector: 1, Special: isa.LookupSpecial(text)}
		if m.Special != nil {
			if m.Kind, m.Type = SpecialOperand, m.Special.Type; m.Special.Vector {
				m.Vector = 4
			}
		}
		return
	}
	*m = Name{Kind: RegisterOperand, Vector: 1, Symbol: symbol}
	switch symbol.Kind() {
	case index.Kernel, index.Function:
		m.Kind = FunctionOperand
	case index.Variable, index.Parameter, index.Result:
		m.Type, _ = isa.ParseType(symbol.Type())
		m.Vector = uint8(symbol.Vector())
		switch {
		case m.Type == isa.NoType || m.Type.Class() == isa.Packed || symbol.Broken():
			m.Kind = BrokenOperand
		case symbol.Space() != ".reg":
			m.Kind = VariableOperand
		}
	default:
		m.Kind = LabelOperand
	}
}

func firstName(n syntax.Node) syntax.Node {
	for inner := range n.Walk() {
		if inner.Kind() == syntax.Name {
			return inner
		}
	}
	return syntax.Node{}
}
