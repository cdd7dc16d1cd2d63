package flow

import "math"

// comparison says that left - right stands in a relation to bound.
type comparison struct {
	left, right side
	relation    relation
	bound       int64
	integer     bool
}

// side is a term, or an operand that has none, such as a float constant.
type side struct {
	value   value
	operand *operand
}

func (p *prover) comparisonAt(at instrID) comparison {
	op := p.opcode(at)
	var sides [2]side
	for i := range sides {
		o := p.operand(at, uint8(i+1))
		v := p.valueOf(o)
		if v.term > noTerm {
			if def, _ := p.chosen(v.term, maxProofDepth/2); def != v.term && def != undefined {
				offset := v.offset - p.values[v.term].offset
				v = p.values[def]
				v.offset += offset
			}
		}
		if v.isConstant() && op.integer {
			v.offset = op.widen(v.offset)
		}
		sides[i] = side{v, o}
	}
	return comparison{sides[0], sides[1], op.relation, sides[1].value.offset - sides[0].value.offset, op.integer}
}

func (p *prover) sameSide(a, b side) bool {
	if a.value.term == anyTerm {
		return p.sameOperand(a.operand, b.operand, 0)
	}
	return p.sameBase(a.value, b.value, 0)
}

// knownComparison returns what a fact says of two sides, if it says anything.
func (p *prover) knownComparison(fact literal, about comparison) (comparison, bool) {
	if d := &p.defs[fact.def]; d.kind != byInstruction || p.role(instrID(d.at)) != compare {
		return comparison{}, false
	}
	at := p.writer(fact.def)
	if how := p.opcode(at).combine; how != otherRole && (how != and || !fact.holds) && (how != or || fact.holds) {
		return comparison{}, false
	}
	c := p.comparisonAt(at)
	if fact.holds == p.destination(fact.def).is(second) {
		c.relation ^= anyOutcome
	}
	if p.sameSide(c.left, about.left) && p.sameSide(c.right, about.right) {
		return c, true
	}
	c.relation, c.bound = c.relation.mirrored(), -c.bound
	return c, p.sameSide(c.left, about.right) && p.sameSide(c.right, about.left)
}

// decide evaluates a comparison from the facts about the same two sides.
func (p *prover) decide(c comparison) known {
	outcomes := anyOutcome
	low, high := int64(math.MinInt64), int64(math.MaxInt64)
	if c.integer {
		if outcomes &^= unordered; p.sameSide(c.left, c.right) {
			low, high = 0, 0
		}
	}
	for i, fact := range p.facts {
		if i == p.tested || !p.spend(4) {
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
		if other.relation&equal == 0 {
			strict = 1
		}
		if other.integer && other.relation&less == 0 {
			low = max(low, other.bound+strict)
		}
		if other.integer && other.relation&greater == 0 {
			high = min(high, other.bound-strict)
		}
	}
	if low >= c.bound {
		outcomes &^= less
	}
	if high <= c.bound {
		outcomes &^= greater
	}
	if c.bound < low || c.bound > high {
		outcomes &^= equal
	}
	switch {
	case outcomes&c.relation == 0:
		return knownAs(0)
	case outcomes&^c.relation == 0:
		return knownAs(1)
	default:
		return known{}
	}
}
