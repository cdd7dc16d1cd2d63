package machine

import (
	"math"
	"slices"

	"github.com/ptx-lsp/ptx-lsp/internal/isa"
)

// A Warp is 32 threads. Its lanes progress independently, and those that
// stand at the same instruction run together.
type Warp struct {
	Block *Block
	Index int // in its block
	// Live are the lanes that have not exited.
	Live Lanes
	// Doubtful says that it has taken a branch on a value that only stands in.
	Doubtful bool

	run    *run
	worker *worker

	path               // the one that runs
	in    *Instruction // and what it executes
	paths []path       // the others
	stop  int          // the order at which another path is due
	loops int          // how many more branches back its turn has
	loop  *Instruction // its last branch back
	root  *frame
	// parted are the lanes that a branch on unknown data has sent different ways, until they meet again.
	parted Lanes

	stacks  *[WarpSize]Region
	order   warpOrder
	arrival barrierArrival
	cluster clusterArrival
	poll    poll
	streams [numStreams]*stream
	tensor  tensorOrder
	// registers is how many each thread has, if setmaxnreg is used.
	registers int
}

// A path is the lanes of a warp that stand at one instruction.
type path struct {
	lanes Lanes
	pc    int
	frame *frame
	// waiting ends with the warp's turn: in the next one, the instruction is tried again.
	waiting bool
	members Lanes // whom it waits for at a collective, if it does
}

// turnLoops is how many branches back a warp takes before the next warp runs.
const turnLoops = 256

// ID numbers the warps of a cluster.
func (w *Warp) ID() int { return w.Block.Rank*len(w.Block.Warps) + w.Index }

// Thread returns the number of a lane's thread in its block.
func (w *Warp) Thread(lane int) int { return w.Index*WarpSize + lane }

// A halt is thrown when a fault ends the run.
type halt struct{}

func (w *Warp) catchHalt() {
	if w.Block.Cluster.broken {
		if cause := recover(); cause != nil && cause != (halt{}) {
			panic(cause)
		}
	}
}

// turn runs the warp until all its lanes wait, or it has looped for long.
func (w *Warp) turn() {
	defer w.catchHalt()
	defer w.tellDeferredReads()
	for i := range w.paths {
		w.paths[i].waiting = false
	}
	w.loops, w.poll.changes = turnLoops, w.Block.Cluster.changes
	worker, code := w.worker, w.run.program.Code
	for w.loops > 0 && w.pick() {
		for w.lanes != 0 {
			in := code[w.pc]
			if in.order >= w.stop {
				break
			}
			w.in = in
			w.pc++
			worker.steps++
			lanes := w.lanes
			if in.guard != nil || in.aligned {
				if lanes = w.enabled(in); lanes == 0 {
					continue
				}
			}
			worker.executed[in.PC]++
			if worker.stepHooks == nil {
				in.step(w, lanes)
			} else {
				w.observeStep(lanes)
			}
		}
		w.put(w.path)
	}
}

// enabled returns the lanes that execute a guarded or aligned instruction now.
func (w *Warp) enabled(in *Instruction) Lanes {
	lanes := w.lanes
	if in.guard != nil {
		lanes &= w.holds(in.guard)
		if taint := w.source(in.guard, 0).in(w.lanes); taint.Unsure() != 0 || w.run.Guess != nil {
			lanes = w.decide(in, lanes, taint)
		}
		for _, hooks := range w.worker.stepHooks {
			if hooks.Skip != nil && lanes != w.lanes {
				hooks.Skip(Step{w, in, w.lanes &^ lanes, w.frame})
			}
		}
	}
	switch {
	case !in.aligned || lanes == w.Live || lanes == 0:
		return lanes
	case lanes != w.lanes:
		w.fail(w.fault(divergenceCode(in), "the guard holds in %s alone, but the whole warp must execute %s together", lanes, in.View.Name()))
	}
	w.worker.executed[in.PC]++ // as if it had been tried
	w.park(lanes)
	return 0
}

// decide returns the lanes that take a guard which may be unsure.
func (w *Warp) decide(in *Instruction, taken Lanes, taint Taint) Lanes {
	w.worker.result.UsedGuess = w.worker.result.UsedGuess || taint.Guessed != 0
	switch {
	case taint.Unsure() == 0 && in.Action != isa.DoBranch:
		return taken
	case w.run.Guess == nil:
		w.reportUnwritten(&taint, in.guard, "decides whether this executes")
		return taken
	case in.Action == isa.DoBranch && w.run.Guess.Branch != nil:
		taken = w.run.Guess.Branch(Step{w, in, w.lanes, w.frame}, taken, taint)
	case in.aligned && taken != 0:
		taken = w.lanes
	}
	if taint.Unsure() == 0 {
		return taken
	}
	w.worker.result.UsedStandIn = true
	if in.Effects.Has(isa.Branch|isa.Call|isa.Exit) || in.Protocol != isa.NoProtocol {
		if w.Doubtful = true; taken != 0 && taken != w.lanes {
			w.parted |= w.lanes
		}
	} else { // whether or not it executes, what it writes is not known
		w.spoil(in, taint.Unsure()&^taken)
		if rest := taken & taint.Unsure(); rest != 0 && !in.Effects.Has(isa.Store) {
			w.spoil(in, rest)
			taken &^= rest
		}
	}
	return taken
}

// isChosen reports whether unknown data have picked the lanes that execute the current instruction.
func (w *Warp) isChosen(lanes Lanes) bool {
	return w.parted&lanes != 0 || w.in.guard != nil && w.source(w.in.guard, 0).Unsure()&lanes != 0
}

// spoil makes the results of an instruction unknown in some lanes.
func (w *Warp) spoil(in *Instruction, lanes Lanes) {
	for _, whole := range in.operands {
		for _, o := range append(whole.parts[:len(whole.parts):len(whole.parts)], whole) {
			for i := 0; o.isWritten() && i < len(o.slots); i++ {
				w.target(o, i).Taint.assign(Taint{Unknown: AllLanes}, lanes)
			}
		}
	}
}

// pick makes the next path the running one: callees first, and then by order.
func (w *Warp) pick() bool {
	code, best := w.run.program.Code, -1
	for i, p := range w.paths {
		if p.waiting {
			continue
		}
		if best < 0 || p.frame.depth > w.paths[best].frame.depth ||
			p.frame.depth == w.paths[best].frame.depth && code[p.pc].order < code[w.paths[best].pc].order {
			best = i
		}
	}
	if best < 0 {
		return false
	}
	if w.path = w.paths[best]; w.parted&w.Live&^w.lanes == 0 {
		w.parted = 0
	}
	w.paths, w.members, w.stop = slices.Delete(w.paths, best, best+1), 0, math.MaxInt
	for _, p := range w.paths {
		if order := code[p.pc].order; p.frame == w.frame && order > code[w.pc].order {
			w.stop = min(w.stop, order)
		}
	}
	return true
}

// put sets a path aside, and joins it with one that stands at the same place.
func (w *Warp) put(p path) {
	if p.lanes == 0 {
		return
	}
	for i := range w.paths {
		if other := &w.paths[i]; other.pc == p.pc && other.frame == p.frame {
			other.lanes |= p.lanes
			other.waiting = other.waiting && p.waiting
			if other.members != p.members {
				other.members = 0
			}
			return
		}
	}
	w.paths = append(w.paths, p)
}

// move sends some of the running lanes elsewhere, and has the next path picked anew.
func (w *Warp) move(to path) {
	w.lanes &^= to.lanes
	w.put(to)
	w.stop = -1
}

// park makes lanes try the current instruction again in the warp's next turn.
func (w *Warp) park(lanes Lanes) { w.parkFor(lanes, 0) }

func (w *Warp) parkFor(lanes, members Lanes) {
	w.move(path{lanes: lanes, pc: w.in.PC, frame: w.frame, waiting: true, members: members})
	if w.worker.parked |= lanes; w.lanes == 0 { // waiting is no progress
		w.worker.steps--
		w.worker.executed[w.in.PC]--
	}
}
