package machine

import (
	"bytes"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/layout"
	"github.com/ptx-lsp/ptx-lsp/internal/matrix"
)

func init() {
	define(decodeMatrixRows, isa.DoLoadMatrix, isa.DoStoreMatrix)
	define(decodeWmmaMove, isa.DoWmmaLoadA, isa.DoWmmaLoadB, isa.DoWmmaLoadC, isa.DoWmmaStore)
	define(decodeTranspose, isa.DoMoveMatrix)
}

// A matrixMove takes a fragment from or to lines in memory. Lane i accesses line i.
type matrixMove struct {
	*fragment
	address       *operand
	lines, length int // length counts elements
	storedBits    int // of an element in memory
	signed        bool
	align         int
	sharedOnly    bool
}

func (m *matrixMove) lanes() Lanes   { return Lanes(lowBits(m.lines)) }
func (m *matrixMove) lineBytes() int { return m.length * m.storedBits / 8 }

func decodeMatrixRows(in *Instruction) step {
	fragments := layout.Fragments(in.Match)
	if fragments == nil {
		return nil
	}
	f := &fragments[0]
	m := &matrixMove{
		fragment: newFragment(in, f, func(p layout.Place) int { return (p.Matrix*f.Rows+p.Row)*f.Columns + p.Column }),
		address:  in.operand("p"), lines: f.Matrices * f.Rows, length: f.Columns, storedBits: f.Bits,
		signed: in.Has("s4"), align: 16, sharedOnly: true,
	}
	if in.Has("b6x16_p32") {
		m.storedBits = 6
	} else if in.Has("b4x16_p64") || m.signed {
		m.storedBits = 4
	}
	return func(w *Warp, lanes Lanes) {
		a := &w.worker.access
		w.needWholeWarp(lanes)
		w.addresses(a, m.address, m.lanes(), m.lineBytes(), !m.isWritten())
		m.move(w, a)
	}
}

func decodeWmmaMove(in *Instruction) step {
	fragments := layout.Fragments(in.Match)
	if fragments == nil {
		return nil
	}
	f, byColumns, stride := &fragments[0], in.Has("col"), in.operand("stride")
	m := &matrixMove{address: in.operand("p"), lines: f.Rows, length: f.Columns, storedBits: f.Bits}
	if byColumns {
		m.lines, m.length = m.length, m.lines
	}
	// The manual asks for the size of a fragment, but CUDA promises that 16 bytes are enough.
	m.align = min(16, m.lineBytes())
	m.fragment = newFragment(in, f, func(p layout.Place) int {
		if byColumns {
			return p.Column*m.length + p.Row
		}
		return p.Row*m.length + p.Column
	})
	return func(w *Warp, lanes Lanes) {
		a, pitch := &w.worker.access, int64(m.length)
		w.needWholeWarp(lanes)
		w.addresses(a, m.address, lanes, m.lineBytes(), !m.isWritten())
		if stride != nil {
			value, taint, _ := w.valueIfKnown(stride, 0, 0)
			pitch = int64(int32(value))
			a.Taint.join(taint)
		}
		a.Taint = a.Taint.spread(lanes)
		a.forgetPattern()
		for line := range m.lines {
			a.Address[line] = a.Address[0] + uint64(int64(line)*pitch*int64(m.storedBits)/8)
		}
		m.move(w, a)
	}
}

func (m *matrixMove) move(w *Warp, a *Access) {
	a.Collective = true
	if elements := sized(&w.worker.matrices.wide, m.lines*m.length); a.Write {
		m.store(w, a, elements)
	} else {
		m.load(w, a, elements)
	}
	w.meet(AllLanes)
}

// resolve is [Warp.resolve] for some of the lines.
func (m *matrixMove) resolve(w *Warp, a *Access, lines Lanes) bool {
	if !w.resolve(a, m.address.space(), lines, m.align) || a.Taint.Unsure()&a.Lanes != 0 {
		return false
	}
	space := isa.Local
	if a.Region != nil {
		space = a.Region.Space
	}
	if space == isa.Local || m.sharedOnly && space != isa.Shared {
		w.fail(w.fault(diag.WrongAddressSpace, "%s gives an address in .%s memory, which %s cannot take", w.Describe(a.Lanes), space, w.in.View.Name()))
	}
	return true
}

func (m *matrixMove) load(w *Warp, a *Access, elements []uint64) {
	all := unwritten
	for rest := m.lanes(); rest != 0; rest &^= a.Lanes {
		if !m.resolve(w, a, rest) {
			all = unknown
			continue
		}
		w.tell(a)
		for line := range a.Lanes.All() {
			from := extent{Region: a.Region, offset: a.Offset(line), size: a.Bytes}
			if all = jointState(all, w.matrixState(from)); all == unknown {
				break
			}
			m.unpack(elements[line*m.length:][:m.length], from)
		}
	}
	if all == known {
		scatterFragment(w, m.fragment, elements, Taint{})
	} else {
		w.taintAll(m.operand, w.taintOfState(all))
	}
}

func (m *matrixMove) unpack(line []uint64, from extent) {
	size := m.storedBits / 8
	for i := range line {
		switch {
		case size > 0:
			line[i] = from.load(from.offset+uint64(i*size), size)
		case m.signed:
			line[i] = uint64(int8(matrix.Field(from.bytes(), i, 4)<<4) >> 4)
		default:
			line[i] = uint64(matrix.Field(from.bytes(), i, m.storedBits))
		}
	}
}

func (m *matrixMove) store(w *Warp, a *Access, elements []uint64) {
	taint, size := w.matrixTaint(m.operand), m.storedBits/8
	if taint.Unsure() == 0 {
		gatherFragment(w, m.fragment, elements)
	}
	for rest := m.lanes(); rest != 0; rest &^= a.Lanes {
		if !m.resolve(w, a, rest) {
			w.storeAnywhere(a, m.address.space())
			continue
		}
		s := taint.state()
		if a.Region.Space == isa.Global && s == unwritten {
			w.checkStored(m.operand, AllLanes)
			s = known
		}
		for line := range a.Lanes.All() {
			to := extent{Region: a.Region, offset: a.Offset(line), size: a.Bytes}
			if s == known && !to.Open {
				before := append(sized(&w.worker.matrices.line, 0), to.bytes()...)
				for i, element := range elements[line*m.length:][:m.length] {
					to.store(to.offset+uint64(i*size), size, element)
				}
				a.Same |= Lanes(bit(bytes.Equal(before, to.bytes()) && to.stateOf(to.offset, to.size) == known)) << line
				w.worker.matrices.line = before
			}
			to.setState(to.offset, to.size, s)
		}
		w.Block.Cluster.changes++
		w.tell(a)
	}
}

func decodeTranspose(in *Instruction) step {
	fragments := layout.Fragments(in.Match)
	index := func(p layout.Place) int { return p.Row*8 + p.Column }
	d, a := newFragment(in, &fragments[0], index), newFragment(in, &fragments[1], index)
	return func(w *Warp, lanes Lanes) {
		var elements [64]uint32
		w.needWholeWarp(lanes)
		gatherFragment(w, a, elements[:])
		scatterFragment(w, d, elements[:], w.matrixTaint(a.operand))
	}
}
