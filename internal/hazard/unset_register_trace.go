package hazard

import (
	"slices"

	"github.com/ptx-lsp/ptx-lsp/internal/facts"
	"github.com/ptx-lsp/ptx-lsp/internal/ir"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
)

// trace looks backwards for a possible path on which a value stems from no write.
// It follows no edge that closes a loop: such a path has to exist for the first iteration.
type trace struct {
	*pass
	seen      map[ir.DefID]bool
	explained map[ir.DefID]bool // a finding has been given for these, so later uses have nothing to add
	arrivals  []facts.Arrival
	use       ir.InstrID
}

const maxTraceLength = 2000

func (t *trace) from(at ir.InstrID, o *ir.Operand) {
	clear(t.seen)
	t.use, t.arrivals = at, t.arrivals[:0]
	known := t.AppendConditions(nil, t.BlockOf(at))
	if guard, ok := ir.LiteralOf(t.Guard(at)); ok && o.Slot != ir.GuardSlot {
		known = append(known, guard)
	}
	t.visit(o.Def, read{at, o}, ir.None, known)
}

// visit reports whether it found a path. On it, def is what blamed reads, and skipped is why that has no write.
func (t *trace) visit(def ir.DefID, blamed read, skipped ir.InstrID, known []ir.Literal) (found bool) {
	if def == ir.Undefined {
		// Compilers write "any value" as a copy of a fresh register, on paths where it goes unused.
		if skipped == ir.None && len(t.arrivals) > 0 && isCopy(t.pass, blamed.at) {
			return false
		}
		if found = t.feasible(known) && !t.isInDoubt(known, blamed, skipped); found {
			reportUnset(t.pass, blamed, skipped)
		}
		return found
	}
	if !t.ValueOfDef(def).Is(facts.Unset) || t.seen[def] || t.explained[def] || len(t.seen) > maxTraceLength || !t.Spend(4) {
		return false
	}
	t.seen[def] = true
	d := t.Defs[def]
	if d.Kind == ir.ByPhi {
		found = t.visitPhi(def, blamed, skipped, known)
	} else {
		at := ir.InstrID(d.Site)
		guard, guarded := ir.LiteralOf(t.Guard(at))
		if guarded {
			skips := with(known, guard.Opposite())
			found = t.ValueOfDef(d.Link).Is(facts.Unset) && t.Possible(skips, t.arrivals) && t.visit(d.Link, blamed, at, skips)
			known = with(known, guard)
		}
		found = found || t.visitSources(at, d.Register, known)
	}
	if found {
		t.explained[def] = true
	}
	return found
}

func with(literals []ir.Literal, more ir.Literal) []ir.Literal {
	return append(slices.Clip(literals), more)
}

func (t *trace) visitPhi(phi ir.DefID, blamed read, skipped ir.InstrID, known []ir.Literal) bool {
	id := t.DefiningBlock(phi)
	for edge, pred := range t.Blocks[id].Preds {
		argument := t.Arguments(phi)[edge]
		if t.GoesBack(pred, id) || !t.ValueOfDef(argument).Is(facts.Unset) || mayNotReturn(t.pass, t.Blocks[pred].Last()) {
			continue
		}
		along := t.AppendConditions(slices.Clip(known), pred)
		if condition, ok := t.EdgeCondition(pred, id); ok {
			along = append(along, condition)
		}
		if t.Blocks[id].Loop != id {
			skipped = t.Blocks[t.Blocks[id].Dominator.Parent].Last()
		} else if !t.InLoop(t.BlockOf(blamed.at), id) {
			skipped = t.Blocks[id].Last() // The loop may end before it comes to the write.
		}
		t.arrivals = append(t.arrivals, facts.Arrival{Block: id, Edge: edge})
		found := t.Possible(along, t.arrivals) && t.visit(argument, blamed, skipped, along)
		if t.arrivals = t.arrivals[:len(t.arrivals)-1]; found {
			return true
		}
	}
	return false
}

// visitSources follows what went into one result of an instruction.
func (t *trace) visitSources(at ir.InstrID, result ir.RegisterID, known []ir.Literal) bool {
	op, operands := t.Opcode(at), t.Operands(at)
	if !facts.PassesOn(op) || !t.Spend(len(operands)/8) {
		return false
	}
	// What is computed in the first iteration of a loop is taken to last until the loop ends.
	if loop := t.LoopOf(at); op.Computes != isa.DoMov && op.Computes != isa.DoSelp && !t.InLoop(t.BlockOf(t.use), loop) {
		known = slices.DeleteFunc(slices.Clone(known), func(l ir.Literal) bool { return !t.Invariant(l.Def, loop) })
	}
	for i := range operands {
		o := &operands[i]
		otherAccumulator := op.Action == isa.DoWgmma && o.Slot == 0 && o.Register() != result
		if otherAccumulator || !o.IsRead() || o.Slot == ir.GuardSlot || !t.ValueOfDef(o.Def).Is(facts.Unset) {
			continue
		}
		if needed, ok := t.neededIf(at, o, known); ok && t.visit(o.Def, read{at, o}, ir.None, needed) {
			return true
		}
	}
	return false
}

// neededIf adds what must hold for a result to depend on a source. It fails if that may never be.
func (t *trace) neededIf(at ir.InstrID, o *ir.Operand, known []ir.Literal) ([]ir.Literal, bool) {
	op := t.Opcode(at)
	require := func(predicate *ir.Operand, truth bool) ([]ir.Literal, bool) {
		if n, ok := t.ConstantOf(predicate); ok {
			return known, (n != 0) == truth
		}
		l, ok := ir.LiteralOf(predicate)
		return with(known, ir.Literal{Def: l.Def, Holds: l.Holds == truth}), ok && !t.ValueOfDef(l.Def).Is(facts.Unset)
	}
	switch {
	case op.Action == isa.DoWgmma:
		return require(t.Named(at, "scaleD"), true)
	case op.Computes == isa.DoSelp && o.Slot < 3:
		return require(t.Operand(at, 3), o.Slot == 1)
	case (op.Computes == isa.DoAnd || op.Computes == isa.DoOr) && op.Bits == 1:
		return require(t.Operand(at, 3-o.Slot), op.Computes == isa.DoAnd)
	case (op.Combine == isa.DoAnd || op.Combine == isa.DoOr) && o.Slot < 3:
		return require(t.Operand(at, 3), op.Combine == isa.DoAnd)
	case op.Action == isa.DoShuffle:
		return known, o.Def == ir.Undefined // Otherwise the lane that is read may have written it.
	case mergesBits(op), op.Computes == isa.DoAnd, op.Computes == isa.DoMov && o.Is(ir.Partial):
		return known, !slices.ContainsFunc(t.Operands(at), func(other ir.Operand) bool {
			return other.IsRead() && other.Slot != ir.GuardSlot && !t.ValueOfDef(other.Def).Is(facts.Unset) ||
				other.Is(ir.Partial) && other.Kind != ir.RegisterOperand
		})
	default:
		return known, true
	}
}

// feasible is possible, and also asks for a thread in which all facts hold at once.
func (t *trace) feasible(known []ir.Literal) bool {
	if !t.Possible(known, t.arrivals) {
		return false
	}
	lowest := t.samples.LowestThread(known, func(loop ir.BlockID) bool {
		return slices.ContainsFunc(t.arrivals, func(a facts.Arrival) bool { return a.Block == loop })
	})
	// A test such as tid < 256 may be a bound that the launch never exceeds.
	mayBeBlockSize := !t.Launch().Declared && lowest >= facts.CommonBlockSize && lowest%ir.WarpSize == 0
	return lowest >= 0 && !mayBeBlockSize && !t.Exhausted()
}

// isInDoubt reports whether the path that skips a write may be impossible for a reason that we cannot see.
func (t *trace) isInDoubt(known []ir.Literal, blamed read, skipped ir.InstrID) bool {
	if skipped == ir.None && t.Opcode(blamed.at).Computes != isa.DoSelp {
		return false
	}
	if skipped == ir.None {
		skipped = blamed.at
	}
	// Unoptimised code keeps an empty way for each case that cannot happen.
	if t.EndsBlock(skipped) && t.IsDebugBuild() {
		return true
	}
	common := t.AppendConditions(nil, t.BlockOf(skipped))
	return t.MayBeCorrelated(slices.DeleteFunc(slices.Clone(known), func(l ir.Literal) bool { return slices.Contains(common, l) }))
}
