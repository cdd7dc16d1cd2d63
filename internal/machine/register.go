package machine

import (
	"iter"
	"math/bits"

	"github.com/ptx-lsp/ptx-lsp/internal/eval"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
)

// WarpSize is the number of lanes in a warp.
const WarpSize = isa.WarpSize

// Lanes is a set of the lanes of a warp.
type Lanes uint32

// AllLanes is a whole warp.
const AllLanes = ^Lanes(0)

// All yields the lanes in order.
func (l Lanes) All() iter.Seq[int] {
	return func(yield func(int) bool) {
		for rest := l; rest != 0 && yield(rest.First()&31); rest &= rest - 1 {
		}
	}
}

// First returns the lowest lane.
func (l Lanes) First() int { return bits.TrailingZeros32(uint32(l)) }

// Count returns the number of lanes.
func (l Lanes) Count() int { return bits.OnesCount32(uint32(l)) }

// Has reports whether a lane is in the set.
func (l Lanes) Has(lane int) bool { return l>>lane&1 != 0 }

// Guesses is a set of the guessed parts of a launch. A [Guess] says what the bits mean.
type Guesses uint64

const (
	// GuessedGrid stands for the size of the grid and the place of the block in it.
	GuessedGrid Guesses = 1 << (63 - iota)
	// GuessedBlock marks a fault that a larger block would not have.
	GuessedBlock
	// GuessedPeers marks a wait for what another block or the host may do.
	GuessedPeers
	// GuessedCluster marks a fault that a larger cluster would not have.
	GuessedCluster
)

// Taint says how far the values in a register can be trusted. A lane that is
// unknown or unwritten still has a value, which stands in.
type Taint struct {
	Unknown   Lanes // they depend on data that the run was not given
	Unwritten Lanes // they depend on a register or on memory that nothing wrote
	Guessed   Guesses
	guessedIn Lanes
	origin    int32 // one more than the PC that read what was unwritten; 0 for an unset register
	computed  bool  // the unwritten value was not merely moved
	masked    bool  // and its last step cleared some bits
}

func guessed(g Guesses) Taint {
	if g == 0 {
		return Taint{}
	}
	return Taint{Guessed: g, guessedIn: AllLanes}
}

// Unsure returns the lanes whose value only stands in.
func (t *Taint) Unsure() Lanes { return t.Unknown | t.Unwritten }

// add makes some lanes of t depend on the same lanes of another value.
func (t *Taint) add(other *Taint, lanes Lanes) {
	t.Unknown |= other.Unknown & lanes
	if (other.Unwritten|other.guessedIn)&lanes != 0 {
		t.addRare(other, lanes)
	}
}

func (t *Taint) addRare(other *Taint, lanes Lanes) {
	if other.Unwritten&lanes != 0 {
		t.Unwritten |= other.Unwritten & lanes
		t.origin, t.computed, t.masked = other.origin, t.computed || other.computed, other.masked
	}
	if other.guessedIn&lanes != 0 {
		t.guessedIn |= other.guessedIn & lanes
		t.Guessed |= other.Guessed
	}
}

// in returns the taint of some lanes alone.
func (t *Taint) in(lanes Lanes) (part Taint) {
	part.add(t, lanes)
	return part
}

// spread returns the taint of a value that depends, in every lane, on all the given lanes of t.
func (t *Taint) spread(lanes Lanes) Taint {
	all := t.in(lanes)
	for _, some := range [...]*Lanes{&all.Unknown, &all.Unwritten, &all.guessedIn} {
		if *some != 0 {
			*some = AllLanes
		}
	}
	return all
}

// assign replaces the taint of some lanes.
func (t *Taint) assign(from Taint, lanes Lanes) {
	*t = t.in(^lanes)
	t.add(&from, lanes)
}

type register struct {
	row eval.Row
	Taint
}

// unset stands for every register that was not yet written, so that those cost nothing.
var unset = &register{Taint: Taint{Unwritten: AllLanes}}

// truth returns the lanes in which a predicate holds.
func (r *register) truth() Lanes { return Lanes(r.row.LowBits()) }

func (r *register) assign(from *register, lanes Lanes) {
	if lanes == AllLanes {
		*r = *from
		return
	}
	for lane := range lanes.All() {
		r.row[lane] = from.row[lane]
	}
	r.Taint.assign(from.Taint, lanes)
}

func (r *register) fill(value uint64, lanes Lanes, taint Taint) {
	for lane := range lanes.All() {
		r.row[lane] = value
	}
	r.Taint.assign(taint, lanes)
}

// A slot numbers a register within a frame. A vector or a 128-bit value takes several.
type slot int32

// A preset is a register that has its value when a frame starts, such as %tid.x.
type preset struct {
	slot   slot
	value  func(w *Warp, f *frame, lane int) uint64
	guess  Guesses
	varies bool // from lane to lane
}

// A frame is one call of a function, shared by the lanes that came through the same calls.
type frame struct {
	function  *function
	registers []*register
	parent    *frame
	call      *Instruction
	site      *call
	children  []*frame // those with lanes in them
	lanes     Lanes    // in it or in its children
	depth     int
	base      uint64           // of its local variables, in each lane's stack
	top       [WarpSize]uint32 // the end of those and of what alloca added
}

// firstCall returns the call in the kernel that led to the frame, or nil for the kernel's own.
func (f *frame) firstCall() *Instruction {
	for f.depth > 1 {
		f = f.parent
	}
	return f.call
}

// source returns element i of an operand, for reading.
func (w *Warp) source(o *operand, i int) *register { return w.frame.registers[o.slots[i]] }

// target returns element i of an operand, for writing.
func (w *Warp) target(o *operand, i int) *register { return w.writable(w.frame, o.slots[i]) }

func (w *Warp) writable(f *frame, s slot) *register {
	r := f.registers[s]
	if r == unset {
		r = w.newRegister()
		f.registers[s] = r
	}
	return r
}

// holds returns the lanes in which a predicate, perhaps negated, is true.
func (w *Warp) holds(o *operand) Lanes {
	if o.negated {
		return ^w.source(o, 0).truth()
	}
	return w.source(o, 0).truth()
}

// set writes one value to some lanes of an operand, if it is there.
func (w *Warp) set(o *operand, lanes Lanes, value uint64, taint Taint) {
	if o != nil {
		w.target(o, 0).fill(value, lanes, taint)
	}
}

func bit(b bool) uint64 {
	if b {
		return 1
	}
	return 0
}

func lowBits(count int) uint64 { return 1<<count - 1 }
