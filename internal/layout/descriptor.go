package layout

import (
	"errors"
	"fmt"
)

// A MatrixDescriptor says how an operand of wgmma or tcgen05 lies in shared memory.
type MatrixDescriptor struct {
	Start           int // an address
	Leading, Stride int // in bytes
	BaseOffset      int // the line of the swizzle's pattern at which it begins
	Swizzle         Swizzle
	LeadingAbsolute bool   // Leading is an address
	Reserved        uint64 // the bits that are set and belong to no field
}

const (
	commonFields = 0x3fff | 0x3fff<<16 | 0x3fff<<32 | 7<<49
	// addressMask covers the addresses that a descriptor can reach.
	addressMask = 1<<18 - 1
)

func field[T uint32 | uint64](v T, at, bits int) int { return int(v >> at & (1<<bits - 1)) }

func commonDescriptor(v, otherFields uint64) MatrixDescriptor {
	return MatrixDescriptor{
		Start: field(v, 0, 14) << 4, Leading: field(v, 16, 14) << 4, Stride: field(v, 32, 14) << 4,
		BaseOffset: field(v, 49, 3), Reserved: v &^ (commonFields | otherFields),
	}
}

// WgmmaDescriptor reads a descriptor of wgmma.mma_async.
func WgmmaDescriptor(v uint64) MatrixDescriptor {
	d := commonDescriptor(v, 3<<62)
	d.Swizzle.Bytes = [...]int{0, 128, 64, 32}[v>>62]
	return d
}

// Tcgen05Descriptor reads a shared-memory descriptor of tcgen05.mma or
// tcgen05.cp. If the value cannot be one, it still returns the fields that it can.
func Tcgen05Descriptor(v uint64) (MatrixDescriptor, error) {
	d := commonDescriptor(v, 7<<46|1<<52|7<<61)
	d.LeadingAbsolute = field(v, 52, 1) == 1
	mode := field(v, 61, 3)
	d.Swizzle = [8]Swizzle{1: {Bytes: 128, Atom: 32}, 2: {Bytes: 128}, 4: {Bytes: 64}, 6: {Bytes: 32}}[mode]
	switch version := field(v, 46, 3); {
	case mode > 1 && mode%2 == 1:
		return d, fmt.Errorf("bits 61 to 63 hold %d, which names no swizzle", mode)
	case version != 1:
		return d, fmt.Errorf("bits 46 to 48 hold %d, but must hold 1", version)
	case d.LeadingAbsolute && (mode != 2 || d.BaseOffset != 0):
		return d, errors.New("an absolute leading address needs the plain 128-byte swizzle and no base offset")
	}
	return d, nil
}

// KMajor returns the address of a byte in a row of A or a column of B, whose
// elements lie side by side along K. The 16 bytes from a multiple of 16 stay together.
func (d *MatrixDescriptor) KMajor(row, offset int) int {
	if d.Swizzle.Bytes == 0 {
		return d.address(row%8*16 + row/8*d.Stride + offset%16 + offset/16*d.Leading)
	}
	return d.address(row%8*d.Swizzle.Bytes + row/8*d.Stride + offset)
}

// MNMajor is KMajor for a transposed matrix, whose elements of one k lie side
// by side along M or N.
func (d *MatrixDescriptor) MNMajor(k, offset int) int {
	span, lines := d.Swizzle.Bytes, 8
	if span == 0 {
		return d.address(k%8*16 + k/8*d.Leading + offset%16 + offset/16*d.Stride)
	}
	if d.Swizzle.Atom == 32 {
		lines = 4
	}
	return d.address(k%lines*span + k/lines*d.Stride + offset%span + offset/span*d.Leading)
}

func (d *MatrixDescriptor) address(offset int) int {
	shift := d.BaseOffset << 7
	return (d.Swizzle.Apply(d.Start+offset-shift) + shift) & addressMask
}
