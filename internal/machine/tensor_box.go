package machine

import (
	"bytes"
	"iter"
	"slices"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/eval"
	"github.com/ptx-lsp/ptx-lsp/internal/float"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/layout"
	"github.com/ptx-lsp/ptx-lsp/internal/matrix"
)

// A box is the data of one tensor copy. On their way they lie in the worker's
// scratch space, row after row and not swizzled.
type box struct {
	tensorMap
	warp   *Warp
	lane   int
	shared extent
	rows   iter.Seq[layout.Point]
	count  int   // of rows
	taint  Taint // of the coordinates
}

func (b *box) size() int { return b.count * b.RowBytes() }

// span returns the bytes within which the swizzle moves pieces.
func (b *box) span() int {
	if b.Swizzle.Bytes == 96 {
		return 32
	}
	return max(b.Swizzle.Bytes, pieceBytes)
}

// certain returns the bytes of the box in shared memory that the copy is sure to touch.
func (b *box) certain(e extent) extent {
	if b.hasBox {
		e.size = b.size() / b.span() * b.span()
	}
	return e
}

func (b *box) scratch() extent {
	r := &b.warp.worker.matrices.box
	sized(&r.Data, b.size())
	sized(&r.states, b.size())
	return extent{Region: r, size: b.size()}
}

// eachRow visits the part of each row that lies within the tensor, and the same elements in the scratch space.
func (b *box) eachRow(write bool, visit func(tensor, scratch extent)) {
	scratch, bits, room := b.scratch(), b.Type.Bits(), b.Type.SharedBits()
	for first := range b.rows {
		if from, to, address := b.Clip(first); from < to {
			tensor := b.warp.extentAt(isa.Global, address, b.taint, b.lane, (to-from)*bits/8, 1, write)
			visit(tensor, scratch.part(from*room/8, (to-from)*room/8))
		}
		scratch.offset += uint64(b.RowBytes())
	}
}

// fillNaN is a NaN in every float type, if repeated.
var fillNaN = []byte{0xf7, 0x7f}

// fetch reads the box from the tensor.
func (b *box) fetch(agent Agent, time uint32) {
	if !b.hasTensor {
		return
	}
	scratch := b.scratch()
	if scratch.zero(); b.FillNaN {
		copy(scratch.Data, bytes.Repeat(fillNaN, scratch.size/len(fillNaN)))
	}
	b.eachRow(false, func(from, to extent) {
		b.warp.touch(from, 1<<b.lane, false, agent, time)
		if used := 2 * b.Type.Bits(); from.size != to.size {
			for i := range to.size / pieceBytes {
				to.part(i*pieceBytes, used).copyFrom(from.part(i*used, used))
			}
			return
		}
		if to.copyFrom(from); b.Type == layout.TF32 || b.Type == layout.TF32Ftz {
			b.roundToTF32(to)
		}
	})
}

func (b *box) roundToTF32(e extent) {
	single, narrow := float.Of(isa.F32), float.Of(isa.TF32)
	for at := e.offset; at < e.offset+uint64(e.size); at += 4 {
		bits := e.load(at, 4)
		if b.Type == layout.TF32Ftz {
			bits = single.Flush(bits)
		}
		e.store(at, 4, narrow.Encode(single.Decode(bits)))
	}
}

// deliver writes a box that was fetched to shared memory.
func (b *box) deliver(to extent) {
	switch {
	case to.Region == nil:
	case b.hasTensor:
		b.swizzle(to, true)
	case b.hasBox || to.stateOf(to.offset, to.size) != unwritten:
		to.forget()
	default: // the box may reach to the end
		to.forget()
		for rest := to.states[to.offset:]; ; {
			first := bytes.IndexByte(rest, unwritten)
			if first < 0 {
				return
			}
			length := len(rest) - first - len(bytes.TrimLeft(rest[first:], string(rune(unwritten))))
			fillBytes(rest[first:][:length], unknown)
			rest = rest[first+length:]
		}
	}
}

// swizzle copies between the scratch space and shared memory.
func (b *box) swizzle(shared extent, toShared bool) {
	scratch, base, unit := b.scratch(), int(shared.Base+shared.offset), pieceBytes>>bit(b.Swizzle.Flip)
	if b.Swizzle.Bytes == 0 {
		unit = scratch.size
	}
	permute := func(plain, swizzled []byte) {
		for at := 0; at < len(plain); at += unit {
			to, from := plain[at:], swizzled[b.Swizzle.Apply(base+at)-base:]
			if toShared {
				to, from = from, to
			}
			if unit == pieceBytes {
				*(*[pieceBytes]byte)(to) = [pieceBytes]byte(from)
			} else {
				copy(to[:unit], from)
			}
		}
	}
	permute(scratch.Data, shared.bytes())
	if toShared && scratch.size == shared.size && scratch.stateOf(0, scratch.size) == known {
		shared.setState(shared.offset, shared.size, known)
	} else {
		permute(scratch.states, shared.states[shared.offset:])
	}
}

// send writes the box from shared memory to the tensor, or combines it with what is there.
func (b *box) send(agent Agent, time uint32) {
	if b.shared.Region == nil {
		b.scratch().forget()
	} else {
		b.swizzle(b.shared, false)
	}
	move := extent.copyFrom
	switch {
	case b.warp.in.Action == isa.DoTensorReduce:
		move = b.reduction()
	case b.Type == layout.B4x16P64:
		b.warp.fail(b.warp.fault(diag.BadDescriptor, "%s stores through a tensor map of %s, which is only for loads", b.warp.Describe(1<<b.lane), b.Type))
	case b.Type == layout.B6x16P32:
		move = packSixBits
	}
	b.eachRow(true, func(to, from extent) {
		move(to, from)
		b.warp.touch(to, 1<<b.lane, true, agent, time)
	})
}

// packSixBits stores the low six bits of each byte.
func packSixBits(to, from extent) {
	if !from.isKnown() || to.Region == nil || to.Open {
		to.forget()
		return
	}
	to.zero()
	for i, element := range from.bytes() {
		matrix.SetField(to.bytes(), i, 6, element)
	}
}

// reducedTypes holds the types of tensors that each operation of cp.reduce takes.
var reducedTypes = map[layout.ElementType]struct {
	isa.Type
	operations []string
}{
	layout.U32:    {isa.U32, []string{"add", "min", "max", "inc", "dec", "and", "or", "xor"}},
	layout.S32:    {isa.S32, []string{"add", "min", "max", "and", "or", "xor"}},
	layout.U64:    {isa.U64, []string{"add", "min", "max", "and", "or", "xor"}},
	layout.S64:    {isa.S64, []string{"min", "max", "and", "or", "xor"}},
	layout.F16:    {isa.F16, []string{"add", "min", "max"}},
	layout.BF16:   {isa.BF16, []string{"add", "min", "max"}},
	layout.F32:    {isa.F32, []string{"add"}},
	layout.F32Ftz: {isa.F32, []string{"add"}},
	layout.F64:    {isa.F64, []string{"add"}},
}

func (b *box) reduction() func(to, from extent) {
	w, t := b.warp, reducedTypes[b.Type]
	if !slices.ContainsFunc(t.operations, w.in.Has) {
		w.fail(w.fault(diag.BadDescriptor, "%s gives a tensor map of %s, which this reduction does not take", w.Describe(1<<b.lane), b.Type))
	}
	combine := eval.AtomicOn(w.in.Match, t.Type, isa.Global)
	return func(to, from extent) { to.reduceFrom(from, t.Bits()/8, combine) }
}
