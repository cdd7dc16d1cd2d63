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

// rangeFor returns the place in the cache for the range that a name may belong to.
func (c *checker) rangeFor(name string) *knownRange {
	if len(name) < 3 {
		return &c.ranges[0]
	}
	hash := uint(name[1])
	if name[2] > '9' {
		hash += 2 * uint(name[2])
	}
	return &c.ranges[hash%uint(len(c.ranges))]
}

// knownMember returns the meaning of a Name if it is a member of a known range, or nil.
func (c *checker) knownMember(name syntax.Node) *meaning {
	const longestSafeNumber = 9
	text := name.Text()
	known := c.rangeFor(text)
	stem := len(known.stem)
	if len(text) <= stem || len(text) > stem+longestSafeNumber || known.scope != c.scope || known.from > name.Span().Start {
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
	return &known.meaning
}

// meaningOf resolves a Name. The result is valid until the next call.
func (c *checker) meaningOf(name syntax.Node) *meaning {
	if m := c.knownMember(name); m != nil {
		return m
	}
	m := c.resolveMeaning(name)
	if m.kind == register && m.symbol.Scope() == c.scope {
		if count, isRange := m.symbol.Range(); isRange {
			*c.rangeFor(name.Text()) = knownRange{*m, m.symbol.Name(), count, m.symbol.Span().Start, c.scope}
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
