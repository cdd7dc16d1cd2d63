package facts

import (
	"math"

	"github.com/ptx-lsp/ptx-lsp/internal/ir"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
)

// comparison says that left - right stands in a relation to bound.
type comparison struct {
	left, right side
	relation    isa.Relation
	bound       int64
	integer     bool
}

const anyOutcome = isa.Less | isa.Equal | isa.Greater | isa.Unordered

// mirrored is a relation with its sides exchanged.
func mirrored(r isa.Relation) isa.Relation {
	return r&(isa.Equal|isa.Unordered) | r&isa.Less<<2 | r&isa.Greater>>2
}

// side is a term, or an operand that has none, such as a float constant.
type side struct {
	value   Value
	operand *ir.Operand
}

func (p *prover) comparisonAt(at ir.InstrID) comparison {
	op := p.Opcode(at)
	var sides [2]side
	for i := range sides {
		o := p.Operand(at, uint8(i+1))
		v := p.ValueOf(o)
		if v.Term > NoTerm {
			if def, _ := p.chosen(v.Term, MaxProofDepth/2); def != v.Term && def != ir.Undefined {
				offset := v.Offset - p.ValueOfDef(v.Term).Offset
				v = p.ValueOfDef(def)
				v.Offset += offset
			}
		}
		if v.IsConstant() && op.Integer() {
			v.Offset = extend(op, v.Offset)
		}
		sides[i] = side{v, o}
	}
	return comparison{sides[0], sides[1], op.Relation, sides[1].value.Offset - sides[0].value.Offset, op.Integer()}
}

func (p *prover) sameSide(a, b side) bool {
	if a.value.Term == anyTerm {
		return p.SameOperand(a.operand, b.operand)
	}
	return p.SameBase(a.value, b.value)
}

// knownComparison returns what a fact says of two sides, if it says anything.
func (p *prover) knownComparison(fact ir.Literal, about comparison) (comparison, bool) {
	if d := &p.Defs[fact.Def]; d.Kind != ir.ByInstruction || p.Opcode(ir.InstrID(d.Site)).Computes != isa.DoSetp {
		return comparison{}, false
	}
	at := p.Writer(fact.Def)
	if how := p.Opcode(at).Combine; how != isa.NoAction && (how != isa.DoAnd || !fact.Holds) && (how != isa.DoOr || fact.Holds) {
		return comparison{}, false
	}
	c := p.comparisonAt(at)
	if fact.Holds == p.Destination(fact.Def).Is(ir.Second) {
		c.relation ^= anyOutcome
	}
	if p.sameSide(c.left, about.left) && p.sameSide(c.right, about.right) {
		return c, true
	}
	c.relation, c.bound = mirrored(c.relation), -c.bound
	return c, p.sameSide(c.left, about.right) && p.sameSide(c.right, about.left)
}

// decide evaluates a comparison from the facts about the same two sides.
func (p *prover) decide(c comparison) Known {
	outcomes := anyOutcome
	low, high := int64(math.MinInt64), int64(math.MaxInt64)
	if c.integer {
		if outcomes &^= isa.Unordered; p.sameSide(c.left, c.right) {
			low, high = 0, 0
		}
	}
	for i, fact := range p.facts {
		if i == p.tested || !p.Spend(4) {
			continue
		}
		other, ok := p.knownComparison(fact, c)
		if !ok {
			continue
		}
		if other.bound == c.bound {
			outcomes &= other.relation
		}
		var strict int64
		if other.relation&isa.Equal == 0 {
			strict = 1
		}
		if other.integer && other.relation&isa.Less == 0 {
			low = max(low, other.bound+strict)
		}
		if other.integer && other.relation&isa.Greater == 0 {
			high = min(high, other.bound-strict)
		}
	}
	if low >= c.bound {
		outcomes &^= isa.Less
	}
	if high <= c.bound {
		outcomes &^= isa.Greater
	}
	if c.bound < low || c.bound > high {
		outcomes &^= isa.Equal
	}
	switch {
	case outcomes&c.relation == 0:
		return KnownAs(0)
	case outcomes&^c.relation == 0:
		return KnownAs(1)
	default:
		return Known{}
	}
}
