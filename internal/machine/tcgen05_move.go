package machine

import (
	"math"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/float"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/layout"
	"github.com/ptx-lsp/ptx-lsp/internal/matrix"
)

func init() {
	define(decodeTensorMove, isa.DoTcgen05Load, isa.DoTcgen05LoadReduce, isa.DoTcgen05Store)
	define(decodeCopyToTensorMemory, isa.DoTcgen05Copy)
	define(always(func(w *Warp, lanes Lanes) {
		w.endTensorLoads(nil)
		w.needWholeWarp(lanes)
	}), isa.DoTcgen05WaitLoad)
	define(always(func(w *Warp, lanes Lanes) {
		w.needWholeWarp(lanes)
		w.finish(w.stream(tensorStoreStream))
	}), isa.DoTcgen05WaitStore)
	define(always(func(*Warp, Lanes) {}), isa.DoTcgen05FenceBefore)
	define(always(func(w *Warp, _ Lanes) {
		c := w.Block.Cluster
		c.fencesWaits = c.fencesWaits || w.tensor.waited == w.order.time
		w.tensor.fenced = append(w.tensor.fenced[:0], w.order.clock...)
	}), isa.DoTcgen05FenceAfter)
}

// A tensorMove takes a fragment from or to one patch, or with .16x32bx2 two.
type tensorMove struct {
	*fragment
	address, reduced       *operand
	lanes, columns, halves int
	split                  int // the columns from one half to the other
	reduce                 func(a, b uint32) uint32
}

func decodeTensorMove(in *Instruction) step {
	f := &layout.Fragments(in.Match)[0]
	m := &tensorMove{
		fragment: newFragment(in, f, func(p layout.Place) int { return (p.Matrix*f.Columns+p.Column)*f.Rows + p.Row }),
		address:  in.operand("taddr"), reduced: in.operand("reduced"), lanes: f.Rows, columns: f.Columns, halves: f.Matrices,
	}
	if m.halves > 1 {
		m.split = int(uint16(in.operand("split").constant()))
	}
	if m.reduced != nil {
		m.reduce = extremeOf(in)
	}
	move := m.store
	if m.isWritten() {
		move = m.load
	}
	return func(w *Warp, lanes Lanes) {
		w.needWholeWarp(lanes)
		p, ok := w.patchAt(m.address, 0)
		if ok {
			p.lane = m.firstLane(w, p)
		}
		move(w, p, ok, sized(&w.worker.matrices.d, m.halves*m.lanes*m.columns))
	}
}

// firstLane checks the address, and returns the lane that it stands for.
func (m *tensorMove) firstLane(w *Warp, p patch) int {
	address := w.source(m.address, 0)
	if _, same := address.group(AllLanes, lowBits(32)); same|address.Unsure() != AllLanes {
		w.fail(w.fault(TensorMemoryMisuse, "%s gives another address than %s, but the whole warp must give the same",
			w.Describe(^same), w.Describe(same)).dependsOn(address.Taint))
	}
	own := w.Index % warpgroupWarps * WarpSize
	if p.lane < WarpSize { // a GPU counts from the warp's own lanes, and libraries rely on that
		p.lane += own
	}
	if p.lane < own || p.lane+m.lanes > own+WarpSize {
		w.fail(w.fault(diag.OutOfBounds, "%s uses lanes %d to %d of tensor memory, but it can reach only lanes %d to %d",
			w, p.lane, p.lane+m.lanes-1, own, own+WarpSize-1).dependsOn(p.taint))
	}
	return p.lane
}

func (m *tensorMove) half(p patch, i int) patch {
	p.column = (p.column + i*m.split) & 0xffff
	return p.part(0, 0, m.lanes, m.columns)
}

func (m *tensorMove) load(w *Warp, p patch, isKnown bool, cells []uint32) {
	all := unknown
	if isKnown {
		all = unwritten
		for i := range m.halves {
			w.usePatch(m.half(p, i), AllLanes, false, w.order.agent, w.order.time)
			w.checkFenced(m.half(p, i))
			all = jointState(all, w.patchState(m.half(p, i)))
		}
		w.meet(AllLanes)
		if w.in.Action == isa.DoTcgen05Load && len(w.tensor.loads) < maxTensorLoads {
			w.tensor.loads = append(w.tensor.loads, tensorLoad{w.act(AllLanes), m.half(p, 0)})
		}
	}
	if all != known {
		w.taintAll(m.operand, w.taintOfState(all))
		w.set(m.reduced, AllLanes, 0, w.taintOfState(all))
		return
	}
	for i := range m.halves {
		m.half(p, i).load(nthPart(cells, i, m.halves))
	}
	scatterFragment(w, m.fragment, cells, Taint{})
	for lane := 0; m.reduced != nil && lane < WarpSize; lane++ {
		extreme := cells[m.places()[0][lane]]
		for i := range m.places() {
			extreme = m.reduce(extreme, cells[m.places()[i][lane]])
		}
		w.set(m.reduced, 1<<lane, uint64(extreme), Taint{})
	}
}

// checkFenced reports a load of results with no fence after the wait for them. Compilers
// and libraries leave out such fences and work. So a warp is held to it only if
// it has a fence elsewhere, in a kernel that has one after another wait.
func (w *Warp) checkFenced(p patch) {
	if !w.Block.Cluster.fencesWaits || w.tensor.fenced == nil {
		return
	}
	for _, result := range p.unitsOfResults() {
		if result.stream != nil && w.tensor.fenced.at(int(result.agent)) < result.time && w.IsAfter(result.agent, result.time, true) {
			if by := result.last; !w.Reported(MissingTensorFence, w.in, by.in) {
				f := w.fault(MissingTensorFence, "%s may read %s too early: no tcgen05.fence::after_thread_sync follows its wait", w, p.describe(w))
				w.Report(f.Against(by.warp, by.in, "%s starts the work here", by.warp.Describe(by.lanes)))
			}
			return
		}
	}
}

func (m *tensorMove) store(w *Warp, p patch, isKnown bool, cells []uint32) {
	s, taint := w.stream(tensorStoreStream), w.matrixTaint(m.operand)
	s.committed = s.start(w.act(AllLanes))
	if !isKnown {
		p.forgetAll()
		return
	}
	if taint.Unsure() == 0 {
		gatherFragment(w, m.fragment, cells)
	}
	for i := range m.halves {
		w.usePatch(m.half(p, i), AllLanes, true, s.agent, s.started)
		if m.half(p, i).mark(taint.state()); taint.Unsure() == 0 {
			m.half(p, i).store(nthPart(cells, i, m.halves))
		}
	}
}

// extremeOf returns the minimum or maximum of tcgen05.ld.red.
func extremeOf(in *Instruction) func(a, b uint32) uint32 {
	greatest, t, mask, keepsNaN := in.Has("max"), in.Types[0], ^uint32(0)>>bit(in.Has("abs")), in.Has("NaN")
	// rank orders the bits of each type as unsigned numbers.
	rank := func(a uint32) uint32 {
		switch {
		case t == isa.U32:
			return a
		case t == isa.F32 && a>>31 != 0:
			return ^a
		}
		return a ^ 1<<31
	}
	isNaN := func(a uint32) bool { return t == isa.F32 && math.IsNaN(float64(math.Float32frombits(a))) }
	return func(a, b uint32) uint32 {
		switch a, b = a&mask, b&mask; {
		case isNaN(a) && isNaN(b), keepsNaN && (isNaN(a) || isNaN(b)):
			return uint32(float.Of(isa.F32).NaN())
		case isNaN(b), !isNaN(a) && rank(a) > rank(b) == greatest:
			return a
		}
		return b
	}
}

func decodeCopyToTensorMemory(in *Instruction) step {
	var shape layout.CopyShape
	for name, s := range layout.CopyShapes {
		if in.Has(name) {
			shape = s
		}
	}
	address, descriptor, inPair := in.operand("taddr"), in.operand("sdesc"), in.CTAGroup == 2
	widen := func(piece []byte, i int) byte { return piece[i] }
	if in.Has("b6x16_p32") {
		widen = func(piece []byte, i int) byte { return matrix.Field(piece, i, 6) }
	} else if in.Has("b4x16_p64") { // to the middle of the byte
		widen = func(piece []byte, i int) byte { return matrix.Field(piece, i, 4) << 2 }
	}
	return eachIssuer(func(w *Warp, lane int, work tensorWork) {
		p, ok := w.patchAt(address, lane)
		from := w.tensorMatrix(descriptor, lane)
		from.bits, from.lines, from.depth = 8, shape.Rows, shape.Bytes
		for _, from.block = range w.blocksOf(inPair) {
			taint, to := w.readShared(&from, lane, work.agent, work.time), p.in(from.block).part(0, 0, layout.TensorLanes, shape.Bytes/4)
			if !ok {
				to.forgetAll()
				continue
			}
			if w.writeResult(to, lane, work, taint); taint.Unsure() != 0 {
				continue
			}
			for lane := range layout.TensorLanes {
				for i := 0; shape.RowOf(lane) >= 0 && i < shape.Bytes; i++ {
					cell := &to.cellsOf(i / 4)[lane]
					*cell = *cell>>8 | uint32(widen(from.piece(from.KMajor(shape.RowOf(lane), i&^15))[:], i%16))<<24
				}
			}
		}
	})
}
