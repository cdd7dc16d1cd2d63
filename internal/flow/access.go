package flow

import (
	"slices"

	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/mangled"
)

// reference describes how an opcode uses one of its address operands.
type reference struct {
	slot          uint8
	space         space
	reads, writes bool
	isBarrier     bool
	size          int64 // in bytes; the least, where it is not known
	sizeSlot      uint8 // of the operand that gives the size instead
	align         int64
	lanes         int // how many lanes of a warp give an address that counts
}

const (
	warpSize        = 32
	barrierSize     = 8
	bulkAlignment   = 16
	tensorAlignment = 128
	matrixRowSize   = 16
	matrixRows      = 8
)

func referencesOf(op *opcode) []reference {
	inTensorMemory := op.role == tensorLoad || op.role == tensorStore || op.role == tensorMultiply
	if !op.effects.Has(isa.Load|isa.Store) || inTensorMemory {
		return nil
	}
	var references []reference
	for slot, o := range op.layout {
		if o.Kind != isa.Address {
			continue
		}
		r := reference{
			slot: uint8(slot), space: op.space, size: 1, sizeSlot: noSlot, align: 1, lanes: warpSize,
			reads: op.effects.Has(isa.Load) && o.Name != "dst", writes: op.effects.Has(isa.Store) && o.Name != "src",
		}
		if r.space != generic && len(o.Spaces) == 1 {
			r.space = parseSpace(o.Spaces[0])
		}
		r.measure(op, o.Name)
		references = append(references, r)
	}
	return references
}

func (r *reference) measure(op *opcode, name string) {
	switch {
	case name == "mbar":
		r.isBarrier, r.reads, r.writes, r.size, r.align = true, false, false, barrierSize, barrierSize
	case op.role == asyncCopy:
		r.sizeSlot = op.slotOf("size") // It is also the alignment.
	case op.role == bulkCopy:
		r.size, r.sizeSlot, r.align = bulkAlignment, op.slotOf("size"), bulkAlignment
	case op.role == tensorCopy:
		r.size, r.align = bulkAlignment, tensorAlignment
	case op.role == tensorAlloc:
		r.size, r.align = 4, 4
	case op.name == "ldmatrix" || op.name == "stmatrix":
		r.size, r.align = matrixRowSize, matrixRowSize
		r.lanes = matrixRows << max(0, slices.Index([]string{"x1", "x2", "x4"}, op.match.Word("N")))
	case op.name == "st.bulk":
		r.sizeSlot = op.slotOf("size")
	case name == "a" && op.match.Type("T") != isa.NoType:
		r.size = int64(max(1, op.match.Type("T").Bits()/8)) << (1 + slices.Index([]string{"v2", "v4", "v8"}, op.match.Word("V")))
		r.align = r.size
	}
}

// access is a reference as one instruction makes it.
type access struct {
	*reference
	at           instrID
	operand      *operand
	address      value
	bytes, needs int64 // its size and alignment
	sized        bool  // bytes is all of it, and not only the least
}

func (f *function) access(at instrID, r *reference) access {
	a := access{reference: r, at: at, operand: f.operand(at, r.slot), bytes: r.size, needs: r.align}
	a.address = f.valueOf(a.operand)
	if r.sizeSlot == noSlot {
		return a
	}
	if size, ok := f.constantOf(f.operand(at, r.sizeSlot)); ok && size >= 0 {
		a.bytes, a.sized = size, true
		if op := f.opcode(at); op.role == asyncCopy && size&(size-1) == 0 {
			if a.needs = max(1, size); r.reads && len(op.layout) > 3 {
				a.bytes = 0 // A further operand may shorten what is read.
			}
		}
	}
	return a
}

// findAccess returns the first access of an instruction that is wanted.
func (f *function) findAccess(at instrID, wanted func(*reference) bool) (access, bool) {
	references := f.opcode(at).references
	for i := range references {
		if r := &references[i]; wanted(r) {
			return f.access(at, r), true
		}
	}
	return access{}, false
}

// sharedAccess is findAccess for an access that is known to lie in a shared variable.
func (f *function) sharedAccess(at instrID, wanted func(*reference) bool) (access, bool) {
	a, ok := f.findAccess(at, func(r *reference) bool { return (r.space == shared || r.space == generic) && wanted(r) })
	return a, ok && f.variables[a.address.variable].space == shared
}

func reading(r *reference) bool    { return r.reads }
func writing(r *reference) bool    { return r.writes }
func touching(r *reference) bool   { return r.reads || r.writes }
func onMbarrier(r *reference) bool { return r.isBarrier }

// place names the variable that an access lies in. A mangled name would fill the screen.
func (f *function) place(a access) string {
	return mangled.Own(f.variables[a.address.variable].symbol.Name())
}
