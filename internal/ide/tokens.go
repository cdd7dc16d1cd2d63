package ide

import (
	"context"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// A Token is a word to colour. It is small, because a file can have millions.
type Token struct {
	Start, Length uint32
	Kind          TokenKind
	Traits        Traits
}

// A TokenKind says what a [Token] is.
type TokenKind uint8

// The kinds of tokens. Comments, strings and directives are left to the editor's grammar.
const (
	FunctionToken TokenKind = iota // also an opcode, which is BuiltIn
	ControlToken                   // the opcode of a branch, call or return
	ModifierToken
	TypeToken
	VariableToken
	ParameterToken
	LabelToken
	NumberToken
)

// Traits are a set of further facts about a [Token].
type Traits uint8

// The traits.
const (
	Declaration Traits = 1 << iota
	ReadOnly
	InMemory // a variable that is no register
	BuiltIn
)

// Tokens returns the tokens of the statements that overlap span, in the order of the text.
func (d Document) Tokens(ctx context.Context, span syntax.Span) ([]Token, error) {
	return gather(ctx, d.file(), span, func(chunk syntax.Chunk) []Token {
		const bytesPerToken = 6
		t := tokenizer{Document: d, tokens: make([]Token, 0, len(chunk.Text())/bytesPerToken)}
		for s := chunk.First(); s.Exists(); s = s.Next() {
			if overlap(s.Span(), span) {
				t.statement = s
				t.children(s)
			}
		}
		return t.tokens
	})
}

type tokenizer struct {
	Document
	statement syntax.Node
	tokens    []Token
}

func (t *tokenizer) add(span syntax.Span, kind TokenKind, traits Traits) {
	t.tokens = append(t.tokens, Token{uint32(span.Start), uint32(span.End - span.Start), kind, traits})
}

func (t *tokenizer) children(parent syntax.Node) {
	for n := parent.First(); n.Exists(); n = n.Next() {
		switch n.Kind() {
		case syntax.Opcode:
			t.opcode(n)
		case syntax.Name:
			t.name(mention{n, parent, t.statement})
		case syntax.Integer, syntax.Float:
			// Those of data and debug sections are too many, and tell nothing.
			if t.statement.Kind() == syntax.Instruction {
				t.add(n.Span(), NumberToken, 0)
			}
		case syntax.Keyword:
			if _, isType := isa.ParseType(n.Text()); isType && parent.Kind() == syntax.Variable {
				t.add(n.Span(), TypeToken, 0)
			}
		default:
			t.children(n)
		}
	}
}

func (t *tokenizer) opcode(opcode syntax.Node) {
	spelling, start := isa.Lookup(opcode.Text()), opcode.Span().Start
	if spelling.Op == nil {
		return
	}
	kind := FunctionToken
	if len(spelling.Matches) > 0 && spelling.Matches[0].Effects.Has(isa.Branch|isa.Call|isa.Exit) {
		kind = ControlToken
	}
	t.add(syntax.Span{Start: start, End: start + len(spelling.Op.Name)}, kind, BuiltIn)
	for _, modifier := range spelling.Modifiers {
		kind = ModifierToken
		if _, isType := isa.ParseType(modifier.Word); isType {
			kind = TypeToken
		}
		t.add(syntax.Span{Start: start + modifier.Offset, End: start + modifier.End()}, kind, 0)
	}
}

func (t *tokenizer) name(m mention) {
	symbol, declared := t.lookup(m)
	if !declared {
		if isa.LookupSpecial(m.name.Text()) != nil {
			t.add(m.name.Span(), VariableToken, ReadOnly|BuiltIn)
		}
		return
	}
	kind, traits := VariableToken, Traits(0)
	switch {
	case sem.IsFunction(symbol):
		kind = FunctionToken
	case isLabel(symbol):
		kind = LabelToken
	case symbol.Kind() != index.Variable || symbol.Space() == ".param":
		kind = ParameterToken
	case symbol.Space() == ".const":
		traits = InMemory | ReadOnly
	case !isRegister(symbol):
		traits = InMemory
	}
	if m.declares() {
		traits |= Declaration
	}
	t.add(m.name.Span(), kind, traits)
}
