package ir

import "slices"

// TreeNode places a block in a tree of dominators. Its descendants are numbered from first up to past.
type TreeNode struct {
	Parent      BlockID
	first, past int32
}

func (n TreeNode) holds(other TreeNode) bool {
	return n.first <= other.first && other.first < n.past && other.past > 0
}

// Dominates reports whether every path from the entry to b passes a.
func (f *Func) Dominates(a, b BlockID) bool {
	return f.Blocks[a].Dominator.holds(f.Blocks[b].Dominator)
}

// PostDominates reports whether every path from b to the exit passes a, and there is one.
func (f *Func) PostDominates(a, b BlockID) bool {
	return f.Blocks[a].PostDominator.holds(f.Blocks[b].PostDominator)
}

// AlwaysBefore reports whether every path to instruction b passes a.
func (f *Func) AlwaysBefore(a, b InstrID) bool {
	if first, second := f.BlockOf(a), f.BlockOf(b); first != second {
		return f.Dominates(first, second)
	}
	return a < b
}

func (f *Func) findDominators() {
	preds := func(id BlockID) []BlockID { return f.Blocks[id].Preds }
	succs := func(id BlockID) []BlockID { return f.Blocks[id].Succs }
	forward := f.dominatorTree(f.Order, preds)
	backward := f.dominatorTree(reversePostorder(len(f.Blocks), f.Exit, preds), succs)
	for id := range f.Blocks {
		f.Blocks[id].Dominator, f.Blocks[id].PostDominator = forward[id], backward[id]
	}
}

// dominatorTree is the iterative algorithm of Cooper, Harvey and Kennedy, over positions in order.
func (f *Func) dominatorTree(order []BlockID, preds func(BlockID) []BlockID) []TreeNode {
	position := slices.Repeat([]int32{None}, len(f.Blocks))
	for i, id := range order {
		position[id] = int32(i)
	}
	parents := slices.Repeat([]int32{None}, len(order))
	parents[0] = 0
	for changed := true; changed && !f.Exhausted(); {
		changed = false
		for i := 1; i < len(order) && f.Spend(1); i++ {
			parent := int32(None)
			// Latest first: a thousand early exits to one block then climb the tree once in all.
			for _, pred := range slices.Backward(preds(order[i])) {
				if p := position[pred]; p != None && parents[p] != None {
					parent = f.commonAncestor(parents, parent, p)
				}
			}
			changed, parents[i] = changed || parents[i] != parent, parent
		}
	}
	nodes := slices.Repeat([]TreeNode{{Parent: None}}, len(f.Blocks))
	if !f.Exhausted() {
		numberTree(nodes, order, parents)
	}
	return nodes
}

func (f *Func) commonAncestor(parents []int32, a, b int32) int32 {
	for a != None && a != b && f.Spend(1) {
		if a > b {
			a = parents[a]
		} else {
			b = parents[b]
		}
	}
	return b
}

// numberTree numbers in preorder. A parent comes before its children in order.
func numberTree(nodes []TreeNode, order []BlockID, parents []int32) {
	sizes := slices.Repeat([]int32{1}, len(order))
	for i := len(order) - 1; i > 0; i-- {
		sizes[parents[i]] += sizes[i]
	}
	nodes[order[0]].past = 1
	for i := 1; i < len(order); i++ {
		parent := &nodes[order[parents[i]]]
		nodes[order[i]] = TreeNode{order[parents[i]], parent.past, parent.past + 1}
		parent.past += sizes[i]
	}
}
