package watch

import (
	"cmp"
	"fmt"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/machine"
)

var raceCodes = map[isa.Space]diag.Code{isa.Shared: diag.SharedRace, isa.Global: GlobalRace, isa.TensorMemory: TensorMemoryRace}

func (e *entry) verb() string {
	if e.flags&writes != 0 {
		return "write"
	}
	return "read"
}

func (d *detector) place(offset uint64) string {
	return d.now.Region.DescribeByte(d.now.Warp.Block, offset)
}

// who names the thread of an entry, or its work.
func (d *detector) who(e *entry, lanes machine.Lanes) string {
	c := d.log.cluster
	thread := c.Warps[e.warp].Describe(lanes)
	if e.flags&collective != 0 && (e.lanes.Count() > 1 || c.Instruction(int(e.pc)).Effects.Has(isa.Aligned)) {
		thread = c.Warps[e.warp].String()
	}
	if work := c.Work(e.agent); work != nil {
		return fmt.Sprintf("a %s of %s", work.Noun, thread)
	}
	return thread
}

func (d *detector) reportRace(old *entry, oldLanes machine.Lanes, e *entry, lanes machine.Lanes, offset uint64) {
	a, c := d.now, d.log.cluster
	w, other, earlier := a.Warp, c.Warps[old.warp], c.Instruction(int(old.pc))
	code, lacks := raceCodes[a.Region.Space], "with no barrier in between"
	if work := c.Work(old.agent); work != nil {
		code, lacks = diag.MissingWait, work.Wait+" must come in between"
		if work.Uncommitted(old.time) {
			lacks = "it is not committed, so no wait covers it"
		} else if work.HasEnded(old.time) {
			code, lacks = raceCodes[a.Region.Space], "with no barrier after the wait for it"
		}
	} else if other == w {
		lacks = "with no bar.warp.sync in between"
	} else if other.Block != w.Block {
		lacks = "with no cluster barrier in between"
	} else if w.IsAfter(old.agent, old.time, false) {
		lacks = "and the arrival in between is relaxed, so it does not release the write"
	}
	if w.Reported(code, a.In, earlier) || w.Reported(code, earlier, a.In) {
		return
	}
	format := "%s %ss %s, which %s %ss, %s"
	if code == diag.MissingWait {
		format = "%s %ss %s, which %s may still %s: %s"
	}
	verb := e.verb()
	if a.In.Action == isa.DoTcgen05Dealloc {
		verb = "free"
	}
	f := w.NewFault(code, a.In, format, d.who(e, lanes), verb, d.place(offset), d.who(old, oldLanes), old.verb(), lacks)
	f.Guessed, f.Writes = a.Taint.Guessed|d.guessed[earlier], old.flags&e.flags&writes != 0
	f.Doubtful = f.Doubtful || (old.flags|e.flags)&unsure != 0
	f.Against(other, earlier, "%s %ss it here", d.who(old, oldLanes), old.verb())
	if wait := cmp.Or(c.Work(old.agent).StaleWait(w), d.work.StaleWait(other)); wait != nil {
		f.Note(f.Span, "%s %ss it here", d.who(e, lanes), e.verb())
		f.Span, f.Alike = wait.Span(), append(f.Alike, wait)
		f.Message = fmt.Sprintf("this wait passes too early, since its parity is that of a phase which is over: %s %ss %s while %s may %s it",
			d.who(e, lanes), e.verb(), d.place(offset), d.who(old, oldLanes), old.verb())
	}
	w.Report(f)
}

// checkClash reports lanes of one instruction that store different values to one address.
func (d *detector) checkClash(e *entry, offset uint64) {
	a, code := d.now, raceCodes[d.now.Region.Space]
	if rivals := e.lanes & a.Clash; rivals != 0 && e.flags&unsure == 0 && !a.Warp.Reported(code, a.In, a.In) {
		f := a.Warp.NewFault(code, a.In, "%s and %s write different values to %s", a.Warp.Describe(e.lanes&^rivals), a.Warp.Describe(rivals), d.place(offset))
		f.Other, f.OtherWarp, f.Guessed, f.Writes = a.In, f.Warp, a.Taint.Guessed, true
		a.Warp.Report(f)
	}
}

func (d *detector) reportUnfenced(old, e *entry, offset uint64) {
	a, c := d.now, d.log.cluster
	earlier := c.Instruction(int(old.pc))
	if old.flags&unsure != 0 || a.Warp.Reported(diag.MissingProxyFence, a.In, earlier) {
		return
	}
	f := a.Warp.NewFault(diag.MissingProxyFence, a.In, "%s reads %s, and may miss what %s wrote there: no fence.proxy.async lies in between",
		d.who(e, e.lanes), d.place(offset), d.who(old, old.lanesAt(uint8(offset%pageSize))))
	f.Guessed = a.Taint.Guessed
	a.Warp.Report(f.Against(c.Warps[old.warp], earlier, "it is written here"))
}
