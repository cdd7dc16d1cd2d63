package facts

import (
	"slices"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/ir"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
)

// Pressure counts live registers: 32-bit units, and predicates apart from them.
type Pressure struct{ Registers, Predicates int }

func (p Pressure) plus(other Pressure, times int) Pressure {
	return Pressure{p.Registers + times*other.Registers, p.Predicates + times*other.Predicates}
}

// AtLeast returns the greater of each count.
func (p Pressure) AtLeast(other Pressure) Pressure {
	return Pressure{max(p.Registers, other.Registers), max(p.Predicates, other.Predicates)}
}

// BlockPressure is what is live at the top of a block, and at most within it.
type BlockPressure struct{ OnEntry, Peak Pressure }

// Liveness returns the pressure in each block, or nil if the budget does not suffice.
// It follows definitions, not registers, so that a register that is written
// under a guard alone is not live all the way back to the entry.
func (f *Facts) Liveness() []BlockPressure {
	f.Refill()
	weights := f.weights()
	liveOut := f.liveOut()
	result := make([]BlockPressure, len(f.Blocks))
	liveIn := make([]ir.BlockID, len(f.Defs)) // the block in whose scan the definition is live; never the entry
	for _, id := range f.Order[1:] {
		var now Pressure
		keep := func(def ir.DefID) {
			if def != ir.Undefined && liveIn[def] != id {
				liveIn[def], now = id, now.plus(weights[f.Defs[def].Register], 1)
			}
		}
		for _, def := range liveOut[id] {
			keep(def)
		}
		b, peak := &f.Blocks[id], now
		for at := b.Last(); at >= b.First; at-- {
			operands := f.Operands(at)
			for _, o := range operands {
				if o.IsWrite() && liveIn[o.Def] == id {
					liveIn[o.Def], now = ir.Entry, now.plus(weights[o.Register()], -1)
				}
			}
			for i := range operands {
				keep(f.needs(&operands[i]))
			}
			peak = peak.AtLeast(now)
		}
		result[id] = BlockPressure{now, peak}
		f.Spend(int(b.Past - b.First))
	}
	if f.Exhausted() {
		return nil
	}
	return result
}

// needs returns the definition that an operand keeps alive: the one it reads, or may leave in place.
func (f *Facts) needs(o *ir.Operand) ir.DefID {
	switch {
	case o.Kind != ir.RegisterOperand:
		return ir.Undefined
	case o.Is(ir.Written):
		return f.Defs[o.Def].Link
	default:
		return o.Def
	}
}

// weightOf returns what a register counts for. The stand-in for a return parameter is no register.
func weightOf(symbol index.Symbol) Pressure {
	switch t, _ := isa.ParseType(symbol.Type()); {
	case t == isa.Pred:
		return Pressure{Predicates: 1}
	case symbol.Space() == ".reg":
		return Pressure{Registers: (t.Bits()*symbol.Vector() + 31) / 32}
	default:
		return Pressure{}
	}
}

func (f *Facts) weights() []Pressure {
	weights := make([]Pressure, f.NumRegisters)
	var symbol index.Symbol
	var weight Pressure
	for register := range weights {
		if next := f.RegisterSymbol(ir.RegisterID(register)); next != symbol {
			symbol, weight = next, weightOf(next)
		}
		weights[register] = weight
	}
	return weights
}

// liveOut walks back from the uses of each definition to its block.
func (f *Facts) liveOut() [][]ir.DefID {
	liveOut := make([][]ir.DefID, len(f.Blocks))
	isOut := make([]ir.DefID, len(f.Blocks))
	var pending []ir.BlockID
	for _, use := range f.usesAcrossBlocks() {
		def := ir.DefID(use.Major())
		home := f.DefiningBlock(def)
		for pending = append(pending[:0], ir.BlockID(use.Minor())); len(pending) > 0 && f.Spend(1); {
			id := pending[len(pending)-1]
			if pending = pending[:len(pending)-1]; isOut[id] == def {
				continue
			}
			isOut[id], liveOut[id] = def, append(liveOut[id], def)
			if id != home {
				pending = append(pending, f.Blocks[id].Preds...)
			}
		}
	}
	return liveOut
}

// usesAcrossBlocks pairs definitions with blocks at whose end a successor needs them, by definition.
func (f *Facts) usesAcrossBlocks() []ir.Pair {
	var uses []ir.Pair
	var phis []ir.DefID
	lastUse := make([]ir.BlockID, len(f.Defs))
	isNeeded := make([]bool, len(f.Defs))
	need := func(def ir.DefID) {
		if f.Defs[def].Kind == ir.ByPhi && !isNeeded[def] {
			isNeeded[def], phis = true, append(phis, def)
		}
	}
	for _, id := range f.Order {
		b := &f.Blocks[id]
		for at := b.First; at < b.Past; at++ {
			for _, o := range f.Operands(at) {
				def := f.needs(&o)
				if need(def); def == ir.Undefined || lastUse[def] == id || f.DefiningBlock(def) == id || !f.Spend(len(b.Preds)) {
					continue
				}
				lastUse[def] = id
				for _, pred := range b.Preds {
					uses = append(uses, ir.PairOf(def, pred))
				}
			}
		}
	}
	for ; len(phis) > 0; phis = phis[1:] {
		for edge, pred := range f.Blocks[f.DefiningBlock(phis[0])].Preds {
			if argument := f.Arguments(phis[0])[edge]; argument != ir.Undefined {
				need(argument)
				uses = append(uses, ir.PairOf(argument, pred))
			}
		}
	}
	slices.Sort(uses)
	return uses
}
