package machine

import (
	"slices"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
)

func init() {
	define(decodeCall, isa.DoCall)
	define(always((*Warp).leave), isa.DoReturn)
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
				w.fail(w.fault(diag.OutOfBounds, "%s calls address %#x, where no function is", w.Describe(same), address))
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
		w.fail(w.fault(diag.OutOfBounds, "%s calls %s, which has other parameters than this call", w.Describe(lanes), callee.Name()))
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
