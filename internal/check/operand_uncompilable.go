package check

import (
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
)

// The rules about memory operands that ptxas passes when it checks, and fails on when it compiles.

func init() {
	operandRules["fullAddress"] = (*checker).fullAddress
	operandRules["fullGenericAddress"] = (*checker).fullGenericAddress
	operandRules["globalVariable"] = (*checker).globalVariable
	operandRules["cacheAddress"] = (*checker).cacheAddress
	operandRules["notLocal"] = (*checker).notLocal
	operandRules["halvesInRegisters"] = (*checker).halvesInRegisters
}

var (
	hopperOn    = isa.MustGate("sm_90")
	blackwellOn = isa.MustGate("sm_100")
)

// fullAddress warns of a global or generic address in a 32-bit register.
// A module that is 32-bit throughout is not warned of each one.
func (c *checker) fullAddress(in sem.Instruction) {
	base, m := addressRegister(in)
	if m.Type.Bits() != 32 || c.AddressSize != 64 {
		return
	}
	r := c.warnf(failsToCompile, base.Span(), "%s is 32 bits wide, but a global or generic address has 64, so this does not compile", base.Text()).
		declaredAt(m.Symbol)
	if in.Match.Space() != isa.Global {
		r.Append("; for a shared or local address, name the state space")
	}
}

// cacheAddress is fullAddress for the instructions that only steer a cache, where 16 bits fail too.
func (c *checker) cacheAddress(in sem.Instruction) {
	if base, m := addressRegister(in); m.Type.Bits() == 16 && blackwellOn.Contains(c.Platform) {
		c.warnf(failsToCompile, base.Span(), "%s is 16 bits wide, but a global or generic address has 64, so this does not compile", base.Text()).
			declaredAt(m.Symbol)
	}
	c.fullAddress(in)
}

func (c *checker) fullGenericAddress(in sem.Instruction) {
	if c.AddressSize == 64 {
		c.warnf(failsToCompile, in.ModifierSpan("u32"), "a generic address has 64 bits, so %s compiles only with .u64", in.Spelling.Op.Name)
	}
}

// addressedSpace returns the variable that the operand a names, with its state space, or "".
func addressedSpace(in sem.Instruction) (sem.Operand, string) {
	name := in.Operand("a").Base()
	if m := name.Name(); m.Kind == sem.VariableOperand {
		return name, m.Symbol.Space()
	}
	return name, ""
}

func (c *checker) globalVariable(in sem.Instruction) {
	if name, space := addressedSpace(in); space == ".shared" || space == ".local" {
		c.warnf(failsToCompile, name.Span(), "%s is in %s, but %s is for global memory, and ptxas may fail to compile it", name.Text(), space, in.Name())
	}
}

func (c *checker) notLocal(in sem.Instruction) {
	if name, space := addressedSpace(in); space == ".local" {
		c.warnf(failsToCompile, name.Span(), "%s is in .local, but atom is for global and shared memory, and ptxas crashes on it", name.Text())
	}
}

func (c *checker) halvesInRegisters(in sem.Instruction) {
	for _, n := range in.Operand("b").Elements() {
		if n.IsConstant() {
			c.warnf(failsToCompile, n.Span(), "ptxas crashes when it compiles a constant in a vector of halves; put it in a register")
			return
		}
	}
}
