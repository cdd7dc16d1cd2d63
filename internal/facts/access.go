package facts

import (
	"iter"

	"github.com/ptx-lsp/ptx-lsp/internal/ir"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
)

// Access is a reference as one instruction makes it.
type Access struct {
	*ir.Reference
	At           ir.InstrID
	Operand      *ir.Operand
	Address      Value
	Bytes, Needs int64 // its size and alignment
	Sized        bool  // Bytes is all of it, and not only the least
}

// Access returns one of the references of an instruction's opcode, with its address and size.
func (f *Facts) Access(at ir.InstrID, r *ir.Reference) Access {
	a := Access{Reference: r, At: at, Operand: f.Operand(at, r.Slot), Bytes: r.Size, Needs: max(1, r.Align)}
	a.Address = f.ValueOf(a.Operand)
	if r.SizeSlot == ir.NoSlot {
		return a
	}
	if size, ok := f.ConstantOf(f.Operand(at, r.SizeSlot)); ok && size >= 0 {
		if a.Bytes, a.Sized = size, true; r.Align == 0 && size&(size-1) == 0 {
			a.Needs = max(1, size)
		}
	}
	return a
}

// Accesses yields those of all reachable instructions, in the order of the text.
func (f *Facts) Accesses() iter.Seq[Access] {
	return func(yield func(Access) bool) {
		for at := range f.Reachable(func(op *ir.Opcode) bool { return op.References != nil }) {
			references := f.Opcode(at).References
			for i := range references {
				if !yield(f.Access(at, &references[i])) {
					return
				}
			}
		}
	}
}

// FindAccess returns the first access of an instruction that is wanted.
func (f *Facts) FindAccess(at ir.InstrID, wanted func(*ir.Reference) bool) (Access, bool) {
	references := f.Opcode(at).References
	for i := range references {
		if r := &references[i]; wanted(r) {
			return f.Access(at, r), true
		}
	}
	return Access{}, false
}

// SharedAccess is FindAccess for an access that is known to lie in a shared variable.
func (f *Facts) SharedAccess(at ir.InstrID, wanted func(*ir.Reference) bool) (Access, bool) {
	a, ok := f.FindAccess(at, func(r *ir.Reference) bool {
		return (r.Space == isa.Shared || r.Space == isa.Generic) && wanted(r)
	})
	return a, ok && f.Variables[a.Address.Variable].Space == isa.Shared
}

// Reading wants the data that is read.
func Reading(r *ir.Reference) bool { return r.Reads }

// Writing wants the data that is written.
func Writing(r *ir.Reference) bool { return r.Writes }

// Touching wants either.
func Touching(r *ir.Reference) bool { return r.Reads || r.Writes }

// OnMbarrier wants the mbarrier.
func OnMbarrier(r *ir.Reference) bool { return r.IsMbarrier }

// SharesBase reports whether two accesses differ by their offsets alone.
// If repeated is a loop, the second is made in its next iteration.
func (f *Facts) SharesBase(first, second Access, repeated ir.BlockID) bool {
	return f.SameBase(first.Address, second.Address) && (repeated == ir.None || f.Invariant(first.Address.Term, repeated))
}

// Meets reports whether two accesses with the same base have a byte in common.
func (a Access) Meets(b Access) bool {
	return a.Address.Offset < b.Address.Offset+b.Bytes && b.Address.Offset < a.Address.Offset+a.Bytes
}
