package machine

import (
	"github.com/ptx-lsp/ptx-lsp/internal/eval"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
)

// Hooks are how an observer learns what happens. Any may be nil. They must not change what is computed.
type Hooks struct {
	// Before is called each time that an instruction is tried, and Step for the lanes that have executed it.
	Before, Step func(Step)
	// Skip is called for the lanes that pass over an instruction, because its guard fails.
	Skip   func(Step)
	Access func(*Access)
	Sync   func(Event)
	Fault  func(*Fault)
	Retire func(*Cluster)
}

// A Step is an instruction in some lanes of a warp. It is valid only in the hook that is given it.
type Step struct {
	Warp  *Warp
	In    *Instruction
	Lanes Lanes
	frame *frame
}

// Stop ends the run here, for a reason that is no fault of the kernel. It does not return.
func (s Step) Stop(reason string) { s.Warp.doubt("%s", reason) }

// A Value is a register in the lanes of a warp. Bits above its type mean nothing.
type Value struct {
	Name    sem.Operand // as it is written: a register, or an element of a vector
	Element int         // of a vector register, or the half of a 128-bit one
	Written bool        // by this instruction, as opposed to read
	Row     *eval.Row
	Taint
}

// Values yields the registers that the instruction names, its guard included. One that it
// writes has its new value only in [Hooks.Step], and then one that it reads may be gone.
func (s Step) Values(yield func(Value) bool) {
	more := true
	one := func(o *operand) {
		for i := 0; more && o != nil && i < len(o.slots); i++ {
			name, element := o.written, i
			if name.Kind() == sem.VectorOperand {
				name, element = name.At(i*name.Len()/len(o.slots)), i%max(1, len(o.slots)/name.Len())
			}
			if kind := name.Base().Kind(); kind == sem.RegisterOperand || kind == sem.SpecialOperand {
				r := s.frame.registers[o.slots[i]]
				more = yield(Value{name.Base(), element, o.isWritten(), &r.row, r.in(s.Lanes)})
			}
		}
	}
	one(s.In.guard)
	for _, o := range s.In.operands {
		one(o)
		for _, part := range o.parts {
			one(part)
		}
	}
}

func (w *Warp) observeStep(lanes Lanes) {
	in, frame := w.in, w.frame
	w.worker.parked = 0
	for _, hooks := range w.worker.stepHooks {
		if hooks.Before != nil {
			hooks.Before(Step{w, in, lanes, frame})
		}
	}
	in.step(w, lanes)
	w.tellStep(Step{w, in, lanes &^ w.worker.parked, frame})
}

func (w *Warp) tellStep(s Step) {
	for _, hooks := range w.worker.stepHooks {
		if hooks.Step != nil && s.Lanes != 0 {
			hooks.Step(s)
		}
	}
}
