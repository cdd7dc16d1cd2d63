package trace

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/machine"
	"github.com/ptx-lsp/ptx-lsp/internal/watch"
)

// An act is something that a warp did which the timeline shows.
type act struct {
	deed
	warp    int
	threads int
	// execution numbers the times that the warp tried the instruction, if that is a party to the fault.
	execution int

	row    int
	causes []*act // the last arrival of each warp that it waited for
}

// A deed is what the acts of warps that keep in step have in common.
type deed struct {
	kind  machine.EventKind
	in    *machine.Instruction
	phase phase
	times int // of events in a row that differ only in their instruction, or in the mbarrier that they initialise
	blame blame
}

// These are the kinds of the acts that are no events.
const (
	executes   machine.EventKind = 255 - iota // a party to the fault
	awaitsWork                                // commits or waits for work like that of the other party
)

type phase struct {
	barrier       string
	block, number int
}

type blame uint8

const (
	blameless blame = iota
	atFault
	otherParty
)

// A historian records the acts of a run, in their order, up to a fault.
type historian struct {
	acts    []*act
	latest  map[int]*act // by warp
	fault   *machine.Fault
	parties [2]party // the one at fault, and the other
	found   bool
}

// A party is an instruction in one warp.
type party struct {
	in         *machine.Instruction
	warp       int
	executions int
	touched    []bytes
}

type bytes struct {
	region     *machine.Region
	start, end uint64
	execution  int
}

// history returns the acts of the run up to a fault, or all if that is nil.
func (r Run) history(ctx context.Context, fault *machine.Fault) []*act {
	h := &historian{latest: map[int]*act{}, fault: fault}
	hooks := machine.Hooks{Sync: h.event}
	if fault != nil && !fault.Hang {
		perBlock := (int(r.Block.Size()) + machine.WarpSize - 1) / machine.WarpSize
		number := func(id int) int { return id/perBlock*maxWarps + id%perBlock }
		h.parties = [2]party{{in: fault.At, warp: number(fault.Warp)}, {in: fault.Other, warp: number(fault.OtherWarp)}}
		hooks.Before, hooks.Step, hooks.Access, hooks.Fault = h.before, h.step, h.access, h.report
	}
	r.Replay(ctx, hooks)
	return slices.DeleteFunc(h.acts, func(a *act) bool { return a.kind == executes && a.blame == blameless })
}

// partiesAt yields the parties that are an instruction in a warp.
func (h *historian) partiesAt(w *machine.Warp, in *machine.Instruction) iter.Seq[*party] {
	return func(yield func(*party) bool) {
		for i := range h.parties {
			if p := &h.parties[i]; !h.found && p.in == in && p.warp == warpNumber(w) && !yield(p) {
				return
			}
		}
	}
}

func (h *historian) before(s machine.Step) {
	for p := range h.partiesAt(s.Warp, s.In) {
		p.executions++
	}
}

func (h *historian) step(s machine.Step) {
	if work := h.parties[1]; !h.found && work.in != nil && work.in.Steps.Has(isa.StepStart) && work.warp == warpNumber(s.Warp) &&
		s.In.Protocol == work.in.Protocol && s.In.Steps.Has(isa.StepCommit|isa.StepWait) && !usesBarrier(s.In) {
		h.add(&act{deed: deed{kind: awaitsWork, in: s.In}, warp: work.warp})
	}
	for p := range h.partiesAt(s.Warp, s.In) {
		if last := h.latest[p.warp]; last == nil || last.in != p.in || last.execution != p.executions {
			h.add(p.act())
		}
	}
}

func (p *party) act() *act {
	return &act{deed: deed{kind: executes, in: p.in}, warp: p.warp, execution: p.executions}
}

func (h *historian) add(a *act) { h.acts, h.latest[a.warp] = append(h.acts, a), a }

func (h *historian) access(a *machine.Access) {
	for p := range h.partiesAt(a.Warp, a.In) {
		b := bytes{a.Region, a.Offset(a.Lanes.First()), 0, p.executions}
		for lane := range a.Lanes.All() {
			b.start, b.end = min(b.start, a.Offset(lane)), max(b.end, a.Offset(lane)+uint64(a.Bytes))
		}
		p.touched = append(p.touched, b)
	}
}

func (h *historian) event(e machine.Event) {
	if h.found {
		return
	}
	a := &act{deed: deed{kind: e.Kind, in: e.In, phase: phase{e.Barrier, e.Owner.Rank, e.Phase}, times: 1}, warp: warpNumber(e.Warp), threads: e.Lanes.Count()}
	if e.In.Protocol == isa.ClusterBarrierProtocol {
		a.phase.block = 0
	}
	for p := range h.partiesAt(e.Warp, e.In) {
		a.execution = p.executions
	}
	last := h.latest[a.warp]
	switch {
	case last == nil || last.kind != a.kind || last.execution != a.execution:
		h.add(a)
	case a.kind == machine.Initialises, a.kind == machine.Signals && last.phase == a.phase:
		last.times++
	case last.in == a.in && last.phase == a.phase && last.threads+a.threads <= machine.WarpSize: // other lanes of the warp
		last.threads += a.threads
	default:
		h.add(a)
	}
}

// report ends the history at its fault, and blames the two executions that made it.
func (h *historian) report(f *machine.Fault) {
	if h.found || f.Code != h.fault.Code || f.At != h.fault.At || f.Other != h.fault.Other {
		return
	}
	h.found = true
	culprit, other := &h.parties[0], &h.parties[1]
	if other.in != nil {
		h.blame(other, cmp.Or(h.lastOnBarrier(other, f), other.lastTouching(culprit)), otherParty)
	}
	h.blame(culprit, cmp.Or(h.lastOnBarrier(culprit, f), culprit.executions), atFault)
}

// lastOnBarrier returns the last execution of a party on the mbarrier that a fault names, or 0.
// A race is between accesses, whatever barrier it names.
func (h *historian) lastOnBarrier(p *party, f *machine.Fault) (execution int) {
	for _, a := range slices.Backward(h.acts) {
		if a.in == p.in && a.warp == p.warp && !watch.IsRace(f.Code) && a.phase.barrier != "" && strings.Contains(f.Message, quoted(a.phase.barrier)) {
			return a.execution
		}
	}
	return 0
}

// lastTouching returns the last execution of p that touched what another party touches now, or else its last one.
func (p *party) lastTouching(other *party) (execution int) {
	if len(other.touched) > 0 {
		now := other.touched[len(other.touched)-1]
		for _, b := range slices.Backward(p.touched) {
			if b.region == now.region && b.start < now.end && now.start < b.end {
				return b.execution
			}
		}
	}
	return p.executions
}

func (h *historian) blame(p *party, execution int, b blame) {
	i := slices.IndexFunc(h.acts, func(a *act) bool { return a.in == p.in && a.warp == p.warp && a.execution == execution })
	if i < 0 {
		i = len(h.acts)
		h.add(p.act())
	}
	h.acts[i].blame = b
}
