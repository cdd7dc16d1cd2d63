package flow

import (
	"math"
	"slices"
)

// literal says that a predicate has a certain value.
type literal struct {
	def   defID
	holds bool
}

func (l literal) opposite() literal { return literal{l.def, !l.holds} }

// literalOf returns what makes a predicate operand true.
func literalOf(o *operand) (literal, bool) {
	if o == nil || o.kind != registerOperand {
		return literal{}, false
	}
	return literal{o.def, !o.is(negated)}, true
}

// edgeCondition returns what must hold for control to pass from one block to a successor.
func (f *function) edgeCondition(from, to blockID) (literal, bool) {
	b := &f.blocks[from]
	if from == entry || f.guard(b.last()) == nil || !f.endsBlock(b.last()) {
		return literal{}, false
	}
	// With one successor, either the other is a trap, or both ways lead to the same block.
	if r := f.role(b.last()); r == indexedBranch || r == branch && len(b.succs) < 2 {
		return literal{}, false
	}
	taken, ok := literalOf(f.guard(b.last()))
	if to == b.succs[len(b.succs)-1] {
		return taken.opposite(), ok
	}
	return taken, ok
}

// maxConditions is how many of the branches above a block are considered, nearest first.
const maxConditions = 16

// appendConditions adds what holds whenever a block runs.
func (f *function) appendConditions(literals []literal, id blockID) []literal {
	id = f.blocks[id].decided
	for n := 0; id != none && n < maxConditions; n++ {
		from := f.blocks[id].dominator.parent
		condition, _ := f.edgeCondition(from, id)
		if !slices.Contains(literals, condition) {
			literals = append(literals, condition)
		}
		id = f.blocks[from].decided
	}
	return literals
}

// conditions returns what holds whenever an instruction runs.
func (f *function) conditions(at instrID) []literal {
	var literals []literal
	if guard, ok := literalOf(f.guard(at)); ok {
		literals = append(literals, guard)
	}
	return f.appendConditions(literals, f.blockOf(at))
}

// perThread keeps the literals that could be true in one thread and false in another.
func (f *function) perThread(literals []literal) []literal {
	return slices.DeleteFunc(literals, func(l literal) bool { return !f.values[l.def].is(varies) })
}

// implies reports whether all of wanted surely hold if given do.
func (f *function) implies(given, wanted []literal) bool {
	return !slices.ContainsFunc(wanted, func(l literal) bool {
		return !slices.Contains(given, l) && f.possible(append(slices.Clip(given), l.opposite()), nil)
	})
}

// arrival says by which predecessor a path entered a block, and so what its phis are.
type arrival struct {
	block blockID
	edge  int
}

// possible reports whether the literals could all hold on a path with these arrivals. It takes
// integers not to wrap round, so it errs towards false, which in every check means silence.
func (f *function) possible(literals []literal, arrivals []arrival) bool {
	p := prover{function: f, arrivals: arrivals}
	for _, l := range literals {
		p.assume(l, 0)
	}
	for i, fact := range p.facts {
		if p.tested = i; p.constant(fact.def, 0).is(!fact.holds) {
			return false
		}
	}
	return !f.exhausted()
}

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

// destination returns the operand that an instruction's definition is written through.
func (f *function) destination(def defID) *operand {
	operands := f.operands(f.writer(def))
	return &operands[slices.IndexFunc(operands, func(o operand) bool { return o.isWrite() && o.def == def })]
}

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

// invariant reports whether a definition has the same value in every turn of a loop.
func (f *function) invariant(def defID, loop blockID, depth int) bool {
	if def <= noTerm || !f.inLoop(f.definingBlock(def), loop) {
		return def != anyTerm
	}
	if depth == maxComparisonDepth || f.defs[def].kind != byInstruction || !f.spend(4) {
		return false
	}
	at := f.writer(def)
	return (f.opcode(at).pure() || f.role(at) == elect) && !slices.ContainsFunc(f.operands(at), func(o operand) bool {
		return o.isRead() && !f.invariant(o.def, loop, depth+1)
	})
}
