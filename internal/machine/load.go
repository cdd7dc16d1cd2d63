package machine

import (
	"encoding/binary"
	"slices"

	"github.com/ptx-lsp/ptx-lsp/internal/isa"
)

func init() {
	define(decodeLoad, isa.DoLoad)
	define(decodeStore, isa.DoStore)
}

// A transfer is a load or store of some registers.
type transfer struct {
	address, data *operand
	space         isa.Space
	size          int // of each register's part
	strong        bool
}

func transferOf(in *Instruction, data string) transfer {
	address := in.operand("a")
	return transfer{address, in.operand(data), address.space(), min(in.Types[0].Bits()/8, 8), in.Ordering != isa.Weak}
}

func (t *transfer) bytes() int { return t.size * len(t.data.slots) }

func decodeLoad(in *Instruction) step {
	t := transferOf(in, "d")
	unused := 0 // the bits that the sign fills
	if in.Types[0].Class() == isa.Signed {
		unused = 64 - 8*t.size
	}
	return func(w *Warp, lanes Lanes) {
		a := &w.worker.access
		w.addresses(a, t.address, lanes, t.bytes(), false)
		for rest := lanes; rest != 0; rest &^= a.Lanes {
			if w.resolve(a, t.space, rest, a.Bytes) {
				w.load(a, &t)
			} else {
				w.loadUnknown(a, t.data, t.size)
			}
		}
		for i := 0; unused > 0 && i < len(t.data.slots); i++ {
			row := &w.target(t.data, i).row
			for lane := range lanes.All() {
				row[lane] = uint64(int64(row[lane]<<unused) >> unused)
			}
		}
	}
}

func (w *Warp) load(a *Access, t *transfer) {
	if w.tell(a); t.strong {
		w.acquireFlags(a)
	}
	r := a.Region
	if r != nil && r.Open || a.Taint.Unsure()&a.Lanes != 0 {
		w.loadUnknown(a, t.data, t.size)
		return
	}
	plain := r != nil && r.guessed == nil && a.isKnown()
	for i := range t.data.slots {
		d, origin := w.target(t.data, i), a.Origin-uint64(i*t.size)
		if a.Lanes == AllLanes {
			d.Taint = Taint{}
		} else {
			d.Taint.assign(Taint{}, a.Lanes)
		}
		switch {
		case !plain:
			for lane := range a.Lanes.All() {
				w.loadLane(d, lane, a.regionOf(lane), a.Address[lane]-origin, t.size)
			}
		case a.IsDense() && a.Bytes == 4 && t.size == 4:
			d.row.Widen(a.words())
		case a.Lanes == AllLanes && t.size == 4:
			data := r.Data
			for lane, address := range &a.Address {
				at := address - origin
				d.row[lane] = uint64(binary.LittleEndian.Uint32(data[at : at+4]))
			}
		default:
			for lane := range a.Lanes.All() {
				d.row[lane] = r.load(a.Address[lane]-origin, t.size)
			}
		}
	}
}

// isKnown reports whether all the bytes of an access are.
func (a *Access) isKnown() bool {
	states := a.Region.states
	if states == nil {
		return true
	}
	if a.IsDense() {
		return a.Region.stateOf(a.Offset(0), WarpSize*a.Bytes) == known
	}
	var union uint32
	if a.Bytes == 4 && a.Lanes == AllLanes {
		for _, address := range &a.Address {
			at := address - a.Origin
			union |= binary.LittleEndian.Uint32(states[at : at+4])
		}
		return union == 0
	}
	for lane := range a.Lanes.All() {
		union |= uint32(a.Region.stateOf(a.Offset(lane), a.Bytes))
	}
	return union == 0
}

// loadLane reads one lane of a register, whose taint there must be clear.
func (w *Warp) loadLane(d *register, lane int, r *Region, offset uint64, size int) {
	s := r.stateOf(offset, size)
	switch {
	case s&unknown != 0 || s != known && w.run.Guess != nil && !w.run.Guess.ReportsUnwritten:
		if d.row[lane] = w.run.standIn(r.Base+offset, size); s&standsIn != 0 {
			d.row[lane] = r.load(offset, size)
		} else if s == unwritten && r.Space == isa.Shared && r.states[offset] == unwritten {
			r.states[offset] = unknown | readEarly
			if !slices.Contains(w.worker.readEarly, r) {
				w.worker.readEarly = append(w.worker.readEarly, r)
			}
		}
		d.Unknown |= 1 << lane
		return
	case s != known && (r.Space != isa.Local || r.states[offset] != known): // structs are copied with their padding
		d.Unwritten |= 1 << lane
		d.origin = int32(w.in.PC + 1)
	}
	d.row[lane] = r.load(offset, size)
	if g := r.guessedAt(offset); g != 0 {
		d.Guessed |= g
		d.guessedIn |= 1 << lane
	}
}

// loadUnknown gives the lanes of an access values that stand in.
func (w *Warp) loadUnknown(a *Access, data *operand, size int) {
	for i := range data.slots {
		d := w.target(data, i)
		for lane := range a.Lanes.All() {
			d.row[lane] = w.run.standIn(a.Address[lane]+uint64(i*size), size)
		}
		d.Taint.assign(Taint{Unknown: AllLanes}, a.Lanes)
	}
}

func decodeStore(in *Instruction) step {
	t := transferOf(in, "b")
	return func(w *Warp, lanes Lanes) {
		a := &w.worker.access
		w.addresses(a, t.address, lanes, t.bytes(), true)
		for rest := lanes; rest != 0; rest &^= a.Lanes {
			if !w.resolve(a, t.space, rest, a.Bytes) {
				w.storeAnywhere(a, t.space)
				continue
			}
			w.store(a, t.data, t.size)
			if w.tell(a); t.strong {
				w.releaseFlags(a)
			}
		}
	}
}

// store writes the registers of an operand side by side, size bytes of each, and sets a.Same.
func (w *Warp) store(a *Access, data *operand, size int) {
	r := a.Region
	if r != nil && r.Space == isa.Global {
		w.checkStored(data, a.Lanes)
	}
	if a.Same, a.Clash = 0, 0; r != nil && r.Open {
		w.compareOpen(a, data, size)
		return
	}
	changed, mask := Lanes(0), lowBits(8*size)
	if r != nil && !a.isKnown() {
		changed = a.unknownLanes()
	}
	settled := changed == 0
	if b := w.source(data, 0); r != nil && settled && r.guessed == nil && a.IsDense() && a.Bytes == 4 && size == 4 && b.Unsure()|b.guessedIn|a.Taint.Unsure() == 0 {
		if a.Same = Lanes(b.row.Narrow(a.words())); a.Same != AllLanes {
			w.Block.Cluster.changes++
		}
		return
	}
	// Where stand-ins are scattered, equal ones mean that two threads hold copies of one value.
	var comparable Lanes
	if w.run.Guess != nil && w.run.Guess.Scatter != 0 {
		for lane := range changed.All() {
			comparable |= Lanes(bit(r.states[a.Offset(lane)]&standsIn != 0)) << lane
		}
	}
	changed &^= comparable
	for i := range data.slots {
		if isSink(data, i) {
			continue
		}
		b, origin := w.source(data, i), a.Origin-uint64(i*size)
		changed |= b.Unsure() ^ comparable
		plain := r != nil && settled && r.guessed == nil && (b.Unsure()|b.guessedIn)&a.Lanes == 0
		for lane := range a.Lanes.All() {
			to, offset := a.regionOf(lane), a.Address[lane]-origin
			changed |= Lanes(bit(to.load(offset, size) != b.row[lane]&mask)) << lane
			if plain {
				to.store(offset, size, b.row[lane])
			} else {
				storeLane(b, lane, to, offset, size)
			}
		}
	}
	for i := 0; r != nil && changed&a.Lanes != 0 && !a.IsDense() && i < len(data.slots); i++ {
		if b, origin := w.source(data, i), a.Origin-uint64(i*size); !isSink(data, i) {
			for lane := range (a.Lanes &^ b.Unsure()).All() {
				a.Clash |= Lanes(bit(r.load(a.Address[lane]-origin, size) != b.row[lane]&mask)) << lane
			}
		}
	}
	if a.Same = a.Lanes &^ changed; r != nil && a.Same != a.Lanes {
		w.Block.Cluster.changes++
	}
	if a.Taint.Unsure()&a.Lanes != 0 && r != nil {
		r.blur()
	}
}

// compareOpen sets a.Same and a.Clash for a store to an open buffer, where races count.
func (w *Warp) compareOpen(a *Access, data *operand, size int) {
	r, guess := a.Region, w.run.Guess
	if !r.IsWatched {
		return
	}
	if r.stored == nil {
		r.stored = map[uint64]uint64{}
	}
	var hashes [WarpSize]uint64
	var unsure Lanes
	for i := range data.slots {
		b := w.source(data, i)
		unsure |= b.Unsure()
		for lane := range a.Lanes.All() {
			hashes[lane] = hashes[lane]*0x9e37_79b9_7f4a_7c15 + b.row[lane]&lowBits(8*size) + 1
		}
	}
	for lane := range a.Lanes.All() {
		a.Same |= Lanes(bit(r.stored[a.Address[lane]] == hashes[lane] && (guess.Scatter != 0 || !unsure.Has(lane)))) << lane
		r.stored[a.Address[lane]] = hashes[lane]
	}
	for lane := range (a.Lanes &^ unsure).All() {
		a.Clash |= Lanes(bit(r.stored[a.Address[lane]] != hashes[lane])) << lane
	}
	w.worker.effort += int64(a.Lanes.Count() / 2)
}

func (a *Access) unknownLanes() (lanes Lanes) {
	for lane := range a.Lanes.All() {
		lanes |= Lanes(bit(a.Region.stateOf(a.Offset(lane), a.Bytes) != known)) << lane
	}
	return lanes
}

func storeLane(b *register, lane int, r *Region, offset uint64, size int) {
	r.store(offset, size, b.row[lane])
	s := known
	if b.Unknown.Has(lane) {
		s = unknown | standsIn
	} else if b.Unwritten.Has(lane) && r.Space != isa.Global {
		s = unwritten
	}
	r.setState(offset, size, s)
	if b.guessedIn.Has(lane) {
		r.setGuessed(offset, b.Guessed)
	} else {
		r.setGuessed(offset, 0)
	}
}

func (r *Region) setGuessed(offset uint64, g Guesses) {
	if more := int(offset/4) + 1 - len(r.guessed); more > 0 && g != 0 {
		r.guessed = append(r.guessed, make([]Guesses, more)...)
	} else if more > 0 {
		return
	}
	r.guessed[offset/4] = g
}

func (r *Region) guessedAt(offset uint64) Guesses {
	if offset/4 >= uint64(len(r.guessed)) {
		return 0
	}
	return r.guessed[offset/4]
}

// checkStored reports unwritten values on their way to global memory. A vector
// may carry padding along, but not values that were computed from it.
func (w *Warp) checkStored(data *operand, lanes Lanes) {
	whole, part := lanes, Taint{}
	for i := range data.slots {
		if b := w.source(data, i); !isSink(data, i) {
			if whole &= b.Unwritten; b.computed || part.Unwritten == 0 {
				part.add(&b.Taint, lanes)
			}
		}
	}
	if part.Unwritten != 0 && (whole != 0 || part.computed) && (w.run.Guess == nil || w.run.Guess.ReportsUnwritten) {
		w.reportUnwritten(&part, data, "is stored to global memory")
	}
}

func isSink(o *operand, i int) bool { return o.sinks>>i&1 != 0 }
