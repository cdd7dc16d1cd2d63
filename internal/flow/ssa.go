package flow

import "slices"

// definition is one write of a register, in static single assignment form.
type definition struct {
	at       int32 // the instruction, or the block of a phi
	register registerID
	// link is the definition that stays if the instruction's guard is false.
	// For a phi it is the position in phiArgs of its arguments, one for each predecessor.
	link defID
	kind definitionKind
}

type definitionKind uint8

const (
	notWritten definitionKind = iota
	byCaller
	byInstruction
	byGuarded
	byPhi // where paths with different writes join
)

// undefined is what a register holds before its first write.
const undefined defID = 0

// writer returns the instruction behind a definition, or none.
func (f *function) writer(def defID) instrID {
	if d := &f.defs[def]; d.kind == byInstruction || d.kind == byGuarded {
		return instrID(d.at)
	}
	return none
}

// destination returns the operand that an instruction's definition is written through.
func (f *function) destination(def defID) *operand {
	operands := f.operands(f.writer(def))
	return &operands[slices.IndexFunc(operands, func(o operand) bool { return o.isWrite() && o.def == def })]
}

func (f *function) definingBlock(def defID) blockID {
	switch d := &f.defs[def]; d.kind {
	case byInstruction, byGuarded:
		return f.blockOf(instrID(d.at))
	case byPhi:
		return blockID(d.at)
	default:
		return entry
	}
}

func (f *function) arguments(phi defID) []defID {
	d := &f.defs[phi]
	return f.phiArgs[d.link : int(d.link)+len(f.blocks[d.at].preds)]
}

// linkDefinitions gives every register operand its definition. It reports whether that worked.
func (f *function) linkDefinitions() bool {
	f.refill()
	sites, writes := f.joinedWrites()
	f.defs = append(slices.Grow(f.defs[:0], 1+writes+len(f.inputs)+len(sites)), definition{})
	f.placePhis(sites)
	if f.exhausted() {
		return false
	}
	f.rename()
	return !f.exhausted()
}

// site packs a register and a block so that sorting groups by the first.
type site uint64

func siteOf[A, B ~int32](a A, b B) site { return site(a)<<32 | site(uint32(b)) }
func (s site) major() int32             { return int32(s >> 32) }
func (s site) minor() int32             { return int32(s) }

// joinedWrites returns the writes of the registers that need phis, and counts all writes.
// Most registers need none: they are written once, before every read.
func (f *function) joinedWrites() (sites []site, writes int) {
	type usage struct {
		block   blockID // of the latest write; the entry if there is none yet
		several bool    // blocks write it
		crosses bool    // it is read in a block before that writes it
		strays  bool    // such a read can come before the latest write
	}
	usages := make([]usage, f.numRegisters)
	for _, id := range f.order {
		b := &f.blocks[id]
		for at := b.first; at < b.past; at++ {
			operands := f.operands(at)
			guarded := len(operands) > 0 && operands[0].slot == guardSlot
			for i := range operands {
				if o := &operands[i]; o.isRead() || guarded && o.isWrite() {
					if u := &usages[o.id]; u.block != id {
						u.crosses = true
						u.strays = u.strays || u.block == entry || !f.dominates(u.block, id)
					}
				}
			}
			for i := range operands {
				if o := &operands[i]; o.isWrite() {
					u := &usages[o.id]
					u.several, u.block = u.several || u.block != entry && u.block != id, id
					writes++
				}
			}
		}
	}
	for _, id := range f.order {
		b := &f.blocks[id]
		for at := b.first; at < b.past; at++ {
			for _, o := range f.operands(at) {
				if o.isWrite() && (usages[o.id].strays || usages[o.id].several && usages[o.id].crosses) {
					sites = append(sites, siteOf(o.id, id))
				}
			}
		}
	}
	slices.Sort(sites)
	return slices.Compact(sites), writes
}

// frontiers returns for each block those where its dominance ends.
func (f *function) frontiers() [][]blockID {
	frontiers := make([][]blockID, len(f.blocks))
	for _, id := range f.order {
		b := &f.blocks[id]
		if len(b.preds) < 2 || id == f.exit {
			continue
		}
		for _, runner := range b.preds {
			for ; runner != b.dominator.parent && f.spend(1); runner = f.blocks[runner].dominator.parent {
				if known := frontiers[runner]; len(known) > 0 && known[len(known)-1] == id {
					break
				}
				frontiers[runner] = append(frontiers[runner], id)
			}
		}
	}
	return frontiers
}

func (f *function) placePhis(sites []site) {
	frontiers := f.frontiers()
	placed := slices.Repeat([]int32{none}, len(f.blocks))
	var phis []site
	var pending []blockID
	arguments := 0
	for _, write := range sites {
		register := write.major()
		for pending = append(pending, blockID(write.minor())); len(pending) > 0; {
			frontier := frontiers[pending[len(pending)-1]]
			pending = pending[:len(pending)-1]
			for _, join := range frontier {
				if placed[join] != register {
					placed[join] = register
					phis, pending = append(phis, siteOf(join, register)), append(pending, join)
					arguments += len(f.blocks[join].preds)
					f.spend(stepsPerPhi + len(f.blocks[join].preds))
				}
			}
			if !f.spend(len(frontier)) {
				return
			}
		}
	}
	slices.Sort(phis)
	f.phiArgs = make([]defID, 0, arguments)
	for _, phi := range phis {
		b := &f.blocks[phi.major()]
		if b.firstPhi == undefined {
			b.firstPhi = defID(len(f.defs))
		}
		f.defs = append(f.defs, definition{phi.major(), registerID(phi.minor()), defID(len(f.phiArgs)), byPhi})
		f.phiArgs, b.pastPhi = f.phiArgs[:len(f.phiArgs)+len(b.preds)], defID(len(f.defs))
	}
}

// stepsPerPhi makes the budget bound their memory too.
const stepsPerPhi = 8

// rename walks down the dominator tree with the current definition of each register.
func (f *function) rename() {
	type shadowed struct {
		register registerID
		def      defID
	}
	type frame struct {
		block   blockID
		history int
	}
	var (
		current = make([]defID, f.numRegisters)
		history = make([]shadowed, 0, cap(f.defs))
		stack   []frame
	)
	define := func(def defID) {
		register := f.defs[def].register
		history, current[register] = append(history, shadowed{register, current[register]}), def
	}
	for _, register := range f.inputs {
		current[register] = defID(len(f.defs))
		f.defs = append(f.defs, definition{register: register, kind: byCaller})
	}
	preorder := make([]blockID, len(f.order))
	for _, id := range f.order {
		preorder[f.blocks[id].dominator.first] = id
	}
	for _, id := range preorder {
		b := &f.blocks[id]
		for len(stack) > 0 && stack[len(stack)-1].block != b.dominator.parent {
			kept := stack[len(stack)-1].history
			for _, old := range slices.Backward(history[kept:]) {
				current[old.register] = old.def
			}
			history, stack = history[:kept], stack[:len(stack)-1]
		}
		stack = append(stack, frame{id, len(history)})
		for phi := b.firstPhi; phi < b.pastPhi; phi++ {
			define(phi)
		}
		for at := b.first; at < b.past; at++ {
			for def := f.linkInstruction(at, current); int(def) < len(f.defs); def++ {
				define(def)
			}
		}
		for _, succ := range b.succs {
			if next := &f.blocks[succ]; next.firstPhi < next.pastPhi {
				edge := f.edgeIndex(id, succ)
				for phi := next.firstPhi; phi < next.pastPhi; phi++ {
					f.arguments(phi)[edge] = current[f.defs[phi].register]
				}
			}
		}
		if !f.spend(int(b.past - b.first)) {
			return
		}
	}
}

// linkInstruction returns the first of the definitions that it adds.
func (f *function) linkInstruction(at instrID, current []defID) defID {
	first, operands := defID(len(f.defs)), f.operands(at)
	for i := range operands {
		switch o := &operands[i]; {
		case o.kind != registerOperand:
		case !o.is(written):
			o.def = current[o.id]
		default:
			d := definition{int32(at), o.register(), undefined, byInstruction}
			if operands[0].slot == guardSlot {
				d.kind, d.link = byGuarded, current[o.id]
			}
			o.def, f.defs = defID(len(f.defs)), append(f.defs, d)
		}
	}
	return first
}

// edgeIndex returns the position of from among the predecessors of to.
func (f *function) edgeIndex(from, to blockID) int {
	i, _ := slices.BinarySearchFunc(f.blocks[to].preds, f.blocks[from].order, func(pred blockID, order int32) int {
		return int(f.blocks[pred].order - order)
	})
	return i
}
