package hazard

import (
	"fmt"
	"slices"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/facts"
	"github.com/ptx-lsp/ptx-lsp/internal/ir"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/sample"
)

var sharedRaceRule = rule{codes: []diag.Code{diag.SharedRace}, run: checkRaces, starts: ir.IsPlainAccess}

// warpMet is the phase in which the lanes of a warp have waited for each other, but the warps have not.
const warpMet phase = 1

// raceFinder holds what the searches for races in one function share.
type raceFinder struct {
	*pass
	manyWarps bool // the kernel requires more than one warp
	lockstep  bool // the target runs the lanes of a warp together

	ownSlots map[*ir.Operand]bool // what mayBeOwnSlot has said of a read, which many stores come before
}

func newRaceFinder(p *pass) raceFinder {
	target := p.Module.Platform.Target
	lockstep := target != 0 && target.Number() < 70
	return raceFinder{p, p.Launch().Required && p.Launch().Shape.Threads() > ir.WarpSize, lockstep, map[*ir.Operand]bool{}}
}

// synchronize advances past anything that could order the accesses of two threads.
func (r raceFinder) synchronize(at ir.InstrID, ph phase) phase {
	switch op := r.Opcode(at); {
	case isBarrier(op), usesMbarrier(op), ir.IsCall(op), isStrong(op), op.Action == isa.DoFence && r.Has(ir.IsAtomic):
		return settled
	case isWarpCollective(op), op.Effects.Has(isa.Aligned):
		if !r.manyWarps {
			return settled
		}
		return warpMet
	default:
		return ph
	}
}

// mayBeAlone reports whether the code could be meant for one thread: it never asks which it is.
func (r raceFinder) mayBeAlone() bool {
	return !r.Launch().Declared && !r.Reads(ir.TidX, ir.TidY, ir.TidZ, ir.LaneID)
}

func checkRaces(p *pass) {
	r := newRaceFinder(p)
	if r.mayBeAlone() {
		return
	}
	for _, at := range p.starts {
		if p.Exhausted() {
			return
		}
		if first, ok := p.SharedAccess(at, facts.Touching); ok && !isStrong(p.Opcode(at)) && (!first.Address.Is(facts.Opaque) || !first.Address.Is(facts.MayVary)) {
			r.checkRace(first)
		}
	}
}

func (r raceFinder) checkRace(first facts.Access) {
	s := search{from: first.At, advance: r.synchronize, anyThread: true, skipsPure: true, hazard: func(at ir.InstrID, ph phase, repeated ir.BlockID) bool {
		if !ir.IsPlainAccess(r.Opcode(at)) {
			return false
		}
		_, _, found := r.conflict(first, hit{at, ph, repeated})
		return found
	}}
	h, found := r.find(s)
	if !found {
		h, found = r.findOnOtherWay(s)
	}
	if found && (!r.mayAwaitTurn(first.At) || firstOf(r.pass, r.BlockOf(h.at), h.at, r.Exit, mayPassTurn) == ir.None) {
		second, w, _ := r.conflict(first, h)
		r.reportRace(first, second, w)
	}
}

func mayPassTurn(op *ir.Opcode) bool {
	return ir.IsCall(op) || ir.IsAtomic(op) || isStrong(op) && ir.IsStore(op) || usesMbarrier(op) || isBarrier(op) && !isBlockBarrier(op)
}

// mayAwaitTurn reports whether the threads could come to an instruction one after another:
// since they last met, each has taken a lock, or waited for a signal of its own.
func (r raceFinder) mayAwaitTurn(access ir.InstrID) bool {
	for id := r.BlockOf(access); id != ir.Entry; id = r.Blocks[id].Dominator.Parent {
		b := &r.Blocks[id]
		past := b.Past
		if id == r.BlockOf(access) {
			past = access
		}
		for at := past - 1; at >= b.First; at-- {
			switch op := r.Opcode(at); {
			case !r.Spend(1), ir.IsCall(op), isStrong(op) && !ir.IsStore(op):
				return true
			case isBlockBarrier(op):
				return r.ValueOf(r.Named(at, "id")).Is(facts.MayVary)
			case ir.WaitsOnMbarrier(op):
				wait, _ := r.FindAccess(at, facts.OnMbarrier)
				return wait.Address.Is(facts.MayVary)
			}
		}
	}
	return false
}

// findOnOtherWay searches the code that other threads run at the same time as s.from, having branched off just before.
func (r raceFinder) findOnOtherWay(s search) (hit, bool) {
	way := r.Blocks[r.BlockOf(s.from)].Decided
	if way == ir.None {
		return hit{}, false
	}
	fork := &r.Blocks[r.Blocks[way].Dominator.Parent]
	if len(fork.Succs) != 2 || !r.ValueOf(r.Guard(fork.Last())).Is(facts.Varies) {
		return hit{}, false
	}
	other := fork.Succs[1-slices.Index(fork.Succs, way)]
	if r.Blocks[other].Decided != other || r.Blocks[other].Order < r.Blocks[way].Order {
		return hit{}, false
	}
	for at := range r.between(fork.Last(), s.from, ir.None) {
		if s.advance(at, 0) != 0 {
			return hit{}, false
		}
	}
	hazard := s.hazard
	s.hazard = func(at ir.InstrID, ph phase, repeated ir.BlockID) bool {
		return repeated == ir.None && r.Dominates(other, r.BlockOf(at)) && hazard(at, ph, repeated)
	}
	return r.findFrom(s, other, r.Blocks[other].First)
}

func (r raceFinder) reportRace(first, second facts.Access, w sample.Witness) {
	if !r.isFirst(diag.SharedRace, variableInBlock{r.BlockOf(second.At), first.Address.Variable}) {
		return
	}
	outcome := "so it may see the old value"
	if ir.IsStore(r.Opcode(second.At)) || ir.IsLoad(r.Opcode(first.At)) {
		outcome = "so it may do so too early"
	}
	earlier, later := fmt.Sprint("thread ", w.First.Thread), fmt.Sprint("thread ", w.Second.Thread)
	if w.First.Thread == ir.None {
		earlier, later = "another thread", "a thread"
	}
	report := r.warn(diag.SharedRace, r.addressSpan(second), "%s %s a part of %s that %s %s, with no barrier between, %s",
		later, verbOf(second), r.variableName(first), earlier, verbOf(first), outcome)
	report.Note(r.addressSpan(first), "%s %s it here", earlier, verbOf(first))
	offerBarrier(r.pass, report, first.At, second.At)
}

func verbOf(a facts.Access) string {
	switch {
	case !a.Writes:
		return "reads"
	case !a.Reads:
		return "writes"
	default:
		return "updates"
	}
}

// offerBarrier offers a barrier before second where all threads are sure to reach it.
func offerBarrier(p *pass, r *diag.Finding, first, second ir.InstrID) {
	id := p.BlockOf(second)
	if p.IsKernel && p.PostDominates(id, ir.Entry) && p.Blocks[id].Loop == ir.None && p.Precedes(first, second) {
		p.insertBefore(r, second, "bar.sync 0;")
	}
}
