package machine

import (
	"slices"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
)

// The results of wgmma and tcgen05.ld reach their registers some time after the instruction.

// watchLateResults makes the instructions of a function notice when they use such a result.
func watchLateResults(p *Program, code []*Instruction) {
	// Compilers copy accumulators among the work, in a debug build through memory, and count on ptxas to undo that.
	if p.Actions.Has(isa.DoWgmma) && !p.Module.IsDebugBuild() {
		beforeUses(code, isa.DoWgmma, (*Warp).checkAccumulators, func(in *Instruction) bool {
			return in.Action == isa.DoWgmma || in.Action == isa.DoMov || in.Space() == isa.Local
		})
	}
	if p.Actions.Has(isa.DoTcgen05Load) {
		beforeUses(code, isa.DoTcgen05Load, (*Warp).endTensorLoads, func(in *Instruction) bool { return in.Action == isa.DoTcgen05Load })
	}
}

// beforeUses has each instruction that names a result of some action first call a function, with the instructions that write it.
func beforeUses(code []*Instruction, action isa.Action, call func(*Warp, []*Instruction), isExempt func(*Instruction) bool) {
	writers := map[slot][]*Instruction{}
	for _, in := range code {
		for i := 0; in.Action == action && i < len(in.operands[0].slots); i++ {
			s := in.operands[0].slots[i]
			writers[s] = append(writers[s], in)
		}
	}
	for _, in := range code {
		if len(writers) == 0 || isExempt(in) {
			continue
		}
		var used []*Instruction
		in.eachSlot(func(s *slot, _ bool) {
			if others := writers[*s]; used == nil {
				used = slices.Clip(others)
			} else if len(others) > 0 && others[0] != used[0] {
				used = append(used, others...)
			}
		})
		if step := in.step; used != nil {
			in.step = func(w *Warp, lanes Lanes) {
				call(w, used)
				step(w, lanes)
			}
		}
	}
}

func (w *Warp) checkAccumulators(products []*Instruction) {
	g := w.Block.warpgroups[w.Index/warpgroupWarps]
	if g == nil {
		return
	}
	own := &g.members[w.Index%warpgroupWarps]
	for i := 0; own.started > own.ended && i < len(products); i++ {
		if product := products[i]; own.latest[product] > own.ended {
			lacks := "wgmma.wait_group must come in between"
			if own.latest[product] > g.committed {
				lacks = "it is not committed, so no wait covers it"
			}
			f := w.fault(diag.MissingWait, "%s uses an accumulator that a wgmma may still write: %s", w, lacks)
			w.Report(f.Against(w, product, "the wgmma starts here"))
			clear(own.latest) // its other accumulators would tell the same
		}
	}
}

// A tensorLoad is a tcgen05.ld whose results were neither used nor waited for.
type tensorLoad struct {
	act
	from patch
}

// maxTensorLoads bounds those that a warp keeps track of.
const maxTensorLoads = 64

// endTensorLoads ends the loads of some instructions, or of all if there are none. A load may read as late
// as this, so it does again if the warp can have handed the memory back since.
func (w *Warp) endTensorLoads(of []*Instruction) {
	now := w.in
	w.tensor.loads = slices.DeleteFunc(w.tensor.loads, func(l tensorLoad) bool {
		ends := of == nil || slices.Contains(of, l.in)
		if ends && l.time != w.order.time {
			s := w.stream(tensorLoadStream)
			w.in, s.committed = l.in, s.start(l.act)
			w.usePatch(l.from, AllLanes, false, s.agent, s.started)
			w.finish(s)
		}
		return ends
	})
	w.in = now
}

// finish waits for all the work of a stream that has no groups.
func (w *Warp) finish(s *stream) {
	s.ended = s.started
	w.order.clock.raise(int(s.agent), s.ended)
}
