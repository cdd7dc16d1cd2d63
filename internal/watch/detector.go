package watch

import (
	"math/bits"
	"slices"

	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/machine"
)

// A detector finds the races within the clusters of one worker.
type detector struct {
	global    *global
	log       *log // of the cluster that runs
	logs      map[*machine.Cluster]*log
	freeLogs  []*log
	freePages []*page
	buffers   []*buffer // by the index of the region

	// guessed has what the addresses of each instruction have depended on.
	guessed map[*machine.Instruction]machine.Guesses

	// These describe the access in hand.
	now  *machine.Access
	work *machine.Work
}

func (d *detector) switchTo(c *machine.Cluster) {
	if d.log = d.logs[c]; d.log != nil {
		return
	}
	if last := len(d.freeLogs) - 1; last >= 0 {
		d.log, d.freeLogs = d.freeLogs[last], d.freeLogs[:last]
	} else {
		d.log = &log{far: map[farPage]*page{}}
	}
	if d.logs == nil {
		d.logs = map[*machine.Cluster]*log{}
	}
	d.log.cluster, d.logs[c] = c, d.log
}

func (d *detector) retire(c *machine.Cluster) {
	d.switchTo(c)
	d.publish()
	for _, pages := range d.log.near {
		for i := range pages {
			pages[i].reset()
		}
	}
	for _, p := range d.log.far {
		p.reset()
		d.freePages = append(d.freePages, p)
	}
	clear(d.log.far)
	delete(d.logs, c)
	d.freeLogs, d.log = append(d.freeLogs, d.log), nil
}

// access splits an access into entries: lanes side by side, or lanes at one address.
func (d *detector) access(a *machine.Access) {
	r := a.Region
	if r == nil || r.Space == isa.Const || r.Space == isa.Param || r.Space == isa.Global && !d.logsGlobal(a) {
		return
	}
	c := a.Warp.Block.Cluster
	if d.log == nil || d.log.cluster != c {
		d.switchTo(c)
	}
	d.now, d.work = a, c.Work(a.Agent)
	var e entry // Field by field, since copying a literal stalls on its narrow stores.
	e.pc, e.time, e.agent, e.warp, e.scope = int32(a.In.PC), a.Time, a.Agent, uint16(a.Warp.ID()), scopeOf(a.In)
	e.releases, e.acquired = a.Warp.Releases()
	kind := writes.only(a.Write) | collective.only(a.Collective) | unsure.only(a.Chosen || a.Taint.Unsure()&a.Lanes != 0) |
		swaps.only(a.In.Action == isa.DoAtomic && a.In.Is(isa.Compares))
	if a.Taint.Guessed != 0 && a.Region.Space != isa.Global {
		d.guessed[a.In] |= a.Taint.Guessed
	}
	size := uint64(a.Bytes)
	tilesPage := size <= pageSize && size > 0 && size&(size-1) == 0
	ascends := a.IsDense() || isAscending(a)
	for rest := a.Lanes; rest != 0; {
		first := rest.First()
		e.lanes, e.width = 0, 0
		address, lane := a.Address[first], first+1
		start, bytes := address-a.Origin, size
		if rest.Has(lane) && a.Address[lane&31] == address+size && tilesPage && start&(size-1) == 0 {
			room := pageSize - start%pageSize
			if a.IsDense() {
				lane = min(first+int(room>>bits.TrailingZeros64(size)), machine.WarpSize)
				bytes = uint64(lane-first) * size
			}
			for ; bytes < room && rest.Has(lane) && a.Address[lane&31] == address+bytes; lane++ {
				bytes += size
			}
			e.lanes, e.width = machine.Lanes(uint64(1)<<lane-1<<first), uint8(size)
		} else {
			for other := range rest.All() {
				if a.Address[other] == address {
					e.lanes |= 1 << other
				} else if ascends {
					break
				}
			}
		}
		rest &^= e.lanes
		e.flags = kind
		if a.Write && e.width == 0 && !a.Collective && e.lanes.Count() > 1 && e.scope == isa.NoScope {
			d.checkClash(&e, start)
		}
		if e.lanes&^a.Same == 0 {
			e.flags |= agrees
		}
		for end := start + bytes; start != end; {
			offset := start % pageSize
			length := min(end-start, pageSize-offset)
			e.start, e.end = uint8(offset), uint8(offset+length)
			d.record(&e, start>>pageShift)
			start += length
		}
	}
}

// isAscending reports whether no lane has a lower address than one before it, so that equal ones are neighbours.
func isAscending(a *machine.Access) bool {
	var last uint64
	for lane := range a.Lanes.All() {
		if a.Address[lane] < last {
			return false
		}
		last = a.Address[lane]
	}
	return true
}

// scopeOf returns the threads with whose volatile and atomic accesses those of an instruction do not race.
func scopeOf(in *machine.Instruction) isa.Scope {
	switch {
	case in.Action == isa.DoBulkReduce || in.Action == isa.DoTensorReduce || in.Action == isa.DoReduceAsync:
		return max(in.Scope, isa.ScopeGPU)
	case in.Ordering == isa.Weak || in.Protocol != isa.NoProtocol:
		return isa.NoScope
	default:
		return in.Scope
	}
}

func (d *detector) record(e *entry, number uint64) {
	p := d.page(d.now.Region, number)
	if e.flags&writes == 0 {
		for i := range p.writes {
			if old := &p.writes[i]; old.overlaps(e) {
				d.check(old, e, number)
			}
		}
		p.addRead(e)
		return
	}
	p.writes, p.reads = d.overwrite(p.writes, e, number), d.overwrite(p.reads, e, number)
	if p.writes = append(p.writes, *e); len(p.writes) > maxWrites {
		p.writes = slices.Delete(p.writes, 0, maxWrites/4)
	}
}

// overwrite checks a write against earlier entries, and returns those that it does not hide.
func (d *detector) overwrite(entries []entry, e *entry, number uint64) []entry {
	// A write that is allowed beside others hides none of them from a later access.
	hidesAll, kept := e.scope == isa.NoScope && e.flags&(agrees|unsure) == 0, 0
	for i := range entries {
		old := &entries[i]
		if old.overlaps(e) {
			d.check(old, e, number)
			if e.covers(old) && (hidesAll || old.agent == e.agent && old.flags == e.flags && old.scope == e.scope && old.lanes&^e.lanes == 0) {
				continue
			}
		}
		if kept != i {
			entries[kept] = *old
		}
		kept++
	}
	return entries[:kept]
}

// maxWrites bounds the writes of a page. Only atomics by many warps come near it.
const maxWrites = 160

// check reports an earlier access that the one in hand does not come after.
func (d *detector) check(old, e *entry, number uint64) {
	w, c := d.now.Warp, d.log.cluster
	at, ordered := max(old.start, e.start), true
	var oldLanes, lanes machine.Lanes
	switch {
	case old.agent == e.agent && d.work != nil:
		ordered = d.work.InOrder || w.IsAfter(old.agent, old.time, true)
	case old.agent != w.Agent():
		ordered = w.IsAfter(old.agent, old.time, old.flags&writes != 0)
	case !w.AllMetSince(old.time):
		at, oldLanes, lanes = unorderedLanes(w, old, e)
		ordered = lanes == 0
	}
	if ordered {
		if d.work != nil && d.work.Proxy && e.flags&writes == 0 && d.now.Region.Space == isa.Shared && c.Work(old.agent) == nil && !w.IsFenced(old.agent, old.time) {
			d.reportUnfenced(old, e, number<<pageShift+uint64(at))
		}
		return
	}
	if lanes == 0 {
		oldLanes, lanes = old.lanesAt(at), e.lanesAt(at)
	}
	other := c.Warps[old.warp]
	needed := isa.ScopeCTA
	if other.Block != w.Block {
		needed = isa.ScopeCluster
	}
	if !harmless(old, e, needed) {
		d.reportRace(old, oldLanes, e, lanes, number<<pageShift+uint64(at))
	}
}

// harmless reports whether two accesses in no order are meant to be so.
func harmless(old, e *entry, needed isa.Scope) bool {
	both := old.flags & e.flags
	return old.scope >= needed && e.scope >= needed ||
		both&unsure != 0 ||
		both&writes != 0 && e.flags&agrees != 0 ||
		both&writes == 0 && (old.flags|e.flags)&swaps != 0 // a loop of compare-and-swap starts with a plain read
}

// unorderedLanes finds a byte that two lanes of a warp touch without meeting in between. It returns no lanes if there is none.
func unorderedLanes(w *machine.Warp, old, e *entry) (at uint8, oldLane, lane machine.Lanes) {
	if (old.flags|e.flags)&collective != 0 && (old.lanes.Count() > 1 && old.flags&collective != 0 || e.lanes.Count() > 1 && e.flags&collective != 0) {
		return 0, 0, 0 // an instruction that the whole warp executes is a meeting
	}
	if old.width == e.width && old.start == e.start && old.lanes == e.lanes && (e.width > 0 || e.lanes.Count() == 1) {
		return 0, 0, 0
	}
	step, end := max(1, min(old.width, e.width)), min(old.end, e.end)
	if old.width == 0 || e.width == 0 {
		step = max(old.width, e.width)
	}
	for at = max(old.start, e.start); at < end; at += step {
		earlier, later := old.lanesAt(at), e.lanesAt(at)
		if old.flags&writes != 0 && earlier.Count() > 1 { // all stored the same, so each reads its own
			later &^= earlier
		}
		if e.flags&writes != 0 && later.Count() > 1 && earlier&^later == 0 { // all go the same way
			later = 0
		}
		for lane := range later.All() {
			for other := range earlier.All() {
				if !w.LaneIsAfter(lane, other, old.time) {
					return at, 1 << other, 1 << lane
				}
			}
		}
		if step == 0 {
			break
		}
	}
	return 0, 0, 0
}
