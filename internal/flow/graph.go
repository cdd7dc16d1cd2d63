package flow

import (
	"slices"

	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// block is a run of instructions that is entered at its top and left at its
// end. The first and the last block are empty: they are the entry and the exit.
type block struct {
	first, past  instrID
	succs, preds []blockID // a fall-through is the last successor; preds are reachable
	order        int32     // position in function.order, or none

	dominator     treeNode
	postDominator treeNode

	loop      blockID // the header of the innermost loop that holds it, or none
	outerLoop blockID // of a header: that of the loop around its own

	// decided is the nearest dominator, or the block itself, that only one outcome of a branch leads to.
	decided blockID

	// leader is the highest dominator in a loop around this block whose threads all come here.
	leader blockID

	firstPhi, pastPhi defID
}

const entry blockID = 0

func (b *block) reachable() bool { return b.order != none }
func (b *block) last() instrID   { return b.past - 1 }

// buildGraph reports whether the budget sufficed.
func (f *function) buildGraph() bool {
	f.cutBlocks()
	f.linkBlocks()
	f.setOrder(reversePostorder(len(f.blocks), entry, func(id blockID) []blockID { return f.blocks[id].succs }))
	f.findDominators()
	if f.exhausted() {
		return false
	}
	f.findLoops()
	f.keepLoopsTogether()
	for _, id := range f.order[1:] {
		b := &f.blocks[id]
		if b.decided = id; !f.decides(id) {
			b.decided = f.blocks[b.dominator.parent].decided
		}
		b.leader = f.leaderOf(id)
	}
	f.hasGraph = !f.exhausted()
	return f.hasGraph
}

func (f *function) leaderOf(id blockID) blockID {
	above := f.blocks[id].dominator.parent
	for f.leavesLoop(above, id) && f.spend(1) {
		above = f.blocks[f.blocks[above].loop].dominator.parent
	}
	if f.blocks[id].loop == id || !f.postDominates(id, above) {
		return id
	}
	return f.blocks[above].leader
}

func (f *function) endsBlock(at instrID) bool {
	switch f.role(at) {
	case branch, indexedBranch, leave, exitThread, trap:
		return true
	case call:
		return f.neverReturns(at)
	default:
		return false
	}
}

// callee returns the name that a call calls.
func (f *function) callee(at instrID) syntax.Node { return f.statement(at).Child(syntax.Name) }

func (f *function) neverReturns(at instrID) bool {
	name := f.callee(at)
	symbol, ok := f.ix.Resolve(name.Text(), name.Span().Start)
	return ok && symbol.Declaration().Attribute(".noreturn").Exists()
}

func (f *function) cutBlocks() {
	starts := make([]bool, len(f.instructions)+1)
	starts[0] = true
	for _, target := range f.labels {
		if target.used && target.at != none {
			starts[target.at] = true
		}
	}
	count := 0
	for i := range f.instructions {
		if starts[i] {
			count++
		}
		starts[i+1] = starts[i+1] || f.endsBlock(instrID(i))
	}
	empty := block{order: none, loop: none, outerLoop: none, decided: none}
	f.blocks = slices.Repeat([]block{empty}, count+2)
	id := entry
	for i := range f.instructions {
		if starts[i] {
			id++
			f.blocks[id].first = instrID(i)
		}
		f.instructions[i].block, f.blocks[id].past = id, instrID(i+1)
	}
	f.exit = id + 1
}

func (f *function) linkBlocks() {
	edges := make([]blockID, 0, 2*len(f.blocks))
	linkedFrom := slices.Repeat([]blockID{none}, len(f.blocks))
	for id := range f.exit {
		b, start := &f.blocks[id], len(edges)
		link := func(to blockID) {
			if linkedFrom[to] != id {
				linkedFrom[to], edges = id, append(edges, to)
			}
		}
		if id == entry || !f.endsBlock(b.last()) {
			link(id + 1)
		} else {
			f.jumps(b.last(), link)
			if f.guard(b.last()) != nil {
				link(id + 1)
			}
		}
		b.succs = slices.Clip(edges[start:])
	}
}

// jumps links where an instruction that ends a block leads. A trap leads
// nowhere, so that a failed assertion does not count as a way round later code.
func (f *function) jumps(at instrID, link func(blockID)) {
	toLabel := func(id int32) {
		if target := f.labels[id].at; target != none {
			link(f.blockOf(target))
		}
	}
	switch r := f.role(at); r {
	case leave, exitThread:
		link(f.exit)
	case branch, indexedBranch:
		target := f.operand(at, uint8(len(f.opcode(at).layout)-1))
		if target.kind != labelOperand || (r == indexedBranch) != (f.labels[target.id].targets != nil) {
			f.incomplete = true
			return
		}
		if r == branch {
			toLabel(target.id)
		}
		if targets := f.labels[target.id].targets; f.spend(len(targets)) {
			for _, id := range targets {
				toLabel(id)
			}
		}
	default:
	}
}

// setOrder numbers the reachable blocks, and gives them their predecessors in that order.
func (f *function) setOrder(order []blockID) {
	f.order = order
	counts, total := make([]int, len(f.blocks)), 0
	for i, id := range f.order {
		f.blocks[id].order = int32(i)
		for _, succ := range f.blocks[id].succs {
			counts[succ]++
			total++
		}
	}
	edges := make([]blockID, total)
	for id, count := range counts {
		f.blocks[id].preds, edges = edges[:0:count], edges[count:]
	}
	for _, id := range f.order {
		for _, succ := range f.blocks[id].succs {
			f.blocks[succ].preds = append(f.blocks[succ].preds, id)
		}
	}
}

// reversePostorder puts a node's last successor first, which for blocks keeps close to the text.
func reversePostorder(size int, root blockID, succs func(blockID) []blockID) []blockID {
	type frame struct {
		id   blockID
		next int32
	}
	order, seen := make([]blockID, 0, size), make([]bool, size)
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
func (f *function) soleEntry(id blockID) blockID {
	preds := f.blocks[id].preds // in order, so those that come back are last
	if len(preds) == 0 {
		return none
	}
	for _, pred := range preds[1:] {
		if !f.dominates(id, pred) {
			return none
		}
	}
	return preds[0]
}

func (f *function) decides(id blockID) bool {
	from := f.soleEntry(id)
	if from == none {
		return false
	}
	_, ok := f.edgeCondition(from, id)
	return ok
}

// precedes reports whether a comes before b in the order of the graph.
func (f *function) precedes(a, b instrID) bool {
	if first, second := f.blockOf(a), f.blockOf(b); first != second {
		return f.blocks[first].order < f.blocks[second].order
	}
	return a < b
}
