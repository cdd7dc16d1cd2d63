package layout

// A row of a sparse matrix is cut into groups of four slots, of which two are
// stored. A 4-bit pattern holds their numbers. A slot is half of a 32-bit
// element, one of 16 or 8 bits, or two of 4 bits.

// StoredPerPattern returns how many stored elements of that many bits one pattern places.
func StoredPerPattern(bits int) int {
	switch bits {
	case 32:
		return 1
	case 4:
		return 4
	}
	return 2
}

// SparseColumn returns the column in which the i-th stored element of a row
// belongs, given the pattern of its group.
func SparseColumn(bits, i int, pattern uint8) int {
	slot := func(n int) int { return int(pattern >> (2 * n) & 3) }
	switch bits {
	case 32:
		return 2*i + slot(0)/2
	case 4:
		return i/4*8 + 2*slot(i/2%2) + i%2
	}
	return i/2*4 + slot(i%2)
}

// ValidPattern reports whether a pattern has a meaning. Some instructions want
// its slots ordered.
func ValidPattern(bits int, pattern uint8, ordered bool) bool {
	first, second := pattern&3, pattern>>2
	if bits == 32 {
		return pattern == 0b0100 || pattern == 0b1110
	}
	return first < second || first > second && !ordered
}
