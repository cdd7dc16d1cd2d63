package flow

import (
	"slices"

	"github.com/ptx-lsp/ptx-lsp/internal/isa"
)

// pressure counts live registers: 32-bit units, and predicates apart from them.
type pressure struct{ registers, predicates int }

func (p pressure) plus(other pressure, times int) pressure {
	return pressure{p.registers + times*other.registers, p.predicates + times*other.predicates}
}

func (p pressure) atLeast(other pressure) pressure {
	return pressure{max(p.registers, other.registers), max(p.predicates, other.predicates)}
}

// blockPressure is what is live at the top of a block, and at most within it.
type blockPressure struct{ onEntry, peak pressure }

// liveness returns the pressure in each block, or nil if the budget does not suffice.
// It follows definitions, not registers, so that a register that is written
// under a guard alone is not live all the way back to the entry.
func (f *function) liveness() []blockPressure {
	f.refill()
	weights := f.weights()
	liveOut := f.liveOut()
	result := make([]blockPressure, len(f.blocks))
	liveIn := make([]blockID, len(f.defs)) // the block in whose scan the definition is live; never the entry
	for _, id := range f.order[1:] {
		var now pressure
		keep := func(def defID) {
			if def != undefined && liveIn[def] != id {
				liveIn[def], now = id, now.plus(weights[f.defs[def].register], 1)
			}
		}
		for _, def := range liveOut[id] {
			keep(def)
		}
		b, peak := &f.blocks[id], now
		for at := b.last(); at >= b.first; at-- {
			operands := f.operands(at)
			for _, o := range operands {
				if o.isWrite() && liveIn[o.def] == id {
					liveIn[o.def], now = entry, now.plus(weights[o.id], -1)
				}
			}
			for i := range operands {
				keep(f.needs(&operands[i]))
			}
			peak = peak.atLeast(now)
		}
		result[id] = blockPressure{now, peak}
		f.spend(int(b.past - b.first))
	}
	if f.exhausted() {
		return nil
	}
	return result
}

// needs returns the definition that an operand keeps alive: the one it reads, or may leave in place.
func (f *function) needs(o *operand) defID {
	switch {
	case o.kind != registerOperand:
		return undefined
	case o.is(written):
		return f.defs[o.def].link
	default:
		return o.def
	}
}

func (f *function) weights() []pressure {
	weights := make([]pressure, f.numRegisters)
	past := registerID(f.numRegisters)
	for _, run := range slices.Backward(f.registers) {
		var weight pressure
		if t, _ := isa.ParseType(run.symbol.Type()); t == isa.Pred {
			weight.predicates = 1
		} else if run.symbol.Space() == ".reg" {
			weight.registers = (t.Bits()*run.symbol.Vector() + 31) / 32
		}
		for ; past > run.first; past-- {
			weights[past-1] = weight
		}
	}
	return weights
}

// liveOut walks back from the uses of each definition to its block.
func (f *function) liveOut() [][]defID {
	liveOut := make([][]defID, len(f.blocks))
	isOut := make([]defID, len(f.blocks))
	var pending []blockID
	for _, use := range f.usesAcrossBlocks() {
		def := defID(use.major())
		home := f.definingBlock(def)
		for pending = append(pending[:0], blockID(use.minor())); len(pending) > 0 && f.spend(1); {
			id := pending[len(pending)-1]
			if pending = pending[:len(pending)-1]; isOut[id] == def {
				continue
			}
			isOut[id], liveOut[id] = def, append(liveOut[id], def)
			if id != home {
				pending = append(pending, f.blocks[id].preds...)
			}
		}
	}
	return liveOut
}

// usesAcrossBlocks pairs definitions with blocks at whose end a successor needs them, by definition.
func (f *function) usesAcrossBlocks() []site {
	var uses []site
	var phis []defID
	lastUse := make([]blockID, len(f.defs))
	isNeeded := make([]bool, len(f.defs))
	need := func(def defID) {
		if f.defs[def].kind == byPhi && !isNeeded[def] {
			isNeeded[def], phis = true, append(phis, def)
		}
	}
	for _, id := range f.order {
		b := &f.blocks[id]
		for at := b.first; at < b.past; at++ {
			for _, o := range f.operands(at) {
				def := f.needs(&o)
				if need(def); def == undefined || lastUse[def] == id || f.definingBlock(def) == id || !f.spend(len(b.preds)) {
					continue
				}
				lastUse[def] = id
				for _, pred := range b.preds {
					uses = append(uses, siteOf(def, pred))
				}
			}
		}
	}
	for ; len(phis) > 0; phis = phis[1:] {
		for edge, pred := range f.blocks[f.definingBlock(phis[0])].preds {
			if argument := f.arguments(phis[0])[edge]; argument != undefined {
				need(argument)
				uses = append(uses, siteOf(argument, pred))
			}
		}
	}
	slices.Sort(uses)
	return uses
}
