package flow

import "slices"

// goesBack reports whether an edge closes a cycle.
func (f *function) goesBack(from, to blockID) bool { return f.blocks[to].order <= f.blocks[from].order }

// findLoops finds the natural loops, inner ones first. A cycle with two entries is not one.
func (f *function) findLoops() {
	var pending []blockID
	for _, header := range slices.Backward(f.order) {
		for _, pred := range f.blocks[header].preds {
			if f.dominates(header, pred) {
				f.blocks[header].loop = header
				pending = append(pending, pred)
			}
		}
		for len(pending) > 0 && f.spend(1) {
			id := pending[len(pending)-1]
			pending = pending[:len(pending)-1]
			if f.blocks[id].loop == none {
				f.blocks[id].loop = header
			} else if id = f.outermostLoop(id); id != header {
				f.blocks[id].outerLoop = header
			} else {
				continue
			}
			pending = append(pending, f.blocks[id].preds...)
		}
	}
}

func (f *function) outermostLoop(id blockID) blockID {
	loop := f.blocks[id].loop
	for f.blocks[loop].outerLoop != none && f.spend(1) {
		loop = f.blocks[loop].outerLoop
	}
	return loop
}

// inLoop reports whether a block is in the loop with that header. Every block is in loop none.
func (f *function) inLoop(id, header blockID) bool {
	if header == none {
		return true
	}
	loop := f.blocks[id].loop
	for loop != header && loop != none && f.spend(1) {
		loop = f.blocks[loop].outerLoop
	}
	return loop == header
}

// leavesLoop reports whether to lies outside the innermost loop that holds from.
func (f *function) leavesLoop(from, to blockID) bool { return !f.inLoop(to, f.blocks[from].loop) }

// keepLoopsTogether moves the blocks of each loop up behind its header, so that
// going round a loop again does not repeat the code after it.
func (f *function) keepLoopsTogether() {
	members := map[blockID][]blockID{}
	for _, id := range f.order {
		around := f.blocks[id].loop
		if around == id {
			around = f.blocks[id].outerLoop
		}
		members[around] = append(members[around], id)
	}
	if len(members) == 1 || f.exhausted() {
		return
	}
	order := make([]blockID, 0, len(f.order))
	var emit func(loop blockID)
	emit = func(loop blockID) {
		for _, id := range members[loop] {
			if order = append(order, id); f.blocks[id].loop == id {
				emit(id)
			}
		}
	}
	emit(none)
	f.setOrder(order)
}

// latch returns the last block of a loop that leads back to its header.
func (f *function) latch(header blockID) blockID {
	preds := f.blocks[header].preds
	return preds[len(preds)-1]
}
