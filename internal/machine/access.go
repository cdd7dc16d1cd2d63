package machine

import (
	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/eval"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
)

// An Access is what some lanes of a warp touch of one region, in one
// instruction. It is valid only in the hook that is given it.
type Access struct {
	Warp *Warp
	In   *Instruction
	// Region is nil for local memory, which each lane has for itself.
	Region *Region
	Lanes  Lanes
	// Address less Origin is where each lane's bytes start in the region.
	Address eval.Row
	Origin  uint64
	Bytes   int
	Write   bool
	// Same are the lanes that store what is there already.
	Same Lanes
	// Clash are the lanes that store another value than the last lane does, to the same address.
	Clash Lanes
	// Taint is that of the addresses.
	Taint Taint
	// Chosen says that unknown data decide which threads take part.
	Chosen bool

	// Agent and Time place it in the order of the run. An asynchronous access has
	// an agent of its own, which is not the warp's.
	Agent Agent
	Time  uint32
	// Collective says that the lanes act as one, so that any of them may be the one that touches a byte.
	Collective bool

	// spread has the bits in which any address differs from the first, and even says that
	// each is Bytes more than the one before. With these, one check serves a whole warp.
	spread uint64
	even   bool
}

// IsDense reports whether a whole warp touches one run of bytes, in the order of its lanes.
func (a *Access) IsDense() bool { return a.even && a.Lanes == AllLanes }

// forgetPattern must be called by what sets the addresses itself.
func (a *Access) forgetPattern() { a.spread, a.even = ^uint64(0), false }

// words returns the memory of a dense access of four bytes.
func (a *Access) words() *eval.Words { return (*eval.Words)(a.Region.Data[a.Offset(0):]) }

// Offset returns where a lane's bytes start in the region.
func (a *Access) Offset(lane int) uint64 { return a.Address[lane] - a.Origin }

// regionOf returns the memory that a lane touches.
func (a *Access) regionOf(lane int) *Region {
	if a.Region == nil {
		return &a.Warp.stacks[lane]
	}
	return a.Region
}

// addresses starts an access through an operand, whose lanes [Warp.resolve] then takes region by region.
func (w *Warp) addresses(a *Access, o *operand, lanes Lanes, bytes int, write bool) {
	base := w.source(o, 0)
	a.Warp, a.In, a.Bytes, a.Write, a.Same, a.Clash, a.Collective = w, w.in, bytes, write, 0, 0, false
	a.Agent, a.Time, a.Taint = w.order.agent, w.order.time, Taint{}
	a.Taint.add(&base.Taint, lanes)
	a.Chosen = w.run.Guess != nil && w.isChosen(lanes)
	mask, space := w.run.addressMask, o.space()
	if o.narrow {
		mask = lowBits(32)
	} else if space != isa.Generic && space != isa.Global && !w.run.isGeneric(base.row[lanes.First()]&mask) {
		mask = lowBits(32) // the other spaces are small, and a GPU drops the high half
	} else if space != isa.Generic && w.in.Protocol == isa.Tcgen05Protocol {
		mask = lowBits(32) // libraries give these a generic address, which works for the same reason
	}
	a.spread, a.even = a.Address.Displace(&base.row, o.offset, mask, uint64(bytes))
	if len(o.slots) > 1 {
		a.forgetPattern()
		index := w.source(o, 1)
		a.Taint.add(&index.Taint, lanes)
		for lane, value := range &index.row {
			a.Address[lane] += uint64(int64(int32(value)) * o.variable.ElementBytes())
		}
	}
	if a.Taint.Unwritten != 0 && w.run.Guess == nil {
		w.reportUnwritten(&a.Taint, o, "is an address")
	}
}

// isGeneric reports whether an address lies in the window or near a buffer, and so cannot be meant for a small space.
func (r *run) isGeneric(address uint64) bool {
	if !r.program.isWide() || address>>32 == 0 {
		return false
	}
	region := nearest(r.memory.regions, address)
	return address-r.window < windowSize || region != nil && region.holds(address, 0)
}

// resolve finds the region of the first of some lanes, and sets a.Lanes to
// those that touch it. If it returns false, their addresses are not known.
func (w *Warp) resolve(a *Access, space isa.Space, lanes Lanes, align int) bool {
	first := lanes.First()
	found := w.locate(a, space, a.Address[first])
	if a.Lanes = 0; found {
		a.Lanes = w.inside(a, lanes)
	}
	if unsure := a.Taint.Unsure() & lanes; unsure.Has(first) && (!a.Lanes.Has(first) || a.Region != nil && a.Region.Space != isa.Shared) {
		a.Lanes = unsure
		return false
	} else if !a.Lanes.Has(first) && found && a.isFarByGuess(first) {
		a.Lanes = lanes &^ a.Lanes // a stride was taken for a pointer
		return false
	} else if !a.Lanes.Has(first) {
		w.failAccess(a, space, first, found)
		a.Lanes = 1 << first
		w.followOverrun(a)
		return false
	} else if unsure.Has(first) {
		a.Lanes &= unsure
	} else {
		a.Lanes &^= unsure
	}
	w.checkAlignment(a, align)
	w.followOverrun(a)
	if r := a.Region; r != nil {
		if r.Block != nil && r.Block != w.Block {
			w.visit(r.Block, a.Lanes)
		}
		if a.Write && r.Space == isa.Global {
			r.save()
		} else if a.Write && (r.Space == isa.Const || r.Space == isa.Param) {
			w.fail(w.fault(diag.WrongAddressSpace, "%s writes to %s, which is read-only .%s memory", w.Describe(a.Lanes), r.Name, r.Space))
		}
	}
	return true
}

// isFarByGuess reports whether a guessed address lies nowhere near a buffer, as the sum of two pointers does.
func (a *Access) isFarByGuess(lane int) bool {
	const near = 1 << 32
	r := a.Region
	return r != nil && r.Space == isa.Global && (r.Open || a.Offset(lane)+near > 2*near) && a.Taint.Guessed&^GuessedGrid != 0
}

// locate sets the region that an address is meant for, and its origin. It reports whether there is one.
func (w *Warp) locate(a *Access, space isa.Space, address uint64) bool {
	run, near := w.run, address
	if space == isa.Generic && address-run.window < windowSize {
		near -= run.window
		if space = spaceOf(near); space == isa.Shared {
			space = isa.SharedCluster
		}
	} else if space.Base() == isa.Param && spaceOf(address) == isa.Local {
		space = isa.Local
	}
	var regions []*Region
	switch space.Base() {
	case isa.Generic, isa.Global:
		if regions = run.memory.regions; address < narrowGlobalBase || run.program.isWide() && address>>39 == 0 {
			regions = nil
		}
	case isa.Local:
		a.Region, a.Origin = nil, address-near+localBase
		return near < windowSize && spaceOf(near) == isa.Local
	case isa.Shared:
		block, rank := w.Block, near>>rankShift
		if blocks := block.Cluster.Blocks; space == isa.SharedCluster && rank < uint64(len(blocks)) {
			block = blocks[rank]
		} else if rank == 0 { // a descriptor drops the rank
			near += block.sharedBase()
		}
		if near>>rankShift == uint64(block.Rank) {
			regions = block.regions
		}
	case isa.Const:
		regions = run.constants
	case isa.Param:
		regions = run.parameters
	}
	if a.Region = nearest(regions, near); a.Region == nil || space != isa.Generic && space != isa.Global && spaceOf(near) != space.Base() {
		return false
	}
	a.Origin = address - near + a.Region.Base
	return true
}

// Pointee returns the variable or buffer that an address points into or just past, and the address of its start.
// The address is generic, or else one of the shared, constant or parameter space.
func (w *Warp) Pointee(address uint64) (region *Region, start uint64) {
	var a Access
	space := isa.Generic
	if address < windowSize {
		if space = spaceOf(address); space == isa.Shared {
			space = isa.SharedCluster
		}
	}
	if !w.locate(&a, space, address) || a.Region == nil || !a.Region.holds(address-a.Origin+a.Region.Base, 0) {
		return nil, 0
	}
	return a.Region, a.Origin
}

// inside returns the lanes whose bytes lie in the region.
func (w *Warp) inside(a *Access, lanes Lanes) (inside Lanes) {
	switch r := a.Region; {
	case r == nil:
		for lane := range lanes.All() {
			offset, top := a.Offset(lane), uint64(w.frame.top[lane])
			if offset < top && offset+uint64(a.Bytes) <= top && w.stacks != nil &&
				w.stacks[lane].holds(localBase+offset, a.Bytes) && w.stacks[lane].stateOf(offset, a.Bytes)&outside == 0 {
				inside |= 1 << lane
			}
		}
	case r.Open:
		for lane := range lanes.All() {
			inside |= Lanes(bit(r.holds(a.Address[lane], 0))) << lane
		}
	case a.Bytes <= len(r.Data):
		last, origin, highest := uint64(len(r.Data)-a.Bytes), a.Origin, uint64(0)
		low, high := a.Address[0]&^a.spread, a.Address[0]|a.spread
		if a.even {
			low, high = a.Address[0], a.Address[WarpSize-1]
		}
		if low-origin <= last && high-origin <= last && low-origin <= high-origin {
			return lanes
		}
		if lanes == AllLanes {
			for _, address := range &a.Address {
				highest = max(highest, address-origin)
			}
			if highest <= last {
				return lanes
			}
		}
		for lane := range lanes.All() {
			inside |= Lanes(bit(a.Address[lane]-origin <= last)) << lane
		}
	}
	return inside
}

func (w *Warp) checkAlignment(a *Access, align int) {
	low := uint64(max(align, 1) - 1)
	if (a.Address[0]|a.spread)&low == 0 {
		return
	}
	var misaligned Lanes
	for lane := range a.Lanes.All() {
		misaligned |= Lanes(bit(a.Address[lane]&low != 0)) << lane
	}
	if a.Taint.Unsure()&a.Lanes != 0 {
		a.forgetPattern()
		for lane := range misaligned.All() {
			a.Address[lane] &^= low
		}
		return
	}
	if a.Region != nil && a.Region.Open { // its own address is a guess, but lanes cannot disagree
		var differing Lanes
		for lane := range a.Lanes.All() {
			differing |= Lanes(bit((a.Address[lane]^a.Address[a.Lanes.First()])&low != 0)) << lane
		}
		if differing == 0 {
			return
		}
	}
	if misaligned != 0 {
		lane := misaligned.First()
		w.fail(w.fault(diag.MisalignedAccess, "%s %s %s, which is no multiple of %d",
			w.Describe(1<<lane), a.verb(), w.describePlace(a, lane), align).dependsOn(a.Taint))
	}
}

// storeAnywhere stands for a store whose address is not known.
func (w *Warp) storeAnywhere(a *Access, space isa.Space) {
	if a.Taint.Unsure()&a.Lanes == 0 { // it is an overrun
		return
	}
	if w.locate(a, space, a.Address[a.Lanes.First()]) && a.Region == nil && w.stacks != nil {
		for lane := range a.Lanes.All() {
			w.stacks[lane].blur()
		}
	} else if a.Region != nil && a.Region.Space == isa.Shared {
		a.Region.blur()
	}
}

func (w *Warp) tell(a *Access) {
	if w.worker.effort += accessEffort; a.Region == nil || a.Region.Space == isa.Shared && !a.Collective {
		w.worker.effort += int64(a.Lanes.Count() * max(4, a.Bytes) / 32)
	}
	for _, hook := range w.worker.accessHooks {
		hook(a)
	}
}
