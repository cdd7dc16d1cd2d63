package machine

import (
	"fmt"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/layout"
	"github.com/ptx-lsp/ptx-lsp/internal/matrix"
)

func init() {
	define(decodeWgmma, isa.DoWgmma)
	define(always((*Warp).needWholeWarp), isa.DoWgmmaFence)
	define(always((*Warp).commitWgmma), isa.DoWgmmaCommit)
	define(func(in *Instruction) step {
		pending := in.operands[0].constant()
		return func(w *Warp, lanes Lanes) { w.awaitWgmma(lanes, pending) }
	}, isa.DoWgmmaWait)
}

const warpgroupWarps = 4

// A warpgroup does each wgmma as one piece of work, though each warp computes
// its rows when it comes there. So a wait in any warp covers all four, and
// kernels rely on that when they let one thread release a stage.
type warpgroup struct {
	*stream
	members [warpgroupWarps]member
}

// A member is how far one warp of a warpgroup has come.
type member struct {
	started, ended uint32
	latest         map[*Instruction]uint32 // when each wgmma last started
	commits        int
	groups         [64]struct{ work, time uint32 } // the latest; time is the warp's own
}

func (w *Warp) warpgroup() (*warpgroup, *member) {
	slot := &w.Block.warpgroups[w.Index/warpgroupWarps]
	if *slot == nil {
		if first := w.Index &^ (warpgroupWarps - 1); first+warpgroupWarps > len(w.Block.Warps) {
			f := w.fault(diag.DivergentCollective, "%s takes four warps, from warp %d on, but the block has only %d threads", w.in.View.Name(), first, w.run.Block.Size())
			w.fail(f.dependsOn(guessed(GuessedBlock)))
		}
		*slot = &warpgroup{stream: w.newStream(Work{Noun: "wgmma", Wait: "wgmma.wait_group", Proxy: true})}
	}
	return *slot, &(*slot).members[w.Index%warpgroupWarps]
}

func (w *Warp) commitWgmma(lanes Lanes) {
	g, own := w.warpgroup()
	w.tellDeferredReads()
	latest := &own.groups[own.commits%len(own.groups)]
	latest.work, latest.time = own.started, w.order.time
	own.commits++
	g.committed = max(g.committed, own.started)
	w.needWholeWarp(lanes)
}

func (w *Warp) awaitWgmma(lanes Lanes, pending int) {
	g, own := w.warpgroup()
	last := own.commits - 1 - min(pending, len(own.groups)-1)
	if last < 0 || own.groups[last%len(own.groups)].work == 0 {
		return
	}
	for i := range g.members {
		if g.members[i].commits <= last {
			w.park(lanes)
			return
		}
	}
	// The work has taken its registers, so each warp has also done the loads that came before.
	for i := range g.members {
		other := w.Block.Warps[w.Index&^(warpgroupWarps-1)+i]
		w.order.clock.raise(w.Block.Cluster.executed(other.Agent()), g.members[i].groups[last%len(own.groups)].time)
	}
	own.ended = max(own.ended, own.groups[last%len(own.groups)].work)
	g.ended = max(g.ended, own.ended)
	w.order.clock.raise(int(g.agent), own.ended)
	w.needWholeWarp(lanes)
}

func (w *Warp) explainWgmmaWait(s *stall) {
	g, own := w.warpgroup()
	var late Lanes
	for i := range g.members {
		late |= Lanes(bit(g.members[i].commits < own.commits)) << (w.Index&^(warpgroupWarps-1) + i)
	}
	s.cause, s.reason = someThreads, fmt.Sprintf("all four warps of the warpgroup must start the work and commit it, and it lacks %s", late.List("warp"))
}

// A wgmma is a product with B in shared memory, and perhaps A too.
type wgmma struct {
	*product
	descriptorA, descriptorB, addD *operand
	registers                      []*operand // that it reads, but for D
	transposeA, transposeB, negate bool
}

func decodeWgmma(in *Instruction) step {
	p := productOf(in)
	if p == nil {
		return nil
	}
	is := func(name string, value int) bool {
		return in.operand(name) != nil && in.operand(name).constant() == value
	}
	m := &wgmma{
		product: p, descriptorA: in.operand("adesc"), descriptorB: in.operand("bdesc"), addD: in.operand("scaleD"),
		registers:  []*operand{in.operand("a"), in.operand("metadata"), in.operand("scaleD")},
		transposeA: is("transA", 1), transposeB: is("transB", 1), negate: is("scaleA", -1) != is("scaleB", -1),
	}
	return m.step
}

func (m *wgmma) matrix(w *Warp, descriptor *operand, transposed bool, first, lines, depth int) sharedMatrix {
	value, taint, _ := w.valueIfKnown(descriptor, 0, 0)
	return sharedMatrix{matrixShape{layout.WgmmaDescriptor(value), m.typeA.Bits(), transposed, first, lines, depth}, w.Block, taint}
}

func (m *wgmma) step(w *Warp, lanes Lanes) {
	w.needWholeWarp(lanes)
	g, own := w.warpgroup()
	if own.started++; own.latest == nil {
		own.latest = map[*Instruction]uint32{}
	}
	own.latest[w.in] = own.started
	taint, adds := w.matrixTaint(m.registers...), w.holds(m.addD).Has(0)
	if adds {
		taint.join(w.matrixTaint(m.d.operand))
	}
	var a sharedMatrix
	if m.a == nil {
		a = m.matrix(w, m.descriptorA, m.transposeA, w.Index%warpgroupWarps*matrix.Rows, matrix.Rows, m.stored)
		taint.join(w.readShared(&a, 0, g.agent, own.started))
	}
	b := m.matrix(w, m.descriptorB, m.transposeB, 0, m.n, m.k)
	if taint.join(w.readShared(&b, 0, g.agent, own.started)); taint.Unsure() != 0 {
		taint.computed = true
		w.taintAll(m.d.operand, taint)
		return
	}

	s := w.worker.matrices.begin(&m.form, m.n, m.k)
	s.A, s.B = sized(&s.a, matrix.Rows*m.stored), sized(&s.b, m.k*m.n)
	if s.unpackB(&b, m.typeB, s.B); m.a == nil {
		s.unpackA(&a, m.typeA, s.A)
	} else {
		w.values(m.a, m.typeA, s.A)
	}
	if m.negate {
		negate(s.A)
	}
	if m.metadata != nil {
		m.readMetadata(w, b.bits)
	}
	d := sized(&s.d, matrix.Rows*m.n)
	if adds {
		gatherAccumulators(w, m.d, d)
	} else {
		clear(d)
	}
	s.Accumulate(d)
	scatterAccumulators(w, m.d, d, taint)
}

// gatherAccumulators is [gatherFragment] for D, but faster. Every four registers
// of 32-bit elements hold eight columns, and each quad of lanes a row of them.
func gatherAccumulators(w *Warp, f *fragment, d []uint32) {
	if f.bits != 32 {
		gatherFragment(w, f, d)
		return
	}
	for i := range f.slots {
		from, to := &w.source(f.operand, i).row, accumulatorsOf(d, i)
		for row := range 8 {
			to[row], to[row+32], to[row+64], to[row+96] = uint32(from[4*row]), uint32(from[4*row+1]), uint32(from[4*row+2]), uint32(from[4*row+3])
		}
	}
}

func scatterAccumulators(w *Warp, f *fragment, d []uint32, taint Taint) {
	if f.bits != 32 {
		scatterFragment(w, f, d, taint)
		return
	}
	for i := range f.slots {
		r, from := w.target(f.operand, i), accumulatorsOf(d, i)
		r.Taint = taint
		for row := range 8 {
			r.row[4*row], r.row[4*row+1], r.row[4*row+2], r.row[4*row+3] = uint64(from[row]), uint64(from[row+32]), uint64(from[row+64]), uint64(from[row+96])
		}
	}
}

// accumulatorsOf returns a panel from the element of a register's lane 0 to that of its lane 31.
func accumulatorsOf(d []uint32, register int) *[6*matrix.Rows + 8]uint32 {
	return (*[6*matrix.Rows + 8]uint32)(d[(register>>2*8+register&1)*matrix.Rows+register&2*4:])
}
