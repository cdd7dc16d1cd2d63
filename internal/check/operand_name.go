package check

import (
	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// A meaning is what a name in an operand stands for.
type meaning struct {
	kind    meaningKind
	typ     isa.Type // of one element
	vector  uint8    // 1 for a scalar
	symbol  index.Symbol
	special *isa.SpecialRegister
}

type meaningKind uint8

const (
	register meaningKind = iota
	specialRegister
	memoryVariable
	functionName
	labelName
	undeclared
	unreadable // its declaration has a mistake, which is reported there
)

// fitsAnywhere reports whether too little is known of the name to object to it.
func (m *meaning) fitsAnywhere() bool { return m.kind >= undeclared }

// A knownRange remembers a range such as %r<100>, since nearly every operand is a member of one.
// It is declared in the scope itself, where nothing can hide its members.
type knownRange struct {
	meaning
	stem  string
	count int
	from  int // the offset of its declaration
	scope index.Scope
}

// meaningOf resolves a Name. The result is valid until the next call.
func (c *checker) meaningOf(name syntax.Node) *meaning {
	text := name.Text()
	stem, number, isMember := index.SplitMember(text)
	if !isMember || stem == "" {
		return c.resolveMeaning(name)
	}
	known := &c.ranges[(uint(stem[len(stem)-1])+uint(stem[len(stem)/2])<<2+uint(len(stem)))%uint(len(c.ranges))]
	if number < known.count && known.stem == stem && known.scope == c.scope && known.from < name.Span().Start {
		return &known.meaning
	}
	m := c.resolveMeaning(name)
	if m.kind == register && m.symbol.Scope() == c.scope {
		if count, isRange := m.symbol.Range(); isRange {
			*known = knownRange{*m, stem, count, m.symbol.Span().Start, c.scope}
		}
	}
	return m
}

func (c *checker) resolveMeaning(name syntax.Node) *meaning {
	m := &c.lastMeaning
	symbol, declared := c.lookup(name)
	if !declared {
		*m = meaning{kind: undeclared, vector: 1, special: isa.LookupSpecial(name.Text())}
		if m.special == nil {
			c.sawUndeclared = true
			return m
		}
		m.kind, m.typ = specialRegister, m.special.Type
		if m.special.Vector {
			m.vector = 4
		}
		return m
	}
	*m = meaning{vector: 1, symbol: symbol}
	switch symbol.Kind() {
	case index.Kernel, index.Function:
		m.kind = functionName
	case index.Variable, index.Parameter, index.Result:
		m.typ, _ = isa.ParseType(symbol.Type())
		m.vector = uint8(symbol.Vector())
		switch {
		case m.typ == isa.NoType || m.typ.Class() == isa.Packed || symbol.Broken():
			m.kind = unreadable
		case symbol.Space() != ".reg":
			m.kind = memoryVariable
		}
	default:
		m.kind = labelName
	}
	return m
}
