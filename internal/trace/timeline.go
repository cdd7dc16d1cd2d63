package trace

import (
	"context"
	"slices"

	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/machine"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// A Timeline is a picture of how the warps of a run waited for each other.
type Timeline struct {
	SVG string
	// Marks are the statements that the elements with a data-mark stand for, by its number.
	Marks []syntax.Span
}

// Timeline draws the last steps before a fault of the run, or its first steps if fault is nil.
func (r Run) Timeline(ctx context.Context, fault *machine.Fault, caption string) Timeline {
	columns := columnsOf(arrange(r.history(ctx, fault)))
	left := keepRows(columns, fault != nil)
	return r.draw(columns, left, fault, caption)
}

// arrange gives each act the first row after all that it waited for. So the rows
// show what the barriers enforce, and not the order in which the warps happened to run.
func arrange(acts []*act) (arranged []*act) {
	latest, arrivals := map[int]*act{}, map[phase][]*act{}
	for _, a := range acts {
		before := latest[a.warp]
		if before != nil && before.isMeeting() && before.kind == machine.Arrives && before.in == a.in && a.kind != machine.Arrives {
			before.kind, before.blame, a = a.kind, max(before.blame, a.blame), before // bar.sync is one act.
		} else if arranged, latest[a.warp] = append(arranged, a), a; before != nil {
			a.row = before.row + 1
		}
		switch a.kind {
		case machine.Arrives, machine.Signals:
			arrivals[a.phase] = append(arrivals[a.phase], a)
		case machine.Passes, machine.Hangs:
			a.follow(arrivals[a.phase])
		}
	}
	// What a race is found at comes after its other party.
	if other := slices.IndexFunc(arranged, func(a *act) bool { return a.blame == otherParty }); other >= 0 {
		if last := arranged[len(arranged)-1]; last.blame == atFault {
			last.row = max(last.row, arranged[other].row)
		}
	}
	return arranged
}

// isMeeting reports whether the instruction both arrives and waits.
func (d deed) isMeeting() bool {
	return d.in.Protocol == isa.BarrierProtocol && d.in.Action != isa.DoBarrierArrive
}

func (a *act) follow(arrivals []*act) {
	for _, arrival := range arrivals {
		if arrival.isMeeting() {
			a.row = max(a.row, arrival.row)
		} else {
			a.row = max(a.row, arrival.row+1)
			a.causes = append(slices.DeleteFunc(a.causes, func(earlier *act) bool { return earlier.warp == arrival.warp }), arrival)
		}
	}
}

// A column is the warps of a block that did the same, but that the first may also have initialised mbarriers.
type column struct {
	warps  []int
	acts   []*act // of the first
	common []*act
}

func columnsOf(acts []*act) (columns []*column) {
	byWarp := groupBy(acts, func(a *act) int { return a.warp })
	slices.SortFunc(byWarp, func(a, b []*act) int { return a[0].warp - b[0].warp })
	for _, own := range byWarp {
		i := slices.IndexFunc(columns, func(c *column) bool {
			return c.warps[0]/maxWarps == own[0].warp/maxWarps && slices.EqualFunc(c.common, own, func(a, b *act) bool { return a.deed == b.deed })
		})
		if i < 0 {
			common := slices.DeleteFunc(slices.Clone(own), func(a *act) bool { return a.kind == machine.Initialises && a.blame == blameless })
			columns = append(columns, &column{[]int{own[0].warp}, own, common})
			continue
		}
		columns[i].warps = append(columns[i].warps, own[0].warp)
		for n, a := range own {
			columns[i].common[n].threads += a.threads
		}
	}
	return columns
}

// maxRows shows a few laps of a ring.
const maxRows = 80

// keepRows keeps the first or last rows, with the blamed acts and where each column ends, and numbers
// those rows from 0. It returns how many acts it left out.
func keepRows(columns []*column, last bool) (left int) {
	end := 0
	for _, c := range columns {
		end = max(end, c.acts[len(c.acts)-1].row+1)
	}
	var rows []int
	for _, c := range columns {
		final := c.acts[len(c.acts)-1]
		c.acts = slices.DeleteFunc(c.acts, func(a *act) bool {
			if last && (a.row >= end-maxRows || a == final || a.blame != blameless) || !last && a.row < maxRows {
				rows = append(rows, a.row)
				return false
			}
			left++
			return true
		})
	}
	slices.Sort(rows)
	rows = slices.Compact(rows)
	for _, c := range columns {
		for _, a := range c.acts {
			a.row, _ = slices.BinarySearch(rows, a.row)
		}
	}
	return left
}
