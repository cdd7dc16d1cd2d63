package layout

import "fmt"

// A Swizzle permutes the pieces of each 128-byte line of shared memory by the
// number of the line, so that a column of a tile spreads over all banks. The
// zero value permutes nothing.
type Swizzle struct {
	Bytes int  // the width within which pieces move: 0, 32, 64, 96 or 128
	Atom  int  // the size of a piece: 16 (or 0, which means the same), 32 or 64
	Flip  bool // odd lines also swap the halves of every 16 bytes
}

// Apply returns where the byte at a shared address lies once swizzled. It is
// its own inverse.
func (s Swizzle) Apply(address int) int {
	line := address >> 7
	if s.Flip {
		address ^= line & 1 << 3
	}
	return address ^ line&(s.lines()-1)*s.AtomBytes()
}

// AtomBytes returns the size of the pieces that move.
func (s Swizzle) AtomBytes() int { return max(s.Atom, 16) }

// Period returns after how many bytes the pattern repeats.
func (s Swizzle) Period() int { return 128 * s.lines() }

func (s Swizzle) lines() int {
	switch {
	case s.Bytes == 0:
		return 1
	case s.Bytes == 96, s.Atom == 64:
		return 2
	case s.Atom == 32:
		return 4
	}
	return s.Bytes >> 4
}

// Check reports a combination that no GPU has.
func (s Swizzle) Check() error {
	switch {
	case s.Bytes < 0 || s.Bytes > 128 || s.Bytes%32 != 0:
		return fmt.Errorf("a swizzle spans 32, 64, 96 or 128 bytes, not %d", s.Bytes)
	case s.Atom != 0 && s.Atom != 16 && s.Atom != 32 && s.Atom != 64:
		return fmt.Errorf("a swizzle moves pieces of 16, 32 or 64 bytes, not %d", s.Atom)
	case s.Atom > 16 && s.Bytes != 128:
		return fmt.Errorf("only the 128-byte swizzle moves pieces of %d bytes", s.Atom)
	case s.Flip && s.Atom != 32:
		return fmt.Errorf("only pieces of 32 bytes can be flipped, not those of %d", s.AtomBytes())
	}
	return nil
}

func (s Swizzle) String() string {
	switch {
	case s.Bytes == 0:
		return "no swizzle"
	case s.Flip:
		return fmt.Sprintf("%d-byte swizzle of %d-byte pieces with an 8-byte flip", s.Bytes, s.Atom)
	case s.Atom > 16:
		return fmt.Sprintf("%d-byte swizzle of %d-byte pieces", s.Bytes, s.Atom)
	}
	return fmt.Sprintf("%d-byte swizzle", s.Bytes)
}
