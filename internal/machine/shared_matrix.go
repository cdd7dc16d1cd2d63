package machine

import (
	"iter"
	"math/bits"

	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/layout"
	"github.com/ptx-lsp/ptx-lsp/internal/matrix"
)

// pieceBytes is how many bytes of a matrix stay together under every swizzle.
const pieceBytes = 16

// A sharedMatrix is some rows of A, or columns of B, that a descriptor places in a block's shared memory.
type sharedMatrix struct {
	layout.MatrixDescriptor
	block        *Block
	taint        Taint // of the descriptor
	bits         int   // the room of an element
	transposed   bool
	first, lines int
	depth        int // the elements of a line
}

// A piece says which element the bytes at an address begin with.
type piece struct{ line, k int }

// pieces yields the addresses of the matrix.
func (m *sharedMatrix) pieces() iter.Seq2[int, piece] {
	return func(yield func(int, piece) bool) {
		each := 8 * pieceBytes / m.bits
		if m.transposed {
			for k := range m.depth {
				for line := 0; line < m.lines; line += each {
					if !yield(m.MNMajor(k, (m.first+line)*m.bits>>3), piece{line, k}) {
						return
					}
				}
			}
			return
		}
		for line := range m.lines {
			for k := 0; k < m.depth; k += each {
				if !yield(m.KMajor(m.first+line, k*m.bits>>3), piece{line, k}) {
					return
				}
			}
		}
	}
}

// A pieceSet is a set of the pieces that a descriptor can reach.
type pieceSet [1 << 18 / pieceBytes / 64]uint64

// runs yields the address and the bytes of each run of neighbours.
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

// readShared checks the bytes of a matrix that asynchronous work reads, and returns its taint.
func (w *Warp) readShared(m *sharedMatrix, lane int, agent Agent, time uint32) Taint {
	if m.taint.Unsure() != 0 {
		return m.taint
	}
	var set pieceSet
	for address := range m.pieces() {
		set[address/pieceBytes/64] |= 1 << (address / pieceBytes % 64)
	}
	all, e := unwritten, extent{}
	for address, size := range set.runs {
		if at := m.block.sharedBase() + uint64(address); e.Region != nil && e.holds(at, size) {
			e.offset, e.size = at-e.Base, size
		} else {
			e = w.inBlock(w.extentAt(isa.Shared, uint64(address), m.taint, lane, size, 1, false), m.block.Rank, 1<<lane)
		}
		if all != unknown {
			all = jointState(all, w.matrixState(e))
		}
		w.touch(e, 1<<lane, false, agent, time)
	}
	taint := w.taintOfState(all)
	taint.join(m.taint)
	return taint
}

// unpackA puts the elements into panels.
func (m *sharedMatrix) unpackA(t isa.Type, values []float32) {
	element, step := matrix.ElementOf(t, m.bits), matrix.Rows
	if m.transposed {
		step = 1
	}
	for address, at := range m.pieces() {
		element.Unpack(values[(at.line/matrix.Rows*m.depth+at.k)*matrix.Rows+at.line%matrix.Rows:], step, m.piece(address))
	}
}

// unpackB puts the elements column by column.
func (m *sharedMatrix) unpackB(t isa.Type, values []float32) {
	element, step := matrix.ElementOf(t, m.bits), 1
	if m.transposed {
		step = m.depth
	}
	for address, at := range m.pieces() {
		element.Unpack(values[at.line*m.depth+at.k:], step, m.piece(address))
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
