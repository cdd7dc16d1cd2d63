package machine

import (
	"slices"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
)

func init() {
	define(decodeAlloca, isa.DoAlloca)
	define(decodeStackSave, isa.DoStackSave)
	define(decodeStackRestore, isa.DoStackRestore)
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
				w.fail(w.fault(diag.OutOfBounds, "%s restores a stack pointer that stacksave did not give in this call", w.Describe(1<<lane)))
			}
			f.top[lane] = top
		}
	}
}
