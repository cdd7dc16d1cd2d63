package machine

import (
	"slices"
	"sync"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/layout"
)

// A fragment is an operand whose registers hold a warp's share of a matrix.
type fragment struct {
	*operand
	bits, perRegister int
	// places returns where each element of each lane belongs in a flat list.
	// A run without data never asks.
	places func() [][WarpSize]uint16
}

func newFragment(in *Instruction, f *layout.Fragment, index func(layout.Place) int) *fragment {
	return &fragment{in.operand(f.Operand), f.Bits, f.PerRegister(), sync.OnceValue(func() [][WarpSize]uint16 {
		places := make([][WarpSize]uint16, f.Elements)
		for element := range places {
			for lane := range WarpSize {
				places[element][lane] = uint16(index(f.At(lane, element)))
			}
		}
		return places
	})}
}

// gatherFragment copies the bits of the elements from the registers to their places.
func gatherFragment[T uint32 | uint64](w *Warp, f *fragment, elements []T) {
	places, mask := f.places(), lowBits(f.bits)
	for i := range places {
		row, shift := &w.source(f.operand, i/f.perRegister).row, i%f.perRegister*f.bits&63
		for lane, place := range &places[i] {
			elements[place] = T(row[lane] >> shift & mask)
		}
	}
}

// scatterFragment is the inverse of [gatherFragment].
func scatterFragment[T uint32 | uint64](w *Warp, f *fragment, elements []T, taint Taint) {
	places, mask := f.places(), lowBits(f.bits)
	for i := range places {
		d, shift := w.target(f.operand, i/f.perRegister), i%f.perRegister*f.bits&63
		if shift == 0 {
			d.Taint = taint
			for lane, place := range &places[i] {
				d.row[lane] = uint64(elements[place]) & mask
			}
			continue
		}
		for lane, place := range &places[i] {
			d.row[lane] |= uint64(elements[place]) & mask << shift
		}
	}
}

// A matrix is trusted as a whole. It is unknown if any element is, but unwritten
// only if all are: kernels multiply padding on purpose, and drop those results.

// jointState returns the state of a matrix from those of two parts. A matrix of no parts is unwritten.
func jointState(a, b state) state { return (a|b)&unknown | a&b }

// matrixState returns the state of some bytes as a part of a matrix.
func (w *Warp) matrixState(e extent) state {
	if e.Region == nil {
		return unknown
	}
	switch s := e.stateOf(e.offset, e.size); {
	case s == known:
		return known
	case s != unwritten || w.run.Guess != nil && !w.run.Guess.ReportsUnwritten:
		return unknown
	case slices.Contains(e.states[e.offset:][:e.size], known):
		return known
	}
	return unwritten
}

// taintOfState returns the taint of a matrix that the current instruction reads from memory.
func (w *Warp) taintOfState(s state) Taint {
	switch s {
	case known:
		return Taint{}
	case unwritten:
		return Taint{Unwritten: AllLanes, origin: int32(w.in.PC + 1)}
	}
	return Taint{Unknown: AllLanes}
}

// state is the inverse of [Warp.taintOfState].
func (t *Taint) state() state {
	switch {
	case t.Unknown != 0:
		return unknown
	case t.Unwritten != 0:
		return unwritten
	}
	return known
}

// join makes all lanes of t depend on another matrix.
func (t *Taint) join(other Taint) { t.add(&other, AllLanes) }

// matrixTaint returns the taint of the matrices in some operands, which may be nil.
func (w *Warp) matrixTaint(operands ...*operand) (all Taint) {
	for _, o := range operands {
		if o == nil {
			continue
		}
		one, whole := Taint{}, AllLanes
		for i := range o.slots {
			r := w.source(o, i)
			one.join(r.Taint)
			whole &= r.Unwritten
		}
		if whole != AllLanes {
			one.Unwritten = 0
		}
		all.join(one.spread(AllLanes))
	}
	return all
}

// taintAll gives all registers of an operand a taint, in place of values that are not computed.
func (w *Warp) taintAll(o *operand, taint Taint) {
	for i := range o.slots {
		w.target(o, i).Taint = taint
	}
}

// valueIfKnown returns an operand or an address in one lane, where a guessed run can do without it.
func (w *Warp) valueIfKnown(o *operand, element, lane int) (value uint64, taint Taint, ok bool) {
	r := w.source(o, element)
	if taint = r.spread(1 << lane); taint.Unsure() == 0 {
		return r.row[lane] + o.offset, taint, true
	}
	if w.run.Guess == nil {
		taint = r.in(1 << lane)
		w.reportUnwritten(&taint, o, "is an operand of "+w.in.View.Name())
	}
	return 0, Taint{Unknown: AllLanes}, false
}

// needWholeWarp fails unless all 32 lanes execute the instruction, and has them meet.
func (w *Warp) needWholeWarp(lanes Lanes) {
	if lanes != AllLanes {
		f := w.fault(diag.DivergentCollective, "the whole warp must execute %s, but %s lacks %s", w.in.View.Name(), w, ^lanes)
		if int64(w.Thread(WarpSize)) > w.run.Block.Size() {
			f.Guessed |= GuessedBlock
		}
		w.fail(f)
	}
	w.meet(lanes)
}

// sized returns a scratch slice of some length, with whatever it held before.
func sized[T any](scratch *[]T, length int) []T {
	*scratch = slices.Grow((*scratch)[:0], length)[:length]
	return *scratch
}
