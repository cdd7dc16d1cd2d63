package flow

// relation is the set of outcomes for which a comparison is true.
type relation uint8

const (
	less relation = 1 << iota
	equal
	greater
	unordered

	anyOutcome = less | equal | greater | unordered
)

var relations = map[string]relation{
	"eq": equal, "ne": less | greater, "lt": less, "le": less | equal, "gt": greater, "ge": greater | equal,
	"lo": less, "ls": less | equal, "hi": greater, "hs": greater | equal,
	"equ": equal | unordered, "neu": less | greater | unordered, "ltu": less | unordered,
	"leu": less | equal | unordered, "gtu": greater | unordered, "geu": greater | equal | unordered,
	"num": less | equal | greater, "nan": unordered,
}

// mirrored is the relation with its sides exchanged.
func (r relation) mirrored() relation { return r&(equal|unordered) | r&less<<2 | r&greater>>2 }

// narrow gives the one form in which a constant is kept: sign-extended, or 0 or 1 for a predicate.
func narrow(n int64, bits int) int64 {
	if bits == 1 {
		return n & 1
	}
	return n << (64 - bits) >> (64 - bits)
}

// widen reads a source as the instruction's type does.
func (op *opcode) widen(n int64) int64 {
	if op.signed {
		return narrow(n, op.bits)
	}
	return int64(uint64(n) << (64 - op.bits) >> (64 - op.bits))
}

func (op *opcode) order(a, b int64) relation {
	switch {
	case a == b:
		return equal
	case op.signed && a < b, !op.signed && uint64(a) < uint64(b):
		return less
	default:
		return greater
	}
}

// evaluate computes the result of an integer instruction from its sources. It
// fails where PTX leaves the result open or the case is too rare to model.
func (op *opcode) evaluate(a, b, c int64) (result int64, ok bool) {
	if !op.integer {
		return 0, false
	}
	x, y := op.widen(a), op.widen(b)
	switch op.role {
	case move:
		result = x
	case convert:
		if op.outBits < 32 && narrow(x, op.outBits) < 0 {
			return 0, false // A wider destination is extended by the type of the result.
		}
		result = x
	case add:
		result = x + y
	case subtract:
		result = x - y
	case multiply:
		result = x * y
	case multiplyAdd:
		result = x*y + c
	case divide, remainder:
		if x < 0 || y <= 0 {
			return 0, false
		}
		if result = x / y; op.role == remainder {
			result = x % y
		}
	case minimum, maximum:
		if result = x; (op.order(x, y) == less) == (op.role == maximum) {
			result = y
		}
	case negate:
		result = -x
	case shiftLeft:
		result = x << uint32(b)
	case shiftRight:
		if result = x >> uint32(b); !op.signed {
			result = int64(uint64(x) >> uint32(b))
		}
	case extract:
		if op.signed {
			return 0, false
		}
		result = int64(uint64(x) >> uint8(b) & (1<<uint8(c) - 1))
	case and, or, xor:
		result = combine(op.role, x, y)
	case not:
		result = ^x
	case compare:
		result = op.combined(op.relation&op.order(x, y) != 0, c)
	case choose:
		if result = y; c&1 != 0 {
			result = x
		}
	default:
		return 0, false
	}
	return narrow(result, op.outBits), true
}

// combined gives the result of a comparison whose sides are or are not in its relation.
func (op *opcode) combined(holds bool, third int64) int64 {
	if holds {
		return combine(op.combine, 1, third&1)
	}
	return combine(op.combine, 0, third&1)
}

func combine(how role, a, b int64) int64 {
	switch how {
	case and:
		return a & b
	case or:
		return a | b
	case xor:
		return a ^ b
	default:
		return a
	}
}

// numSources is how many operands evaluate reads. They follow the destination.
func (op *opcode) numSources() int { return min(3, len(op.layout)-1) }

// known is an integer or predicate, or the lack of one.
type known struct {
	n  int64
	ok bool
}

func knownAs(n int64) known { return known{n, true} }

func (k known) is(truth bool) bool { return k.ok && (k.n != 0) == truth }

func (k known) negatedIf(condition bool) known {
	if condition {
		k.n ^= 1
	}
	return k
}

// evaluatePartly is evaluate for sources of which some may be unknown.
func (op *opcode) evaluatePartly(a, b, c known) known {
	switch {
	case op.role == choose && c.is(true):
		return a
	case op.role == choose && c.is(false):
		return b
	case op.role == and && (a.is(false) || b.is(false)), op.combine == and && c.is(false):
		return knownAs(0)
	case op.role == or && op.bits == 1 && (a.is(true) || b.is(true)), op.combine == or && c.is(true):
		return knownAs(1)
	case !a.ok || !b.ok || !c.ok:
		return known{}
	}
	n, ok := op.evaluate(a.n, b.n, c.n)
	return known{n, ok}
}
