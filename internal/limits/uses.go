package limits

import (
	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// uses is what the instructions of one function take. Like ptxas, it counts dead code too.
type uses struct {
	names   map[index.Symbol]bool // variables and functions
	callees []sem.Function        // named in any way, since an address may be called

	widest    syntax.Span // the opcode of the instruction that needs the most registers
	registers int64       // how many that is
	resizes   []resize
}

// A resize is a setmaxnreg.
type resize struct {
	at     syntax.Span
	count  int64
	raises bool
}

// spareRegisters is what ptxas wants beside the vectors of an instruction. It says
// so when it fails: "Try to compile with register target of 154 or higher".
var spareRegisters = [isa.NumActions]int64{
	isa.DoWgmma: 26, isa.DoTcgen05Load: 18, isa.DoTcgen05LoadReduce: 19, isa.DoTcgen05Store: 18,
}

func (c *checker) usesOf(f sem.Function) *uses {
	if known := c.uses[f]; known != nil {
		return known
	}
	u := &uses{names: map[index.Symbol]bool{}}
	c.uses[f] = u
	reader := sem.NewReader(c.Module)
	for s, scope := range f.Statements() {
		if s.Kind() != syntax.Instruction || s.Broken() {
			continue
		}
		in := reader.InstructionIn(scope, s)
		if in.Fits {
			u.addRegisters(in)
		}
		for use := range in.Names() {
			name := use.Name()
			if name.Kind != sem.VariableOperand && name.Kind != sem.FunctionOperand || u.names[name.Symbol] {
				continue
			}
			u.names[name.Symbol] = true
			if callee, ok := c.Function(name.Symbol.Name()); ok && name.Symbol.Kind() == index.Function && callee.HasBody() {
				u.callees = append(u.callees, callee)
			}
		}
	}
	return u
}

func (u *uses) addRegisters(in sem.Instruction) {
	switch action := in.Match.Action; action {
	case isa.DoRaiseRegisters, isa.DoLowerRegisters:
		count, _ := in.Operand("count").Integer() // The form takes only a constant.
		u.resizes = append(u.resizes, resize{in.Statement.Span(), count, action == isa.DoRaiseRegisters})
	default:
		needed := spareRegisters[action]
		if needed == 0 {
			return
		}
		for _, operand := range in.Operands() {
			if operand.Kind() == sem.VectorOperand {
				needed += int64(operand.Len())
			}
		}
		if needed > u.registers {
			u.widest, u.registers = in.Opcode.Span(), needed
		}
	}
}

// reach returns a kernel and all that it may call.
func (c *checker) reach(kernel sem.Function) []sem.Function {
	reached, seen := []sem.Function{kernel}, map[sem.Function]bool{kernel: true}
	for i := 0; i < len(reached); i++ {
		for _, callee := range c.usesOf(reached[i]).callees {
			if !seen[callee] {
				reached, seen[callee] = append(reached, callee), true
			}
		}
	}
	return reached
}
