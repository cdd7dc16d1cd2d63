package machine

import (
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
)

// A Cluster is the blocks that run together. Without clusters, each block is one.
type Cluster struct {
	Index  int64 // in the order in which they start
	Blocks []*Block
	Warps  []*Warp // by ID

	run    *run
	worker *worker
	warps  int
	live   int // warps
	broken bool

	// changes counts all that one warp can notice of another: stores, arrivals, exits.
	changes           uint64
	round, idleRounds int

	barrier     clusterBarrier
	inFlight    []signal
	agents      []Work // the asynchronous ones
	flags       [flagClocks]clock
	fencesWaits bool               // a tcgen05 fence has followed a wait for an mbarrier
	tensorMaps  map[uint64]*Region // those in open buffers, by address
}

// A Block is a thread block.
type Block struct {
	Cluster *Cluster
	Rank    int
	ID      [3]int64
	Warps   []*Warp

	*blockMemory
	live       int // warps
	barriers   [16]namedBarrier
	mbarriers  map[uint64]*mbarrier // by address
	pool       int                  // the registers that setmaxnreg has given up, for one lane
	exited     clock
	visits     []visit       // by ID of the visitor
	tensor     *tensorMemory // nil until it is used
	warpgroups [isa.MaxBlockThreads / WarpSize / warpgroupWarps]*warpgroup
}

// blockMemory is a block's shared memory. It serves one block after the other.
type blockMemory struct {
	shared  []byte // all of the window, with the gaps
	regions []*Region
}

func (b *Block) sharedBase() uint64 { return uint64(b.Rank) << rankShift }

func newCluster(k *worker, index int64) *Cluster {
	r := k.run
	threads := int(r.Block.Size())
	perBlock := (threads + WarpSize - 1) / WarpSize
	c := &Cluster{Index: index, run: r, worker: k, warps: perBlock * int(r.Cluster.Size())}
	c.live, c.barrier.expected = c.warps, threads*int(r.Cluster.Size())
	k.residents++
	warps := make([]Warp, c.warps)
	for rank := range int(r.Cluster.Size()) {
		b := &Block{Cluster: c, Rank: rank, ID: r.blockID(index, rank), live: perBlock}
		b.allocate()
		for i := range perBlock {
			w := &warps[len(c.Warps)]
			*w = Warp{Block: b, Index: i, Live: Lanes(lowBits(min(threads-i*WarpSize, WarpSize))), run: r, worker: k}
			w.order = warpOrder{agent: Agent(len(c.Warps)), time: 1, clock: make(clock, c.executed(Agent(c.warps)))}
			b.Warps, c.Warps = append(b.Warps, w), append(c.Warps, w)
		}
		c.Blocks = append(c.Blocks, b)
	}
	for _, w := range c.Warps {
		w.in, w.root = r.program.Code[0], newFrame(r.program.functions[0])
		w.frame = w.root
		w.enter(w.root, w.Live)
		w.paths = []path{{lanes: w.Live, frame: w.root}}
	}
	return c
}

func (r *run) blockID(cluster int64, rank int) [3]int64 {
	id := place(int(cluster), sem.Extent{r.Grid[0] / r.Cluster[0], r.Grid[1] / r.Cluster[1], r.Grid[2] / r.Cluster[2]})
	for axis, within := range place(rank, r.Cluster) {
		id[axis] = id[axis]*r.Cluster[axis] + within
	}
	return id
}

// Instruction returns the one at a PC.
func (c *Cluster) Instruction(pc int) *Instruction { return c.run.program.Code[pc] }

// IsAlone reports whether the run has no other cluster.
func (c *Cluster) IsAlone() bool { return c.run.clusters == 1 }

func (b *Block) allocate() {
	k := b.Cluster.worker
	all := &k.run.program.variables
	if last := len(k.freeBlocks) - 1; last >= 0 {
		b.blockMemory, k.freeBlocks = k.freeBlocks[last], k.freeBlocks[:last]
		clear(b.shared)
	} else {
		b.blockMemory = &blockMemory{shared: make([]byte, all.dynamicOffset+uint64(k.run.Shared))}
		add := func(r *Region, offset, size uint64) {
			r.Space, r.Base, r.Data = isa.Shared, offset, b.shared[offset:offset+size:offset+size]
			b.regions = append(b.regions, r)
		}
		if k.run.program.usesReservedShared() {
			add(&Region{Name: "reserved shared memory"}, reservedStart, reservedBytes)
		}
		for _, v := range all.shared {
			add(&Region{Name: v.name(), Span: v.Symbol.Span()}, v.offset, uint64(v.Bytes()))
		}
		if len(all.dynamic) > 0 {
			add(&Region{Name: all.dynamic[0].name(), Span: all.dynamic[0].Symbol.Span()}, all.dynamicOffset, uint64(k.run.Shared))
		} else if k.run.Shared > 0 {
			add(&Region{Name: "dynamic shared memory"}, all.dynamicOffset, uint64(k.run.Shared))
		}
	}
	for i, r := range b.regions {
		r.Block, r.Base, r.guessed = b, b.sharedBase()+r.Base&lowBits(rankShift), nil
		r.Index = b.Rank*(len(b.regions)+1) + i // tensor memory comes last
		if r.fillStates(unwritten); r.Base == b.sharedBase()+reservedStart {
			r.fillStates(known) // its users clear it a bit at a time, which states of bytes cannot follow
		}
	}
}

// DynamicShared returns the address at which dynamic shared memory starts.
func (p *Program) DynamicShared() uint64 { return p.variables.dynamicOffset }

// UsesDynamicShared reports whether the program names an .extern .shared array.
func (p *Program) UsesDynamicShared() bool { return len(p.variables.dynamic) > 0 }

// retire notes that a warp has exited.
func (b *Block) retire(w *Warp) {
	b.Cluster.live--
	b.live--
	b.pool += w.registerCount()
	w.worker.retired = append(w.worker.retired, w.root)
	w.tellSync(Exited, 0, nil, "", 0)
	w.release(&b.exited)
	for i := range b.barriers {
		b.barriers[i].completeIfFull(b)
	}
	if b.live == 0 {
		b.checkVisitsEnded(w)
		b.checkWorkEnded()
		b.checkTensorMemoryFreed()
	}
}

// retire ends a cluster whose warps have all exited. It returns true.
func (c *Cluster) retire() bool {
	k := c.worker
	for _, hook := range k.retireHooks {
		hook(c)
	}
	for _, b := range c.Blocks {
		k.freeBlocks = append(k.freeBlocks, b.blockMemory)
	}
	for _, w := range c.Warps {
		for lane := 0; w.stacks != nil && lane < WarpSize; lane++ {
			k.spent -= 2 * len(w.stacks[lane].Data)
		}
	}
	if k.residents--; k.run.Progress != nil {
		k.run.Progress(int64(len(c.Blocks)))
	}
	return true
}

// A visit is the last access of a warp to the shared memory of another block.
type visit struct {
	in   *Instruction
	time uint32
}

// visit checks that another block is sure to be running, and notes that it must go on.
func (w *Warp) visit(b *Block, lanes Lanes) {
	if b.visits == nil {
		b.visits = make([]visit, b.Cluster.warps)
	}
	started := b.visits[w.ID()].in != nil
	for _, other := range b.Warps {
		started = started || w.IsAfter(other.Agent(), 1, false)
	}
	b.visits[w.ID()] = visit{w.in, w.order.time}
	switch {
	case !started && !w.Reported(BlockNotRunning, w.in, nil):
		w.Report(w.fault(BlockNotRunning, "%s uses the shared memory of block %s, which may not have started: no cluster barrier comes first", w.Describe(lanes), b))
	case b.live == 0:
		b.checkVisitsEnded(b.Warps[0])
	}
}

func (b *Block) checkVisitsEnded(last *Warp) {
	c := b.Cluster
	for id, v := range b.visits {
		if visitor := c.Warps[id]; v.in != nil && b.exited.at(c.executed(visitor.Agent())) < v.time && !visitor.Reported(BlockNotRunning, v.in, last.in) {
			f := visitor.NewFault(BlockNotRunning, v.in, "%s uses the shared memory of block %s, which may have exited: no cluster barrier keeps it running", visitor, b)
			visitor.Report(f.Against(last, last.in, "block %s exits here", b))
		}
	}
}

// An Event is a step in a warp's synchronisation.
type Event struct {
	Kind  EventKind
	Warp  *Warp
	In    *Instruction
	Lanes Lanes
	// Barrier names it, such as "barrier 1" or "full[2]". Phase counts from 0.
	Barrier string
	Phase   int
	Owner   *Block // of an mbarrier; otherwise the warp's own
}

// EventKind says what a warp does in an [Event].
type EventKind uint8

// The kinds of event.
const (
	Arrives EventKind = iota
	Signals           // starts asynchronous work that completes on an mbarrier
	Passes            // its wait is over
	Hangs
	Exited
	Initialises // an mbarrier
)

func (w *Warp) tellSync(kind EventKind, lanes Lanes, in *Instruction, barrier string, phase int) {
	if in == nil {
		in = w.in
	}
	for _, hook := range w.worker.syncHooks {
		hook(Event{kind, w, in, lanes, barrier, phase, w.Block})
	}
}

func (w *Warp) tellArrival(kind EventKind, lanes Lanes, b *mbarrier) {
	for _, hook := range w.worker.syncHooks {
		hook(Event{kind, w, w.in, lanes, b.name, b.phase, b.block})
	}
}
