package flow

import (
	"iter"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/diag"
)

type (
	instrID    int32 // in the order of the text
	blockID    int32 // in the order of the text
	registerID int32
	variableID int32
	defID      int32 // one write of one register
)

// none stands for no instruction, block, register or variable.
const none = -1

// function is one kernel or function, with what each phase adds to it.
type function struct {
	budget
	ix       *index.Index
	body     index.Scope
	symbol   index.Symbol
	isKernel bool

	// Lowering.
	incomplete   bool // some statement could not be understood
	opcodes      []*opcode
	instructions []instruction // the last is the ret that the closing brace implies
	operandPool  []operand
	registers    []registerRun
	numRegisters int
	inputs       []registerID // parameters in registers
	variables    []variable   // from 1, so that the zero value has none
	labels       []label
	declared     []index.Symbol // single registers and variables that nothing uses
	locations    []location
	roles        roleSet // of all instructions
	specials     specialSet

	// Graph.
	blocks   []block
	order    []blockID // the reachable blocks, each before its successors but for loops
	exit     blockID
	hasGraph bool

	// Definitions and values.
	defs    []definition
	phiArgs []defID
	values  []value // by defID

	launch launch
	scratch
}

// scratch is all that the checks write, besides the budget.
type scratch struct {
	samples  map[shape]*sample
	visits   visits
	findings []diag.Finding
	reported map[reportKey]bool
}

type instruction struct {
	start  uint32 // offset in the file
	first  int32  // in operandPool
	opcode int32
	block  blockID
}

// operand is one name or constant. A vector gives several with the same slot,
// and an operand that is both read and written gives one of each.
type operand struct {
	id     int32 // of a register, variable, special register or label; the high half of a constant
	offset int32 // what is added to it; the low half of a constant
	def    defID // of a register: the write that is read, or this write
	kind   operandKind
	flags  operandFlags
	slot   uint8 // position among the operands as written
}

type operandKind uint8

const (
	otherOperand operandKind = iota
	registerOperand
	integerOperand
	floatOperand
	variableOperand
	specialOperand
	labelOperand
)

type operandFlags uint8

const (
	written operandFlags = 1 << iota
	negated              // !p
	partial              // in a vector, or with a selector: not the operand's whole value
	second               // q in p|q
)

// Slots that no written operand has.
const (
	guardSlot  = 255
	resultSlot = 254 // the return value, written by st.param and read by ret
	noSlot     = 253
)

func (o *operand) is(flags operandFlags) bool { return o.flags&flags != 0 }
func (o *operand) isRead() bool               { return o.kind == registerOperand && o.flags&written == 0 }
func (o *operand) isWrite() bool              { return o.kind == registerOperand && o.flags&written != 0 }
func (o *operand) register() registerID       { return registerID(o.id) }
func (o *operand) bits() int64                { return int64(o.id)<<32 | int64(uint32(o.offset)) }

func (f *function) opcode(at instrID) *opcode  { return f.opcodes[f.instructions[at].opcode] }
func (f *function) role(at instrID) role       { return f.opcode(at).role }
func (f *function) blockOf(at instrID) blockID { return f.instructions[at].block }
func (f *function) impliedReturn() instrID     { return instrID(len(f.instructions) - 1) }

func (f *function) operands(at instrID) []operand {
	if at == f.impliedReturn() {
		return f.operandPool[f.instructions[at].first:]
	}
	return f.operandPool[f.instructions[at].first:f.instructions[at+1].first]
}

// guard returns the predicate that an instruction runs under, or nil.
func (f *function) guard(at instrID) *operand {
	if operands := f.operands(at); len(operands) > 0 && operands[0].slot == guardSlot {
		return &operands[0]
	}
	return nil
}

var missingOperand = operand{slot: noSlot}

// operand returns the first operand in a slot. A missing one has no known value.
func (f *function) operand(at instrID, slot uint8) *operand {
	operands := f.operands(at)
	for i := range operands {
		if operands[i].slot == slot {
			return &operands[i]
		}
	}
	return &missingOperand
}

// named is like operand, by the name that the instruction table gives it.
func (f *function) named(at instrID, name string) *operand {
	return f.operand(at, f.opcode(at).slotOf(name))
}

// each iterates over the reachable instructions that have one of the roles, in the order of the text.
func (f *function) each(roles roleSet) iter.Seq[instrID] {
	return func(yield func(instrID) bool) {
		if f.roles&roles == 0 {
			return
		}
		for i, instr := range f.instructions {
			if roles.has(f.opcodes[instr.opcode].role) && f.blocks[instr.block].reachable() && (f.exhausted() || !yield(instrID(i))) {
				return
			}
		}
	}
}

func (f *function) has(roles ...role) bool { return f.roles&setOf(roles...) != 0 }
