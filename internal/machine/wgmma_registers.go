package machine

import (
	"slices"

	"github.com/ptx-lsp/ptx-lsp/internal/isa"
)

// guardAccumulators has each instruction that uses an accumulator of a wgmma check that this is over.
// Copies are free: compilers put them among the work, and count on ptxas to remove them.
func guardAccumulators(code []*Instruction) {
	writers := map[slot][]*Instruction{}
	for _, in := range code {
		if in.Action == isa.DoWgmma {
			for _, s := range in.operands[0].slots {
				writers[s] = append(writers[s], in)
			}
		}
	}
	for _, in := range code {
		if len(writers) == 0 || in.Action == isa.DoWgmma || in.Action == isa.DoMov || in.Space() == isa.Local {
			continue
		}
		var products []*Instruction
		in.eachSlot(func(s *slot, _ bool) {
			if len(products) == 0 || !slices.Contains(writers[*s], products[0]) {
				products = append(products, writers[*s]...)
			}
		})
		if step := in.step; products != nil {
			in.step = func(w *Warp, lanes Lanes) {
				w.checkAccumulators(products)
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
			f := w.fault(MissingWait, "%s uses an accumulator that a wgmma may still write: %s", w, lacks)
			w.Report(f.Against(w, product, "the wgmma starts here"))
			clear(own.latest) // its other accumulators would tell the same
		}
	}
}
