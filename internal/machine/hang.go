package machine

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/phrase"
)

// A cause ranks the waits of a hang. Most waits only follow from another; the lowest is the likeliest to be at fault.
type cause int

const (
	notInitialised cause = iota
	divergence
	noRegisters
	noTensorMemory
	overtaken
	wrongBytes
	someArrivals
	noArrivals
	someWarps
	someThreads
	spinning
	looping
)

// A stall is why some lanes of a warp get no further.
type stall struct {
	act
	cause    cause
	code     diag.Code
	reason   string
	barrier  string
	phase    int
	guessed  Guesses
	notes    []diag.Note
	miscount Miscount
}

// explainHang reports, for a cluster in which nothing can change, the wait that is most likely at fault, and the others as notes.
func (c *Cluster) explainHang(blocksLeft bool) {
	if c.broken {
		return
	}
	var stalls []stall
	for _, w := range c.Warps {
		if w.Live != 0 {
			s := w.stall(blocksLeft)
			w.tellSync(Hangs, s.lanes, s.in, s.barrier, s.phase)
			stalls = append(stalls, s)
		}
	}
	slices.SortStableFunc(stalls, func(a, b stall) int { return cmp.Or(cmp.Compare(a.cause, b.cause), cmp.Compare(a.phase, b.phase)) })
	var f *Fault
	for len(stalls) > 0 {
		s, warps := stalls[0], Lanes(0)
		stalls = slices.DeleteFunc(stalls, func(other stall) bool {
			same := other.in == s.in && other.warp.Block == s.warp.Block && other.reason == s.reason
			warps |= Lanes(bit(same)) << other.warp.Index
			return same
		})
		who, verb := warps.List("warp")+s.warp.Block.suffix(), "wait"
		if s.cause >= spinning {
			verb = "loop"
		}
		if warps.Count() == 1 {
			verb += "s"
		}
		if f == nil {
			f = s.warp.NewFault(s.code, s.in, "%s %s here for ever: %s", who, verb, s.reason)
			f.Notes, f.Miscount = s.notes, s.miscount
			f.calledFrom(s.call)
		} else if len(f.Notes) < 12 {
			f.Against(s.warp, s.in, "%s %s here: %s", who, verb, s.reason)
		}
		f.Guessed |= s.guessed
	}
	for _, b := range c.Blocks {
		var exited Lanes
		for _, w := range b.Warps {
			exited |= Lanes(bit(w.Live == 0)) << w.Index
			f.Doubtful = f.Doubtful || w.Doubtful
		}
		if exited != 0 && len(f.Notes) < 12 {
			f.Note(b.Warps[exited.First()].in.Span(), "%s%s exited here", exited.List("warp"), b.suffix())
		}
	}
	f.Hang, f.Fatal = true, true
	c.Warps[0].Report(f)
}

func (w *Warp) stall(blocksLeft bool) stall {
	p := &w.poll
	switch {
	case p.moved && p.mbarrier != nil:
		return p.mbarrier.stall(p.wait)
	case p.moved && p.flag != nil:
		s := stall{act: act{warp: w, in: p.flag, lanes: w.Live}, cause: spinning, code: Deadlock, reason: "no thread changes the value that is read"}
		if p.global && blocksLeft {
			s.reason = "the blocks that could change the value do not fit on a GPU at the same time"
		} else if p.global {
			s.guessed = GuessedPeers
		}
		return s
	case p.moved:
		return stall{act: act{warp: w, in: w.loop, lanes: w.Live}, cause: looping, code: EndlessLoop, reason: "the loop comes back to the same state"}
	}
	best := w.stallOf(w.paths[0])
	for _, other := range w.paths[1:] {
		if s := w.stallOf(other); s.cause < best.cause || s.cause == best.cause && s.in.order < best.in.order {
			best = s
		}
	}
	return best
}

// stallOf explains a parked path.
func (w *Warp) stallOf(p path) stall {
	in := w.run.program.Code[p.pc]
	s := stall{act: act{warp: w, in: in, lanes: p.lanes, call: p.frame.firstCall()}, code: Deadlock}
	switch {
	case in.Protocol == isa.WarpProtocol, w.arrival.at == nil && (in.aligned || in.Protocol == isa.BarrierProtocol) && p.lanes != w.Live:
		missing := w.Live &^ p.lanes
		s.cause, s.code = divergence, divergenceCode(in)
		s.reason = fmt.Sprintf("the whole warp must execute %s together, and it lacks %s", in.View.Name(), missing)
		if in.Protocol == isa.WarpProtocol {
			if p.members != 0 {
				missing &= p.members
			}
			s.code, s.reason = diag.MemberMask, fmt.Sprintf("the member mask names %s, which will not come", missing)
		}
		for _, other := range w.paths {
			if other.lanes&missing != 0 {
				s.note(w.run.program.Code[other.pc], "this is where it has %s", other.lanes)
			}
		}
	case in.Protocol == isa.BarrierProtocol:
		b := w.arrival.at
		needs := b.needs(w.Block)
		s.cause, s.barrier, s.phase, s.guessed = someWarps, barrierNames[w.arrival.id], b.phase, b.guessed
		s.reason = fmt.Sprintf("%s lacks %d of %d threads", s.barrier, (needs-b.count)*WarpSize, needs*WarpSize)
		if needs > len(w.Block.Warps) {
			s.reason += fmt.Sprintf(", and the block has only %d", w.run.Block.Size())
			s.guessed |= GuessedBlock
		}
	case in.Action == isa.DoClusterWait:
		b := &w.Block.Cluster.barrier
		s.cause, s.barrier, s.phase = someThreads, clusterBarrierName, b.phase
		s.reason = fmt.Sprintf("%s lacks %d of %d threads", s.barrier, b.expected-b.arrived, b.expected)
		if p.lanes&^w.cluster.counted != 0 {
			s.cause, s.reason = notInitialised, "no barrier.cluster.arrive comes before this wait"
		}
	case in.Action == isa.DoRaiseRegisters:
		s.cause, s.code = noRegisters, RegisterPool
		s.reason = fmt.Sprintf("going from %d to %d registers takes %d more for each warp, and the block has given up only %d",
			w.registers, in.operands[0].constant(), (in.operands[0].constant()-w.registers)*WarpSize, w.Block.pool*WarpSize)
	case in.Action == isa.DoTcgen05Alloc, in.Action == isa.DoTcgen05Dealloc:
		w.explainAllocation(&s)
	case in.Action == isa.DoWgmmaWait:
		w.explainWgmmaWait(&s)
	case w.poll.missing.Region != nil:
		s.cause, s.code, s.guessed = notInitialised, MbarrierMisuse, w.poll.missing.taint.Guessed
		s.barrier = mbarrierName(w.poll.missing)
		s.reason = fmt.Sprintf("nothing initialises the mbarrier `%s`", s.barrier)
	default:
		s.cause, s.reason = someThreads, "the other warps that must execute this do not come"
	}
	return s
}

// divergenceCode is that of an instruction which only a part of a warp executes.
func divergenceCode(in *Instruction) diag.Code {
	if in.Protocol == isa.BarrierProtocol || in.Protocol == isa.ClusterBarrierProtocol {
		return diag.DivergentBarrier
	}
	return diag.DivergentCollective
}

func (s *stall) note(at *Instruction, format string, args ...any) {
	if !slices.ContainsFunc(s.notes, func(n diag.Note) bool { return n.Span == at.Span() }) {
		s.notes = append(s.notes, diag.Note{Span: at.Span(), Message: fmt.Sprintf(format, args...)})
	}
}

func (b *mbarrier) stall(wait act) stall {
	s := stall{act: wait, code: Deadlock, barrier: b.name, phase: b.phase, guessed: b.guessed}
	phase := fmt.Sprintf("phase %d of %s", b.phase, b.describe(wait.warp))
	switch {
	case b.pending > 0:
		s.cause, s.reason = someArrivals, fmt.Sprintf("%s lacks %d of %s", phase, b.pending, phrase.Counted(b.count, "arrival"))
		if b.count == 1 && b.pending == 1 {
			s.reason = phase + " lacks its one arrival"
		}
		if b.pending >= b.count && b.expected == 0 && b.done == 0 && !b.unsized {
			s.cause = noArrivals
		} else {
			s.miscount = Miscount{b.init.in, "count", -int64(b.pending)}
		}
	case b.expected > b.done:
		s.cause, s.code, s.reason = wrongBytes, diag.TransactionMismatch, fmt.Sprintf("%s lacks %d of %d bytes", phase, b.expected-b.done, b.expected)
	default:
		s.cause, s.code, s.reason = wrongBytes, diag.TransactionMismatch, fmt.Sprintf("%s gets %d bytes, but expects %d", phase, b.done, b.expected)
	}
	if b.phase >= 2 && b.seen[wait.warp] < b.phase-1 {
		s.cause = overtaken
		s.reason += fmt.Sprintf("; phases %d and %d both completed before the warp looked", b.phase-2, b.phase-1)
	}
	s.note(b.init.in, "it is initialised here, for %s", phrase.Counted(b.count, "arrival"))
	for _, arrival := range b.arrivals {
		if s.cause == wrongBytes && arrival.in.Steps.Has(isa.StepExpect) {
			s.miscount = Miscount{arrival.in, "txCount", int64(b.done - b.expected)}
		}
		var warps Lanes
		for _, other := range b.arrivals {
			warps |= Lanes(bit(other.in == arrival.in && other.warp.Block == arrival.warp.Block)) << other.warp.Index
		}
		s.note(arrival.in, "it is signalled here in this phase, by %s%s", warps.List("warp"), arrival.warp.Block.suffix())
	}
	for _, arrival := range b.lastArrivals {
		s.note(arrival.in, "it was signalled here in phase %d, but not in this one", b.phase-1)
	}
	return s
}
