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
	ranges [16]knownRange
	last   Name
	closed bool

	// The state of matching one instruction.
	scope         index.Scope
	opcode        syntax.Node
	fault         Fault
	sawUndeclared bool
	sawSum        bool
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
	in.Statement, in.Opcode, in.reader, in.scope = statement, statement.Child(syntax.Opcode), r, scope
	in.Spelling = isa.Lookup(in.Opcode.Text())
	r.match(&in)
	return in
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

// A knownRange remembers a range such as %r<100>, since nearly every operand is a member of one.
// It is declared in the scope itself, where nothing can hide its members.
type knownRange struct {
	Name
	stem  string
	count int
	from  int // the offset of its declaration
	scope index.Scope
}

// rangeFor returns the place in the cache for the range that a name may belong to.
func (r *Reader) rangeFor(name string) *knownRange {
	if len(name) < 3 {
		return &r.ranges[0]
	}
	hash := uint(name[1])
	if name[2] > '9' {
		hash += 2 * uint(name[2])
	}
	return &r.ranges[hash%uint(len(r.ranges))]
}

// knownMember resolves a name if it is a member of a known range, or returns nil.
func (r *Reader) knownMember(name syntax.Node) *Name {
	const longestSafeNumber = 9
	text := name.Text()
	known := r.rangeFor(text)
	stem := len(known.stem)
	if len(text) <= stem || len(text) > stem+longestSafeNumber || known.scope != r.scope || known.from > name.Span().Start {
		return nil
	}
	for i := range stem { // Stems are so short that this beats comparing strings.
		if text[i] != known.stem[i] {
			return nil
		}
	}
	number := 0
	for _, digit := range []byte(text[stem:]) {
		if digit-'0' > 9 {
			return nil
		}
		number = 10*number + int(digit-'0')
	}
	if number >= known.count {
		return nil
	}
	return &known.Name
}

// resolve looks a name up in r.scope. The result is valid until the next call.
func (r *Reader) resolve(name syntax.Node) *Name {
	if m := r.knownMember(name); m != nil {
		return m
	}
	m := r.lookUp(name)
	if m.Kind == RegisterOperand && m.Symbol.Scope() == r.scope {
		if count, isRange := m.Symbol.Range(); isRange {
			*r.rangeFor(name.Text()) = knownRange{*m, m.Symbol.Name(), count, m.Symbol.Span().Start, r.scope}
		}
	}
	return m
}

func (r *Reader) lookUp(name syntax.Node) *Name {
	m := &r.last
	symbol, declared := r.scope.Lookup(name.Text(), name.Span().Start)
	if r.Watcher != nil {
		r.Watcher.LookedUp(name.Text(), symbol, declared)
	}
	if !declared {
		*m = Name{Kind: UndeclaredOperand, Vector: 1, Special: isa.LookupSpecial(name.Text())}
		if m.Special == nil {
			r.sawUndeclared = true
			return m
		}
		m.Kind, m.Type = SpecialOperand, m.Special.Type
		if m.Special.Vector {
			m.Vector = 4
		}
		return m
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
	return m
}

func firstName(n syntax.Node) syntax.Node {
	for inner := range n.Walk() {
		if inner.Kind() == syntax.Name {
			return inner
		}
	}
	return syntax.Node{}
}
