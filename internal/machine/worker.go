package machine

import (
	"slices"

	"github.com/ptx-lsp/ptx-lsp/internal/eval"
)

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
