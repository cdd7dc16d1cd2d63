// Package cost counts what the memory accesses of a run cost, by NVIDIA's
// documented rules for banks and sectors, and explains the wasteful ones. It
// never predicts a time.
package cost

import (
	"math/bits"
	"slices"

	"github.com/ptx-lsp/ptx-lsp/internal/machine"
)

const (
	banks       = 32
	wordBytes   = 4
	lineBytes   = banks * wordBytes // one wavefront, and one line of the cache
	sectorBytes = 32
)

// A request is one execution of a memory instruction by a warp. Addresses are aligned to the size.
type request struct {
	lanes     machine.Lanes
	size      int // for each lane; 16 for a row of ldmatrix
	addresses [machine.WarpSize]uint64
}

// pieces returns, in order, the aligned pieces of memory that some lanes touch. Their size is a power of 2.
func (r *request) pieces(into []uint64, lanes machine.Lanes, size uint64) []uint64 {
	shift := bits.TrailingZeros64(size)
	for lane := range lanes.All() {
		for piece := r.addresses[lane] >> shift; piece<<shift < r.addresses[lane]+uint64(r.size); piece++ {
			if len(into) == 0 || into[len(into)-1] != piece {
				into = append(into, piece)
			}
		}
	}
	if slices.IsSorted(into) {
		return into
	}
	slices.Sort(into)
	return slices.Compact(into)
}

func (r *request) sectors() int {
	return len(r.pieces(make([]uint64, 0, machine.WarpSize), r.lanes, sectorBytes))
}

// ideal returns how many units of some size the distinct bytes would fill.
func (r *request) ideal(unit int) int {
	piece := r.size & -r.size // A copy may read any number of bytes.
	bytes := piece * len(r.pieces(make([]uint64, 0, machine.WarpSize), r.lanes, uint64(piece)))
	return (bytes + unit - 1) / unit
}

// phases yields the lanes that shared memory serves together: a whole warp, but
// half of one for 64 bits and a quarter for 128.
func (r *request) phases(yield func(machine.Lanes) bool) {
	width := min(machine.WarpSize, max(1, lineBytes/r.size))
	for first := 0; first < machine.WarpSize; first += width {
		if lanes := r.lanes & (machine.AllLanes >> (machine.WarpSize - width) << first); lanes != 0 && !yield(lanes) {
			return
		}
	}
}

// A conflict is the bank from which one phase needs the most distinct words.
type conflict struct {
	ways, bank int
	phase      machine.Lanes
}

// wavefronts also returns their fewest for these lanes. That can exceed the
// ideal, since lanes in different phases never share a word.
func (r *request) wavefronts() (count, fewest int, worst conflict) {
	for phase := range r.phases {
		var words [banks]int
		most := conflict{phase: phase}
		for _, word := range r.pieces(make([]uint64, 0, banks), phase, wordBytes) {
			if words[word%banks]++; words[word%banks] > most.ways {
				most.ways, most.bank = words[word%banks], int(word%banks)
			}
		}
		if count, fewest = count+most.ways, fewest+1; most.ways > worst.ways {
			worst = most
		}
	}
	return count, fewest, worst
}

// lanesOn returns the lanes among some that touch a piece of memory of which is says so.
func (r *request) lanesOn(among machine.Lanes, size uint64, is func(piece uint64) bool) (lanes machine.Lanes) {
	for lane := range among.All() {
		if slices.ContainsFunc(r.pieces(nil, 1<<lane, size), is) {
			lanes |= 1 << lane
		}
	}
	return lanes
}

// stride returns the commonest distance between neighbouring lanes that differ, or 0.
func (r *request) stride() (stride uint64) {
	counts, last := map[uint64]int{}, r.addresses[r.lanes.First()]
	for lane := range r.lanes.All() {
		step := distance(last, r.addresses[lane])
		if last = r.addresses[lane]; step > 0 {
			if counts[step]++; counts[step] > counts[stride] {
				stride = step
			}
		}
	}
	return stride
}

func distance(a, b uint64) uint64 { return max(a, b) - min(a, b) }
