package flow

import "slices"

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
