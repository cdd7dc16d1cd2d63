package facts

import (
	"github.com/ptx-lsp/ptx-lsp/internal/ir"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
)

// transfer computes the values that an instruction writes.
func (f *Facts) transfer(at ir.InstrID) {
	op, operands := f.Opcode(at), f.Operands(at)
	var (
		sources     [ir.MaxSources]Value
		from, guard Traits
		writes      bool
	)
	for i := op.NumSources(); i >= 0 && i < len(sources); i++ {
		sources[i] = constantValue(0)
	}
	for i := range operands {
		o := &operands[i]
		if o.Is(ir.Written) {
			writes = true
			continue
		}
		v := f.ValueOf(o)
		if o.Slot == ir.GuardSlot {
			guard = v.traits & (Varies | MayVary | Opaque)
			continue
		}
		if from |= v.traits & inherited; o.Slot >= 1 && int(o.Slot) <= len(sources) {
			sources[o.Slot-1] = v
		}
	}
	if !writes {
		return
	}
	from = f.resultTraits(at, from)
	for i := range operands {
		o := &operands[i]
		if !o.IsWrite() {
			continue
		}
		result := termValue(o.Def, Opaque)
		if !o.Is(ir.Partial|ir.Second) || op.Computes == isa.DoSetp && op.Combine == isa.NoAction || op.Action == isa.DoElect {
			result = f.result(at, o, &sources)
		}
		if result.traits |= from | computed; result.Term == anyTerm {
			result.Term = o.Def
		}
		if d := &f.Defs[o.Def]; d.Kind == ir.ByGuarded {
			if d.Link != ir.Undefined {
				result = f.join(result, f.values[d.Link], o.Def)
				result.traits |= guard
			} else {
				result.traits |= Unset
			}
		}
		f.values[o.Def] = result
	}
}

// resultTraits turns the traits of an instruction's sources into those of its results.
func (f *Facts) resultTraits(at ir.InstrID, sources Traits) Traits {
	op := f.Opcode(at)
	if op.Pure() {
		return sources
	}
	if !PassesOn(op) || op.Action == isa.DoWgmma && f.overwritesAccumulators(at) {
		sources &^= Unset
	}
	switch {
	case op.Action == isa.DoElect:
		return Varies | MayVary
	case op.Effects.Has(isa.Uniform):
		return sources &^ Varies // A warp agrees on it, and may be the whole block.
	case op.Action == isa.DoCall, ir.WaitsOnMbarrier(op):
		return MayVary
	case ir.IsLoad(op) && (op.Space == isa.Local || op.Space == isa.Generic || op.Space == isa.Param && !f.loadsKernelParameter(at)):
		return sources | MayVary // Each thread has its own stack.
	case op.Effects.Has(isa.Divergent):
		return sources | Varies | MayVary
	default:
		return sources
	}
}

func (f *Facts) overwritesAccumulators(wgmma ir.InstrID) bool {
	scale, ok := f.ConstantOf(f.Named(wgmma, "scaleD"))
	return ok && scale == 0
}

// PassesOn reports whether an instruction only computes registers from registers,
// so that a wrong source does no harm until a result is used.
func PassesOn(op *ir.Opcode) bool {
	const harmless = isa.CarryIn | isa.CarryOut | isa.Aligned | isa.Divergent
	return op.Effects&^harmless == 0 || op.Action == isa.DoShuffle || op.Action == isa.DoWgmma
}

// defaultPointerAlign is what .ptr means without .align. Compilers write that for pointers to bytes too.
const defaultPointerAlign = 4

func (f *Facts) result(at ir.InstrID, dest *ir.Operand, sources *[ir.MaxSources]Value) Value {
	op, a := f.Opcode(at), sources[0]
	unknown := Value{Term: dest.Def}
	switch {
	case op.Computes != isa.NoAction:
		return f.arithmetic(op, dest, sources)
	case op.Action == isa.DoToGeneric, op.Action == isa.DoFromGeneric:
		if a.IsConstant() {
			a = termValue(dest.Def, Opaque)
		}
		if a.Space != op.Space {
			a.Variable, a.traits = 0, a.traits&^Rounded
		}
		if a.Variable == 0 && a.Term == NoTerm {
			a.Term = dest.Def
		}
		if a.Space, a.traits = op.Space, a.traits&^IsGeneric; op.Action == isa.DoToGeneric {
			a.traits |= IsGeneric
		}
		return a
	case op.Action == isa.DoMapAddress && a.Space == isa.Shared:
		unknown.Space, unknown.traits = isa.Shared, a.traits&IsGeneric
	case op.Action == isa.DoElect && dest.Is(ir.Second), op.Action == isa.DoShuffle && isBroadcast(op, sources):
		return unknown
	case sources[0].IsExact() && f.loadsKernelParameter(at):
		if p, _ := sem.VariableOf(f.Variables[a.Variable].Symbol).Pointer(); p.Align > defaultPointerAlign {
			unknown.Zeros = zerosOf(p.Align)
		}
	}
	unknown.traits |= Opaque
	return unknown
}

// isBroadcast reports whether a shfl gives the whole warp the value of one fixed lane.
func isBroadcast(op *ir.Opcode, sources *[ir.MaxSources]Value) bool {
	return sources[1].IsConstant() && sources[2].IsConstant() && sources[2].Offset == ir.WarpSize-1 && op.Is(isa.ShufflesByLane)
}
