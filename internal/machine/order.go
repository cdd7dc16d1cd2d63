package machine

import "github.com/ptx-lsp/ptx-lsp/internal/isa"

// An Agent is something whose accesses happen one after the other: a warp, or
// a queue of asynchronous work. Agents belong to a cluster.
type Agent uint16

// A clock holds the latest time of each agent that happens before some point.
// For n warps it has five parts:
//
//	n times up to which a warp's writes are visible
//	n times up to which they are also visible to the asynchronous proxy
//	the count of releases to global memory, by any cluster, that was acquired
//	n times up to which a warp has executed
//	the times of the asynchronous agents
//
// A relaxed operation passes on only the last two.
type clock []uint32

func (c *Cluster) fenced(warp Agent) int   { return c.warps + int(warp) }
func (c *Cluster) horizon() int            { return 2 * c.warps }
func (c *Cluster) executed(warp Agent) int { return 2*c.warps + 1 + int(warp) }

func (c clock) at(i int) uint32 {
	if i < len(c) {
		return c[i]
	}
	return 0
}

func (c *clock) raise(i int, time uint32) {
	c.grow(i + 1)
	(*c)[i] = max((*c)[i], time)
}

func (c *clock) grow(length int) {
	if length > len(*c) {
		*c = append(*c, make(clock, length-len(*c))...)
	}
}

// join takes in another clock, from one place on.
func (c *clock) join(other clock, from int) {
	if c.grow(len(other)); from < len(other) {
		mine := (*c)[from:len(other)]
		for i, time := range other[from:] {
			mine[i] = max(mine[i], time)
		}
	}
}

// warpOrder is what a warp knows of the order of the run. Warps see each other
// as wholes; only within a warp do lanes count.
type warpOrder struct {
	agent    Agent
	time     uint32
	clock    clock
	released clock // as of its last fence

	allMet   uint32                      // when all its lanes last met
	met      *[WarpSize][WarpSize]uint32 // when two of them did
	acquired [WarpSize]uint32            // the warp's own time, as a lane has learnt it through memory
}

// release makes all that the warp has done and seen happen before whoever acquires a clock.
func (w *Warp) release(into *clock) {
	c, o := w.Block.Cluster, &w.order
	into.join(o.clock, 0)
	into.raise(int(o.agent), o.time)
	into.raise(c.executed(o.agent), o.time)
	o.time++
}

// signal is release for an operation with any ordering. A relaxed one releases as of the last fence.
func (w *Warp) signal(into *clock, ordering isa.Ordering) {
	if ordering.Releases() {
		w.release(into)
		return
	}
	c, o := w.Block.Cluster, &w.order
	into.join(o.released, 0)
	into.join(o.clock, c.executed(0))
	into.raise(c.executed(o.agent), o.time)
	o.time++
}

func (w *Warp) acquire(from clock, lanes Lanes) {
	o := &w.order
	o.clock.join(from, 0)
	own := from.at(w.Block.Cluster.executed(o.agent))
	if lanes == w.Live {
		o.allMet = max(o.allMet, own)
		return
	}
	for lane := range lanes.All() {
		o.acquired[lane] = max(o.acquired[lane], own)
	}
}

// meet orders what some lanes have done before what any of them does next.
func (w *Warp) meet(lanes Lanes) {
	o := &w.order
	if lanes == w.Live {
		o.allMet = o.time
	} else {
		if o.met == nil {
			o.met = new([WarpSize][WarpSize]uint32)
		}
		var seen [WarpSize]uint32
		for lane := range lanes.All() {
			for other := range seen {
				seen[other] = max(seen[other], o.met[lane][other], o.acquired[lane])
			}
			seen[lane] = o.time
		}
		for lane := range lanes.All() {
			o.met[lane] = seen
		}
	}
	o.time++
}

// Agent returns the warp as an agent.
func (w *Warp) Agent() Agent { return w.order.agent }

// IsAfter reports whether an access by another agent happens before what the warp does now.
func (w *Warp) IsAfter(agent Agent, time uint32, write bool) bool {
	c := w.Block.Cluster
	if !write && int(agent) < c.warps {
		return w.order.clock.at(c.executed(agent)) >= time
	}
	return w.order.clock.at(int(agent)) >= time
}

// AllMetSince reports whether all the lanes have met since a time of the warp's own.
func (w *Warp) AllMetSince(time uint32) bool { return time <= w.order.allMet || w.run.program.Lockstep }

// LaneIsAfter reports whether what another lane did at a time happens before what a lane does now.
func (w *Warp) LaneIsAfter(lane, other int, time uint32) bool {
	o := &w.order
	return lane == other || time <= o.acquired[lane] || o.met != nil && time <= o.met[lane][other]
}

// IsFenced reports whether a proxy fence lies between a warp's write and what this warp does now.
func (w *Warp) IsFenced(writer Agent, time uint32) bool {
	return w.order.clock.at(w.Block.Cluster.fenced(writer)) >= time
}

// Releases returns how many releases to global memory the run has had, and how
// many of them the warp has acquired. An access by another cluster counts as
// before it if it came before one of those.
func (w *Warp) Releases() (all, acquired uint32) {
	return w.run.releases, w.order.clock.at(w.Block.Cluster.horizon())
}

func init() {
	define(func(in *Instruction) step {
		if in.Has("mbarrier_init") || !in.Ordering.Releases() {
			return func(*Warp, Lanes) {}
		}
		return func(w *Warp, _ Lanes) { w.release(&w.order.released) }
	}, isa.DoFence)
	define(func(in *Instruction) step {
		if in.Has("alias") {
			return func(*Warp, Lanes) {}
		}
		return func(w *Warp, _ Lanes) { w.fenceProxy() }
	}, isa.DoProxyFence)
}

func (w *Warp) fenceProxy() {
	c, o := w.Block.Cluster, &w.order
	for warp := range Agent(c.warps) {
		o.clock.raise(c.fenced(warp), o.clock.at(int(warp)))
	}
	o.clock.raise(c.fenced(o.agent), o.time)
	o.time++
}

// Flags are the words that threads pass on the order through, with volatile or
// atomic accesses. They share a few clocks, which can only hide a race.
const flagClocks = 256

func flagOf(a *Access, lane int) uint64 {
	return (a.Region.Base + a.Offset(lane)) / 4 * 0x9e37_79b9_7f4a_7c15 >> 56 % flagClocks
}

// eachFlag visits the clocks of an access.
func eachFlag(a *Access, visit func(flag uint64)) {
	var seen [flagClocks / 64]uint64
	for lane := range a.Lanes.All() {
		if flag := flagOf(a, lane); seen[flag/64]>>(flag%64)&1 == 0 {
			seen[flag/64] |= 1 << (flag % 64)
			visit(flag)
		}
	}
}

// acquireFlags takes a relaxed read for an acquire: a GPU does not start a load before the branch that guards it.
// It orders what follows the read, but not the read itself, which could have come sooner.
func (w *Warp) acquireFlags(a *Access) {
	if a.Region == nil {
		return
	}
	c, global := w.Block.Cluster, a.Region.Space == isa.Global
	w.poll.polled, w.poll.flag, w.poll.global = true, w.in, global
	w.Doubtful = w.Doubtful || a.Region.Open && a.In.Ordering.Acquires()
	eachFlag(a, func(flag uint64) {
		if from := c.flags[flag]; from != nil {
			w.acquire(from, a.Lanes)
		}
		if global {
			w.order.clock.raise(c.horizon(), w.run.flagReleases[flag])
		}
	})
}

func (w *Warp) releaseFlags(a *Access) {
	c, ordering := w.Block.Cluster, a.In.Ordering
	if a.Region == nil {
		return
	}
	if a.Region.Space == isa.Shared && a.Region.Block == w.Block {
		ordering = isa.Release // an SM performs a thread's accesses to its shared memory in order
	}
	releases := ordering.Releases() || w.order.released != nil
	if !releases && a.In.Action != isa.DoStore && a.In.Action != isa.DoAtomic {
		return
	}
	if releases && a.Region.Space == isa.Global && w.run.program.Communicates {
		w.run.releases++
	}
	var passed clock
	w.signal(&passed, ordering)
	eachFlag(a, func(flag uint64) {
		if c.flags[flag].join(passed, 0); releases && a.Region.Space == isa.Global && w.run.program.Communicates {
			w.run.flagReleases[flag] = w.run.releases
		}
	})
}
