package ir

import "github.com/ptx-lsp/ptx-lsp/internal/isa"

// A Kind picks out instructions by what the table says of them.
type Kind func(*Opcode) bool

// Does is the kind that has one of the actions.
func Does(actions ...isa.Action) Kind {
	set := isa.SetOf(actions...)
	return func(op *Opcode) bool { return set.Has(op.Action) }
}

// Plays is the kind that takes one of the steps of a protocol.
func Plays(protocol isa.Protocol, steps isa.Steps) Kind {
	return func(op *Opcode) bool { return op.Plays(protocol, steps) }
}

// Either is the union of kinds.
func Either(kinds ...Kind) Kind {
	return func(op *Opcode) bool {
		for _, kind := range kinds {
			if kind(op) {
				return true
			}
		}
		return false
	}
}

// Any is the kind of all instructions.
func Any(*Opcode) bool { return true }

// IsCall is the kind of calls.
func IsCall(op *Opcode) bool { return op.Action == isa.DoCall }

// Ends is the kind that leaves the function: ret and exit.
func Ends(op *Opcode) bool { return op.Action == isa.DoReturn || op.Action == isa.DoExit }

// IsLoad is the kind that brings memory into registers at once, and does nothing else.
func IsLoad(op *Opcode) bool {
	switch op.Action {
	case isa.DoLoad, isa.DoLoadMatrix, isa.DoWmmaLoadA, isa.DoWmmaLoadB, isa.DoWmmaLoadC:
		return true
	default:
		return false
	}
}

// IsStore is the opposite of [IsLoad].
func IsStore(op *Opcode) bool {
	return op.Action == isa.DoStore || op.Action == isa.DoStoreMatrix || op.Action == isa.DoWmmaStore
}

// IsAtomic is the kind of atom and red.
func IsAtomic(op *Opcode) bool { return op.Action == isa.DoAtomic || op.Action == isa.DoReduce }

// IsPlainAccess is the kind of loads, stores and atomics: those of the generic proxy.
func IsPlainAccess(op *Opcode) bool { return IsLoad(op) || IsStore(op) || IsAtomic(op) }

// WaitsOnMbarrier is the kind of mbarrier.test_wait and mbarrier.try_wait.
func WaitsOnMbarrier(op *Opcode) bool { return op.Plays(isa.MbarrierProtocol, isa.StepWait) }
