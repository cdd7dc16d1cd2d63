package layout

import (
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
)

const (
	// TensorMapBytes is the size of an encoded tensor map.
	TensorMapBytes = 128
	// TensorMapAlign is the alignment that one needs in memory.
	TensorMapAlign = 64
	// MaxRank is the most dimensions that a tensor can have.
	MaxRank = 5
)

// A TensorMap describes a tensor in global memory, and the box of it that one
// copy moves. Dimension 0 is the innermost, as in the driver's API.
type TensorMap struct {
	Address    uint64
	Type       ElementType
	Rank       int
	Dims       [MaxRank]uint32 // in elements
	Strides    [MaxRank]uint64 // Strides[i] is the bytes from one index of dimension i+1 to the next
	Box        [MaxRank]uint32 // in elements; for im2col, the channels and then the pixels
	Steps      [MaxRank]uint32 // a copy takes every Steps[i]-th element
	Interleave int             // 0, 16 or 32 bytes
	Swizzle    Swizzle
	FillNaN    bool // elements outside the tensor read as NaN, not zero

	// An im2col copy walks over the pixels between two corners, which are
	// given for W, H and D as distances from the corners of the image.
	Im2col       bool
	Lower, Upper [MaxRank - 2]int16
}

// An ElementType is numbered as tensormap.replace numbers it.
type ElementType uint8

// The types of a tensor's elements.
const (
	U8 ElementType = iota
	U16
	U32
	S32
	U64
	S64
	F16
	F32
	F32Ftz
	F64
	BF16
	TF32
	TF32Ftz
	B4x16    // 4 bits, packed in shared memory too
	B4x16P64 // 4 bits; in shared memory, every 16 elements take 16 bytes
	B6x16P32 // 6 bits; likewise
)

var elementTypes = [...]struct {
	name string
	bits int
}{
	U8: {"u8", 8}, U16: {"u16", 16}, U32: {"u32", 32}, S32: {"s32", 32}, U64: {"u64", 64}, S64: {"s64", 64},
	F16: {"f16", 16}, F32: {"f32", 32}, F32Ftz: {"f32.ftz", 32}, F64: {"f64", 64}, BF16: {"bf16", 16},
	TF32: {"tf32", 32}, TF32Ftz: {"tf32.ftz", 32},
	B4x16: {"b4x16", 4}, B4x16P64: {"b4x16_p64", 4}, B6x16P32: {"b6x16_p32", 6},
}

// ElementTypeNamed returns the type with a PTX name, such as "bf16".
func ElementTypeNamed(name string) (ElementType, bool) {
	for t, e := range elementTypes {
		if e.name == name {
			return ElementType(t), true
		}
	}
	return 0, false
}

func (t ElementType) String() string { return elementTypes[t].name }

// Bits returns the size of an element in global memory.
func (t ElementType) Bits() int { return elementTypes[t].bits }

// SharedBits returns the size of an element in shared memory, padding included.
func (t ElementType) SharedBits() int {
	if t.padded() {
		return 8
	}
	return t.Bits()
}

// IsFloat reports whether the type has a NaN.
func (t ElementType) IsFloat() bool { return F16 <= t && t <= TF32Ftz }

func (t ElementType) padded() bool { return t == B4x16P64 || t == B6x16P32 }

// DenseTensorMap returns the map of a tensor whose elements lie end to end.
// dims and box are equally long, with the innermost dimension first. The
// result is not checked.
func DenseTensorMap(address uint64, t ElementType, dims, box []uint32, s Swizzle) TensorMap {
	m := TensorMap{Address: address, Type: t, Rank: len(dims), Swizzle: s}
	copy(m.Box[:], box)
	bits := uint64(t.Bits())
	for i := range copy(m.Dims[:], dims) {
		bits *= uint64(dims[i])
		m.Strides[i], m.Steps[i] = bits/8, 1
	}
	return m
}

// Check reports the first of the driver's rules that the map breaks.
func (m *TensorMap) Check() error {
	if err := m.CheckBox(); err != nil {
		return err
	}
	align := uint64(16)
	if m.Interleave == 32 || m.Type.padded() {
		align = 32
	}
	if m.Address%align != 0 {
		return fmt.Errorf("the tensor's address %#x is not a multiple of %d", m.Address, align)
	}
	if i := slices.Index(m.Dims[:m.Rank], 0); i >= 0 {
		return fmt.Errorf("dimension %d of the tensor is empty", i)
	}
	for i, stride := range m.Strides[:m.Rank-1] {
		if stride%align != 0 || stride >= 1<<40 {
			return fmt.Errorf("the stride of dimension %d is %d bytes, but must be a multiple of %d below 2^40", i+1, stride, align)
		}
	}
	if m.Type.padded() && m.Dims[0]%128 != 0 || m.Type == B4x16 && m.Dims[0]%2 != 0 {
		return fmt.Errorf("a tensor of %s cannot be %d elements wide", m.Type, m.Dims[0])
	}
	return nil
}

// CheckBox is Check without the rules on where the tensor lies and how large it is.
func (m *TensorMap) CheckBox() error {
	if m.Rank < 1 || m.Rank > MaxRank {
		return fmt.Errorf("a tensor has 1 to %d dimensions, not %d", MaxRank, m.Rank)
	}
	if (m.Interleave != 0 || m.Im2col) && m.Rank < 3 {
		return fmt.Errorf("an interleaved or im2col tensor has at least 3 dimensions, not %d", m.Rank)
	}
	if err := m.Swizzle.Check(); err != nil {
		return err
	}
	for i := range m.Rank {
		most := uint32(256)
		if m.Im2col && i == 1 {
			most = 1024
		}
		if (!m.Im2col || i < 2) && (m.Box[i] == 0 || m.Box[i] > most) {
			return fmt.Errorf("the box has %d elements in dimension %d, but must have 1 to %d", m.Box[i], i, most)
		}
		if m.Steps[i] == 0 || m.Steps[i] > 8 {
			return fmt.Errorf("the element stride of dimension %d is %d, but must be 1 to 8", i, m.Steps[i])
		}
	}
	bits := int(m.Box[0]) * m.Type.SharedBits()
	switch {
	case m.Type.padded() && m.Box[0] != 128:
		return fmt.Errorf("a box of %s is 128 elements wide, not %d", m.Type, m.Box[0])
	case m.Interleave == 0 && bits%128 != 0:
		return fmt.Errorf("a row of the box has %d bytes, which is not a multiple of 16", bits/8)
	case m.Interleave == 0 && m.Swizzle.Bytes != 0 && bits/8 > m.Swizzle.Bytes:
		return fmt.Errorf("a row of the box has %d bytes, more than its %s spans", bits/8, m.Swizzle)
	case m.Interleave == 32 && m.Swizzle.Bytes != 32:
		return fmt.Errorf("32-byte interleaving needs the 32-byte swizzle, but the map has %s", m.Swizzle)
	case m.FillNaN && !m.Type.IsFloat():
		return fmt.Errorf("%s has no NaN to fill with", m.Type)
	}
	return nil
}

// The driver's encoding is opaque, so this one is ours. Each field has bytes of
// its own, so that replacing one leaves the others as known as they were.
const (
	atAddress    = 0
	atStrides    = 8
	atDims       = 48
	atBox        = 68
	atSteps      = 88
	atRank       = 108
	atType       = 109
	atInterleave = 110
	atSwizzle    = 111
	atAtom       = 112
	atFill       = 113
	atIm2col     = 114
	atCorners    = 116

	// MarkOffset is where Mark stands in every tensor map. Some compilers build
	// a map from zeros, so tensormap.replace writes it too.
	MarkOffset = 115
	// Mark tells a tensor map from other bytes.
	Mark = 0xa7
	// BoxOffset is where the fields begin that CheckBox reads.
	BoxOffset = atBox
)

// The values of these fields, in the order of their codes.
var (
	swizzleBytes = []int{0, 32, 64, 128, 96}
	swizzleAtoms = []Swizzle{{Atom: 16}, {Atom: 32}, {Atom: 32, Flip: true}, {Atom: 64}}
)

// A MapField is the place of a field in an encoded tensor map. Its value is a
// little-endian number. A field with dimensions repeats, Size bytes apart.
type MapField struct{ Offset, Size int }

// MapFields holds the fields by the names that tensormap.replace has for them.
var MapFields = map[string]MapField{
	"global_address": {atAddress, 8}, "global_stride": {atStrides, 8}, "global_dim": {atDims, 4},
	"box_dim": {atBox, 4}, "element_stride": {atSteps, 4}, "rank": {atRank, 1}, "elemtype": {atType, 1},
	"interleave_layout": {atInterleave, 1}, "swizzle_mode": {atSwizzle, 1}, "swizzle_atomicity": {atAtom, 1},
	"fill_mode": {atFill, 1},
}

// Encode returns the bytes of a map that passes Check.
func (m *TensorMap) Encode() (b [TensorMapBytes]byte) {
	le := binary.LittleEndian
	le.PutUint64(b[atAddress:], m.Address)
	for i := range MaxRank {
		le.PutUint64(b[atStrides+8*i:], m.Strides[i])
		le.PutUint32(b[atDims+4*i:], m.Dims[i])
		le.PutUint32(b[atBox+4*i:], m.Box[i])
		le.PutUint32(b[atSteps+4*i:], m.Steps[i])
	}
	for i := range m.Lower {
		le.PutUint16(b[atCorners+4*i:], uint16(m.Lower[i]))
		le.PutUint16(b[atCorners+4*i+2:], uint16(m.Upper[i]))
	}
	b[atRank], b[atType], b[atInterleave], b[MarkOffset] = byte(m.Rank-1), byte(m.Type), byte(m.Interleave/16), Mark
	b[atSwizzle] = byte(slices.Index(swizzleBytes, m.Swizzle.Bytes))
	b[atAtom] = byte(slices.Index(swizzleAtoms, Swizzle{Atom: m.Swizzle.AtomBytes(), Flip: m.Swizzle.Flip}))
	if m.FillNaN {
		b[atFill] = 1
	}
	if m.Im2col {
		b[atIm2col] = 1
	}
	return b
}

// SwizzleOf returns the swizzle that the fields swizzle_mode and swizzle_atomicity of a map name.
func SwizzleOf(mode, atomicity int64) (s Swizzle, ok bool) {
	if uint64(mode) >= uint64(len(swizzleBytes)) || uint64(atomicity) >= uint64(len(swizzleAtoms)) {
		return s, false
	}
	if mode != 0 && atomicity != 0 {
		s = swizzleAtoms[atomicity]
	}
	s.Bytes = swizzleBytes[mode]
	return s, true
}

// DecodeTensorMap reads an encoded map. It does not check it.
func DecodeTensorMap(b *[TensorMapBytes]byte) (TensorMap, error) {
	if b[MarkOffset] != Mark || int(b[atType]) >= len(elementTypes) || b[atInterleave] > 2 ||
		int(b[atSwizzle]) >= len(swizzleBytes) || int(b[atAtom]) >= len(swizzleAtoms) {
		return TensorMap{}, errors.New("these bytes are not a tensor map")
	}
	le := binary.LittleEndian
	m := TensorMap{
		Address: le.Uint64(b[atAddress:]), Type: ElementType(b[atType]), Rank: int(b[atRank]) + 1,
		Interleave: 16 * int(b[atInterleave]), FillNaN: b[atFill] != 0, Im2col: b[atIm2col] != 0,
	}
	m.Swizzle, _ = SwizzleOf(int64(b[atSwizzle]), int64(b[atAtom]))
	for i := range MaxRank {
		m.Strides[i] = le.Uint64(b[atStrides+8*i:])
		m.Dims[i] = le.Uint32(b[atDims+4*i:])
		m.Box[i] = le.Uint32(b[atBox+4*i:])
		m.Steps[i] = le.Uint32(b[atSteps+4*i:])
	}
	for i := range m.Lower {
		m.Lower[i] = int16(le.Uint16(b[atCorners+4*i:]))
		m.Upper[i] = int16(le.Uint16(b[atCorners+4*i+2:]))
	}
	return m, nil
}
