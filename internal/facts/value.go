package facts

import (
	"math/bits"

	"github.com/ptx-lsp/ptx-lsp/internal/ir"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
)

// Value is what is known of a register in every execution. It equals
//
//	address of variable + term + offset
//
// where either of the first two may be absent, and the term is some multiple of 1<<zeros.
type Value struct {
	Offset   int64
	Term     ir.DefID // the definition that gave rise to the unknown part, or NoTerm
	Variable ir.VariableID
	facets
}

// facets is a struct of its own because Go keeps only those of up to four fields in registers.
type facets struct {
	Zeros  uint8
	Space  isa.Space // that it points into, if it is known to be an address
	traits Traits
}

func termValue(term ir.DefID, traits Traits) Value {
	return Value{Term: term, facets: facets{traits: traits}}
}

// NoTerm is the term of a value that is known in full.
const NoTerm ir.DefID = 0

const anyTerm ir.DefID = -1 // equal to nothing, not even to itself

const allZeros = 62

// Traits are what is known of a value besides its parts.
type Traits uint8

// The first four traits pass from sources to results.
const (
	Varies  Traits = 1 << iota // it is computed from the identity of the thread
	MayVary                    // it could differ between threads, for all we know
	Opaque                     // it rests on something other than constants, the thread and the block
	Unset                      // it may be, or be computed from, a register that was not written

	IsGeneric // it is a generic address, not an offset in its space
	Rounded   // it lies in its variable, but the term includes the variable's address
	computed  // the fixed point has reached it

	inherited = Varies | MayVary | Opaque | Unset
)

// Is reports whether v has any of the traits.
func (v Value) Is(some Traits) bool { return v.traits&some != 0 }

// IsConstant reports whether v is just its offset.
func (v Value) IsConstant() bool { return v.Term == NoTerm && v.Variable == 0 }

// IsExact reports whether v is a known number of bytes into a variable.
func (v Value) IsExact() bool { return v.Term == NoTerm && v.Variable != 0 }

// IsAddress reports whether v is known to point into a state space.
func (v Value) IsAddress() bool { return v.Space != isa.Generic }

func constantValue(n int64) Value { return Value{Offset: n, facets: facets{Zeros: allZeros}} }

func zerosOf(n int64) uint8 { return uint8(min(allZeros, bits.TrailingZeros64(uint64(n)))) }

// lowZeros returns how many low bits of the whole value are known to be zero.
func (f *Facts) lowZeros(v Value) uint8 { return min(f.BaseZeros(v), zerosOf(v.Offset)) }

// BaseZeros returns how many low bits of the value without its offset are known to be zero.
func (f *Facts) BaseZeros(v Value) uint8 {
	if v.Variable == 0 || v.Is(Rounded) {
		return v.Zeros
	}
	return min(v.Zeros, zerosOf(f.Variables[v.Variable].Align))
}

// ValueOf returns what an operand holds.
func (f *Facts) ValueOf(o *ir.Operand) Value {
	if o.Kind == ir.RegisterOperand && o.Flags == 0 && o.Offset == 0 && int(o.Def) < len(f.values) {
		return f.values[o.Def]
	}
	return f.valueOfAny(o)
}

// ValueOfDef returns what a definition gives its register.
func (f *Facts) ValueOfDef(def ir.DefID) Value {
	if f.values == nil && !f.needValues() {
		return termValue(anyTerm, Opaque|MayVary)
	}
	return f.values[def]
}

func (f *Facts) valueOfAny(o *ir.Operand) Value {
	var v Value
	switch o.Kind {
	case ir.RegisterOperand:
		v = f.ValueOfDef(o.Def)
		v.Offset += int64(o.Offset)
	case ir.IntegerOperand:
		v = constantValue(o.Bits())
	case ir.VariableOperand:
		v = Value{Offset: int64(o.Offset), Variable: o.Variable(), facets: facets{Zeros: allZeros, Space: f.Variables[o.Variable()].Space}}
	case ir.SpecialOperand:
		v = termValue(anyTerm, specialTraits(o.Special()))
	default:
		v = termValue(anyTerm, Opaque)
	}
	switch {
	case o.Is(ir.Partial):
		return termValue(anyTerm, v.traits&inherited|Opaque)
	case o.Is(ir.Negated) && v.IsConstant():
		v.Offset ^= 1
	case o.Is(ir.Negated):
		v.Term = anyTerm
	}
	return v
}

func specialTraits(which ir.Special) Traits {
	switch which {
	case ir.TidX, ir.TidY, ir.TidZ, ir.LaneID:
		return Varies | MayVary
	case ir.OtherPerThread:
		return Varies | MayVary | Opaque
	case ir.OtherPerBlock:
		return Opaque
	default:
		return 0
	}
}

// ConstantOf returns the value of an operand that has only one.
func (f *Facts) ConstantOf(o *ir.Operand) (int64, bool) {
	v := f.ValueOf(o)
	return v.Offset, v.IsConstant()
}

// needValues computes the values once, as a phase with a budget of its own.
// If that does not suffice, every phase that asks for one is given up too.
func (f *Facts) needValues() bool {
	if f.values == nil && !f.valueless {
		asker := f.Budget
		f.Refill()
		if f.valueless = !f.computeValues(); f.valueless {
			f.values = nil
		}
		f.Budget = asker
	}
	if f.valueless {
		f.GiveUp()
	}
	return !f.valueless
}

// computeValues visits the blocks in order, and goes round a loop again as long
// as its phis change. It reports whether the budget sufficed.
func (f *Facts) computeValues() bool {
	f.buffer = ir.Cleared(f.buffer, len(f.Defs))
	f.values, f.inspected = f.buffer, make([]bool, len(f.Variables))
	f.values[ir.Undefined] = termValue(anyTerm, Opaque|Unset|computed)
	for def := range f.Defs {
		if f.Defs[def].Kind == ir.ByCaller {
			f.values[def] = termValue(ir.DefID(def), Opaque|MayVary|computed)
		}
	}
	for i := 0; i < len(f.Order); i++ {
		id := f.Order[i]
		b := &f.Blocks[id]
		f.updatePhis(id)
		for at := b.First; at < b.Past; at++ {
			f.transfer(at)
		}
		for _, succ := range b.Succs {
			if f.GoesBack(id, succ) && f.updatePhis(succ) {
				i = min(i, int(f.Blocks[succ].Order)-1)
			}
		}
		if !f.Spend(1 + int(b.Past-b.First)) {
			return false
		}
	}
	return true
}

// updatePhis reports whether any changed. A phi at the top of a loop only ever
// loses knowledge, which makes the iteration end.
func (f *Facts) updatePhis(id ir.BlockID) (changed bool) {
	b := &f.Blocks[id]
	if b.FirstPhi == b.PastPhi || !f.Spend(int(b.PastPhi-b.FirstPhi)*len(b.Preds)/2) {
		return false
	}
	inCycle := f.GoesBack(b.Preds[len(b.Preds)-1], id)
	var chosen Traits // by the branch that decides which argument arrives
	if decision := f.Decision(b.Dominator.Parent); decision != nil && !inCycle {
		chosen = f.ValueOf(decision).traits & (Varies | MayVary)
	}
	for phi := b.FirstPhi; phi < b.PastPhi; phi++ {
		var merged Value
		if inCycle {
			merged = f.values[phi]
		}
		for _, argument := range f.Arguments(phi) {
			merged = f.join(merged, f.values[argument], phi)
		}
		if merged.Term == phi {
			merged.traits |= chosen
		}
		changed, f.values[phi] = changed || merged != f.values[phi], merged
	}
	return changed
}

// join describes def, which is one of two values.
func (f *Facts) join(a, b Value, def ir.DefID) Value {
	switch {
	case !a.Is(computed):
		a = b
	case !b.Is(computed):
		b = a
	}
	joined := a
	joined.traits |= b.traits & inherited
	sameKind := a.Space == b.Space && (a.traits^b.traits)&IsGeneric == 0
	sameBase := sameKind && a.Variable == b.Variable && (a.traits^b.traits)&Rounded == 0
	if sameBase && a.Term == b.Term && a.Term != anyTerm && a.Offset == b.Offset {
		joined.Zeros = min(a.Zeros, b.Zeros)
		return joined
	}
	joined.Term, joined.Zeros = def, min(a.Zeros, b.Zeros, zerosOf(a.Offset-b.Offset))
	if !sameBase {
		joined.Zeros = min(joined.Zeros, f.BaseZeros(a), f.BaseZeros(b))
		joined.Variable, joined.traits = 0, joined.traits&^Rounded|Opaque
	}
	if !sameKind {
		joined.Space, joined.traits = isa.Generic, joined.traits&^IsGeneric
	}
	joined.Offset &= 1<<joined.Zeros - 1
	return joined
}
