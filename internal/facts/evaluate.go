package facts

import (
	"math/bits"

	"github.com/ptx-lsp/ptx-lsp/internal/eval"
	"github.com/ptx-lsp/ptx-lsp/internal/ir"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
)

// Known is an integer or predicate, or the lack of one. An integer is sign-extended from its width.
type Known struct {
	N  int64
	OK bool
}

// KnownAs returns the value n.
func KnownAs(n int64) Known { return Known{n, true} }

// Is reports whether k is known to be true, or known to be false.
func (k Known) Is(truth bool) bool { return k.OK && (k.N != 0) == truth }

// NegatedIf is for a predicate.
func (k Known) NegatedIf(condition bool) Known {
	if condition {
		k.N ^= 1
	}
	return k
}

// PerThread holds a value for each thread, or one for all, or none if nothing is known.
type PerThread []Known

// Of returns the value in one thread.
func (p PerThread) Of(thread int) Known {
	switch len(p) {
	case 0:
		return Known{}
	case 1:
		return p[0]
	default:
		return p[thread]
	}
}

// rows is the memory that package eval works in.
type rows struct {
	sources       [ir.MaxSources]eval.Row
	result, carry eval.Row
	in            [ir.MaxSources]*eval.Row
	out           [2]*eval.Row
}

func newRows() *rows {
	r := new(rows)
	for i := range r.in {
		r.in[i] = &r.sources[i]
	}
	r.out = [...]*eval.Row{&r.result, &r.carry}
	return r
}

// Evaluate fills results with the first result of op in as many threads. A source that op lacks must be known.
func (f *Facts) Evaluate(op *ir.Opcode, results PerThread, sources *[ir.MaxSources]PerThread) {
	if f.rows == nil {
		f.rows = newRows()
	}
	r, outputs := f.rows, 1
	if op.Effects.Has(isa.CarryOut) {
		outputs++
	}
	for first := 0; first < len(results); first += ir.WarpSize {
		warp := results[first:min(first+ir.WarpSize, len(results))]
		var open uint32 // the lanes that need the evaluator
		for lane := range warp {
			a, b, c := sources[0].Of(first+lane), sources[1].Of(first+lane), sources[2].Of(first+lane)
			if warp[lane] = decided(op, a, b, c); !warp[lane].OK && a.OK && b.OK && c.OK && isSpecified(op, a.N, b.N) {
				open |= 1 << lane
				r.sources[0][lane], r.sources[1][lane], r.sources[2][lane] = uint64(a.N), uint64(b.N), uint64(c.N)
			}
		}
		if open != 0 {
			op.Evaluate(r.out[:outputs], r.in[:op.NumSources()])
		}
		for ; open != 0; open &= open - 1 {
			lane := bits.TrailingZeros32(open)
			warp[lane] = KnownAs(kept(op, int64(r.result[lane])))
		}
	}
}

// fold is Evaluate for one thread.
func (f *Facts) fold(op *ir.Opcode, a, b, c Known) Known {
	var result [1]Known
	f.Evaluate(op, result[:], &[...]PerThread{{a}, {b}, {c}})
	return result[0]
}

// decided returns a result that is one of the sources, or that one source settles whatever the others are.
func decided(op *ir.Opcode, a, b, c Known) Known {
	switch how := op.Computes; {
	case how == isa.DoMov, how == isa.DoSelp && c.Is(true):
		return Known{narrow(a.N, op.OutBits), a.OK}
	case how == isa.DoSelp && c.Is(false):
		return Known{narrow(b.N, op.OutBits), b.OK}
	case how == isa.DoAnd && (a.Is(false) || b.Is(false)), op.Combine == isa.DoAnd && c.Is(false):
		return KnownAs(0)
	case how == isa.DoOr && op.Bits == 1 && (a.Is(true) || b.Is(true)), op.Combine == isa.DoOr && c.Is(true):
		return KnownAs(1)
	default:
		return Known{}
	}
}

// isSpecified reports whether PTX says what op gives. It leaves open a division by zero, and the sign of a remainder.
func isSpecified(op *ir.Opcode, a, b int64) bool {
	switch op.Computes {
	case isa.DoDiv:
		return extend(op, b) != 0
	case isa.DoRem:
		return extend(op, b) != 0 && (!op.Signed || extend(op, a) >= 0 && extend(op, b) > 0)
	default:
		return op.Integer()
	}
}

// kept gives a result the form of a [Known]. A narrow cvt may write a wider register, and has extended its result for that.
func kept(op *ir.Opcode, n int64) int64 {
	if op.Computes == isa.DoCvt && op.OutBits < 32 {
		return n
	}
	return narrow(n, op.OutBits)
}

// narrow sign-extends the low bits of n. A predicate stays 0 or 1.
func narrow(n int64, bits int) int64 {
	if bits == 1 {
		return n & 1
	}
	unused := max(0, 64-bits)
	return n << unused >> unused
}

// extend reads a source as the type of op does.
func extend(op *ir.Opcode, n int64) int64 {
	if op.Signed {
		return narrow(n, op.Bits)
	}
	return int64(uint64(n) << (64 - op.Bits) >> (64 - op.Bits))
}
