package machine

import (
	"math"
	"slices"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
)

// Work describes an asynchronous agent. Its data move when it is started; but
// it joins the warps only through a wait, so a missing wait is a race.
type Work struct {
	Noun string // such as "copy"
	Wait string // what ends it, such as "cp.async.wait_group"
	// Proxy says that it sees ordinary writes only after a proxy fence.
	Proxy bool
	// InOrder says that its accesses do not race with each other.
	InOrder  bool
	stream   *stream
	mbarrier *mbarrier // that it completes on
}

// Work returns what an agent does, or nil if it is a warp.
func (c *Cluster) Work(agent Agent) *Work {
	if i := int(agent) - c.executed(Agent(c.warps)); i >= 0 {
		return &c.agents[i]
	}
	return nil
}

// Uncommitted reports whether the work of a time is in no group, so that no wait can cover it.
func (k *Work) Uncommitted(time uint32) bool { return k.stream != nil && time > k.stream.committed }

// HasEnded reports whether some warp has waited for the work of a time.
func (k *Work) HasEnded(time uint32) bool { return k.stream != nil && time <= k.stream.ended }

// StaleWait returns the warp's last wait for the work, if that passed on a phase which was over before. It may return nil.
func (k *Work) StaleWait(w *Warp) *Instruction {
	if k != nil && k.mbarrier != nil {
		if i := slices.IndexFunc(k.mbarrier.stale, func(wait act) bool { return wait.warp == w }); i >= 0 {
			return k.mbarrier.stale[i].in
		}
	}
	return nil
}

func (w *Warp) newAgent(work Work) Agent {
	c := w.Block.Cluster
	agent := c.executed(Agent(c.warps)) + len(c.agents)
	if agent > math.MaxUint16 {
		panic(limitAt(w.in.Span(), "a cluster has started work on more mbarriers than a run can follow"))
	}
	c.agents = append(c.agents, work)
	return Agent(agent)
}

// The queues of a warp's asynchronous work.
const (
	copyStream        = iota // cp.async
	bulkReadStream           // what bulk copies read, which wait_group.read covers
	bulkWriteStream          // and what they write
	tensorStoreStream        // tcgen05.st
	tensorLoadStream         // tcgen05.ld
	numStreams
)

var streamWork = [numStreams]Work{
	copyStream:        {Noun: "copy", Wait: "cp.async.wait_group"},
	bulkReadStream:    {Noun: "copy", Wait: "cp.async.bulk.wait_group", Proxy: true},
	bulkWriteStream:   {Noun: "copy", Wait: "cp.async.bulk.wait_group without .read", Proxy: true},
	tensorStoreStream: {Noun: "tcgen05.st", Wait: "tcgen05.wait::st", InOrder: true},
	tensorLoadStream:  {Noun: "tcgen05.ld", Wait: "tcgen05.wait::ld", InOrder: true},
}

// A stream is asynchronous work that is committed in groups, and completes in their order.
type stream struct {
	agent                     Agent
	started, committed, ended uint32
	groups                    []group // those that no wait has covered in all their lanes
	last                      act
}

type group struct {
	time  uint32
	lanes Lanes
}

func (w *Warp) newStream(work Work) *stream {
	work.stream = &stream{}
	work.stream.agent = w.newAgent(work)
	return work.stream
}

func (w *Warp) stream(kind int) *stream {
	if w.streams[kind] == nil {
		w.streams[kind] = w.newStream(streamWork[kind])
	}
	return w.streams[kind]
}

// start returns the time of a new piece of work.
func (s *stream) start(by act) uint32 {
	s.started, s.last = s.started+1, by
	return s.started
}

// maxGroups is more than any wait leaves pending.
const maxGroups = 2048

func (s *stream) commit(lanes Lanes) {
	if len(s.groups) == 2*maxGroups {
		s.groups = slices.Delete(s.groups, 0, maxGroups)
	}
	s.committed, s.groups = s.started, append(s.groups, group{s.started, lanes})
}

// await ends all groups but the latest few, which each lane counts for itself.
// It returns the time up to which the work has ended.
func (s *stream) await(lanes Lanes, pending int) (ended uint32) {
	var later [WarpSize]int
	for i := len(s.groups) - 1; i >= 0; i-- {
		g := &s.groups[i]
		for lane := range (g.lanes & lanes).All() {
			if later[lane]++; later[lane] > pending {
				ended, g.lanes = max(ended, g.time), g.lanes&^(1<<lane)
			}
		}
	}
	s.ended = max(s.ended, ended)
	s.groups = slices.DeleteFunc(s.groups, func(g group) bool { return g.lanes == 0 })
	return ended
}

func (w *Warp) await(s *stream, lanes Lanes, pending int) {
	w.order.clock.raise(int(s.agent), s.await(lanes, pending))
}

func init() {
	define(always(func(w *Warp, lanes Lanes) { w.stream(copyStream).commit(lanes) }), isa.DoAsyncCommit)
	define(always(func(w *Warp, lanes Lanes) {
		w.stream(copyStream).commit(lanes)
		w.await(w.stream(copyStream), lanes, 0)
	}), isa.DoAsyncWaitAll)
	define(func(in *Instruction) step {
		pending := in.operands[0].constant()
		return func(w *Warp, lanes Lanes) { w.await(w.stream(copyStream), lanes, pending) }
	}, isa.DoAsyncWait)
	define(always(func(w *Warp, lanes Lanes) {
		w.stream(bulkReadStream).commit(lanes)
		w.stream(bulkWriteStream).commit(lanes)
	}), isa.DoBulkCommit)
	define(func(in *Instruction) step {
		pending, onlyReads := in.operands[0].constant(), in.Has("read")
		return func(w *Warp, lanes Lanes) {
			if w.await(w.stream(bulkReadStream), lanes, pending); !onlyReads {
				w.await(w.stream(bulkWriteStream), lanes, pending)
			}
		}
	}, isa.DoBulkWait)
	define(func(in *Instruction) step {
		counted := in.Has("noinc")
		return onMbarrier(func(w *Warp, b *mbarrier, lanes Lanes) {
			if !counted {
				b.pending += lanes.Count()
			}
			s := w.stream(copyStream)
			s.committed = s.started
			w.send(b, lanes, signal{arrivals: lanes.Count(), agent: s.agent, time: s.started})
		})(in)
	}, isa.DoAsyncArrive)
}

// A signal is the end of asynchronous work, on its way to an mbarrier.
type signal struct {
	bytes    int // or unsized
	arrivals int
	agent    Agent // has ended its work up to time
	time     uint32
	also     clock // more that has ended

	mbarrier *mbarrier
	by       act
	round    int
}

// unsized stands for the bytes of a copy whose tensor map is not known.
const unsized = -1

// transaction returns the agent and the time of new work that completes on an mbarrier.
func (w *Warp) transaction(b *mbarrier) (Agent, uint32) {
	if b.agent == 0 {
		b.agent = w.newAgent(Work{Noun: "copy", Wait: "a wait for `" + b.name + "`", Proxy: true, mbarrier: b})
	}
	b.started++
	return b.agent, b.started
}

// maxInFlight bounds the signals that are under way. Past it, the oldest lands.
const maxInFlight = 4096

// send puts a signal under way. Whoever sees it land is also after all that the warp did before.
func (w *Warp) send(b *mbarrier, lanes Lanes, s signal) {
	c := w.Block.Cluster
	s.mbarrier, s.by, s.round = b, w.act(lanes), c.round
	w.release(&s.also)
	c.inFlight = append(c.inFlight, s)
	c.changes++
	b.inFlight++
	w.tellArrival(Signals, lanes, b)
	if len(c.inFlight) > maxInFlight {
		c.land()
	}
}

// land delivers the oldest signal.
func (c *Cluster) land() {
	s := c.inFlight[0]
	c.inFlight = c.inFlight[1:]
	defer s.by.warp.catchHalt()
	b := s.mbarrier
	b.inFlight--
	b.clock.join(s.also, 0)
	b.clock.raise(int(s.agent), s.time)
	if s.bytes == unsized {
		b.unsized = true
	} else {
		b.done += s.bytes
	}
	b.note(s.by)
	b.arrive(s.by, s.arrivals)
}

// checkWorkEnded reports a block that exits while a copy may still read its shared memory.
func (b *Block) checkWorkEnded() {
	for _, w := range b.Warps {
		if s := w.streams[bulkReadStream]; s != nil && b.exited.at(int(s.agent)) < s.started {
			w.Report(w.NewFault(diag.MissingWait, s.last.in, "the block may exit while this copy still reads its shared memory: no cp.async.bulk.wait_group covers it"))
		}
	}
}
