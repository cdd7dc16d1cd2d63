package flow

import "slices"

// treeNode places a block in a tree of dominators. Its descendants are numbered from first up to past.
type treeNode struct {
	parent      blockID
	first, past int32
}

func (n treeNode) holds(other treeNode) bool {
	return n.first <= other.first && other.first < n.past && other.past > 0
}

// dominates reports whether every path from the entry to b passes a.
func (f *function) dominates(a, b blockID) bool {
	return f.blocks[a].dominator.holds(f.blocks[b].dominator)
}

// postDominates reports whether every path from b to the exit passes a, and there is one.
func (f *function) postDominates(a, b blockID) bool {
	return f.blocks[a].postDominator.holds(f.blocks[b].postDominator)
}

// alwaysBefore reports whether every path to instruction b passes a.
func (f *function) alwaysBefore(a, b instrID) bool {
	if first, second := f.blockOf(a), f.blockOf(b); first != second {
		return f.dominates(first, second)
	}
	return a < b
}

func (f *function) findDominators() {
	preds := func(id blockID) []blockID { return f.blocks[id].preds }
	succs := func(id blockID) []blockID { return f.blocks[id].succs }
	forward := f.dominatorTree(f.order, preds)
	backward := f.dominatorTree(reversePostorder(len(f.blocks), f.exit, preds), succs)
	for id := range f.blocks {
		f.blocks[id].dominator, f.blocks[id].postDominator = forward[id], backward[id]
	}
}

// dominatorTree is the iterative algorithm of Cooper, Harvey and Kennedy, over positions in order.
func (f *function) dominatorTree(order []blockID, preds func(blockID) []blockID) []treeNode {
	position := slices.Repeat([]int32{none}, len(f.blocks))
	for i, id := range order {
		position[id] = int32(i)
	}
	parents := slices.Repeat([]int32{none}, len(order))
	parents[0] = 0
	for changed := true; changed && !f.exhausted(); {
		changed = false
		for i := 1; i < len(order) && f.spend(1); i++ {
			parent := int32(none)
			// Latest first: a thousand early exits to one block then climb the tree once in all.
			for _, pred := range slices.Backward(preds(order[i])) {
				if p := position[pred]; p != none && parents[p] != none {
					parent = f.commonAncestor(parents, parent, p)
				}
			}
			changed, parents[i] = changed || parents[i] != parent, parent
		}
	}
	nodes := slices.Repeat([]treeNode{{parent: none}}, len(f.blocks))
	if !f.exhausted() {
		numberTree(nodes, order, parents)
	}
	return nodes
}

func (f *function) commonAncestor(parents []int32, a, b int32) int32 {
	for a != none && a != b && f.spend(1) {
		if a > b {
			a = parents[a]
		} else {
			b = parents[b]
		}
	}
	return b
}

// numberTree numbers in preorder. A parent comes before its children in order.
func numberTree(nodes []treeNode, order []blockID, parents []int32) {
	sizes := slices.Repeat([]int32{1}, len(order))
	for i := len(order) - 1; i > 0; i-- {
		sizes[parents[i]] += sizes[i]
	}
	nodes[order[0]].past = 1
	for i := 1; i < len(order); i++ {
		parent := &nodes[order[parents[i]]]
		nodes[order[i]] = treeNode{order[parents[i]], parent.past, parent.past + 1}
		parent.past += sizes[i]
	}
}
