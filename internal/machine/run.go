package machine

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/ptx-lsp/ptx-lsp/internal/eval"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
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

// Hooks are how an observer learns what happens. Any may be nil. They must not change what is computed.
type Hooks struct {
	// Before is called each time that an instruction is tried, and Step for the lanes that have executed it.
	Before, Step func(Step)
	// Skip is called for the lanes that pass over an instruction, because its guard fails.
	Skip   func(Step)
	Access func(*Access)
	Sync   func(Event)
	Fault  func(*Fault)
	Retire func(*Cluster)
}

// A Guess describes a launch that was guessed, in whole or in part.
type Guess struct {
	// Scatter picks the numbers that unknown memory reads as. With zero, all are 1.
	Scatter int
	// ReportsUnwritten is for a launch that is sure enough to say that nothing writes some memory,
	// and that threads race in an open buffer.
	ReportsUnwritten bool
	// Clusters is how many to run, if more than one.
	Clusters int64
	// Grid is [GuessedGrid] if the grid is guessed.
	Grid  Guesses
	Words []Word
	// Branch, if not nil, returns the lanes that take a guarded branch, given those that would.
	Branch func(s Step, taken Lanes, guard Taint) Lanes
}

// A Word is some bytes of a parameter that are guessed, or not known at all. A later one overrides an earlier.
type Word struct {
	Parameter, Offset, Size int
	Unknown                 bool
	Guessed                 Guesses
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

// maxVariableBytes is the most that the .global variables of a program take together.
const maxVariableBytes = 1 << 30

// allocate makes the module's variables and the kernel's parameters.
func (r *run) allocate() (err error) {
	defer catch(&err)
	all, total := &r.program.variables, int64(0)
	region := func(v *variable, base uint64) *Region {
		region := &Region{Name: v.name(), Span: v.Symbol.Span(), Space: v.space, Base: base + v.offset}
		if region.Open = r.Guess != nil && v.space == isa.Global && (v.IsExtern() || !v.Initializer().Exists()); region.Open {
			return region
		}
		if total += v.Bytes(); total > maxVariableBytes {
			panic(limitAt(v.Symbol.Span(), "the variables of the module take more than %d bytes", maxVariableBytes))
		}
		region.Data = make([]byte, v.Bytes())
		if r.Guess != nil && v.space == isa.Const && !v.Initializer().Exists() { // the host fills it
			region.fillStates(unknown)
		}
		return region
	}
	for _, v := range all.global {
		r.variables = append(r.variables, r.memory.add(region(v, 0)))
	}
	r.allocateGridWorkspace()
	for _, v := range all.constant {
		r.constants = append(r.constants, region(v, constBase))
	}
	for i, v := range all.parameter {
		r.parameters = append(r.parameters, region(v, paramBase))
		if i < len(r.Arguments) {
			copy(r.parameters[i].Data, r.Arguments[i])
		}
	}
	for i, v := range all.global {
		r.initialize(r.variables[i], v)
	}
	for i, v := range all.constant {
		r.initialize(r.constants[i], v)
	}
	if r.Guess != nil {
		for _, region := range r.memory.regions {
			region.IsWatched = region.Open && r.Guess.ReportsUnwritten
		}
		for _, word := range r.Guess.Words {
			parameter := r.parameters[word.Parameter]
			if word.Unknown {
				parameter.setState(uint64(word.Offset), word.Size, unknown)
			} else {
				parameter.setState(uint64(word.Offset), word.Size, known)
			}
			for i := 0; word.Guessed != 0 && i < word.Size; i += 4 {
				parameter.setGuessed(uint64(word.Offset+i), word.Guessed)
			}
		}
	}
	return nil
}

func (r *run) initialize(region *Region, v *variable) {
	if !v.Initializer().Exists() || region.Open {
		return
	}
	image := v.Image()
	copy(region.Data, image.Bytes)
	for _, relocation := range image.Relocations {
		if address, ok := r.addressOfSymbol(relocation); ok && region.holds(region.Base+uint64(relocation.Offset), relocation.Size) {
			region.store(uint64(relocation.Offset), relocation.Size, relocation.Value(address))
		}
	}
}

func (r *run) addressOfSymbol(relocation sem.Relocation) (address uint64, ok bool) {
	symbol := relocation.Symbol
	if sem.IsFunction(symbol) {
		return r.program.byName[symbol.Name()].address, true
	}
	if definition, ok := symbol.Definition(); ok {
		symbol = definition
	}
	v := r.program.variables.byKey[slotKey{symbol: symbol}]
	if v == nil || v.space != isa.Global && v.space != isa.Const {
		return 0, false
	}
	return r.addressOf(v) + r.window*bit(relocation.Generic && v.space == isa.Const), true
}

func (r *run) addressOf(v *variable) uint64 {
	switch v.space {
	case isa.Const:
		return constBase + v.offset
	case isa.Param:
		return paramBase + v.offset
	default:
		return r.variables[v.offset].Base
	}
}

// standIn returns what unknown memory reads as.
func (r *run) standIn(address uint64, size int) uint64 {
	if r.Guess == nil || r.Guess.Scatter == 0 {
		return 1
	}
	// Small numbers, because many are counts or indexes.
	mixed := (address + uint64(r.Guess.Scatter)) * 0x9e37_79b9_7f4a_7c15
	mixed = (mixed ^ mixed>>29) * 0xbf58_476d_1ce4_e5b9
	return mixed >> 59 & lowBits(8*size)
}

func (w *Warp) unknownIfGuessing() Taint {
	return Taint{Unknown: AllLanes * Lanes(bit(w.run.Guess != nil))}
}

// A worker runs clusters, one after the other unless they wait for each other.
type worker struct {
	run       *run
	result    Result
	steps     int64
	effort    int64 // what slow instructions cost beyond their step
	executed  []int64
	reported  map[faultKey]bool
	readEarly []*Region
	overrun   *Fault // that a guessed run has gone past

	stepHooks   []Hooks
	accessHooks []func(*Access)
	syncHooks   []func(Event)
	faultHooks  []func(*Fault)
	retireHooks []func(*Cluster)

	// These are scratch space for one step.
	access           Access
	sources, targets []*eval.Row
	results          []register
	row              eval.Row
	parked           Lanes
	parties          []party
	matrices         matrixScratch

	// These keep memory for use again.
	freeRegisters []*register
	freeBlocks    []*blockMemory
	retired       []*frame
	spent         int
	residents     int // clusters
}

func newWorker(r *run) *worker {
	k := &worker{run: r, executed: make([]int64, len(r.program.Code)), reported: map[faultKey]bool{}}
	k.result.Executed = k.executed
	k.makeRoom(8)
	for _, observer := range r.Observers {
		hooks := observer()
		if hooks.Before != nil || hooks.Step != nil || hooks.Skip != nil {
			k.stepHooks = append(k.stepHooks, hooks)
		}
		if hooks.Access != nil {
			k.accessHooks = append(k.accessHooks, hooks.Access)
		}
		if hooks.Sync != nil {
			k.syncHooks = append(k.syncHooks, hooks.Sync)
		}
		if hooks.Fault != nil {
			k.faultHooks = append(k.faultHooks, hooks.Fault)
		}
		if hooks.Retire != nil {
			k.retireHooks = append(k.retireHooks, hooks.Retire)
		}
	}
	return k
}

func (k *worker) makeRoom(rows int) {
	if rows > len(k.results) {
		k.sources, k.targets, k.results = make([]*eval.Row, rows), make([]*eval.Row, rows), make([]register, rows)
	}
}

func (w *Warp) tellStep(s Step) {
	for _, hooks := range w.worker.stepHooks {
		if hooks.Step != nil && s.Lanes != 0 {
			hooks.Step(s)
		}
	}
}

// maxThreadBytes bounds the registers and stacks of the threads that a worker holds.
const maxThreadBytes = 512 << 20

func (k *worker) spend(w *Warp, bytes int) {
	if k.spent += bytes; k.spent <= maxThreadBytes {
		return
	}
	if w.frame.depth > 64 {
		w.fail(w.fault(StackOverflow, "%s is %d calls deep, and the stacks take more than %d MiB", w, w.frame.depth, maxThreadBytes>>20))
	}
	panic(limitAt(w.in.Span(), "the registers and stacks of the running threads take more than %d MiB", maxThreadBytes>>20))
}

func (w *Warp) newRegister() *register {
	k := w.worker
	if len(k.freeRegisters) == 0 {
		batch := make([]register, 16)
		k.spend(w, len(batch)*300)
		for i := range batch {
			k.freeRegisters = append(k.freeRegisters, &batch[len(batch)-1-i])
		}
	}
	r := k.freeRegisters[len(k.freeRegisters)-1]
	k.freeRegisters, *r = k.freeRegisters[:len(k.freeRegisters)-1], *unset
	return r
}

func newFrame(f *function) *frame { return &frame{function: f, registers: slices.Clone(f.registers)} }

// recycle takes back the registers of the frames that lanes have left.
func (k *worker) recycle() {
	for len(k.retired) > 0 {
		f := k.retired[len(k.retired)-1]
		k.retired = append(k.retired[:len(k.retired)-1], f.children...)
		for s, r := range f.registers {
			if r != f.function.registers[s] {
				k.freeRegisters = append(k.freeRegisters, r)
			}
		}
	}
}
