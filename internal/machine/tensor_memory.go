package machine

import (
	"fmt"
	"slices"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/layout"
	"github.com/ptx-lsp/ptx-lsp/internal/phrase"
)

func init() {
	define(decodeTensorAlloc, isa.DoTcgen05Alloc)
	define(decodeTensorDealloc, isa.DoTcgen05Dealloc)
	define(always(func(w *Warp, lanes Lanes) {
		w.needWholeWarp(lanes)
		w.Block.tensorMemory().relinquished = w.act(lanes)
	}), isa.DoTcgen05Relinquish)
}

const (
	// allocationUnit is how many columns are allocated together.
	allocationUnit = 32
	// stripLanes is how many lanes of a column count as one for races and for what is known.
	stripLanes = layout.PanelRows
)

// A tensorMemory belongs to a block. Its Region has one byte for each strip of
// a column, so that one check serves a whole row of strips.
type tensorMemory struct {
	Region
	cells []uint32 // column by column; nil until data are known

	allocations  [layout.TensorColumns / allocationUnit]act // by whom; without an instruction if free
	frees        [layout.TensorColumns / allocationUnit]act // the latest
	relinquished act
	pairCalls    int // how often it has joined its peer to allocate or free

	work *stream // its products and copies
	// results holds for each unit the latest such work that wrote it, which may be the peer's.
	results [layout.TensorColumns / allocationUnit]tensorWork
	// told holds, by its first strip, the latest patch whose write the observers were told of.
	told [layout.TensorLanes / stripLanes]toldWrite
}

// tensorWork is one tcgen05.mma, tcgen05.cp or tcgen05.shift.
type tensorWork struct {
	*stream
	time uint32
}

type toldWrite struct {
	tensorWork
	size [4]int // its first lane and column, and how many of each it has
}

// tensorOrder is what a warp knows of tensor memory.
type tensorOrder struct {
	waited  uint32 // its time when it last passed an mbarrier
	fenced  clock  // as of its last tcgen05.fence::after_thread_sync
	loads   []tensorLoad
	pairing int // the call that it waits for its peer to make, or 0
}

func (b *Block) tensorMemory() *tensorMemory {
	if b.tensor == nil {
		b.tensor = &tensorMemory{Region: Region{
			Name: "tensor memory", Space: isa.TensorMemory, Block: b, Index: b.Rank*(len(b.regions)+1) + len(b.regions),
			Data: make([]byte, layout.TensorLanes/stripLanes*layout.TensorColumns),
		}}
		b.tensor.fillStates(unwritten)
	}
	return b.tensor
}

func describeStrip(offset uint64) string {
	lane := offset / layout.TensorColumns * stripLanes
	return fmt.Sprintf("lanes %d to %d of column %d of tensor memory", lane, lane+stripLanes-1, offset%layout.TensorColumns)
}

// A patch is a rectangle of tensor memory, of whole strips.
type patch struct {
	*tensorMemory
	lane, column   int
	lanes, columns int
	taint          Taint // of the address
}

// patchAt returns an empty patch at the address that a lane gives. It reports whether that is known.
func (w *Warp) patchAt(o *operand, lane int) (patch, bool) {
	address, taint, ok := w.valueIfKnown(o, 0, lane)
	return patch{tensorMemory: w.Block.tensorMemory(), lane: int(uint32(address) >> 16), column: int(uint16(address)), taint: taint}, ok
}

// part returns a patch at some distance from the start of p.
func (p patch) part(lane, column, lanes, columns int) patch {
	p.lane, p.column, p.lanes, p.columns = p.lane+lane, p.column+column, lanes, columns
	return p
}

// in returns the same cells of another block.
func (p patch) in(b *Block) patch {
	p.tensorMemory = b.tensorMemory()
	return p
}

// exists reports whether the patch lies within tensor memory, allocated or not.
func (p patch) exists() bool {
	return p.lane+p.lanes <= layout.TensorLanes && p.column+p.columns <= layout.TensorColumns
}

// strips yields the bytes that stand for the patch in the region.
func (p patch) strips(yield func(extent) bool) {
	for strip := p.lane / stripLanes; strip < (p.lane+p.lanes)/stripLanes; strip++ {
		if !yield(extent{&p.Region, uint64(strip*layout.TensorColumns + p.column), p.columns, p.taint}) {
			return
		}
	}
}

func (p patch) unitsOfResults() []tensorWork {
	return p.results[p.column/allocationUnit : (p.column+p.columns-1)/allocationUnit+1]
}

// cellsOf returns the lanes of one column.
func (p patch) cellsOf(column int) []uint32 {
	if p.cells == nil {
		p.cells = make([]uint32, layout.TensorColumns*layout.TensorLanes)
	}
	return p.cells[(p.column+column)*layout.TensorLanes+p.lane:][:p.lanes]
}

// load copies the cells to a list, column by column.
func (p patch) load(list []uint32) {
	for column := range p.columns {
		copy(list[column*p.lanes:], p.cellsOf(column))
	}
}

// store is the inverse of [patch.load].
func (p patch) store(list []uint32) {
	for column := range p.columns {
		copy(p.cellsOf(column), list[column*p.lanes:])
	}
}

func (p patch) mark(s state) {
	for e := range p.strips {
		e.setState(e.offset, e.size, s)
	}
}

// forgetAll stands for a write whose address is not known.
func (m *tensorMemory) forgetAll() { m.fillStates(unknown) }

func (w *Warp) patchState(p patch) state {
	all := unwritten
	for e := range p.strips {
		all = jointState(all, w.matrixState(e))
	}
	return all
}

// usePatch checks that a patch is allocated, and tells the observers of an access to it.
func (w *Warp) usePatch(p patch, lanes Lanes, write bool, agent Agent, time uint32) {
	verb := "reads"
	if write {
		verb = "writes"
	}
	if p.lane%stripLanes != 0 || p.lane+p.lanes > layout.TensorLanes {
		w.fail(w.fault(diag.OutOfBounds, "%s %s lanes %d to %d of tensor memory, but it has %d, which go in groups of %d",
			w, verb, p.lane, p.lane+p.lanes-1, layout.TensorLanes, stripLanes).dependsOn(p.taint))
	}
	if free := p.firstFree(); free >= 0 {
		if p.exists() && p.frees[free/allocationUnit].in != nil {
			w.reportFreed(p, p.frees[free/allocationUnit], verb)
			return
		}
		f := w.fault(diag.OutOfBounds, "%s %s %s, but column %d is not allocated", w, verb, p.describe(w), free)
		w.fail(p.noteAllocations(f).dependsOn(p.taint))
	}
	for e := range p.strips {
		w.touch(e, lanes, write, agent, time)
	}
}

// reportFreed blames the tcgen05.dealloc, unless a race with another warp has shown that it comes too early.
func (w *Warp) reportFreed(p patch, by act, verb string) {
	if p.mark(unknown); slices.ContainsFunc(w.worker.result.Faults, func(f *Fault) bool { return f.At == by.in }) {
		return
	}
	f := by.warp.NewFault(TensorMemoryMisuse, by.in, "%s frees %s, which %s still %s", by.warp, p.describe(by.warp), w, verb)
	w.Report(f.Against(w, w.in, "%s %s it here", w, verb).dependsOn(p.taint))
}

// firstFree returns the first column of the patch that is not allocated, or -1.
func (p patch) firstFree() int {
	for column := p.column; column < p.column+p.columns; column += allocationUnit - column%allocationUnit {
		if column >= layout.TensorColumns || p.allocations[column/allocationUnit].in == nil {
			return column
		}
	}
	return -1
}

func (p patch) describe(from *Warp) string {
	text := fmt.Sprintf("columns %d to %d of tensor memory", p.column, p.column+p.columns-1)
	if p.columns == 1 {
		text = fmt.Sprintf("column %d of tensor memory", p.column)
	}
	if p.Block != from.Block {
		text += " in block " + p.Block.String()
	}
	return text
}

// eachAllocation visits the runs of columns that one instruction has allocated.
func (m *tensorMemory) eachAllocation(visit func(by act, first, last int)) {
	first := 0
	for unit, by := range m.allocations {
		if next := unit + 1; next == len(m.allocations) || m.allocations[next] != by {
			if by.in != nil {
				visit(by, first*allocationUnit, next*allocationUnit-1)
			}
			first = next
		}
	}
}

func (m *tensorMemory) noteAllocations(f *Fault) *Fault {
	m.eachAllocation(func(by act, first, last int) {
		f.Against(by.warp, by.in, "columns %d to %d are allocated here", first, last)
	})
	return f
}

// blocksOf returns the block of the warp, or with .cta_group::2 its pair, the even block first.
func (w *Warp) blocksOf(inPair bool) []*Block {
	blocks, rank := w.Block.Cluster.Blocks, w.Block.Rank
	if !inPair {
		return blocks[rank : rank+1]
	}
	if rank|1 >= len(blocks) {
		f := w.fault(TensorMemoryMisuse, ".cta_group::2 takes a pair of blocks, but the cluster has %s", phrase.Counted(len(blocks), "block"))
		w.fail(f.dependsOn(guessed(GuessedCluster)))
	}
	return blocks[rank&^1:][:2]
}

// peerHasCome reports whether a warp of the peer has come to allocate or free too. A GPU may wait for that.
func (w *Warp) peerHasCome() bool {
	blocks := w.blocksOf(w.in.CTAGroup == 2)
	if own := w.Block.tensorMemory(); w.tensor.pairing == 0 {
		own.pairCalls++
		w.tensor.pairing = own.pairCalls
		w.Block.Cluster.changes++
	}
	for _, b := range blocks {
		if b.tensorMemory().pairCalls < w.tensor.pairing {
			return false
		}
	}
	return true
}

// columnCount returns the operand of tcgen05.alloc or tcgen05.dealloc.
func (w *Warp) columnCount(lanes Lanes) (int, Taint) {
	w.needWholeWarp(lanes)
	count, taint := w.uniform(w.in.operand("columns"), lanes)
	if count == 0 || count > layout.TensorColumns || count%allocationUnit != 0 || count&(count-1) != 0 && !w.in.Has("exclusive") {
		w.fail(w.fault(TensorMemoryMisuse, "%s gives %d columns, but that must be a power of two from %d to %d", w, count, allocationUnit, layout.TensorColumns).dependsOn(taint))
	}
	return int(count), taint
}

func decodeTensorAlloc(in *Instruction) step {
	return func(w *Warp, lanes Lanes) {
		m := w.Block.tensorMemory()
		count, taint := w.columnCount(lanes)
		if by := m.relinquished; by.in != nil {
			f := w.fault(TensorMemoryMisuse, "%s allocates tensor memory, but the block has given up the right to", w)
			w.fail(f.Against(by.warp, by.in, "%s gives it up here", by.warp))
		}
		first := m.findFree(count / allocationUnit)
		if !w.peerHasCome() || first < 0 {
			w.park(lanes)
			return
		}
		w.tensor.pairing = 0
		for unit := range count / allocationUnit {
			m.allocations[first+unit] = w.act(lanes)
		}
		e := w.extentOf(in.operand("dst"), 0, 4, 4, true)
		if e.Region == nil {
			w.doubt("the address of the result is not known")
		} else if e.Block != w.Block {
			w.fail(w.fault(diag.WrongAddressSpace, "%s gives an address that is not in its block's shared memory", w).dependsOn(taint))
		}
		e.put(uint64(first * allocationUnit))
		w.touch(e, lanes, true, w.order.agent, w.order.time)
		w.meet(lanes)
	}
}

// findFree returns the first of so many free units, or -1.
func (m *tensorMemory) findFree(units int) int {
	free := 0
	for unit, by := range m.allocations {
		if free++; by.in != nil {
			free = 0
		} else if free == units {
			return unit + 1 - units
		}
	}
	return -1
}

func decodeTensorDealloc(in *Instruction) step {
	return func(w *Warp, lanes Lanes) {
		count, _ := w.columnCount(lanes)
		p, ok := w.patchAt(in.operand("taddr"), 0)
		if !ok {
			w.doubt("the address of the tensor memory is not known")
		}
		if !w.peerHasCome() {
			w.park(lanes)
			return
		}
		w.tensor.pairing = 0
		if p = p.part(0, 0, layout.TensorLanes, count); p.lane != 0 || p.column%allocationUnit != 0 || p.firstFree() >= 0 {
			f := w.fault(TensorMemoryMisuse, "%s frees %d columns at address %#x, which is no allocation of that size", w, count, p.lane<<16|p.column)
			w.fail(p.noteAllocations(f).dependsOn(p.taint))
		}
		w.usePatch(p, lanes, true, w.order.agent, w.order.time)
		p.mark(unwritten)
		for unit := p.column / allocationUnit; unit < (p.column+count)/allocationUnit; unit++ {
			p.allocations[unit], p.frees[unit] = act{}, w.act(lanes)
		}
	}
}

// explainAllocation says why a warp waits at tcgen05.alloc or tcgen05.dealloc.
func (w *Warp) explainAllocation(s *stall) {
	if w.in = s.in; !w.peerHasCome() {
		s.cause, s.reason = someWarps, "no warp of the other block of the pair comes to "+s.in.Form.Op.Name
		return
	}
	s.cause, s.reason = noTensorMemory, "too few columns of tensor memory are free"
	w.Block.tensor.eachAllocation(func(by act, first, last int) { s.note(by.in, "columns %d to %d are allocated here", first, last) })
}

func (b *Block) checkTensorMemoryFreed() {
	if b.tensor == nil {
		return
	}
	b.tensor.eachAllocation(func(by act, first, last int) {
		f := by.warp.NewFault(diag.TensorMemoryLeak, by.in, "the block exits without freeing columns %d to %d of tensor memory, which %s allocates here", first, last, by.warp)
		for _, w := range b.Warps {
			f.Doubtful = f.Doubtful || w.Doubtful
		}
		by.warp.Report(f)
	})
}
