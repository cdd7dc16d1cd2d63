package machine

import (
	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
)

// An extent is bytes that one thread names in one piece, as in a bulk copy.
// Its Region is nil if the address is not known.
type extent struct {
	*Region
	offset uint64
	size   int
	taint  Taint
}

// extentOf checks the bytes at a lane's address. They cannot be in local memory.
func (w *Warp) extentOf(o *operand, lane, size, align int, write bool) extent {
	a := &w.worker.access
	w.addresses(a, o, 1<<lane, size, write)
	return w.resolveExtent(a, o.space(), lane, align)
}

// extentAt is [Warp.extentOf] for an address that is computed, as from a descriptor.
func (w *Warp) extentAt(space isa.Space, address uint64, taint Taint, lane, size, align int, write bool) extent {
	a := &w.worker.access
	a.Warp, a.In, a.Bytes, a.Write, a.Taint, a.Address[lane] = w, w.in, size, write, taint, address
	a.forgetPattern()
	return w.resolveExtent(a, space, lane, align)
}

func (w *Warp) resolveExtent(a *Access, space isa.Space, lane, align int) extent {
	if a.Taint.Unsure().Has(lane) || !w.resolve(a, space, 1<<lane, align) {
		return extent{size: a.Bytes, taint: a.Taint}
	}
	if a.Region == nil {
		w.fail(w.fault(diag.WrongAddressSpace, "%s gives an address in .local memory, which %s cannot take", w.Describe(1<<lane), w.in.View.Name()))
	}
	return extent{a.Region, a.Offset(lane), a.Bytes, a.Taint}
}

// touch tells the observers that some lanes, acting as one, access an extent.
func (w *Warp) touch(e extent, lanes Lanes, write bool, agent Agent, time uint32) {
	if e.Region == nil || e.size == 0 {
		return
	}
	a := &w.worker.access
	a.Warp, a.In, a.Region, a.Lanes, a.Origin, a.Bytes = w, w.in, e.Region, lanes, e.Base, e.size
	a.Write, a.Same, a.Taint, a.Agent, a.Time, a.Collective, a.Chosen = write, 0, e.taint, agent, time, true, false
	a.forgetPattern()
	for lane := range lanes.All() {
		a.Address[lane] = e.Base + e.offset
	}
	if write {
		w.Block.Cluster.changes++
	}
	w.tell(a)
}
