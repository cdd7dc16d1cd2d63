package eval

import (
	"github.com/ptx-lsp/ptx-lsp/internal/float"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
)

func holds[T int64 | uint64 | float32 | float64](r isa.Relation, a, b T) bool {
	// The place of the bit in r: 0 for less, 1 for equal, 2 for greater, 3 for unordered.
	return r>>(3-2*bit(a <= b)-bit(a < b)-bit(a > b))&1 != 0
}

// comparison returns the test that set or setp makes of two elements of a type.
func (s statement) comparison(typ isa.Type) func(a, b uint64) bool {
	c := s.Comparison()
	r := c.Relation
	if isFloat(typ) {
		from := s.source(typ)
		return func(a, b uint64) bool { return holds(r, from.value(a), from.value(b)) }
	}
	t := integerOf(typ)
	if c.Unsigned {
		t.signed = false
	}
	return func(a, b uint64) bool { return holds(r, t.key(a), t.key(b)) }
}

// A combiner is the truth table that joins a test with a predicate. The test is the high bit of the index.
type combiner uint8

const testAlone combiner = 0b1100

var combiners = []choice[combiner]{{"and", 0b1000}, {"or", 0b1110}, {"xor", 0b0110}}

func (s statement) combiner() combiner {
	if c, ok := choose(s.Match, combiners); ok {
		return c
	}
	return testAlone
}

func (c combiner) apply(test bool, predicate uint64) uint64 {
	return uint64(c) >> (2*bit(test) + predicate&1) & 1
}

func (s statement) set() lane {
	to, from := s.layout[0].Type, s.layout[1].Type
	test, combine, truth := s.comparison(from), s.combiner(), ones(64)
	if isFloat(to) {
		truth = float.Of(to).Encode(1)
	}
	op := func(a, b, c, _ uint64) uint64 { return combine.apply(test(a, b), c) * truth }
	if count, _ := elements(from); count > 1 {
		return perElement(op, from, from, from, isa.Pred)
	}
	return op
}

func (s statement) setp() Func {
	test, combine := s.comparison(s.Types[0]), s.combiner()
	count, width := elements(s.Types[0])
	return func(out, in []*Row) {
		for i := range out[0] {
			a, b, c := in[0][i], in[1][i], in[len(in)-1][i]
			first := test(a, b)
			out[0][i] = combine.apply(first, c)
			if len(out) > 1 {
				out[1][i] = combine.apply(count == 1 && !first || count == 2 && test(a>>width, b>>width), c)
			}
		}
	}
}

// selection defines selp and slct.
func (s statement) selection() lane {
	switch chooser := s.layout[3].Type; chooser {
	case isa.Pred:
		return func(a, b, c, _ uint64) uint64 { return pick(-(c & 1), a, b) }
	case isa.S32:
		return func(a, b, c, _ uint64) uint64 { return pick(-bit(int32(c) >= 0), a, b) }
	default:
		from := s.source(chooser)
		return func(a, b, c, _ uint64) uint64 { return pick(-bit(from.value(c) >= 0), a, b) }
	}
}
