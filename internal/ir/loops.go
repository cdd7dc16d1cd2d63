package ir

import "slices"

// GoesBack reports whether an edge closes a cycle.
func (f *Func) GoesBack(from, to BlockID) bool { return f.Blocks[to].Order <= f.Blocks[from].Order }

// findLoops finds the natural loops, inner ones first. A cycle with two entries is not one.
func (f *Func) findLoops() {
	var pending []BlockID
	for _, header := range slices.Backward(f.Order) {
		for _, pred := range f.Blocks[header].Preds {
			if f.Dominates(header, pred) {
				f.Blocks[header].Loop = header
				pending = append(pending, pred)
			}
		}
		for len(pending) > 0 && f.Spend(1) {
			id := pending[len(pending)-1]
			pending = pending[:len(pending)-1]
			if f.Blocks[id].Loop == None {
				f.Blocks[id].Loop = header
			} else if id = f.outermostLoop(id); id != header {
				f.Blocks[id].OuterLoop = header
			} else {
				continue
			}
			pending = append(pending, f.Blocks[id].Preds...)
		}
	}
}

func (f *Func) outermostLoop(id BlockID) BlockID {
	loop := f.Blocks[id].Loop
	for f.Blocks[loop].OuterLoop != None && f.Spend(1) {
		loop = f.Blocks[loop].OuterLoop
	}
	return loop
}

// InLoop reports whether a block is in the loop with that header. Every block is in loop none.
func (f *Func) InLoop(id, header BlockID) bool {
	if header == None {
		return true
	}
	loop := f.Blocks[id].Loop
	for loop != header && loop != None && f.Spend(1) {
		loop = f.Blocks[loop].OuterLoop
	}
	return loop == header
}

// LeavesLoop reports whether to lies outside the innermost loop that holds from.
func (f *Func) LeavesLoop(from, to BlockID) bool { return !f.InLoop(to, f.Blocks[from].Loop) }

// keepLoopsTogether moves the blocks of each loop up behind its header, so that
// going round a loop again does not repeat the code after it.
func (f *Func) keepLoopsTogether() {
	members := map[BlockID][]BlockID{}
	for _, id := range f.Order {
		around := f.Blocks[id].Loop
		if around == id {
			around = f.Blocks[id].OuterLoop
		}
		members[around] = append(members[around], id)
	}
	if len(members) == 1 || f.Exhausted() {
		return
	}
	order := make([]BlockID, 0, len(f.Order))
	var emit func(loop BlockID)
	emit = func(loop BlockID) {
		for _, id := range members[loop] {
			if order = append(order, id); f.Blocks[id].Loop == id {
				emit(id)
			}
		}
	}
	emit(None)
	f.setOrder(order)
}

// Latch returns the last block of a loop that leads back to its header.
func (f *Func) Latch(header BlockID) BlockID {
	preds := f.Blocks[header].Preds
	return preds[len(preds)-1]
}
