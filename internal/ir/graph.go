package ir

import (
	"slices"

	"github.com/ptx-lsp/ptx-lsp/internal/isa"
)

// Block is a run of instructions that is entered at its top and left at its
// end. The first and the last block are empty: they are the entry and the exit.
type Block struct {
	First, Past  InstrID
	Succs, Preds []BlockID // a fall-through is the last successor; preds are reachable
	Order        int32     // position in Func.Order, or None

	Dominator     TreeNode
	PostDominator TreeNode

	Loop      BlockID // the header of the innermost loop that holds it, or None
	OuterLoop BlockID // of a header: that of the loop around its own

	// Decided is the nearest dominator, or the block itself, that only one outcome of a branch leads to.
	Decided BlockID

	// Leader is the highest dominator in a loop around this block whose threads all come here.
	Leader BlockID

	FirstPhi, PastPhi DefID
}

// Entry is the empty block before the first instruction.
const Entry BlockID = 0

// Reachable reports whether a path from the entry leads to b.
func (b *Block) Reachable() bool { return b.Order != None }

// Last returns the last instruction of b.
func (b *Block) Last() InstrID { return b.Past - 1 }

// BlockOf returns the block that holds an instruction.
func (f *Func) BlockOf(at InstrID) BlockID { return f.instrs[at].block }

// LoopOf returns the header of the innermost loop that holds an instruction, or None.
func (f *Func) LoopOf(at InstrID) BlockID { return f.Blocks[f.BlockOf(at)].Loop }

// buildGraph reports whether the budget sufficed.
func (f *Func) buildGraph() bool {
	f.cutBlocks()
	f.linkBlocks()
	f.setOrder(reversePostorder(len(f.Blocks), Entry, func(id BlockID) []BlockID { return f.Blocks[id].Succs }))
	f.findDominators()
	if f.Exhausted() {
		return false
	}
	f.findLoops()
	f.keepLoopsTogether()
	for _, id := range f.Order[1:] {
		b := &f.Blocks[id]
		if b.Decided = id; !f.decides(id) {
			b.Decided = f.Blocks[b.Dominator.Parent].Decided
		}
		b.Leader = f.leaderOf(id)
	}
	f.HasGraph = !f.Exhausted()
	return f.HasGraph
}

func (f *Func) leaderOf(id BlockID) BlockID {
	above := f.Blocks[id].Dominator.Parent
	for f.LeavesLoop(above, id) && f.Spend(1) {
		above = f.Blocks[f.Blocks[above].Loop].Dominator.Parent
	}
	if f.Blocks[id].Loop == id || !f.PostDominates(id, above) {
		return id
	}
	return f.Blocks[above].Leader
}

// EndsBlock reports whether control can go elsewhere than to the next instruction.
func (f *Func) EndsBlock(at InstrID) bool {
	switch f.Action(at) {
	case isa.DoBranch, isa.DoIndexedBranch, isa.DoReturn, isa.DoExit, isa.DoTrap:
		return true
	case isa.DoCall:
		return f.noReturn[at]
	default:
		return false
	}
}

func (f *Func) cutBlocks() {
	starts := make([]bool, len(f.instrs)+1)
	starts[0] = true
	for _, target := range f.Labels {
		if target.Used && target.At != None {
			starts[target.At] = true
		}
	}
	count := 0
	for i := range f.instrs {
		if starts[i] {
			count++
		}
		starts[i+1] = starts[i+1] || f.EndsBlock(InstrID(i))
	}
	empty := Block{Order: None, Loop: None, OuterLoop: None, Decided: None}
	f.Blocks = slices.Grow(f.Blocks[:0], count+2)[:count+2]
	for id := range f.Blocks {
		f.Blocks[id] = empty
	}
	id := Entry
	for i := range f.instrs {
		if starts[i] {
			id++
			f.Blocks[id].First = InstrID(i)
		}
		f.instrs[i].block, f.Blocks[id].Past = id, InstrID(i+1)
	}
	f.Exit = id + 1
}

func (f *Func) linkBlocks() {
	edges := make([]BlockID, 0, 2*len(f.Blocks))
	linkedFrom := slices.Repeat([]BlockID{None}, len(f.Blocks))
	for id := range f.Exit {
		b, start := &f.Blocks[id], len(edges)
		link := func(to BlockID) {
			if linkedFrom[to] != id {
				linkedFrom[to], edges = id, append(edges, to)
			}
		}
		if id == Entry || !f.EndsBlock(b.Last()) {
			link(id + 1)
		} else {
			f.jumps(b.Last(), link)
			if f.Guard(b.Last()) != nil {
				link(id + 1)
			}
		}
		b.Succs = slices.Clip(edges[start:])
	}
}

// jumps links where an instruction that ends a block leads. A trap leads
// nowhere, so that a failed assertion does not count as a way round later code.
func (f *Func) jumps(at InstrID, link func(BlockID)) {
	toLabel := func(id int32) {
		if target := f.Labels[id].At; target != None {
			link(f.BlockOf(target))
		}
	}
	switch r := f.Action(at); r {
	case isa.DoReturn, isa.DoExit:
		link(f.Exit)
	case isa.DoBranch, isa.DoIndexedBranch:
		target := f.Operand(at, uint8(len(f.Opcode(at).Layout)-1))
		if target.Kind != LabelOperand || (r == isa.DoIndexedBranch) != (f.Labels[target.id].targets != nil) {
			f.Incomplete = true
			return
		}
		if r == isa.DoBranch {
			toLabel(target.id)
		}
		if targets := f.Labels[target.id].targets; f.Spend(len(targets)) {
			for _, id := range targets {
				toLabel(id)
			}
		}
	default:
	}
}

// setOrder numbers the reachable blocks, and gives them their predecessors in that order.
func (f *Func) setOrder(order []BlockID) {
	f.Order = order
	counts, total := make([]int, len(f.Blocks)), 0
	for i, id := range f.Order {
		f.Blocks[id].Order = int32(i)
		for _, succ := range f.Blocks[id].Succs {
			counts[succ]++
			total++
		}
	}
	edges := make([]BlockID, total)
	for id, count := range counts {
		f.Blocks[id].Preds, edges = edges[:0:count], edges[count:]
	}
	for _, id := range f.Order {
		for _, succ := range f.Blocks[id].Succs {
			f.Blocks[succ].Preds = append(f.Blocks[succ].Preds, id)
		}
	}
}

// reversePostorder puts a node's last successor first, which for blocks keeps close to the text.
func reversePostorder(size int, root BlockID, succs func(BlockID) []BlockID) []BlockID {
	type frame struct {
		id   BlockID
		next int32
	}
	order, seen := make([]BlockID, 0, size), make([]bool, size)
	seen[root] = true
	for stack := []frame{{id: root}}; len(stack) > 0; {
		top := &stack[len(stack)-1]
		rest := succs(top.id)[top.next:]
		if len(rest) == 0 {
			order, stack = append(order, top.id), stack[:len(stack)-1]
			continue
		}
		if top.next++; !seen[rest[0]] {
			seen[rest[0]], stack = true, append(stack, frame{id: rest[0]})
		}
	}
	slices.Reverse(order)
	return order
}

// soleEntry returns the one block that enters id from outside its own loop, or none.
func (f *Func) soleEntry(id BlockID) BlockID {
	preds := f.Blocks[id].Preds // in order, so those that come back are last
	if len(preds) == 0 {
		return None
	}
	for _, pred := range preds[1:] {
		if !f.Dominates(id, pred) {
			return None
		}
	}
	return preds[0]
}

func (f *Func) decides(id BlockID) bool {
	from := f.soleEntry(id)
	if from == None {
		return false
	}
	_, ok := f.EdgeCondition(from, id)
	return ok
}

// Precedes reports whether a comes before b in the order of the graph.
func (f *Func) Precedes(a, b InstrID) bool {
	if first, second := f.BlockOf(a), f.BlockOf(b); first != second {
		return f.Blocks[first].Order < f.Blocks[second].Order
	}
	return a < b
}

// Decision returns the operand that chooses among the successors of a block, or nil.
func (f *Func) Decision(id BlockID) *Operand {
	switch b := &f.Blocks[id]; {
	case len(b.Succs) < 2:
		return nil
	case f.Action(b.Last()) == isa.DoIndexedBranch:
		return f.Operand(b.Last(), 0)
	default:
		return f.Guard(b.Last())
	}
}
