// Package ir holds one function as flat arrays: instructions and their operands, then blocks,
// dominators and loops, then for each read the write that it sees (static single assignment).
//
// Only lowering reads statements, through package sem; later code goes back to one just to learn
// where it stands. The package never computes a value, and never reports.
package ir

import (
	"iter"
	"slices"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
)

// Each kind of index has a type of its own.
type (
	InstrID    int32 // in the order of the text
	BlockID    int32 // in the order of the text
	RegisterID int32
	VariableID int32
	DefID      int32 // one write of one register
)

// None stands for no instruction, block or register.
const None = -1

// Func is one kernel or function. [Lower] fills the first group of fields, and [Func.Link] the others.
// It belongs to one goroutine, because its queries spend from its budget; see [Func.Fork].
type Func struct {
	Budget
	Module   *sem.Module
	Source   sem.Function
	IsKernel bool

	Incomplete   bool // some statement could not be understood
	NumRegisters int
	Variables    []Variable // from 1, so that the zero value has none
	Labels       []Label
	Unused       []index.Symbol  // single registers and variables that nothing uses
	UnknownFiles []FileReference // the first .loc for each number that no .file has
	instrs       []instr         // the last is the ret that the closing brace implies
	operands     []Operand
	opcodes      []*Opcode // of all functions that were lowered in this memory
	ownOpcodes   []*Opcode
	registers    []registerRun
	inputs       []RegisterID     // those that come with a value
	noReturn     map[InstrID]bool // the calls of .noreturn functions
	specials     uint16           // a bit for each Special that is read

	HasGraph bool
	Blocks   []Block
	Order    []BlockID // the reachable blocks, each before its successors but for loops
	Exit     BlockID

	Defs    []Def
	phiArgs []DefID
}

type instr struct {
	start  uint32 // offset in the file
	first  int32  // in operands
	opcode int32
	block  BlockID
}

// Link builds the graph, and gives each register operand its definition.
// It reports whether the budget sufficed, and may find that f is Incomplete.
func (f *Func) Link() bool { return f.buildGraph() && f.linkDefinitions() }

// Fork returns a view of f for another goroutine, with an equal share of the budget.
func (f *Func) Fork(shares int) *Func {
	fork := *f
	fork.Allow(f.allowed / shares)
	return &fork
}

// NumInstrs counts the instructions, with the implied return.
func (f *Func) NumInstrs() int { return len(f.instrs) }

// ImpliedReturn is the last instruction: the ret that the closing brace stands for.
func (f *Func) ImpliedReturn() InstrID { return InstrID(len(f.instrs) - 1) }

// Opcode returns what kind of instruction one is.
func (f *Func) Opcode(at InstrID) *Opcode { return f.opcodes[f.instrs[at].opcode] }

// Action returns what an instruction does.
func (f *Func) Action(at InstrID) isa.Action { return f.Opcode(at).Action }

// Has reports whether some instruction, reachable or not, is of a kind.
func (f *Func) Has(kind Kind) bool { return slices.ContainsFunc(f.ownOpcodes, kind) }

// Reachable yields the reachable instructions of a kind in the order of the text, until the budget is spent.
func (f *Func) Reachable(kind Kind) iter.Seq[InstrID] {
	return func(yield func(InstrID) bool) {
		if !f.Has(kind) {
			return
		}
		for i, in := range f.instrs {
			if kind(f.opcodes[in.opcode]) && f.Blocks[in.block].Reachable() && (f.Exhausted() || !yield(InstrID(i))) {
				return
			}
		}
	}
}
