package machine

import (
	"math/bits"
	"slices"

	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/layout"
	"github.com/ptx-lsp/ptx-lsp/internal/matrix"
)

// pieceBytes is how many bytes of a matrix stay together under every swizzle.
const pieceBytes = 16

// A sharedMatrix is some rows of A, or columns of B, that a descriptor places in a block's shared memory.
type sharedMatrix struct {
	matrixShape
	block *Block
	taint Taint // of the descriptor
}

type matrixShape struct {
	layout.MatrixDescriptor
	bits         int // the room of an element
	transposed   bool
	first, lines int
	depth        int // the elements of a line
}

// A footprint is the pieces of a matrix.
type footprint struct {
	pieces    []piece
	set       pieceSet
	low, high int // addresses
}

// A piece says which element the bytes at an address begin with.
type piece struct {
	address int32
	line, k uint16
}

// maxFootprints is more than the descriptors that go round a pipeline.
const maxFootprints = 1024

func (s *matrixScratch) footprintOf(m *matrixShape) *footprint {
	if f := s.footprints[*m]; f != nil {
		return f
	}
	if s.footprints == nil || len(s.footprints) == maxFootprints {
		s.footprints = map[matrixShape]*footprint{}
	}
	lineStep, kStep := 1, 8*pieceBytes/m.bits
	if m.transposed {
		lineStep, kStep = kStep, lineStep
	}
	f := &footprint{pieces: make([]piece, 0, m.lines*m.depth/lineStep/kStep), low: len(pieceSet{}) * 64 * pieceBytes}
	for line := 0; line < m.lines; line += lineStep {
		for k := 0; k < m.depth; k += kStep {
			var address int
			if m.transposed {
				address = m.MNMajor(k, (m.first+line)*m.bits/8)
			} else {
				address = m.KMajor(m.first+line, k*m.bits/8)
			}
			f.pieces = append(f.pieces, piece{int32(address), uint16(line), uint16(k)})
			f.set[address/pieceBytes/64] |= 1 << (address / pieceBytes % 64)
			f.low, f.high = min(f.low, address), max(f.high, address+pieceBytes)
		}
	}
	s.footprints[*m] = f
	return f
}

// A pieceSet is a set of the pieces that a descriptor can reach.
type pieceSet [1 << 18 / pieceBytes / 64]uint64

// runs yields the address and the bytes of each run of neighbours, cut at every 64 pieces.
func (s *pieceSet) runs(yield func(address, size int) bool) {
	for i, word := range s {
		for word != 0 {
			first := bits.TrailingZeros64(word)
			length := bits.TrailingZeros64(^(word >> first))
			if word &^= lowBits(first + length); !yield((i*64+first)*pieceBytes, length*pieceBytes) {
				return
			}
		}
	}
}

// sharedExtent returns some bytes of the block's shared memory. Its Region is nil if no variable has them all.
func (b *Block) sharedExtent(address, size int) extent {
	at := b.sharedBase() + uint64(address)
	if r := nearest(b.regions, at); r != nil && r.holds(at, size) {
		return extent{Region: r, offset: at - r.Base, size: size}
	}
	return extent{}
}

// readShared checks the bytes of a matrix that asynchronous work reads, and returns its taint.
func (w *Warp) readShared(m *sharedMatrix, lane int, agent Agent, time uint32) Taint {
	if m.taint.Unsure() != 0 {
		return m.taint
	}
	f := w.worker.matrices.footprintOf(&m.matrixShape)
	w.worker.effort += int64(len(f.pieces)) / 16
	if m.block != w.Block {
		w.visit(m.block, 1<<lane)
	}
	all, hull := unwritten, m.block.sharedExtent(f.low, f.high-f.low)
	if hull.Region != nil && hull.stateOf(hull.offset, pieceBytes) == known && hull.stateOf(hull.offset, hull.size) == known {
		all = known
	} else {
		for address, size := range f.set.runs {
			e := m.block.sharedExtent(address, size)
			if e.Region == nil { // this fails
				w.extentAt(isa.Shared, uint64(address), m.taint, lane, size, 1, false)
			}
			if all = jointState(all, w.matrixState(e)); all == unknown && hull.Region != nil {
				break
			}
		}
	}
	w.deferRead(m, f, lane, agent, time)
	taint := w.taintOfState(all)
	taint.join(m.taint)
	return taint
}

// deferredReads are what the products of the running warp have read since its last commit.
// One product takes only a slice of each line of a tile, but together they take whole lines,
// which observers check much faster. The first product stands for all.
type deferredReads struct {
	by    act // has no warp if there are none
	agent Agent
	time  uint32
	clock clock // that the warp had
	taint Taint
	sets  [2]pieceSet // for the even and the odd block of a pair
}

func (w *Warp) deferRead(m *sharedMatrix, f *footprint, lane int, agent Agent, time uint32) {
	d := &w.worker.matrices.deferred
	if d.by.lanes != 1<<lane || d.agent != agent || !slices.Equal(d.clock, w.order.clock) {
		w.tellDeferredReads()
	}
	if d.by.warp == nil {
		d.by, d.agent, d.clock, d.taint = w.act(1<<lane), agent, append(d.clock[:0], w.order.clock...), Taint{}
	}
	d.time = time
	d.taint.join(m.taint)
	for i := f.low / pieceBytes / 64; i <= (f.high-1)/pieceBytes/64; i++ {
		d.sets[m.block.Rank&1][i] |= f.set[i]
	}
}

// tellDeferredReads must be called before the work is committed, and before another warp runs.
func (w *Warp) tellDeferredReads() {
	d := &w.worker.matrices.deferred
	if d.by.warp == nil {
		return
	}
	in, now := w.in, w.order.clock
	w.in, w.order.clock = d.by.in, d.clock
	for parity := range d.sets {
		for address, size := range d.sets[parity].runs {
			e := w.Block.Cluster.Blocks[w.Block.Rank&^1|parity].sharedExtent(address, size)
			e.taint = d.taint
			w.touch(e, d.by.lanes, false, d.agent, d.time)
		}
	}
	w.in, w.order.clock = in, now
	d.by, d.sets = act{}, [2]pieceSet{}
}

// unpackA puts the elements of a matrix into panels.
func (s *matrixScratch) unpackA(m *sharedMatrix, t isa.Type, values []float32) {
	element, step := matrix.ElementOf(t, m.bits), matrix.Rows
	if m.transposed {
		step = 1
	}
	for _, p := range s.footprintOf(&m.matrixShape).pieces {
		panel, row := int(p.line/matrix.Rows), int(p.line%matrix.Rows)
		element.Unpack(values[(panel*m.depth+int(p.k))*matrix.Rows+row:], step, m.piece(int(p.address)))
	}
}

// unpackB puts them column by column.
func (s *matrixScratch) unpackB(m *sharedMatrix, t isa.Type, values []float32) {
	element, step := matrix.ElementOf(t, m.bits), 1
	if m.transposed {
		step = m.depth
	}
	for _, p := range s.footprintOf(&m.matrixShape).pieces {
		element.Unpack(values[int(p.line)*m.depth+int(p.k):], step, m.piece(int(p.address)))
	}
}

func (m *sharedMatrix) piece(address int) *[pieceBytes]byte {
	return (*[pieceBytes]byte)(m.block.shared[address:])
}

func negate(values []float32) {
	for i, value := range values {
		values[i] = -value
	}
}
