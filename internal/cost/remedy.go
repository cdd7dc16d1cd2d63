package cost

import (
	"fmt"
	"math/bits"
	"slices"
	"strings"
)

// A remedy is another layout for an array in shared memory.
type remedy struct {
	advice string
	move   func(offset uint64) uint64
}

// advise words the padding and the swizzle that would free some requests of
// conflicts, and make none of the others to that array worse. Addresses are
// offsets in the array. It returns "" if it knows of neither.
func advise(conflicting, others []request) string {
	unit := uint64(wordBytes)
	for _, r := range slices.Concat(conflicting, others) {
		unit = max(unit, uint64(r.size)) // No access may be torn or lose its alignment.
	}
	var advice []string
	for _, kind := range []func(row, unit uint64) *remedy{padding, swizzle} {
		for _, row := range rowLengths(&conflicting[0]) {
			if m := kind(row, unit); m != nil && m.cures(conflicting, others) {
				advice = append(advice, m.advice)
				break
			}
		}
	}
	return strings.Join(advice, ", or ")
}

// rowLengths guesses how long a row of the array is: the distance between
// neighbouring lanes, or between those that share a bank.
func rowLengths(r *request) []uint64 {
	_, _, worst := r.wavefronts()
	sharing := *r
	sharing.lanes = r.lanesOn(worst.phase, wordBytes, worst.holds)
	return []uint64{r.stride(), sharing.stride()}
}

func (c conflict) holds(word uint64) bool { return int(word%banks) == c.bank }

func padding(row, unit uint64) *remedy {
	if row <= unit || row%unit != 0 {
		return nil
	}
	return &remedy{
		fmt.Sprintf("pad each row of %d bytes to %d", row, row+unit),
		func(offset uint64) uint64 { return offset + offset/row*unit },
	}
}

// swizzle permutes the units of a row by the number of its line.
func swizzle(row, unit uint64) *remedy {
	if row <= unit || bits.OnesCount64(row) != 1 {
		return nil
	}
	shift, mask := bits.TrailingZeros64(max(row, lineBytes)/unit), min(row, lineBytes)-unit
	return &remedy{
		fmt.Sprintf("swizzle each byte offset x to x ^ (x >> %d & %#x)", shift, mask),
		func(offset uint64) uint64 { return offset ^ offset>>shift&mask },
	}
}

func (m *remedy) cures(conflicting, others []request) bool {
	for i, r := range slices.Concat(conflicting, others) {
		allowed, fewest, _ := r.wavefronts()
		if i < len(conflicting) {
			allowed = fewest
		}
		for lane := range r.lanes.All() {
			r.addresses[lane] = m.move(r.addresses[lane])
		}
		if count, _, _ := r.wavefronts(); count > allowed {
			return false
		}
	}
	return true
}
