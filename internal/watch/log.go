package watch

import (
	"math/bits"
	"slices"

	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/machine"
)

// Accesses are logged in pages, so that one entry and one check serve a warp whose lanes lie side by side.
const (
	pageShift = 7
	pageSize  = 1 << pageShift
)

// An entry is an access to a run of bytes in a page.
type entry struct {
	pc    int32
	time  uint32
	lanes machine.Lanes
	// releases is how many the run had had, and acquired how many of them the warp.
	releases, acquired uint32
	agent              machine.Agent
	warp               uint16
	start, end         uint8
	// width is the bytes of each lane, a power of 2, if they lie side by side in the order of the lanes.
	// If it is zero, all the lanes touch all the bytes.
	width uint8
	scope isa.Scope // of a volatile or atomic access
	flags flags
}

type flags uint8

const (
	writes     flags = 1 << iota
	agrees           // it stores what is there already
	collective       // it is not known which lane touches which byte
	unsure           // its address, or the choice of its threads, only stands in
	swaps            // it is a compare-and-swap
)

func (f flags) only(when bool) flags {
	if when {
		return f
	}
	return 0
}

func (e *entry) overlaps(other *entry) bool { return e.start < other.end && other.start < e.end }
func (e *entry) covers(other *entry) bool   { return e.start <= other.start && other.end <= e.end }

// lanesAt returns the lanes that touch a byte of the page.
func (e *entry) lanesAt(offset uint8) machine.Lanes {
	if e.width == 0 {
		return e.lanes
	}
	return 1 << (e.lanes.First() + int((offset-e.start)>>bits.TrailingZeros8(e.width)))
}

// A page holds the accesses that a later one may race with.
type page struct {
	writes, reads []entry
	compactAt     int
}

func (p *page) addRead(e *entry) {
	if n := len(p.reads); n > 0 {
		switch last := &p.reads[n-1]; {
		case last.agent != e.agent || last.width != e.width || last.lanes != e.lanes || last.flags != e.flags || last.scope != e.scope:
		case last.start == e.start && last.end == e.end:
			*last = *e
			return
		case last.end == e.start && e.width == 0 && last.time == e.time && last.pc == e.pc:
			last.end = e.end
			return
		}
	}
	if p.reads = append(p.reads, *e); len(p.reads) > max(p.compactAt, 64) {
		p.compact()
		p.compactAt = 2 * len(p.reads)
	}
}

// compact keeps only the latest of the reads that an agent has repeated.
func (p *page) compact() {
	seen := make(map[entry]bool, len(p.reads))
	slices.Reverse(p.reads)
	p.reads = slices.DeleteFunc(p.reads, func(e entry) bool {
		e.pc, e.time, e.releases, e.acquired = 0, 0, 0, 0
		repeated := seen[e]
		seen[e] = true
		return repeated
	})
	slices.Reverse(p.reads)
}

// A log holds one cluster's pages.
type log struct {
	cluster *machine.Cluster
	near    [][]page // of shared and tensor memory, by the index of the region
	far     map[farPage]*page
}

type farPage struct {
	region *machine.Region
	number uint64
}

func (d *detector) page(r *machine.Region, number uint64) *page {
	l := d.log
	if r.Space == isa.Global {
		p := l.far[farPage{r, number}]
		if p == nil {
			if last := len(d.freePages) - 1; last >= 0 {
				p, d.freePages = d.freePages[last], d.freePages[:last]
			} else {
				p = &page{}
			}
			l.far[farPage{r, number}] = p
		}
		return p
	}
	if r.Index >= len(l.near) {
		l.near = append(l.near, make([][]page, r.Index+1-len(l.near))...)
	}
	if pages := l.near[r.Index]; number >= uint64(len(pages)) {
		l.near[r.Index] = append(pages, make([]page, int(number)+1-len(pages))...)
	}
	return &l.near[r.Index][number]
}

func (p *page) reset() { p.writes, p.reads, p.compactAt = p.writes[:0], p.reads[:0], 0 }
