package machine

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/ptx-lsp/ptx-lsp/internal/sem"
)

// A Launch is what the host passes to a kernel. The caller has held it to the limits of the target.
type Launch struct {
	Grid, Block sem.Extent // the grid counts blocks
	Cluster     sem.Extent // zero if there is none
	Shared      int64      // dynamic, in bytes
	Arguments   [][]byte   // one for each parameter
}

// Options say how to run. The zero value runs all of the grid on one core.
type Options struct {
	Output io.Writer // for vprintf
	// Progress is told of the blocks that have ended, from any goroutine.
	Progress func(blocks int64)
	// Observers are called once for each worker.
	Observers []func() Hooks
	// Workers is how many clusters may run at once, unless the program Communicates.
	Workers int
	// MaxSteps stops a worker after about so much Effort, unless it is zero.
	MaxSteps int64
	// Guess makes it a run of the first few clusters, with data that may be unknown.
	Guess *Guess
}

// A Result is what a run found.
type Result struct {
	Faults []*Fault // in the order of the run
	// Incomplete is why the run stopped early, if that was no fault of the kernel. See also [ErrSteps].
	Incomplete error
	// Steps counts the instructions of warps. Effort adds more for those that take longer to simulate.
	Steps, Effort int64
	Executed      []int64 // by PC: how often a warp executed it
	// UsedStandIn says that an unknown value decided a guard, and UsedGuess that a guessed one did.
	UsedStandIn, UsedGuess bool
	// ReadsUnwritten says that a guessed run read shared memory which nothing wrote, before or after.
	ReadsUnwritten bool
}

const (
	accessEffort = 3
	callEffort   = 16
)

// ErrSteps says that a run took all of Options.MaxSteps.
var ErrSteps = errors.New("the run took all its steps")

// A run is one launch in progress.
type run struct {
	Launch
	Options
	program *Program
	memory  *Memory

	window, addressMask uint64
	explicitCluster     bool
	guesses             Guesses
	clusters            int64
	gridWorkspace       uint64
	variables           []*Region // the global ones
	constants           []*Region
	parameters          []*Region

	next    atomic.Int64 // the cluster to start
	stopped atomic.Bool

	// These change only in a program that Communicates, which has one worker.
	releases     uint32
	flagReleases [flagClocks]uint32
	heapBytes    int
}

// Run executes a launch, and leaves its results in memory. With one worker it is repeatable.
func (p *Program) Run(ctx context.Context, memory *Memory, launch Launch, options Options) *Result {
	r := &run{Launch: launch, Options: options, program: p, memory: &Memory{memory.wide, slices.Clone(memory.regions)},
		window: p.window(), addressMask: lowBits(32 << bit(p.isWide())), explicitCluster: launch.Cluster.Size() > 0}
	if !r.explicitCluster {
		r.Cluster = sem.Extent{1, 1, 1}
	}
	if r.clusters = r.Grid.Size() / r.Cluster.Size(); r.Guess != nil {
		r.clusters, r.guesses = min(r.clusters, max(1, r.Guess.Clusters)), r.Guess.Grid
	}
	if err := r.allocate(); err != nil {
		return &Result{Incomplete: err, Executed: make([]int64, len(p.Code))}
	}
	workers := make([]*worker, 1)
	if !p.Communicates {
		workers = make([]*worker, max(1, min(int64(r.Workers), r.clusters)))
	}
	var group sync.WaitGroup
	for i := range workers {
		workers[i] = newWorker(r)
		if i > 0 {
			group.Go(func() { workers[i].work(ctx) })
		}
	}
	workers[0].work(ctx)
	group.Wait()

	result := &workers[0].result
	result.ReadsUnwritten = slices.ContainsFunc(workers[0].readEarly, func(r *Region) bool { return slices.Contains(r.states, unknown|readEarly) })
	for _, other := range workers[1:] {
		result.Faults, result.Steps = append(result.Faults, other.result.Faults...), result.Steps+other.result.Steps
		result.Effort += other.result.Effort
		result.Incomplete = cmp.Or(result.Incomplete, other.result.Incomplete)
		for pc, count := range other.executed {
			result.Executed[pc] += count
		}
	}
	slices.SortStableFunc(result.Faults, func(a, b *Fault) int { return cmp.Compare(a.cluster, b.cluster) })
	return result
}
