package hazard

import (
	"github.com/ptx-lsp/ptx-lsp/internal/ir"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
)

// The kinds of instruction that several rules speak of.
var (
	isBlockBarrier = ir.Plays(isa.BarrierProtocol, isa.StepWait)
	expectsBytes   = ir.Plays(isa.MbarrierProtocol, isa.StepExpect)

	isBulkCopy         = ir.Does(isa.DoBulkCopy, isa.DoBulkReduce, isa.DoMultimemBulkCopy, isa.DoMultimemBulkReduce)
	isTensorCopy       = ir.Does(isa.DoTensorCopy, isa.DoTensorReduce)
	isBulkOrTensorCopy = ir.Either(isBulkCopy, isTensorCopy)

	isWgmma           = ir.Does(isa.DoWgmma)
	isTcgen05Producer = ir.Does(isa.DoTcgen05Mma, isa.DoTcgen05MmaWs, isa.DoTcgen05Copy, isa.DoTcgen05Shift)
	isTcgen05Dealloc  = ir.Does(isa.DoTcgen05Dealloc)
	mapsToPeer        = ir.Does(isa.DoMapAddress)
)

// isBarrier is the kind that waits or arrives at a barrier of the block or the cluster.
func isBarrier(op *ir.Opcode) bool {
	return op.Protocol == isa.BarrierProtocol || op.Protocol == isa.ClusterBarrierProtocol
}

func dividesIntegers(op *ir.Opcode) bool { return op.Computes == isa.DoDiv || op.Computes == isa.DoRem }

func isWarpCollective(op *ir.Opcode) bool { return op.Protocol == isa.WarpProtocol }

// usesMbarrier is the kind that acts on an mbarrier alone, once that is set up.
func usesMbarrier(op *ir.Opcode) bool {
	return op.Protocol == isa.MbarrierProtocol && !op.Steps.Has(isa.StepOpen)
}

// isStrong is the kind of access that is meant to be seen by other threads as it happens.
// Atomics are relaxed unless they say otherwise, so there it takes more.
func isStrong(op *ir.Opcode) bool {
	if ir.IsAtomic(op) {
		return op.Ordering > isa.Relaxed || op.Is(isa.Compares|isa.Exchanges)
	}
	return op.Ordering != isa.Weak && ir.IsPlainAccess(op)
}
