package summary

import (
	"cmp"

	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/launch"
	"github.com/ptx-lsp/ptx-lsp/internal/limits"
	"github.com/ptx-lsp/ptx-lsp/internal/occupancy"
	"github.com/ptx-lsp/ptx-lsp/internal/phrase"
)

// assumedThreads is the size of a block where nothing states one.
const assumedThreads = 256

// Occupancy is that of a kernel, with what had to be guessed. Its JSON is a promise to scripts.
type Occupancy struct {
	occupancy.Result
	EstimatedRegisters   bool `json:"estimatedRegisters"`
	AssumedThreads       bool `json:"assumedThreads"`
	WithoutDynamicShared bool `json:"withoutDynamicShared"` // it has some, but no launch says how much
}

// Occupancy takes the kernel's live registers for its real ones, unless it was assembled, on the module's target.
// It is nil for a function, or where those or the target's SM are not known.
func (s *Stats) Occupancy() *Occupancy {
	if s.Assembled != nil && s.Assembled.Registers > 0 {
		return s.CompiledOccupancy(s.module.Platform.Target, int64(s.Assembled.Registers))
	}
	if s.Live == nil || !s.module.FunctionOf(s.Function).IsKernel() {
		return nil
	}
	// ptxas spills what the launch bounds leave no room for.
	registers := min(int64(s.Live.Registers), limits.MaxRegisters(s.module, s.module.FunctionOf(s.Function)))
	o := s.CompiledOccupancy(s.module.Platform.Target, registers)
	if o != nil {
		o.EstimatedRegisters = true
	}
	return o
}

// CompiledOccupancy takes the registers that ptxas gave the kernel. It is nil if the target's SM is not known.
func (s *Stats) CompiledOccupancy(target isa.Target, registers int64) *Occupancy {
	kernel := s.module.FunctionOf(s.Function)
	var stated launch.Request
	if comment := launch.CommentOf(s.module, kernel); comment != nil && comment.Mistake == nil {
		stated = comment.Request
	}
	tuning := kernel.Tuning()
	threads := max(0, cmp.Or(stated.Block, tuning.RequiredThreads, tuning.MaxThreads).Size())
	block := occupancy.Block{Threads: cmp.Or(threads, assumedThreads), Registers: registers, SharedBytes: max(0, s.SharedBytes+stated.Shared)}
	result, known := occupancy.Of(target, block)
	if !known {
		return nil
	}
	return &Occupancy{Result: result, AssumedThreads: threads == 0, WithoutDynamicShared: s.DynamicShared && !stated.StatesShared}
}

// Basis words what the result rests on.
func (o *Occupancy) Basis() string {
	text := "with " + phrase.Counted(o.Threads, "thread")
	if o.AssumedThreads {
		text += " (assumed)"
	}
	text += " of " + phrase.Counted(o.Registers, "register")
	if o.EstimatedRegisters {
		text += " (estimated)"
	}
	if o.WithoutDynamicShared {
		text += ", and no dynamic shared memory"
	}
	return text
}
