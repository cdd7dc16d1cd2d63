package eval

import "encoding/binary"

// Words is a row of 32-bit values as they lie side by side in memory.
type Words = [4 * len(Row{})]byte

// Displace sets each lane to (from + offset) & mask. Spread has the bits in which any
// lane differs from the first, and even says that each is stride more than the one before.
func (r *Row) Displace(from *Row, offset, mask, stride uint64) (spread uint64, even bool) {
	return hot.displace(r, from, offset, mask, stride)
}

// Widen sets each lane to its word.
func (r *Row) Widen(from *Words) { hot.widen(r, from) }

// Narrow stores the low word of each lane, and returns a bit for each that was there already.
func (r *Row) Narrow(to *Words) (same uint32) { return hot.narrow(to, r) }

// LowBits returns the lowest bit of each lane.
func (r *Row) LowBits() uint32 { return hot.lowBits(r) }

func displace(to, from *Row, offset, mask, stride uint64) (spread uint64, even bool) {
	first := (from[0] + offset) & mask
	expected, skew := first, uint64(0)
	for lane, value := range from {
		value = (value + offset) & mask
		to[lane], spread, skew, expected = value, spread|(value^first), skew|(value^expected), expected+stride
	}
	return spread, skew == 0
}

func widen(to *Row, from *Words) {
	for lane := range to {
		to[lane] = uint64(binary.LittleEndian.Uint32(from[4*lane:]))
	}
}

func narrow(to *Words, from *Row) (same uint32) {
	for lane, value := range from {
		if binary.LittleEndian.Uint32(to[4*lane:]) == uint32(value) {
			same |= 1 << lane
		}
		binary.LittleEndian.PutUint32(to[4*lane:], uint32(value))
	}
	return same
}

func lowBitsOf(r *Row) (bits uint32) {
	for lane, value := range r {
		bits |= uint32(value&1) << lane
	}
	return bits
}
