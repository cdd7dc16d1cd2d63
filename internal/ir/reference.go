package ir

import (
	"slices"

	"github.com/ptx-lsp/ptx-lsp/internal/isa"
)

// Reference is the [isa.Memory] of one address operand, in terms of slots.
// Tensor memory has none, since its addresses count no bytes.
type Reference struct {
	Slot          uint8
	Space         isa.Space // without a part such as ::cluster
	Reads, Writes bool      // data; neither is set for an mbarrier
	IsMbarrier    bool
	Limited       bool  // a further operand may make it touch fewer bytes, or none
	Size          int64 // in bytes; the least, where it is not known
	SizeSlot      uint8 // of the operand that gives the size instead
	Align         int64 // 0 if that is the size
	Lanes         int   // how many lanes of a warp give an address that counts
}

// WarpSize is the number of lanes in a warp.
const WarpSize = isa.WarpSize

// BulkUnit is what the size of a bulk or tensor copy is a multiple of.
const BulkUnit = 16

func referencesOf(op *Opcode) (references []Reference) {
	for slot, o := range op.Layout {
		m := o.Memory
		if m == nil || m.Space == isa.TensorMemory {
			continue
		}
		r := Reference{
			Slot: uint8(slot), Space: m.Space.Base(), IsMbarrier: m.Mbarrier,
			Reads: !m.Mbarrier && m.Access&isa.Read != 0, Writes: !m.Mbarrier && m.Access&isa.Write != 0,
			Limited: slices.ContainsFunc(m.LimitedBy, func(name string) bool { return op.slotOf(name) != NoSlot }),
			Size:    int64(m.Bytes), SizeSlot: NoSlot, Align: int64(m.Align), Lanes: m.Lanes,
		}
		if m.Bytes == 0 {
			r.Size = max(1, min(r.Align, BulkUnit))
		}
		if m.SizeOperand != "" {
			r.SizeSlot = op.slotOf(m.SizeOperand)
		}
		references = append(references, r)
	}
	return references
}
