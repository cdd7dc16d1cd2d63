package layout

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/ptx-lsp/ptx-lsp/internal/isa"
)

// An InstructionDescriptor holds the shape and types of one tcgen05.mma.
type InstructionDescriptor struct {
	Kind                   string // as in .kind::f16, without the prefix
	M, N, K                int
	A, B, D                isa.Type
	Bits                   int // the room that an element of A or B takes
	TransposeA, TransposeB bool
	NegateA, NegateB       bool
	Sparse                 bool
	Reserved               uint32 // the bits that are set and belong to no field

	// Only without block scaling:
	Selector int
	Saturate bool
	MaxShift int

	// Only with block scaling:
	Scale              isa.Type
	ScaleIDA, ScaleIDB int
}

type mmaKind struct {
	bits     int
	inputs   [8]isa.Type // by their codes
	results  [4]isa.Type
	scales   [2]isa.Type
	reserved uint32
}

var (
	narrowFloats = [8]isa.Type{isa.E4M3, isa.E5M2, 3: isa.E2M3, isa.E3M2, isa.E2M1}
	floatResults = [4]isa.Type{isa.F16, isa.F32}
)

const (
	plainReserved  = 1<<6 | 1<<23 | 1<<29
	scaledReserved = 3 | 1<<3 | 1<<6 | 7<<24
)

var mmaKinds = map[string]mmaKind{
	"f16":      {bits: 16, inputs: [8]isa.Type{isa.F16, isa.BF16}, results: floatResults, reserved: plainReserved},
	"tf32":     {bits: 32, inputs: [8]isa.Type{2: isa.TF32}, results: [4]isa.Type{1: isa.F32}, reserved: plainReserved},
	"f8f6f4":   {bits: 8, inputs: narrowFloats, results: floatResults, reserved: plainReserved},
	"i8":       {bits: 8, inputs: [8]isa.Type{isa.U8, isa.S8}, results: [4]isa.Type{2: isa.S32}, reserved: plainReserved},
	"mxf8f6f4": {bits: 8, inputs: narrowFloats, scales: [2]isa.Type{1: isa.UE8M0}, reserved: scaledReserved | 1<<31},
	"mxf4":     {bits: 4, inputs: [8]isa.Type{1: isa.E2M1}, scales: [2]isa.Type{1: isa.UE8M0}, reserved: scaledReserved | 1<<12},
	"mxf4nvf4": {bits: 4, inputs: [8]isa.Type{1: isa.E2M1}, scales: [2]isa.Type{isa.UE4M3, isa.UE8M0}, reserved: scaledReserved | 1<<12},
}

// Kinds returns the kinds whose instruction descriptors can be read.
func Kinds() []string { return slices.Sorted(maps.Keys(mmaKinds)) }

// DecodeInstruction reads the instruction descriptor of one of Kinds. If the
// value cannot be one, it still returns the fields that it can.
func DecodeInstruction(v uint32, kind string) (InstructionDescriptor, error) {
	k := mmaKinds[kind]
	d := InstructionDescriptor{Kind: kind, Bits: k.bits, Reserved: v & k.reserved}
	v &^= k.reserved
	flag := func(at int) bool { return field(v, at, 1) == 1 }
	var problems []error
	typed := func(what string, types []isa.Type, at, bits int) isa.Type {
		code := field(v, at, bits)
		if types[code] == isa.NoType {
			problems = append(problems, fmt.Errorf("the type of %s is %d, which .kind::%s does not have", what, code, kind))
		}
		return types[code]
	}
	d.M, d.N, d.K, d.Sparse = field(v, 24, 5)<<4, field(v, 17, 6)<<3, 256/k.bits, flag(2)
	d.A, d.B = typed("A", k.inputs[:], 7, 3), typed("B", k.inputs[:], 10, 3)
	d.NegateA, d.NegateB, d.TransposeA, d.TransposeB = flag(13), flag(14), flag(15), flag(16)
	if d.Sparse {
		d.K *= 2
	}
	if d.IsScaled() {
		d.D, d.Scale = isa.F32, typed("the scale factors", k.scales[:], 23, 1)
		d.ScaleIDA, d.ScaleIDB = field(v, 29, 2), field(v, 4, 2)
		if flag(31) {
			d.K = 96
		}
	} else {
		d.D, d.Selector, d.Saturate = typed("D", k.results[:], 4, 2), field(v, 0, 2), flag(3)
		d.MaxShift = [...]int{0, 8, 16, 32}[field(v, 30, 2)]
	}
	return d, cmp.Or(append(problems, d.check())...)
}

// IsScaled reports whether the kind has scale factors.
func (d *InstructionDescriptor) IsScaled() bool { return mmaKinds[d.Kind].scales[1] != isa.NoType }

// check holds the descriptor to the rules that need no more of the instruction than its kind.
func (d *InstructionDescriptor) check() error {
	switch {
	case !slices.Contains([]int{32, 64, 128, 256}, d.M):
		return fmt.Errorf("M is %d, but must be 32, 64, 128 or 256", d.M) //nolint:staticcheck // M is a name
	case d.N == 0 || d.N > 256:
		return fmt.Errorf("N is %d, but must be 8 to 256", d.N) //nolint:staticcheck // N is a name
	case d.D == isa.F16 && (d.A == isa.BF16 || d.B == isa.BF16):
		return errors.New("bf16 needs an accumulator of f32, not f16")
	case d.D == isa.S32 && (d.NegateA || d.NegateB):
		return errors.New("integers cannot be negated")
	case d.TransposeA && d.A.Bits() < 8 || d.TransposeB && d.B.Bits() < 8:
		return errors.New("a matrix of 4- or 6-bit elements cannot be transposed")
	case d.Sparse && d.Selector != 0 && d.Bits == 8:
		return fmt.Errorf("the sparsity selector is %d, but must be 0 for .kind::%s", d.Selector, d.Kind)
	case d.Sparse && d.K == 96:
		return errors.New("a sparse product cannot have a K of 96")
	}
	return nil
}

// CheckShape reports a shape that tcgen05.mma does not have with that many
// blocks in its group, or that tcgen05.mma.ws does not.
func (d *InstructionDescriptor) CheckShape(group int, ws bool) error {
	form, ms, step := fmt.Sprintf(".cta_group::%d", group), []int{64 * group, 128 * group}, 8*group
	switch {
	case ws:
		form, ms = ".ws", []int{32, 64, 128}
		if d.N != 64 && d.N != 128 && (d.N != 256 || d.Sparse) {
			return fmt.Errorf("with .ws, N must be 64, 128 or, if A is dense, 256, but it is %d", d.N)
		}
	case d.IsScaled() && (group == 1 || d.Sparse):
		ms = ms[1:]
	case d.Bits == 8 && d.TransposeB, d.Kind == "i8" && (group == 2 || d.N > 32):
		step *= 2
	}
	if !slices.Contains(ms, d.M) {
		return fmt.Errorf("with %s, M must be one of %v, but it is %d", form, ms, d.M)
	}
	if d.N%step != 0 {
		return fmt.Errorf("with %s and these types, N must be a multiple of %d, but it is %d", form, step, d.N)
	}
	return nil
}

// ZeroColumns is the descriptor by which tcgen05.mma.ws shifts and masks the columns of B.
type ZeroColumns uint64

// Shift returns the column of B at which the product begins.
func (z ZeroColumns) Shift() int { return field(uint64(z), 56, 6) }

// Masks reports whether a column counts as zero. Each part of a folded
// accumulator has a mask of its own, in which its columns count from 0.
func (z ZeroColumns) Masks(part, column int) bool {
	v := uint64(z)
	zeros, used := field(v, 40, 8)+1, field(v, 48, 8)+1
	at := column + field(v, 8*part, 8)
	if field(v, 32+part, 1) == 0 {
		at += zeros
	}
	return field(v, 39, 1) == 1 && at%(zeros+used) < zeros
}
