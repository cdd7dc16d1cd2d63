package check

import (
	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
)

func init() {
	operandRules["movedValue"] = (*checker).movedValue
	operandRules["singleConstant"] = (*checker).singleConstant
}

var (
	functionAddresses = isa.MustGate("2.1")
	kernelAddresses   = isa.MustGate("3.1 sm_35")
	textureAddresses  = isa.MustGate("3.1 sm_20")
)

// movedValue judges the sources of mov that are neither registers nor constants.
func (c *checker) movedValue(in sem.Instruction) {
	if !in.HasSymbol {
		return
	}
	if source := in.At(1); source.IsName() || source.IsElement() {
		if m := source.Name(); m.Kind == sem.FunctionOperand || m.Kind == sem.VariableOperand {
			c.movedAddress(source.Base(), m, in.Match.Type("T"))
		}
	}
}

func (c *checker) movedAddress(name sem.Operand, m sem.Name, t isa.Type) {
	switch at := name.Span(); {
	case m.Type.Class() == isa.Opaque:
		c.require(textureAddresses, at, "taking the address of a texture, sampler or surface")
	case m.Symbol.Kind() == index.Kernel && !c.require(kernelAddresses, at, "taking the address of a kernel"):
	case m.Kind == sem.FunctionOperand && !c.require(functionAddresses, at, "taking the address of a function"):
	case m.Kind == sem.FunctionOperand && t != isa.U32 && t != isa.U64 && t != isa.B32 && t != isa.B64:
		c.warnf(suspectInstruction, at, "the address of the function %s is a .u64, but this moves it as .%s", name.Text(), t)
	case m.Kind == sem.VariableOperand && m.Symbol.Space() == ".global" && t.Bits() < c.AddressSize:
		code := suspectInstruction
		if t.Bits() == 32 {
			code = failsToCompile
		}
		c.warnf(code, at, "the address of %s has %d bits, but this moves %d", name.Text(), c.AddressSize, t.Bits()).declaredAt(m.Symbol)
	}
}

// singleConstant is for the forms that take a float constant only as 0f..., such as cvt.rna.tf32.f32.
func (c *checker) singleConstant(in sem.Instruction) {
	source := in.At(1)
	if !source.IsConstant() {
		return
	}
	if value, _ := source.Constant(); !value.Single { // The operand has passed, so it has a value.
		r := c.errorf(operandType, source.Span(), "%s is a 64-bit float, but %s takes only a 32-bit constant", brief(source), in.Name())
		offerLiteral(r, source, &isa.Operand{Type: isa.B32})
	}
}
