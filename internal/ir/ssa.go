package ir

import (
	"slices"
	"sync"
)

// Def is one write of a register, in static single assignment form.
type Def struct {
	Site     int32 // the instruction, or the block of a phi
	Register RegisterID
	// Link is the definition that stays if the instruction's guard is false.
	// For a phi it is the position in phiArgs of its arguments, one for each predecessor.
	Link DefID
	Kind DefKind
}

// DefKind says where a value comes from.
type DefKind uint8

// The kinds of definition.
const (
	notWritten DefKind = iota
	ByCaller           // a parameter, or a register at module scope
	ByInstruction
	ByGuarded // by an instruction with a guard
	ByPhi     // where paths with different writes join
)

// Undefined is what a register holds before its first write.
const Undefined DefID = 0

// Writer returns the instruction behind a definition, or None.
func (f *Func) Writer(def DefID) InstrID {
	if d := &f.Defs[def]; d.Kind == ByInstruction || d.Kind == ByGuarded {
		return InstrID(d.Site)
	}
	return None
}

// Destination returns the operand that an instruction's definition is written through.
func (f *Func) Destination(def DefID) *Operand {
	operands := f.Operands(f.Writer(def))
	return &operands[slices.IndexFunc(operands, func(o Operand) bool { return o.IsWrite() && o.Def == def })]
}

// DefiningBlock returns the block of a write or a phi, and otherwise the entry.
func (f *Func) DefiningBlock(def DefID) BlockID {
	switch d := &f.Defs[def]; d.Kind {
	case ByInstruction, ByGuarded:
		return f.BlockOf(InstrID(d.Site))
	case ByPhi:
		return BlockID(d.Site)
	default:
		return Entry
	}
}

// Arguments returns what a phi is when control comes from each predecessor of its block.
func (f *Func) Arguments(phi DefID) []DefID {
	d := &f.Defs[phi]
	return f.phiArgs[d.Link : int(d.Link)+len(f.Blocks[d.Site].Preds)]
}

// linking is memory that one function leaves to the next.
type linking struct {
	usages    []usage // by register
	current   []DefID // by register
	pairs     []Pair
	frontiers [][]BlockID
}

var linkings = sync.Pool{New: func() any { return new(linking) }}

// linkDefinitions gives every register operand its definition. It reports whether that worked.
func (f *Func) linkDefinitions() bool {
	f.Refill()
	l := linkings.Get().(*linking)
	defer linkings.Put(l)
	sites, writes := f.joinedWrites(l)
	f.Defs = append(emptied(f.Defs, 1+writes+len(f.inputs)+len(sites)), Def{})
	f.placePhis(sites, f.frontiers(l))
	if f.Exhausted() {
		return false
	}
	f.rename(l, writes)
	return !f.Exhausted()
}

// Pair packs two indices, so that sorting groups by the first.
type Pair uint64

// PairOf packs a and b.
func PairOf[A, B ~int32](a A, b B) Pair { return Pair(a)<<32 | Pair(uint32(b)) }

// Major returns the first index.
func (p Pair) Major() int32 { return int32(p >> 32) }

// Minor returns the second index.
func (p Pair) Minor() int32 { return int32(p) }

// usage is what [Func.joinedWrites] has seen of a register.
type usage struct {
	block   BlockID // of the latest write; the entry if there is none yet
	several bool    // blocks write it
	crosses bool    // it is read in a block before that writes it
	strays  bool    // such a read can come before the latest write
}

// joinedWrites returns the writes of the registers that need phis, and counts all writes.
// Most registers need none: they are written once, before every read.
func (f *Func) joinedWrites(l *linking) (sites []Pair, writes int) {
	l.usages, l.pairs = Cleared(l.usages, f.NumRegisters), emptied(l.pairs, len(f.instrs))
	usages, sites := l.usages, l.pairs
	for _, id := range f.Order {
		b := &f.Blocks[id]
		for at := b.First; at < b.Past; at++ {
			operands := f.Operands(at)
			guarded := len(operands) > 0 && operands[0].Slot == GuardSlot
			for i := range operands {
				if o := &operands[i]; o.IsRead() || guarded && o.IsWrite() {
					if u := &usages[o.id]; u.block != id {
						u.crosses = true
						u.strays = u.strays || u.block == Entry || !f.Dominates(u.block, id)
					}
				}
			}
			for i := range operands {
				if o := &operands[i]; o.IsWrite() {
					u := &usages[o.id]
					if u.block != id {
						u.several, u.block, sites = u.several || u.block != Entry, id, append(sites, PairOf(o.id, id))
					}
					writes++
				}
			}
		}
	}
	sites = slices.DeleteFunc(sites, func(site Pair) bool {
		u := &usages[site.Major()]
		return !u.strays && (!u.several || !u.crosses)
	})
	slices.Sort(sites)
	return sites, writes
}

// frontiers returns for each block those where its dominance ends.
func (f *Func) frontiers(l *linking) [][]BlockID {
	l.frontiers = Cleared(l.frontiers, len(f.Blocks))
	frontiers := l.frontiers
	for _, id := range f.Order {
		b := &f.Blocks[id]
		if len(b.Preds) < 2 || id == f.Exit {
			continue
		}
		for _, runner := range b.Preds {
			for ; runner != b.Dominator.Parent && f.Spend(1); runner = f.Blocks[runner].Dominator.Parent {
				if known := frontiers[runner]; len(known) > 0 && known[len(known)-1] == id {
					break
				}
				frontiers[runner] = append(frontiers[runner], id)
			}
		}
	}
	return frontiers
}

func (f *Func) placePhis(sites []Pair, frontiers [][]BlockID) {
	placed := slices.Repeat([]int32{None}, len(f.Blocks))
	var phis []Pair
	var pending []BlockID
	arguments := 0
	for _, write := range sites {
		register := write.Major()
		for pending = append(pending, BlockID(write.Minor())); len(pending) > 0; {
			frontier := frontiers[pending[len(pending)-1]]
			pending = pending[:len(pending)-1]
			for _, join := range frontier {
				if placed[join] != register {
					placed[join] = register
					phis, pending = append(phis, PairOf(join, register)), append(pending, join)
					arguments += len(f.Blocks[join].Preds)
					f.Spend(stepsPerPhi + len(f.Blocks[join].Preds))
				}
			}
			if !f.Spend(len(frontier)) {
				return
			}
		}
	}
	slices.Sort(phis)
	f.phiArgs = make([]DefID, 0, arguments)
	for _, phi := range phis {
		b := &f.Blocks[phi.Major()]
		if b.FirstPhi == Undefined {
			b.FirstPhi = DefID(len(f.Defs))
		}
		f.Defs = append(f.Defs, Def{phi.Major(), RegisterID(phi.Minor()), DefID(len(f.phiArgs)), ByPhi})
		f.phiArgs, b.PastPhi = f.phiArgs[:len(f.phiArgs)+len(b.Preds)], DefID(len(f.Defs))
	}
}

// stepsPerPhi makes the budget bound their memory too.
const stepsPerPhi = 8

// rename walks down the dominator tree with the current definition of each register.
func (f *Func) rename(l *linking, writes int) {
	type frame struct {
		block   BlockID
		history int
	}
	l.current, l.pairs = Cleared(l.current, f.NumRegisters), emptied(l.pairs, len(f.Defs)+writes)
	var (
		current = l.current
		history = l.pairs // each register with the definition that it had
		stack   []frame
	)
	define := func(def DefID) {
		register := f.Defs[def].Register
		history, current[register] = append(history, PairOf(register, current[register])), def
	}
	for _, register := range f.inputs {
		current[register] = DefID(len(f.Defs))
		f.Defs = append(f.Defs, Def{Register: register, Kind: ByCaller})
	}
	preorder := make([]BlockID, len(f.Order))
	for _, id := range f.Order {
		preorder[f.Blocks[id].Dominator.first] = id
	}
	for _, id := range preorder {
		b := &f.Blocks[id]
		for len(stack) > 0 && stack[len(stack)-1].block != b.Dominator.Parent {
			kept := stack[len(stack)-1].history
			for _, old := range slices.Backward(history[kept:]) {
				current[old.Major()] = DefID(old.Minor())
			}
			history, stack = history[:kept], stack[:len(stack)-1]
		}
		stack = append(stack, frame{id, len(history)})
		for phi := b.FirstPhi; phi < b.PastPhi; phi++ {
			define(phi)
		}
		for at := b.First; at < b.Past; at++ {
			for def := f.linkInstruction(at, current); int(def) < len(f.Defs); def++ {
				define(def)
			}
		}
		for _, succ := range b.Succs {
			if next := &f.Blocks[succ]; next.FirstPhi < next.PastPhi {
				edge := f.edgeIndex(id, succ)
				for phi := next.FirstPhi; phi < next.PastPhi; phi++ {
					f.Arguments(phi)[edge] = current[f.Defs[phi].Register]
				}
			}
		}
		if !f.Spend(int(b.Past - b.First)) {
			return
		}
	}
}

// linkInstruction returns the first of the definitions that it adds.
func (f *Func) linkInstruction(at InstrID, current []DefID) DefID {
	first, operands := DefID(len(f.Defs)), f.Operands(at)
	for i := range operands {
		switch o := &operands[i]; {
		case o.Kind != RegisterOperand:
		case !o.Is(Written):
			o.Def = current[o.id]
		default:
			d := Def{int32(at), o.Register(), Undefined, ByInstruction}
			if operands[0].Slot == GuardSlot {
				d.Kind, d.Link = ByGuarded, current[o.id]
			}
			o.Def, f.Defs = DefID(len(f.Defs)), append(f.Defs, d)
		}
	}
	return first
}

// edgeIndex returns the position of from among the predecessors of to.
func (f *Func) edgeIndex(from, to BlockID) int {
	i, _ := slices.BinarySearchFunc(f.Blocks[to].Preds, f.Blocks[from].Order, func(pred BlockID, order int32) int {
		return int(f.Blocks[pred].Order - order)
	})
	return i
}
