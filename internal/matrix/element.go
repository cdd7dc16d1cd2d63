package matrix

import (
	"encoding/binary"
	"math"

	"github.com/ptx-lsp/ptx-lsp/internal/float"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
)

// An Element is a type of A or B, with the room that it takes.
type Element struct {
	Bits  int // the room
	own   int // the bits that are not padding
	table []float32
}

// ElementOf returns the element of type t in a room of that many bits.
func ElementOf(t isa.Type, bits int) Element {
	e := Element{Bits: bits, own: t.Bits()}
	switch format := float.Of(t); {
	case format != nil:
		e.table = format.Table()
	case t == isa.S8:
		e.table = signedBytes[:]
	case t == isa.S4:
		e.table = signedNibbles[:]
	default:
		e.table = unsignedBytes[:1<<e.own]
	}
	return e
}

var unsignedBytes, signedBytes, signedNibbles = func() (u, s [256]float32, n [16]float32) {
	for i := range 256 {
		u[i], s[i], n[i%16] = float32(i), float32(int8(i)), float32(int8(i<<4)>>4)
	}
	return u, s, n
}()

// Value returns the element in the low bits of a register, or of a cell of tensor memory.
func (e *Element) Value(bits uint32) float32 {
	switch {
	case e.Bits == 32:
		return math.Float32frombits(bits &^ (1<<13 - 1)) // tf32
	case e.own == 4 && e.Bits == 8:
		bits >>= 2 // It stands in the middle of its byte.
	}
	return e.table[int(bits)&(len(e.table)-1)]
}

// Unpack reads the elements of 16 bytes in shared memory into every step-th place of values.
func (e *Element) Unpack(values []float32, step int, piece *[16]byte) {
	switch e.own {
	case 32:
		for i := range 4 {
			values[i*step] = e.Value(binary.LittleEndian.Uint32(piece[4*i:]))
		}
	case 16:
		table := (*[1 << 16]float32)(e.table)
		if step == 1 { // the usual case, without a loop
			low, high := binary.LittleEndian.Uint64(piece[:]), binary.LittleEndian.Uint64(piece[8:])
			v := (*[8]float32)(values)
			v[0], v[1], v[2], v[3] = table[uint16(low)], table[uint16(low>>16)], table[uint16(low>>32)], table[low>>48]
			v[4], v[5], v[6], v[7] = table[uint16(high)], table[uint16(high>>16)], table[uint16(high>>32)], table[high>>48]
			return
		}
		for i := range 8 {
			values[i*step] = table[binary.LittleEndian.Uint16(piece[2*i:])]
		}
	default:
		for i := range 128 / e.Bits {
			values[i*step] = e.table[Field(piece[:], i, e.own)]
		}
	}
}

// Field returns the i-th of the fields, of at most 8 bits, that lie end to end in data.
func Field(data []byte, i, bits int) byte {
	at, shift := i*bits/8, i*bits%8
	field := data[at] >> shift
	if shift+bits > 8 {
		field |= data[at+1] << (8 - shift)
	}
	return field & (1<<bits - 1)
}

// SetField is the inverse of [Field], for a field that holds zero.
func SetField(data []byte, i, bits int, value byte) {
	at, shift := i*bits/8, i*bits%8
	value &= 1<<bits - 1
	if data[at] |= value << shift; shift+bits > 8 {
		data[at+1] |= value >> (8 - shift)
	}
}
