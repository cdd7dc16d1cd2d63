package machine

import (
	"slices"

	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
)

// A special gives a special register for a lane, and for a vector its component.
type special struct {
	value  func(w *Warp, lane, axis int) int64
	guess  Guesses
	varies bool // from lane to lane
}

func fixed(value int64) special {
	return special{value: func(*Warp, int, int) int64 { return value }}
}

func byLane(value func(lane int) int64) special {
	return special{value: func(_ *Warp, lane, _ int) int64 { return value(lane) }, varies: true}
}

// A GPU of this many SMs is assumed where a kernel asks.
const multiprocessors = 132

var specials = map[string]special{
	"%tid":    {value: func(w *Warp, lane, axis int) int64 { return place(w.Thread(lane), w.run.Block)[axis] }, varies: true},
	"%ntid":   {value: func(w *Warp, _, axis int) int64 { return w.run.Block[axis] }},
	"%ctaid":  {value: func(w *Warp, _, axis int) int64 { return w.Block.ID[axis] }, guess: GuessedGrid},
	"%nctaid": {value: func(w *Warp, _, axis int) int64 { return w.run.Grid[axis] }, guess: GuessedGrid},

	"%clusterid":           {value: func(w *Warp, _, axis int) int64 { return w.Block.ID[axis] / w.run.Cluster[axis] }, guess: GuessedGrid},
	"%nclusterid":          {value: func(w *Warp, _, axis int) int64 { return w.run.Grid[axis] / w.run.Cluster[axis] }, guess: GuessedGrid},
	"%cluster_ctaid":       {value: func(w *Warp, _, axis int) int64 { return w.Block.ID[axis] % w.run.Cluster[axis] }},
	"%cluster_nctaid":      {value: func(w *Warp, _, axis int) int64 { return w.run.Cluster[axis] }},
	"%cluster_ctarank":     {value: func(w *Warp, _, _ int) int64 { return int64(w.Block.Rank) }},
	"%cluster_nctarank":    {value: func(w *Warp, _, _ int) int64 { return w.run.Cluster.Size() }},
	"%is_explicit_cluster": {value: func(w *Warp, _, _ int) int64 { return int64(bit(w.run.explicitCluster)) }},

	"%laneid":      byLane(func(lane int) int64 { return int64(lane) }),
	"%lanemask_eq": byLane(func(lane int) int64 { return 1 << lane }),
	"%lanemask_lt": byLane(func(lane int) int64 { return 1<<lane - 1 }),
	"%lanemask_le": byLane(func(lane int) int64 { return 2<<lane - 1 }),
	"%lanemask_gt": byLane(func(lane int) int64 { return -2 << lane }),
	"%lanemask_ge": byLane(func(lane int) int64 { return -1 << lane }),
	"%warpid":      {value: func(w *Warp, _, _ int) int64 { return int64(w.Index) }},
	"%nwarpid":     fixed(64),
	"%smid": {value: func(w *Warp, _, _ int) int64 {
		return (w.Block.Cluster.Index*w.run.Cluster.Size() + int64(w.Block.Rank)) % multiprocessors
	}, guess: GuessedGrid},
	"%nsmid":              fixed(multiprocessors),
	"%gridid":             fixed(1),
	"%current_graph_exec": fixed(0),

	"%dynamic_smem_size": {value: func(w *Warp, _, _ int) int64 { return w.run.Shared }, guess: GuessedGrid},
	"%total_smem_size":   {value: func(w *Warp, _, _ int) int64 { return w.run.allocatedShared() }, guess: GuessedGrid},
	"%aggr_smem_size":    {value: func(w *Warp, _, _ int) int64 { return w.run.allocatedShared() + firstShared }, guess: GuessedGrid},
}

func (r *run) allocatedShared() int64 {
	return r.program.Module.Platform.Target.AllocatedShared(r.Shared + r.program.StaticShared)
}

// clocks holds by how many bits each shifts the time, which is the number of steps so far.
var clocks = map[string]int{
	"%clock": 0, "%clock64": 0, "%clock_hi": 32, "%globaltimer": 0, "%globaltimer_lo": 0, "%globaltimer_hi": 32,
}

func (l *loader) special(in *Instruction, written sem.Operand, slots []slot) []slot {
	register := written.Name().Special
	first, count := 0, 1
	if component, ok := written.Component(); ok {
		first = component
	} else if register.Vector {
		count = 4
	}
	known, isKnown := specials[register.Name]
	if _, isClock := clocks[register.Name]; isClock {
		known = fixed(0)
	} else if !isKnown {
		known, in.Unmodelled = fixed(0), register.Name+" is not modelled"
	}
	for axis := first; axis < first+count; axis++ {
		name := register.Name
		if register.Vector {
			name += "." + "xyzw"[axis:axis+1]
		}
		l.Specials[name] = true
		value := func(w *Warp, _ *frame, lane int) uint64 {
			if axis == 3 {
				return 0
			}
			return uint64(known.value(w, lane, axis))
		}
		slots = append(slots, l.preset(slotKey{kind: specialSlot, name: name}, preset{value: value, guess: known.guess, varies: known.varies}))
	}
	return slots
}

func clockShift(o *operand) (shift int, isClock bool) {
	if o.written.Kind() == sem.SpecialOperand {
		shift, isClock = clocks[o.written.Name().Special.Name]
	}
	return shift, isClock
}

func readsClock(in *Instruction) bool {
	return (in.Action == isa.DoMov || in.Action == isa.DoCvt) &&
		slices.ContainsFunc(in.operands, func(o *operand) bool { _, is := clockShift(o); return is })
}

func withClock(in *Instruction, then step) step {
	clock := in.operands[1]
	shift, _ := clockShift(clock)
	return func(w *Warp, lanes Lanes) {
		w.set(clock, AllLanes, uint64(w.worker.steps)>>shift, w.unknownIfGuessing())
		then(w, lanes)
	}
}

// place returns the coordinates of the nth thread or block.
func place(n int, extent sem.Extent) [3]int64 {
	i := int64(n)
	if i < extent[0] {
		return [3]int64{i}
	}
	return [3]int64{i % extent[0], i / extent[0] % extent[1], i / extent[0] / extent[1]}
}
