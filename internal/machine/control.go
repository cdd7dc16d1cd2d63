package machine

import (
	"slices"

	"github.com/ptx-lsp/ptx-lsp/internal/isa"
)

func init() {
	define(func(in *Instruction) step {
		return func(w *Warp, lanes Lanes) { w.jump(lanes, in.Targets[0]) }
	}, isa.DoBranch)
	define(decodeIndexedBranch, isa.DoIndexedBranch)
	define(decodeCall, isa.DoCall)
	define(always((*Warp).leave), isa.DoReturn)
	define(always((*Warp).exit), isa.DoExit)
	define(always(func(w *Warp, lanes Lanes) {
		w.fail(w.fault(Trap, "%s executes %s", w.Describe(lanes), w.in.View.Name()))
	}), isa.DoTrap, isa.DoBreakpoint)
	define(decodeAlloca, isa.DoAlloca)
	define(decodeStackSave, isa.DoStackSave)
	define(decodeStackRestore, isa.DoStackRestore)
	// These change only how fast a kernel is, or concern other grids.
	define(always(func(*Warp, Lanes) {}), isa.DoSleep, isa.DoPerformanceEvent, isa.DoGridDependency, isa.DoPrefetch,
		isa.DoApplyPriority, isa.DoBulkApplyPriority, isa.DoBulkPrefetch, isa.DoTensorPrefetch, isa.DoTensorApplyPriority, isa.DoDiscard)
	define(func(in *Instruction) step {
		return func(w *Warp, lanes Lanes) { w.set(in.operands[0], lanes, 0, Taint{}) }
	}, isa.DoCreatePolicy)
}

func always(s step) decoder { return func(*Instruction) step { return s } }

func (w *Warp) jump(lanes Lanes, pc int) {
	back := w.in.ClosesLoop(w.run.program.Code[pc])
	yields := back && w.spins()
	if lanes == w.lanes && !yields && (!back || len(w.paths) == 0 && w.loops > 0) {
		w.pc = pc
	} else {
		w.move(path{lanes: lanes, pc: pc, frame: w.frame, waiting: yields})
	}
}

// spins counts a branch back, and reports whether the lanes should let others run first.
func (w *Warp) spins() bool {
	p, changes := &w.poll, w.Block.Cluster.changes
	idle := p.polled && p.changes == changes
	p.polled, p.changes, w.loop = false, changes, w.in
	if w.loops--; w.loops == 0 && len(w.paths) > 0 && w.Block.Cluster.idleRounds > 0 {
		w.loops, idle = turnLoops, true // they may wait for other lanes of this warp
	}
	return idle
}

func decodeIndexedBranch(in *Instruction) step {
	index := in.operands[0]
	return func(w *Warp, lanes Lanes) {
		r := w.source(index, 0)
		sure := w.decides(r, lanes, index, "picks the target")
		for lanes != 0 {
			i, same := r.group(lanes, lowBits(32))
			if i >= uint64(len(in.Targets)) && sure {
				w.fail(w.fault(OutOfBounds, "%s picks target %d of a list of %d", w.Describe(same), i, len(in.Targets)).dependsOn(r.in(same)))
			}
			w.jump(same, in.Targets[i%uint64(len(in.Targets))])
			lanes &^= same
		}
	}
}

// group returns the value in the first of some lanes, and those of them that hold the same.
func (r *register) group(lanes Lanes, mask uint64) (value uint64, same Lanes) {
	value = r.row[lanes.First()] & mask
	for lane, other := range &r.row {
		same |= Lanes(bit(other&mask == value)) << lane
	}
	return value, same & lanes
}

// decides reports whether a value that steers the lanes can be trusted.
func (w *Warp) decides(r *register, lanes Lanes, o *operand, use string) bool {
	if r.Unsure()&lanes == 0 {
		return true
	}
	if taint := r.in(lanes); w.run.Guess == nil {
		w.reportUnwritten(&taint, o, use)
	}
	w.Doubtful, w.worker.result.UsedStandIn = true, true
	return false
}

// A call holds the operands of a call instruction.
type call struct {
	results, arguments []*operand
	callee             *operand
}

func callOf(in *Instruction) (c call) {
	view := in.View.Call()
	for _, o := range in.operands {
		switch o.written.Node {
		case view.Results.Node:
			c.results = o.parts
		case view.Arguments.Node:
			c.arguments = o.parts
		case view.Callee.Node:
			c.callee = o
		}
	}
	return c
}

// Aborts reports whether the instruction ends the launch with an error.
func (in *Instruction) Aborts() bool {
	return in.Action == isa.DoTrap || in.Action == isa.DoBreakpoint || in.Action == isa.DoCall && in.View.Call().Callee.Text() == assertFail
}

const maxCallDepth = 4096

func decodeCall(in *Instruction) step {
	c := callOf(in)
	return func(w *Warp, lanes Lanes) {
		r, functions := w.source(c.callee, 0), w.run.program.functions
		if !w.decides(r, lanes, c.callee, "is the function to call") {
			w.callUnknown("a function at an address that is not known")
		}
		for lanes != 0 {
			address, same := r.group(lanes, w.run.addressMask)
			i := (address - codeBase) / codeStride
			if i >= uint64(len(functions)) || functions[i].address != address || functions[i].IsKernel() {
				w.fail(w.fault(OutOfBounds, "%s calls address %#x, where no function is", w.Describe(same), address))
			}
			if callee := functions[i]; callee.entry < 0 {
				w.callExternal(&c, callee, same)
			} else {
				w.call(&c, callee, same)
			}
			lanes &^= same
		}
	}
}

func (w *Warp) call(c *call, callee *function, lanes Lanes) {
	caller := w.frame
	if len(c.arguments) != len(callee.parameters) || len(c.results) != len(callee.results) {
		w.fail(w.fault(OutOfBounds, "%s calls %s, which has other parameters than this call", w.Describe(lanes), callee.Name()))
	}
	i := slices.IndexFunc(caller.children, func(f *frame) bool { return f.call == w.in && f.function == callee })
	if i < 0 {
		i = len(caller.children)
		f := newFrame(callee)
		f.parent, f.call, f.site, f.depth = caller, w.in, c, caller.depth+1
		f.base = alignUp(uint64(slices.Max(caller.top[:])), frameAlign)
		caller.children = append(caller.children, f)
	}
	f := caller.children[i]
	if f.depth > maxCallDepth {
		w.fail(w.fault(StackOverflow, "%s is more than %d calls deep", w.Describe(lanes), maxCallDepth))
	}
	w.enter(f, lanes)
	for i, argument := range c.arguments {
		w.pass(f, callee.parameters[i], caller, argument, lanes)
	}
	w.move(path{lanes: lanes, pc: callee.entry, frame: f})
	w.loop = w.in
	w.worker.effort += callEffort + int64(len(callee.registers)+len(callee.stack))/16
	w.loops-- // a recursion need not branch back
}

// enter gives lanes their preset registers and local variables in a frame.
func (w *Warp) enter(f *frame, lanes Lanes) {
	f.lanes |= lanes
	for _, p := range f.function.presets {
		r, value := w.writable(f, p.slot), p.value(w, f, 0)
		for lane := range r.row {
			if p.varies {
				value = p.value(w, f, lane)
			}
			r.row[lane] = value
		}
		r.Taint = guessed(p.guess & w.run.guesses)
	}
	for lane := range lanes.All() {
		copy(w.growStack(f, lane, f.base, uint64(len(f.function.stack))), f.function.stack)
	}
}

// growStack adds bytes to a lane's frame, and returns their states.
func (w *Warp) growStack(f *frame, lane int, start, size uint64) []state {
	if size > maxStack || start+size > maxStack {
		w.fail(w.fault(StackOverflow, "the stack of %s grows past %d bytes", w.Describe(1<<lane), maxStack))
	}
	if f.top[lane] = uint32(start + size); size == 0 {
		return nil
	}
	if w.stacks == nil {
		w.stacks = new([WarpSize]Region)
	}
	stack := &w.stacks[lane]
	if more := int(start+size) - len(stack.Data); more > 0 {
		w.worker.spend(w, 2*more)
		stack.Space, stack.Base = isa.Local, localBase
		stack.Data = append(stack.Data, make([]byte, more)...)
		stack.states = append(stack.states, slices.Repeat([]state{outside}, more)...)
	}
	return stack.states[start:][:size]
}

// pass copies an argument or a result from one frame to another.
func (w *Warp) pass(toFrame *frame, to *operand, fromFrame *frame, from *operand, lanes Lanes) {
	if to.variable == nil && from.variable == nil {
		for i := range min(len(to.slots), len(from.slots)) {
			w.writable(toFrame, to.slots[i]).assign(fromFrame.registers[from.slots[i]], lanes)
		}
		return
	}
	if to.variable == nil || from.variable == nil {
		for i := range max(len(to.slots), len(from.slots)) {
			w.setElement(toFrame, to, i, w.element(fromFrame, from, i, lanes), lanes)
		}
		return
	}
	size := int(min(to.variable.Bytes(), from.variable.Bytes()))
	for lane := range lanes.All() {
		stack, target, source := &w.stacks[lane], toFrame.base+to.variable.offset, fromFrame.base+from.variable.offset
		stack.copyFrom(target, stack, source, size)
		for i := uint64(0); stack.guessed != nil && i < uint64(size); i += 4 {
			stack.setGuessed(target+i, stack.guessedAt(source+i))
		}
	}
}

// elementPlace returns where element i of a .param variable lies in a frame.
func elementPlace(f *frame, v *variable, i int) (offset uint64, size int, ok bool) {
	size = int(min(v.Bytes()/int64(v.Vector), 8))
	return f.base + v.offset + uint64(i*size), size, size&(size-1) == 0 && size > 0 && int64((i+1)*size) <= v.Bytes()
}

// element returns element i of an argument or result, which may be a register or a variable.
func (w *Warp) element(f *frame, o *operand, i int, lanes Lanes) *register {
	if o.variable == nil {
		if i >= len(o.slots) {
			return unset
		}
		return f.registers[o.slots[i]]
	}
	offset, size, ok := elementPlace(f, o.variable, i)
	if !ok {
		return unset
	}
	r := &register{}
	for lane := range lanes.All() {
		w.loadLane(r, lane, &w.stacks[lane], offset, size)
	}
	return r
}

func (w *Warp) setElement(f *frame, o *operand, i int, value *register, lanes Lanes) {
	if o.variable == nil {
		if i < len(o.slots) {
			w.writable(f, o.slots[i]).assign(value, lanes)
		}
	} else if offset, size, ok := elementPlace(f, o.variable, i); ok {
		for lane := range lanes.All() {
			storeLane(value, lane, &w.stacks[lane], offset, size)
		}
	}
}

func (w *Warp) leave(lanes Lanes) {
	f := w.frame
	if f.parent == nil {
		w.exit(lanes)
		return
	}
	for i, result := range f.site.results {
		w.pass(f.parent, result, f, f.function.results[i], lanes)
	}
	w.move(path{lanes: lanes, pc: f.call.PC + 1, frame: f.parent})
	if f.lanes &^= lanes; f.lanes == 0 {
		f.parent.children = slices.DeleteFunc(f.parent.children, func(other *frame) bool { return other == f })
		w.worker.retired = append(w.worker.retired, f)
	}
}

func (w *Warp) exit(lanes Lanes) {
	w.lanes &^= lanes
	w.Live &^= lanes
	w.stop = -1
	for i := range w.paths { // they may have waited for these lanes
		w.paths[i].waiting = false
	}
	w.Block.Cluster.changes++
	w.leaveClusterBarrier(lanes)
	if w.Live == 0 {
		w.Block.retire(w)
	}
}

func decodeAlloca(in *Instruction) step {
	d, size, alignment := in.operands[0], in.operand("size"), uint64(8)
	if o := in.operand("alignment"); o != nil {
		alignment = max(alignment, uint64(o.constant()))
	}
	return func(w *Warp, lanes Lanes) {
		f, sizes := w.frame, w.source(size, 0)
		w.decides(sizes, lanes, size, "is the size")
		for lane := range lanes.All() {
			top := uint64(f.top[lane])
			start := alignUp(top+gap/4, alignment)
			fillBytes(w.growStack(f, lane, top, start-top), outside)
			fillBytes(w.growStack(f, lane, start, sizes.row[lane]&lowBits(in.Types[0].Bits())), unwritten)
			w.set(d, 1<<lane, localBase+start, Taint{})
		}
	}
}

func decodeStackSave(in *Instruction) step {
	return func(w *Warp, lanes Lanes) {
		for lane := range lanes.All() {
			w.set(in.operands[0], 1<<lane, localBase+uint64(w.frame.top[lane]), Taint{})
		}
	}
}

func decodeStackRestore(in *Instruction) step {
	return func(w *Warp, lanes Lanes) {
		f := w.frame
		for lane := range lanes.All() {
			top := uint32(w.source(in.operands[0], 0).row[lane]) - localBase
			if top > f.top[lane] || uint64(top) < f.base+uint64(len(f.function.stack)) {
				w.fail(w.fault(OutOfBounds, "%s restores a stack pointer that stacksave did not give in this call", w.Describe(1<<lane)))
			}
			f.top[lane] = top
		}
	}
}
