package machine

import (
	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/layout"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
)

func init() {
	define(decodeMapReplace, isa.DoTensorMapReplace)
	define(func(in *Instruction) step {
		target, source := in.operand("dst"), in.operand("src")
		return func(w *Warp, lanes Lanes) {
			w.meet(lanes)
			from := w.extentOf(source, lanes.First(), layout.TensorMapBytes, layout.TensorMapAlign, false)
			to := w.extentOf(target, lanes.First(), layout.TensorMapBytes, layout.TensorMapAlign, true)
			w.remembered(to).copyFrom(from)
			w.touch(from, lanes, false, w.order.agent, w.order.time)
			w.touch(to, lanes, true, w.order.agent, w.order.time)
			w.meet(lanes)
		}
	}, isa.DoTensorMapCopy)
}

// remembered returns where the bytes of a tensor map are kept. An open buffer forgets
// what is stored, but a map that the kernel builds there tells the size of its copies.
func (w *Warp) remembered(e extent) extent {
	if e.Region == nil || !e.Open {
		return e
	}
	c := w.Block.Cluster
	if c.tensorMaps == nil {
		c.tensorMaps = map[uint64]*Region{}
	}
	r := c.tensorMaps[e.Base+e.offset]
	if r == nil {
		r = &Region{Data: make([]byte, e.size)}
		r.fillStates(unknown)
		c.tensorMaps[e.Base+e.offset] = r
	}
	return extent{Region: r, size: e.size}
}

func decodeMapReplace(in *Instruction) step {
	address, value := in.operand("map"), in.operand("value")
	var field layout.MapField
	for name, f := range layout.MapFields {
		if in.Has(name) {
			field = f
		}
	}
	if dimension := in.operand("dimension"); dimension != nil {
		field.Offset += dimension.constant() * field.Size
	}
	return func(w *Warp, lanes Lanes) {
		for lane := range lanes.All() {
			whole := w.extentOf(address, lane, layout.TensorMapBytes, layout.TensorMapAlign, true)
			if whole.Region == nil {
				continue
			}
			kept := w.remembered(whole)
			to := kept.part(field.Offset, field.Size)
			if number, taint, ok := w.valueIfKnown(value, 0, lane); ok && taint.Guessed == 0 {
				to.put(number)
			} else {
				to.forget()
			}
			kept.part(layout.MarkOffset, 1).put(layout.Mark)
			w.touch(whole.part(field.Offset, field.Size), 1<<lane, true, w.order.agent, w.order.time)
		}
	}
}

// put stores a number of up to eight bytes.
func (e extent) put(value uint64) {
	e.store(e.offset, e.size, value)
	e.setState(e.offset, e.size, known)
}

// A tensorMap is what a run knows of one.
type tensorMap struct {
	layout.TensorMap
	hasBox    bool // the type, the box and the swizzle are known
	hasTensor bool // and so are the address, the sizes and the strides
}

// tensorMapAt reads the map whose address a lane gives.
func (w *Warp) tensorMapAt(o *operand, lane int) (m tensorMap) {
	address, taint, _ := w.valueIfKnown(o, 0, lane)
	space := isa.Generic
	if o.written.Kind() == sem.VariableOperand {
		space, _ = isa.ParseSpace(o.written.Name().Symbol.Space())
	}
	e := w.extentAt(space, address&w.run.addressMask, taint, lane, layout.TensorMapBytes, layout.TensorMapAlign, false)
	if e.Region == nil {
		return m
	}
	if e.Space == isa.Shared {
		w.fail(w.fault(diag.WrongAddressSpace, "%s gives a tensor map in shared memory, but it must lie in .global, .const or .param memory", w.Describe(1<<lane)))
	}
	w.touch(e, 1<<lane, false, w.order.agent, w.order.time)
	kept := w.remembered(e)
	if !kept.part(layout.BoxOffset, e.size-layout.BoxOffset).isKnown() {
		return m
	}
	var err error
	if m.TensorMap, err = layout.DecodeTensorMap((*[layout.TensorMapBytes]byte)(kept.bytes())); err != nil && w.run.Guess != nil {
		return m // these are bytes of a parameter that was guessed
	}
	m.hasBox, m.hasTensor = true, kept.isKnown()
	if err == nil && m.hasTensor {
		err = m.Check()
	} else if err == nil {
		err = m.CheckBox()
	}
	if err != nil {
		w.fail(w.fault(diag.BadDescriptor, "%s gives the tensor map at %s: %v", w.Describe(1<<lane), e.DescribeByte(w.Block, e.offset), err).dependsOn(taint))
	}
	return m
}
