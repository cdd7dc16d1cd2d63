package machine

import (
	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/eval"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
)

func init() { define(decodeAtomic, isa.DoAtomic, isa.DoReduce) }

// An update is an atomic operation on the registers of a transfer.
type update struct {
	transfer
	old, swap          *operand // nil if absent
	inGlobal, inShared func(old, b, c uint64) uint64
	replaces           bool // the new value does not depend on the old one
}

func updateOf(in *Instruction) *update {
	u := &update{transfer: transferOf(in, "b"), old: in.operand("d"), replaces: in.Is(isa.Exchanges)}
	if in.Is(isa.Compares) {
		u.swap = in.operand("c")
	}
	u.inGlobal, u.inShared = eval.AtomicOn(in.Match, in.Types[0], isa.Global), eval.AtomicOn(in.Match, in.Types[0], isa.Shared)
	return u
}

func decodeAtomic(in *Instruction) step {
	u := updateOf(in)
	if u.inGlobal == nil && in.Types[0] != isa.B128 {
		return nil
	}
	return func(w *Warp, lanes Lanes) {
		a := &w.worker.access
		w.addresses(a, u.address, lanes, u.bytes(), true)
		for rest := lanes; rest != 0; rest &^= a.Lanes {
			switch {
			case !w.resolve(a, u.space, rest, a.Bytes):
				w.storeAnywhere(a, u.space)
			case a.Region == nil:
				w.fail(w.fault(diag.WrongAddressSpace, "%s gives an address in .local memory, which has no atomics", w.Describe(a.Lanes)))
			default:
				w.update(a, u)
				if w.tell(a); u.old != nil {
					w.acquireFlags(a)
				}
				if w.releaseFlags(a); !a.Region.Open && a.Taint.Unsure()&a.Lanes == 0 {
					continue
				}
			}
			if u.old != nil {
				w.loadUnknown(a, u.old, u.size)
			}
		}
	}
}

// update applies an atomic operation lane by lane.
func (w *Warp) update(a *Access, u *update) {
	r, combine := a.Region, u.inShared
	if r.Space == isa.Global {
		combine = u.inGlobal
		w.checkStored(u.data, a.Lanes)
	}
	if r.Open {
		return
	}
	if a.Taint.Unsure()&a.Lanes != 0 {
		r.blur()
		return
	}
	w.worker.makeRoom(len(u.data.slots) + 1)
	olds, result := w.worker.results[:len(u.data.slots)], &w.worker.results[len(u.data.slots)]
	for i := range olds {
		olds[i].Taint = Taint{}
	}
	for lane := range a.Lanes.All() {
		equal := true
		for i := range olds {
			w.loadLane(&olds[i], lane, r, a.Offset(lane)+uint64(i*u.size), u.size)
			equal = equal && olds[i].row[lane] == w.source(u.data, i).row[lane]
		}
		for i := range olds {
			old, b, c := &olds[i], w.source(u.data, i), w.source(u.data, i)
			if u.swap != nil {
				c = w.source(u.swap, i)
			}
			result.Taint = b.in(1 << lane)
			if result.add(&c.Taint, 1<<lane); !u.replaces {
				result.add(&old.Taint, 1<<lane)
			}
			if result.row[lane] = old.row[lane]; combine != nil {
				result.row[lane] = combine(old.row[lane], b.row[lane], c.row[lane])
			} else if equal || u.replaces { // on 128 bits
				result.row[lane] = c.row[lane]
			}
			if result.Unwritten != 0 && r.Space == isa.Global && (w.run.Guess == nil || w.run.Guess.ReportsUnwritten) {
				w.reportUnwritten(&result.Taint, u.address, "is stored to global memory")
			}
			if result.row[lane] != old.row[lane] {
				w.Block.Cluster.changes++
			}
			storeLane(result, lane, r, a.Offset(lane)+uint64(i*u.size), u.size)
		}
	}
	for i := 0; u.old != nil && i < min(len(olds), len(u.old.slots)); i++ {
		w.target(u.old, i).assign(&olds[i], a.Lanes)
	}
}
