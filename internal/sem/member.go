package sem

import (
	"encoding/binary"
	"math/bits"

	"github.com/ptx-lsp/ptx-lsp/index"
)

// A Stem is the name of a range, such as %rd, packed into a number that is quick to compare.
// It is 0 for a long one.
type Stem uint64

const wordBytes = 8

// SplitMember is [index.SplitMember] with a packed stem, and a number of -1 for a name that is no
// member. Nearly every operand comes here, so the usual ones are read as one word, without a loop.
func SplitMember(name string) (Stem, int) {
	const ones = 0x0101010101010101
	var word uint64 // the last character in the lowest byte
	switch n := len(name); {
	case 4 <= n && n <= wordBytes:
		word = uint64(binary.BigEndian.Uint32([]byte(name[:4])))<<(8*(n-4)&63) | uint64(binary.BigEndian.Uint32([]byte(name[n-4:])))
	case n == 3:
		word = uint64(name[0])<<16 | uint64(name[1])<<8 | uint64(name[2])
	default:
		return splitSlowly(name)
	}
	// A name is ASCII and starts with no digit. Only a digit stays below 0x80 here.
	values := word ^ '0'*ones
	digitBits := bits.TrailingZeros64((values+(0x80-10)*ones)&(0x80*ones)) & 0x38
	if digitBits == 0 {
		return Stem(word), -1
	}
	// Neighbouring digits join into pairs, those into fours, and those into the number.
	values &= 1<<digitBits - 1
	values = (values>>8*10 + values) & 0x00FF00FF00FF00FF
	values = (values>>16*100 + values) & 0x0000FFFF0000FFFF
	return Stem(word >> digitBits), int(values>>32*10000 + values&0xFFFF)
}

func splitSlowly(name string) (packed Stem, number int) {
	stem, number, isMember := index.SplitMember(name)
	if !isMember {
		number = -1
	}
	for i := 0; i < len(stem) && len(stem) <= wordBytes; i++ {
		packed = packed<<8 | Stem(stem[i])
	}
	return packed, number
}
