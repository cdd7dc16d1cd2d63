package machine

import (
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
)

// A sum is a source that is computed before its instruction: %r1+4, or the address array[%r1].
type sum struct {
	terms  operand // the base, and then the index if there is one
	offset uint64
	stride int64
	result slot
}

// addSum returns the slot that will hold a sum. The instructions of a function share these slots.
func (l *loader) addSum(in *Instruction, terms []slot, offset uint64, stride int64) slot {
	result := l.slot(slotKey{kind: sumSlot, part: uint64(len(in.sums))})
	in.sums = append(in.sums, &sum{operand{slots: terms}, offset, stride, result})
	return result
}

// addOffset replaces the slots of a name by that of name+constant.
func (l *loader) addOffset(in *Instruction, written sem.Operand, name []slot) {
	if len(name) != 1 || written.Name().Type.Class() == isa.Float {
		in.Unmodelled = "an offset from a float or vector register is not modelled"
		return
	}
	name[0] = l.addSum(in, []slot{name[0]}, uint64(written.Offset()), 0)
}

func withSums(sums []*sum, then step) step {
	return func(w *Warp, lanes Lanes) {
		for _, s := range sums {
			base, index := w.source(&s.terms, 0), w.source(&s.terms, len(s.terms.slots)-1)
			result, taint := w.writable(w.frame, s.result), base.in(lanes)
			taint.add(&index.Taint, lanes)
			result.Taint.assign(taint, lanes)
			for lane := range lanes.All() {
				result.row[lane] = base.row[lane] + s.offset + uint64(int64(int32(index.row[lane]))*s.stride)
			}
		}
		then(w, lanes)
	}
}
