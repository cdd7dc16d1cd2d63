package flow

import (
	"math/bits"
	"slices"
)

// value is what is known of a register in every execution. It equals
//
//	address of variable + term + offset
//
// where either of the first two may be absent, and the term is some multiple of 1<<zeros.
type value struct {
	offset   int64
	term     defID // the definition that gave rise to the unknown part, or noTerm
	variable variableID
	facets
}

// facets is a struct of its own because Go keeps only those of up to four fields in registers.
type facets struct {
	zeros  uint8
	space  space // that it points into, if it is known to be an address
	traits traits
}

func termValue(term defID, traits traits) value {
	return value{term: term, facets: facets{traits: traits}}
}

const (
	noTerm   defID = 0
	anyTerm  defID = -1 // equal to nothing, not even to itself
	allZeros       = 62
)

type traits uint8

// The first four traits pass from sources to results.
const (
	varies  traits = 1 << iota // it is computed from the identity of the thread
	mayVary                    // it could differ between threads, for all we know
	opaque                     // threads.go cannot compute it
	unset                      // it may be, or be computed from, a register that was not written

	isGeneric // it is a generic address, not an offset in its space
	rounded   // it lies in its variable, but the term includes the variable's address
	computed  // the fixed point has reached it

	inherited = varies | mayVary | opaque | unset
)

func (v value) is(some traits) bool { return v.traits&some != 0 }
func (v value) isConstant() bool    { return v.term == noTerm && v.variable == 0 }

// isExact reports whether v is a known number of bytes into a variable.
func (v value) isExact() bool { return v.term == noTerm && v.variable != 0 }

func (v value) isAddress() bool { return v.space != generic }

func constantValue(n int64) value { return value{offset: n, facets: facets{zeros: allZeros}} }

func zerosOf(n int64) uint8 { return uint8(min(allZeros, bits.TrailingZeros64(uint64(n)))) }

// lowZeros returns how many low bits of the whole value are known to be zero.
func (f *function) lowZeros(v value) uint8 { return min(f.baseZeros(v), zerosOf(v.offset)) }

// baseZeros is lowZeros without the offset.
func (f *function) baseZeros(v value) uint8 {
	if v.variable == 0 || v.is(rounded) {
		return v.zeros
	}
	return min(v.zeros, zerosOf(f.variables[v.variable].align))
}

func (f *function) valueOf(o *operand) value {
	if o.kind == registerOperand && o.flags == 0 && o.offset == 0 {
		return f.values[o.def] // The common case is small enough to inline.
	}
	return f.valueOfAny(o)
}

func (f *function) valueOfAny(o *operand) value {
	var v value
	switch o.kind {
	case registerOperand:
		v = f.values[o.def]
		v.offset += int64(o.offset)
	case integerOperand:
		v = constantValue(o.bits())
	case variableOperand:
		v = value{offset: int64(o.offset), variable: variableID(o.id), facets: facets{zeros: allZeros, space: f.variables[o.id].space}}
	case specialOperand:
		v = termValue(anyTerm, specialTraits(special(o.id)))
	default:
		v = termValue(anyTerm, opaque)
	}
	switch {
	case o.is(partial):
		return termValue(anyTerm, v.traits&inherited|opaque)
	case o.is(negated) && v.isConstant():
		v.offset ^= 1
	case o.is(negated):
		v.term = anyTerm
	}
	return v
}

func specialTraits(which special) traits {
	switch which {
	case tidX, tidY, tidZ, laneID:
		return varies | mayVary
	case otherPerThread:
		return varies | mayVary | opaque
	case otherPerBlock:
		return opaque
	default:
		return 0
	}
}

func (f *function) constantOf(o *operand) (int64, bool) {
	v := f.valueOf(o)
	return v.offset, v.isConstant()
}

// computeValues visits the blocks in order, and goes round a loop again as long
// as its phis change. It reports whether the budget sufficed.
func (f *function) computeValues() bool {
	f.refill()
	f.values = slices.Grow(f.values, len(f.defs))[:len(f.defs)]
	clear(f.values)
	f.values[undefined] = termValue(anyTerm, opaque|unset|computed)
	for def := range f.defs {
		if f.defs[def].kind == byCaller {
			f.values[def] = termValue(defID(def), opaque|mayVary|computed)
		}
	}
	for i := 0; i < len(f.order); i++ {
		id := f.order[i]
		b := &f.blocks[id]
		f.updatePhis(id)
		for at := b.first; at < b.past; at++ {
			f.transfer(at)
		}
		for _, succ := range b.succs {
			if f.goesBack(id, succ) && f.updatePhis(succ) {
				i = min(i, int(f.blocks[succ].order)-1)
			}
		}
		if !f.spend(1 + int(b.past-b.first)) {
			return false
		}
	}
	return true
}

// updatePhis reports whether any changed. A phi at the top of a loop only ever
// loses knowledge, which makes the iteration end.
func (f *function) updatePhis(id blockID) (changed bool) {
	b := &f.blocks[id]
	if b.firstPhi == b.pastPhi || !f.spend(int(b.pastPhi-b.firstPhi)*len(b.preds)/2) {
		return false
	}
	inCycle := f.goesBack(b.preds[len(b.preds)-1], id)
	var chosen traits // by the branch that decides which argument arrives
	if decision := f.decision(b.dominator.parent); decision != nil && !inCycle {
		chosen = f.valueOf(decision).traits & (varies | mayVary)
	}
	for phi := b.firstPhi; phi < b.pastPhi; phi++ {
		var merged value
		if inCycle {
			merged = f.values[phi]
		}
		for _, argument := range f.arguments(phi) {
			merged = f.join(merged, f.values[argument], phi)
		}
		if merged.term == phi {
			merged.traits |= chosen
		}
		changed, f.values[phi] = changed || merged != f.values[phi], merged
	}
	return changed
}

// decision returns the operand that chooses among the successors of a block, or nil.
func (f *function) decision(id blockID) *operand {
	switch b := &f.blocks[id]; {
	case len(b.succs) < 2:
		return nil
	case f.role(b.last()) == indexedBranch:
		return f.operand(b.last(), 0)
	default:
		return f.guard(b.last())
	}
}

// join describes def, which is one of two values.
func (f *function) join(a, b value, def defID) value {
	switch {
	case !a.is(computed):
		a = b
	case !b.is(computed):
		b = a
	}
	joined := a
	joined.traits |= b.traits & inherited
	sameKind := a.space == b.space && (a.traits^b.traits)&isGeneric == 0
	sameBase := sameKind && a.variable == b.variable && (a.traits^b.traits)&rounded == 0
	if sameBase && a.term == b.term && a.term != anyTerm && a.offset == b.offset {
		joined.zeros = min(a.zeros, b.zeros)
		return joined
	}
	joined.term, joined.zeros = def, min(a.zeros, b.zeros, zerosOf(a.offset-b.offset))
	if !sameBase {
		joined.zeros = min(joined.zeros, f.baseZeros(a), f.baseZeros(b))
		joined.variable, joined.traits = 0, joined.traits&^rounded|opaque
	}
	if !sameKind {
		joined.space, joined.traits = generic, joined.traits&^isGeneric
	}
	joined.offset &= 1<<joined.zeros - 1
	return joined
}
