package flow

import "slices"

// prover refutes a set of facts by evaluating each one under the others.
type prover struct {
	*function
	arrivals []arrival
	facts    []literal
	tested   int // the fact that is being evaluated, and so may not be used
}

const (
	maxProofDepth = 8
	maxFacts      = 64
)

// chosen looks through the phis and guarded writes whose outcome the path decides.
func (p *prover) chosen(def defID, depth int) (defID, bool) {
	for ; depth < maxProofDepth; depth++ {
		switch d := &p.defs[def]; d.kind {
		case byInstruction:
			return def, true
		case byGuarded:
			runs := p.operandValue(p.guard(instrID(d.at)), depth+1)
			if !runs.is(false) {
				return def, runs.ok || d.link == undefined
			}
			def = d.link
		case byPhi:
			i := slices.IndexFunc(p.arrivals, func(a arrival) bool { return a.block == blockID(d.at) })
			if i < 0 {
				return def, false
			}
			def = p.arguments(def)[p.arrivals[i].edge]
		default:
			return def, false
		}
	}
	return def, false
}

// assume adds a literal, and those that follow from it through logic.
func (p *prover) assume(l literal, depth int) {
	p.tested = none
	def, written := p.chosen(l.def, depth)
	if l.def = def; def == undefined || len(p.facts) == maxFacts || slices.Contains(p.facts, l) {
		return
	}
	if p.facts = append(p.facts, l); !written || depth == maxProofDepth {
		return
	}
	at := p.writer(def)
	op := p.opcode(at)
	assumeSource := func(slot uint8, holds bool) {
		if source, ok := literalOf(p.operand(at, slot)); ok {
			p.assume(literal{source.def, source.holds == holds}, depth+1)
		}
	}
	switch {
	case op.role == move, op.role == not:
		assumeSource(1, l.holds == (op.role == move))
	case op.role == and && l.holds, op.role == or && !l.holds:
		assumeSource(1, l.holds)
		assumeSource(2, l.holds)
	case op.combine == and && l.holds, op.combine == or && !l.holds:
		assumeSource(3, l.holds)
	}
}

func (p *prover) operandValue(o *operand, depth int) known {
	if n, ok := p.constantOf(o); ok {
		return knownAs(n)
	}
	if o.kind != registerOperand || o.is(partial) {
		return known{}
	}
	result := p.constant(o.def, depth).negatedIf(o.is(negated))
	result.n += int64(o.offset)
	return result
}

// constant returns the value that the facts and arrivals give a definition.
func (p *prover) constant(def defID, depth int) known {
	if depth >= maxProofDepth || !p.spend(2+len(p.facts)/4) {
		return known{}
	}
	def, written := p.chosen(def, depth)
	if v := p.values[def]; v.isConstant() {
		return knownAs(v.offset)
	}
	for i, fact := range p.facts {
		if fact.def == def && i != p.tested {
			return knownAs(1).negatedIf(!fact.holds)
		}
	}
	if !written || !p.role(p.writer(def)).computes() || p.destination(def).is(partial) {
		return known{}
	}
	at := p.writer(def)
	op := p.opcode(at)
	sources := [3]known{knownAs(0), knownAs(0), knownAs(0)}
	for i := range op.numSources() {
		sources[i] = p.operandValue(p.operand(at, uint8(i+1)), depth+1)
	}
	inverted := p.destination(def).is(second)
	if inverted && op.combine != otherRole {
		return known{}
	}
	result := op.evaluatePartly(sources[0], sources[1], sources[2])
	if !result.ok && op.role == compare && sources[2].ok {
		if holds := p.decide(p.comparisonAt(at)); holds.ok {
			result = knownAs(op.combined(holds.is(true), sources[2].n))
		}
	}
	return result.negatedIf(inverted)
}
