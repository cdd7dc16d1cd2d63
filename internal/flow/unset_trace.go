package flow

import "slices"

// trace looks backwards for a possible path on which a value stems from no write.
// It follows no edge that closes a loop: such a path has to exist for the first turn.
type trace struct {
	*function
	seen      map[defID]bool
	explained map[defID]bool // a finding has been given for these, so later uses have nothing to add
	arrivals  []arrival
	use       instrID
}

const maxTraceLength = 2000

func (t *trace) from(at instrID, o *operand) {
	clear(t.seen)
	t.use, t.arrivals = at, t.arrivals[:0]
	facts := t.appendConditions(nil, t.blockOf(at))
	if guard, ok := literalOf(t.guard(at)); ok && o.slot != guardSlot {
		facts = append(facts, guard)
	}
	t.visit(o.def, read{at, o}, none, facts)
}

// visit reports whether it found a path. On it, def is what blamed reads, and skipped is why that has no write.
func (t *trace) visit(def defID, blamed read, skipped instrID, facts []literal) (found bool) {
	if def == undefined {
		// Compilers write "any value" as a copy of a fresh register, on paths where it goes unused.
		if skipped == none && len(t.arrivals) > 0 && t.isCopy(blamed.at) {
			return false
		}
		if found = t.feasible(facts) && !t.isInDoubt(facts, blamed, skipped); found {
			t.reportUnset(blamed, skipped)
		}
		return found
	}
	if !t.values[def].is(unset) || t.seen[def] || t.explained[def] || len(t.seen) > maxTraceLength || !t.spend(4) {
		return false
	}
	t.seen[def] = true
	d := t.defs[def]
	if d.kind == byPhi {
		found = t.visitPhi(def, blamed, skipped, facts)
	} else {
		at := instrID(d.at)
		guard, guarded := literalOf(t.guard(at))
		if guarded {
			skips := with(facts, guard.opposite())
			found = t.values[d.link].is(unset) && t.possible(skips, t.arrivals) && t.visit(d.link, blamed, at, skips)
			facts = with(facts, guard)
		}
		found = found || t.visitSources(at, facts)
	}
	if found {
		t.explained[def] = true
	}
	return found
}

func with(literals []literal, more literal) []literal { return append(slices.Clip(literals), more) }

func (t *trace) visitPhi(phi defID, blamed read, skipped instrID, facts []literal) bool {
	id := t.definingBlock(phi)
	for edge, pred := range t.blocks[id].preds {
		argument := t.arguments(phi)[edge]
		if t.goesBack(pred, id) || !t.values[argument].is(unset) || t.mayNotReturn(t.blocks[pred].last()) {
			continue
		}
		along := t.appendConditions(slices.Clip(facts), pred)
		if condition, ok := t.edgeCondition(pred, id); ok {
			along = append(along, condition)
		}
		if t.blocks[id].loop != id {
			skipped = t.blocks[t.blocks[id].dominator.parent].last()
		} else if !t.inLoop(t.blockOf(blamed.at), id) {
			skipped = t.blocks[id].last() // The loop may end before it comes to the write.
		}
		t.arrivals = append(t.arrivals, arrival{id, edge})
		found := t.possible(along, t.arrivals) && t.visit(argument, blamed, skipped, along)
		if t.arrivals = t.arrivals[:len(t.arrivals)-1]; found {
			return true
		}
	}
	return false
}

func (t *trace) visitSources(at instrID, facts []literal) bool {
	op, operands := t.opcode(at), t.operands(at)
	if !passesOn(op) {
		return false
	}
	// What is computed in the first turn of a loop is taken to last until the loop ends.
	if loop := t.blocks[t.blockOf(at)].loop; op.role != move && op.role != choose && !t.inLoop(t.blockOf(t.use), loop) {
		facts = slices.DeleteFunc(slices.Clone(facts), func(l literal) bool { return !t.invariant(l.def, loop, 0) })
	}
	for i := range operands {
		o := &operands[i]
		if !o.isRead() || o.slot == guardSlot || !t.values[o.def].is(unset) {
			continue
		}
		if needed, ok := t.neededIf(at, o, facts); ok && t.visit(o.def, read{at, o}, none, needed) {
			return true
		}
	}
	return false
}

// neededIf adds what must hold for a result to depend on a source. It fails if that may never be.
func (t *trace) neededIf(at instrID, o *operand, facts []literal) ([]literal, bool) {
	op := t.opcode(at)
	require := func(predicate *operand, truth bool) ([]literal, bool) {
		if n, ok := t.constantOf(predicate); ok {
			return facts, (n != 0) == truth
		}
		l, ok := literalOf(predicate)
		return with(facts, literal{l.def, l.holds == truth}), ok && !t.values[l.def].is(unset)
	}
	switch {
	case op.role == warpgroupMultiply:
		return require(t.named(at, "scaleD"), true)
	case op.role == choose && o.slot < 3:
		return require(t.operand(at, 3), o.slot == 1)
	case (op.role == and || op.role == or) && op.bits == 1:
		return require(t.operand(at, 3-o.slot), op.role == and)
	case (op.combine == and || op.combine == or) && o.slot < 3:
		return require(t.operand(at, 3), op.combine == and)
	case op.role == shuffle:
		return facts, o.def == undefined // Otherwise the lane that is read may have written it.
	case op.role == mergeBits, op.role == and, op.role == move && o.is(partial):
		return facts, !slices.ContainsFunc(t.operands(at), func(other operand) bool {
			return other.isRead() && other.slot != guardSlot && !t.values[other.def].is(unset) ||
				other.is(partial) && other.kind != registerOperand
		})
	default:
		return facts, true
	}
}

// feasible is possible, and also asks for a thread in which all facts hold at once.
func (t *trace) feasible(facts []literal) bool {
	if !t.possible(facts, t.arrivals) {
		return false
	}
	s, threads := t.largeSample(), crowd{present}
	for _, fact := range facts {
		// A loop's values are those of its first turn only if the path has just entered it.
		loop := t.blocks[t.definingBlock(fact.def)].loop
		if !slices.ContainsFunc(t.arrivals, func(a arrival) bool { return a.block == loop }) {
			loop = none
		}
		threads = s.filter(threads, fact, s.defLanes(valueKey{fact.def, loop, firstTurn}, 0))
	}
	// A test such as tid < 256 may be a bound that the launch never exceeds.
	lowest := slices.IndexFunc(threads, func(p presence) bool { return p != absent })
	mayBeBlockSize := !t.launch.declared && lowest >= commonBlockSize && lowest%warpSize == 0
	return lowest >= 0 && !mayBeBlockSize && !t.exhausted()
}

// isInDoubt reports whether the path that skips a write may be impossible for a reason that we cannot see.
func (t *trace) isInDoubt(facts []literal, blamed read, skipped instrID) bool {
	if skipped == none && t.role(blamed.at) != choose {
		return false
	}
	if skipped == none {
		skipped = blamed.at
	}
	// Unoptimised code keeps an empty way for each case that cannot happen.
	if t.endsBlock(skipped) && t.isDebugBuild() {
		return true
	}
	common := t.appendConditions(nil, t.blockOf(skipped))
	return t.entangled(slices.DeleteFunc(slices.Clone(facts), func(l literal) bool { return slices.Contains(common, l) }))
}
