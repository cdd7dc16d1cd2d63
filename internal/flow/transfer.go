package flow

import (
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// transfer computes the values that an instruction writes.
func (f *function) transfer(at instrID) {
	op, operands := f.opcode(at), f.operands(at)
	var (
		sources     [3]value
		from, guard traits
		writes      bool
	)
	for i := op.numSources(); i >= 0 && i < len(sources); i++ {
		sources[i] = constantValue(0)
	}
	for i := range operands {
		o := &operands[i]
		if o.is(written) {
			writes = true
			continue
		}
		v := f.valueOf(o)
		if o.slot == guardSlot {
			guard = v.traits & (varies | mayVary | opaque)
			continue
		}
		if from |= v.traits & inherited; o.slot >= 1 && int(o.slot) <= len(sources) {
			sources[o.slot-1] = v
		}
	}
	if !writes {
		return
	}
	from = f.resultTraits(at, from)
	for i := range operands {
		o := &operands[i]
		if !o.isWrite() {
			continue
		}
		result := termValue(o.def, opaque)
		if !o.is(partial|second) || op.role == compare && op.combine == otherRole || op.role == elect {
			result = f.result(at, o, &sources)
		}
		if result.traits |= from | computed; result.term == anyTerm {
			result.term = o.def
		}
		if d := &f.defs[o.def]; d.kind == byGuarded {
			if d.link != undefined {
				result = f.join(result, f.values[d.link], o.def)
				result.traits |= guard
			} else {
				result.traits |= unset
			}
		}
		f.values[o.def] = result
	}
}

// resultTraits turns the traits of an instruction's sources into those of its results.
func (f *function) resultTraits(at instrID, sources traits) traits {
	op := f.opcode(at)
	if op.pure() {
		return sources
	}
	if !passesOn(op) {
		sources &^= unset
	}
	switch {
	case op.role == elect:
		return varies | mayVary
	case op.effects.Has(isa.Uniform):
		return sources &^ varies // A warp agrees on it, and may be the whole block.
	case op.role == call, op.role == barrierWait:
		return mayVary
	case op.role == load && (op.space == local || op.space == generic || op.space == param && !f.loadsKernelParameter(at)):
		return sources | mayVary // Each thread has its own stack.
	case op.effects.Has(isa.Divergent):
		return sources | varies | mayVary
	default:
		return sources
	}
}

// passesOn reports whether an instruction only computes registers from registers,
// so that a wrong source does no harm until a result is used.
func passesOn(op *opcode) bool {
	const harmless = isa.CarryIn | isa.CarryOut | isa.Aligned | isa.Divergent
	return op.effects&^harmless == 0 || op.role == shuffle || op.role == warpgroupMultiply
}

func (f *function) result(at instrID, dest *operand, sources *[3]value) value {
	op, a := f.opcode(at), sources[0]
	unknown := value{term: dest.def}
	switch {
	case op.role.computes():
		return f.arithmetic(op, dest, sources)
	case op.role == toGeneric, op.role == fromGeneric:
		if a.isConstant() {
			a = termValue(dest.def, opaque)
		}
		if a.space != op.space {
			a.variable, a.traits = 0, a.traits&^rounded
		}
		if a.variable == 0 && a.term == noTerm {
			a.term = dest.def
		}
		if a.space, a.traits = op.space, a.traits&^isGeneric; op.role == toGeneric {
			a.traits |= isGeneric
		}
		return a
	case op.role == mapToPeer && a.space == shared:
		unknown.space, unknown.traits = shared, a.traits&isGeneric
	case op.role == elect && dest.is(second), op.role == shuffle && isBroadcast(op, sources):
		return unknown
	case sources[0].isExact() && f.loadsKernelParameter(at):
		if align, ok := integerOf(pointee(f.variables[a.variable].symbol, ".align").Child(syntax.Integer)); ok && align > 0 {
			unknown.zeros = zerosOf(align)
		}
	}
	unknown.traits |= opaque
	return unknown
}

// isBroadcast reports whether a shfl gives the whole warp the value of one fixed lane.
func isBroadcast(op *opcode, sources *[3]value) bool {
	return sources[1].isConstant() && sources[2].isConstant() && sources[2].offset == warpSize-1 && op.spelling.Has("idx")
}

func (f *function) arithmetic(op *opcode, dest *operand, sources *[3]value) value {
	a, b, c := sources[0], sources[1], sources[2]
	def := dest.def
	if a.isConstant() && b.isConstant() && c.isConstant() {
		if n, ok := op.evaluate(a.offset, b.offset, c.offset); ok {
			return constantValue(knownAs(n).negatedIf(dest.is(second)).n)
		}
	}
	if op.integer && a.isConstant() {
		a.offset = narrow(a.offset, op.bits)
	}
	if op.integer && b.isConstant() {
		b.offset = narrow(b.offset, op.bits)
	}
	switch op.role {
	case move:
		return a
	case choose:
		a.traits, b.traits = a.traits|computed, b.traits|computed
		return f.join(a, b, def)
	case convert:
		if op.outBits >= op.bits && op.bits >= 32 || a.isAddress() && op.outBits >= 32 {
			return a
		}
		return f.scrambled(def, min(f.lowZeros(a), uint8(op.outBits)), a, b)
	case add:
		return f.sum(def, a, b)
	case subtract:
		if b.isConstant() {
			a.offset -= b.offset
			return a
		}
		// What is subtracted could be another address, so the result may be none.
		return f.scrambled(def, min(f.lowZeros(a), f.lowZeros(b)), a, b)
	case multiply:
		return f.product(def, a, b)
	case multiplyAdd:
		return f.sum(def, f.product(def, a, b), c)
	case shiftLeft:
		if b.isConstant() && b.offset >= 0 && b.offset < 32 {
			return f.product(def, a, constantValue(1<<b.offset))
		}
		return f.scrambled(def, f.lowZeros(a), a, b)
	case and, or, xor:
		return f.bitwise(op.role, def, a, b)
	case remainder, negate:
		f.inspect(a)
	default:
	}
	result := f.scrambled(def, 0, a, b)
	if !op.integer {
		result.traits |= opaque
	}
	return result
}

// scrambled is a result that keeps nothing of its sources but some low zeros.
func (f *function) scrambled(def defID, zeros uint8, a, b value) value {
	v := value{term: def, facets: facets{zeros: min(zeros, allZeros)}}
	if a.isAddress() || b.isAddress() {
		v.traits = opaque
	}
	return v
}

func (f *function) inspect(address value) {
	if address.variable != 0 {
		f.variables[address.variable].inspected = true
	}
}

func (f *function) sum(def defID, a, b value) value {
	if b.isAddress() {
		a, b = b, a
	}
	if b.isAddress() {
		return f.scrambled(def, 0, a, b)
	}
	a.offset += b.offset
	a.zeros = min(a.zeros, b.zeros)
	a.traits |= b.traits & inherited
	if a.term == noTerm {
		a.term = b.term
	} else if b.term != noTerm {
		a.term = def
	}
	return a
}

func (f *function) product(def defID, a, b value) value {
	if a.isConstant() {
		a, b = b, a
	}
	if a.isAddress() || !b.isConstant() {
		return f.scrambled(def, f.lowZeros(a)+f.lowZeros(b), a, b)
	}
	if a.isConstant() || b.offset == 0 {
		return constantValue(a.offset * b.offset)
	}
	return value{offset: a.offset * b.offset, term: def, facets: facets{zeros: min(allZeros, a.zeros+zerosOf(b.offset))}}
}

// maxRounding is the most that a mask can round an address down by and leave it in its variable.
const maxRounding = 4096

func (f *function) bitwise(how role, def defID, a, b value) value {
	if a.isConstant() {
		a, b = b, a
	}
	zeros := min(f.lowZeros(a), f.lowZeros(b))
	switch {
	case how == and && a.isAddress() && b.isConstant() && -maxRounding <= b.offset && b.offset < 0:
		f.inspect(a)
		a.zeros, a.traits = max(f.lowZeros(a), zerosOf(b.offset)), a.traits|rounded|opaque
		return value{term: def, variable: a.variable, facets: a.facets}
	case how == and:
		f.inspect(a)
		zeros = max(f.lowZeros(a), f.lowZeros(b))
	case b.isConstant() && b.offset >= 0 && b.offset>>f.lowZeros(a) == 0:
		a.offset += b.offset // Compilers add with "or" where no bit can carry.
		return a
	}
	return f.scrambled(def, zeros, a, b)
}
