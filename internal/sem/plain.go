package sem

import (
	"iter"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// The shortcuts for a client that reads every instruction of a file, and judges none.

// Skim is [Reader.Read] for a caller that asks only whether the Layout has a place for each operand,
// which it reports. Where the opcode and the number of operands leave one choice, it looks at no operand.
func (r *Reader) Skim(in *Instruction, scope index.Scope, statement syntax.Node) bool {
	r.spell(in, scope, statement)
	count, choices := in.NumOperands(), 0
	for _, m := range in.Spelling.Matches {
		for _, layout := range m.Layouts {
			if len(layout) == count {
				in.Match, in.Layout, choices = m, layout, choices+1
			}
		}
	}
	if choices != 1 || in.Match.Form.Quirk || !in.Match.LegalOn(r.module.Platform) {
		in.Match, in.Layout = nil, nil
		r.match(in)
	}
	return in.Match != nil && len(in.Layout) == count
}

// Plain is an operand in one of the shapes that nearly all have: name, 4, [name] or [name+4].
// It is small enough to stay in registers, which an [Operand] is not.
type Plain struct {
	Name    string // unresolved; "" in a constant
	Integer int64
	Shape   PlainShape
}

// PlainShape says which shape an operand has.
type PlainShape uint8

// The shapes.
const (
	NotPlain PlainShape = iota
	PlainName
	PlainInteger
	PlainAddress
)

// PlainOperands yields each operand with its position. For one that is not plain, see [Instruction.At].
func (in *Instruction) PlainOperands() iter.Seq2[int, Plain] {
	return func(yield func(int, Plain) bool) {
		for i, n := 0, in.Opcode.Next(); n.Exists() && yield(i, in.reader.plain(n)); {
			i, n = i+1, n.Next()
		}
	}
}

func (r *Reader) plain(n syntax.Node) Plain {
	switch n.Kind() {
	case syntax.Name:
		return Plain{Name: n.Text(), Shape: PlainName}
	case syntax.Integer, syntax.Unary:
		if value, known := r.integerValue(n); known {
			return Plain{Integer: value, Shape: PlainInteger}
		}
	case syntax.Address:
		inner := n.First()
		switch base := inner.First(); {
		case inner.Next().Exists():
		case inner.Kind() == syntax.Name:
			return Plain{Name: inner.Text(), Shape: PlainAddress}
		case inner.Kind() == syntax.Binary && base.Kind() == syntax.Name:
			return Plain{base.Text(), integer(base.Next()), PlainAddress}
		}
	default:
	}
	return Plain{}
}
