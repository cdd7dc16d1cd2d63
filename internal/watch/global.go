package watch

import (
	"cmp"
	"context"
	"maps"
	"math/bits"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/machine"
)

// global is what the workers know together of global memory.
//
// Most buffers are only read, and logging those reads would take most of the
// time. So a buffer's reads are skipped until it is written. If some were, the
// run starts again, and logs that buffer from its start.
type global struct {
	logsAll bool
	written sync.Map // the indexes of regions; it outlasts a restart
	buffers sync.Map // of this attempt, by index
	restart context.CancelCauseFunc
}

// A buffer holds what the clusters that have ended did to a region.
type buffer struct {
	written, skipped atomic.Bool

	mutex sync.Mutex
	pages map[uint64][]trace
}

// A trace is the bytes of a page that one instruction accessed in one cluster, or read in several.
type trace struct {
	bytes              [pageSize / 64]uint64
	cluster            int64
	pc                 int32
	releases, acquired uint32
	warp               uint16
	scope              isa.Scope
	flags              flags
}

func (d *detector) buffer(r *machine.Region) *buffer {
	if r.Index >= len(d.buffers) {
		d.buffers = append(d.buffers, make([]*buffer, r.Index+1-len(d.buffers))...)
	}
	if d.buffers[r.Index] == nil {
		fresh := &buffer{pages: map[uint64][]trace{}}
		_, written := d.global.written.Load(r.Index)
		fresh.written.Store(written)
		b, _ := d.global.buffers.LoadOrStore(r.Index, fresh)
		d.buffers[r.Index] = b.(*buffer)
	}
	return d.buffers[r.Index]
}

func (d *detector) logsGlobal(a *machine.Access) bool {
	if a.Region.Open && !a.Region.IsWatched {
		return false
	}
	b := d.buffer(a.Region)
	switch {
	case b.written.Load():
	case d.global.logsAll:
	case a.Write:
		d.global.written.Store(a.Region.Index, true)
		if b.written.Store(true); b.skipped.Load() {
			d.global.restart(errMissedReads)
		}
	default:
		if !b.skipped.Load() {
			b.skipped.Store(true)
		}
		return b.written.Load()
	}
	return true
}

// publish holds the accesses of a cluster that has ended against those of the others, and adds them.
func (d *detector) publish() {
	c := d.log.cluster
	if c.IsAlone() {
		return
	}
	places := slices.SortedFunc(maps.Keys(d.log.far), func(a, b farPage) int {
		return cmp.Or(cmp.Compare(a.region.Index, b.region.Index), cmp.Compare(a.number, b.number))
	})
	var own []trace
	for _, place := range places {
		p, b := d.log.far[place], d.buffer(place.region)
		own = own[:0]
		for _, entries := range [...][]entry{p.writes, p.reads} {
			for i := range entries {
				own = merge(own, traceOf(&entries[i], c))
			}
		}
		b.mutex.Lock()
		traces := b.pages[place.number]
		for i := range own {
			for j := range traces {
				d.checkTraces(&traces[j], &own[i], place)
			}
		}
		for _, t := range own {
			traces = merge(traces, t)
		}
		b.pages[place.number] = traces
		b.mutex.Unlock()
	}
}

func traceOf(e *entry, c *machine.Cluster) trace {
	t := trace{cluster: c.Index, pc: e.pc, releases: e.releases, acquired: e.acquired, warp: e.warp, scope: e.scope, flags: e.flags}
	for i := range t.bytes {
		below := func(offset uint8) uint64 { return 1<<max(0, int(offset)-64*i) - 1 }
		t.bytes[i] = below(e.end) &^ below(e.start)
	}
	return t
}

// maxTraces is how many a page keeps apart. Further ones join one of their kind, and then name its cluster.
const maxTraces = 4

func merge(traces []trace, t trace) []trace {
	for i := range traces {
		old := &traces[i]
		if old.flags != t.flags || old.scope != t.scope {
			continue
		}
		if old.pc == t.pc && old.cluster == t.cluster && old.releases == t.releases && old.acquired == t.acquired || len(traces) >= maxTraces {
			old.bytes = [...]uint64{old.bytes[0] | t.bytes[0], old.bytes[1] | t.bytes[1]}
			old.releases, old.acquired = min(old.releases, t.releases), max(old.acquired, t.acquired)
			return traces
		}
	}
	return append(traces, t)
}

func (d *detector) checkTraces(old, t *trace, place farPage) {
	low, high := old.bytes[0]&t.bytes[0], old.bytes[1]&t.bytes[1]
	if low|high == 0 || (old.flags|t.flags)&writes == 0 || old.releases < t.acquired || t.releases < old.acquired {
		return
	}
	earlier, e := entry{scope: old.scope, flags: old.flags}, entry{scope: t.scope, flags: t.flags | old.flags&agrees}
	if harmless(&earlier, &e, isa.ScopeGPU) {
		return
	}
	offset := uint64(bits.TrailingZeros64(low))
	if low == 0 {
		offset += uint64(bits.TrailingZeros64(high))
	}
	c := d.log.cluster
	w, at, other := c.Warps[t.warp], c.Instruction(int(t.pc)), c.Instruction(int(old.pc))
	if w.Reported(GlobalRace, at, other) || w.Reported(GlobalRace, other, at) {
		return
	}
	rival := c.DescribeWarpOf(old.cluster, int(old.warp))
	f := w.NewFault(GlobalRace, at, "%s %ss %s, which %s %ss, with nothing to order the two blocks",
		w, e.verb(), place.region.DescribeByte(w.Block, place.number<<pageShift+offset), rival, earlier.verb())
	w.Report(f.Against(w, other, "%s %ss it here", rival, earlier.verb()))
}
