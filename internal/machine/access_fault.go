package machine

import (
	"fmt"
	"slices"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/phrase"
)

func (a *Access) verb() string {
	if a.Write {
		return fmt.Sprintf("writes %s at", phrase.Counted(a.Bytes, "byte"))
	}
	return fmt.Sprintf("reads %s at", phrase.Counted(a.Bytes, "byte"))
}

// nearestLocal returns the variable of a lane's stack that an offset is meant for, as a region.
func (w *Warp) nearestLocal(offset uint64) *Region {
	var regions []*Region
	for f := w.frame; f != nil; f = f.parent {
		for _, v := range slices.Backward(f.function.locals) {
			regions = append(regions, &Region{Name: v.Symbol.Name(), Span: v.Symbol.Span(), Base: f.base + v.offset, Data: make([]byte, v.Bytes())})
		}
	}
	slices.Reverse(regions)
	return nearest(regions, offset)
}

// place returns the variable or buffer that a lane's address is meant for, and how far into it that is.
func (w *Warp) place(a *Access, lane int) (r *Region, offset int64) {
	if a.Region != nil {
		return a.Region, int64(a.Offset(lane))
	}
	if r = w.nearestLocal(a.Offset(lane)); r == nil {
		r = &Region{Name: "local memory"}
	}
	return r, int64(a.Offset(lane) - r.Base)
}

func (w *Warp) describePlace(a *Access, lane int) string {
	r, offset := w.place(a, lane)
	return r.DescribeByte(w.Block, uint64(offset))
}

// DescribeByte names a place in a region, as a block sees it.
func (r *Region) DescribeByte(from *Block, offset uint64) string {
	text := fmt.Sprintf("offset %d of %s", int64(offset), r.Name)
	if r.Space == isa.TensorMemory {
		text = describeStrip(offset)
	}
	if r.Block != nil && r.Block != from {
		text += " in block " + r.Block.String()
	}
	return text
}

// failAccess returns only in a guessed run, which goes on past an overrun to see how far it reaches.
func (w *Warp) failAccess(a *Access, space isa.Space, lane int, found bool) {
	// Compilers load a short array as one vector, padding and all.
	if found && (w.worker.overrun != nil || w.run.Guess != nil && !a.Write && a.Bytes > 4 && a.Region != nil && a.Offset(lane) == 0) {
		return
	}
	address, who := a.Address[lane], w.Describe(1<<lane)
	if found {
		r, offset := w.place(a, lane)
		f := w.fault(diag.OutOfBounds, "%s %s %s, which has %s", who, a.verb(), w.describePlace(a, lane), phrase.Counted(len(r.Data), "byte"))
		if r.Span.End > 0 {
			f.Note(r.Span, "%s is declared here", r.Name)
		}
		if a.Region != nil && a.Region.Space == isa.Shared && a.Region.Base == a.Region.Block.sharedBase()+w.run.program.variables.dynamicOffset && offset >= 0 {
			f.Append(" in this launch")
		}
		if w.run.Guess == nil {
			w.fail(f.dependsOn(a.Taint))
		}
		f.Fatal = true
		w.Report(f.dependsOn(a.Taint))
		w.worker.overrun, f.Touches, f.Lane = f, [2]uint64{address, address}, lane
		return
	}
	if rank := int(address >> rankShift); space == isa.SharedCluster && address < localBase && rank >= len(w.Block.Cluster.Blocks) && a.Taint.Guessed == 0 {
		w.inBlock(extent{}, rank, 1<<lane) // which fails
	}
	actual := ""
	switch global := nearest(w.run.memory.regions, address); {
	case address-w.run.window < windowSize:
		actual = fmt.Sprintf("a generic address of .%s memory", spaceOf(address-w.run.window))
	case global != nil && global.holds(address, 0):
		actual = "the address of " + global.Name + " in .global memory"
	case address < localBase && space == isa.Shared && address>>rankShift < uint64(len(w.Block.Cluster.Blocks)) && address>>rankShift != uint64(w.Block.Rank):
		actual = "an address in another block, which needs .shared::cluster"
	case address < windowSize && address%(1<<rankShift) >= firstShared && spaceOf(address) != space.Base():
		var probe Access
		if own := spaceOf(address); w.locate(&probe, own, address) && (probe.Region == nil || probe.Region.holds(address, 0)) {
			actual = fmt.Sprintf("an address in .%s memory", own)
		}
	}
	wanted := "a generic one"
	if space != isa.Generic {
		wanted = "one in ." + space.String()
	}
	if actual != "" {
		w.fail(w.fault(diag.WrongAddressSpace, "%s gives %s, but %s takes %s", who, actual, w.in.View.Name(), wanted).dependsOn(a.Taint))
	}
	f := w.fault(diag.OutOfBounds, "%s %s address %#x, where nothing is allocated", who, a.verb(), address).dependsOn(a.Taint)
	if address >= 4096 && (space == isa.Generic || space == isa.Global) { // the host may have put something there
		f.Guessed |= GuessedPeers
	}
	w.fail(f)
}

// followOverrun notes how far the instruction goes that a guessed run has found out of bounds.
func (w *Warp) followOverrun(a *Access) {
	if f := w.worker.overrun; f != nil && f.At == w.in {
		for lane := range a.Lanes.All() {
			if address := a.Address[lane]; (address^f.Touches[0])>>32 == 0 {
				f.Touches = [2]uint64{min(f.Touches[0], address), max(f.Touches[1], address)}
			}
		}
	}
}
