package check

import (
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

func init() { operandRules["movedAddress"] = (*checker).movedAddress }

// movedAddress warns where mov takes an address with a type that cannot hold it.
func (c *checker) movedAddress(in Instruction) {
	source := in.Opcode.Next().Next()
	if source.Kind() == syntax.Element {
		source = source.First()
	}
	if source.Kind() != syntax.Name {
		return
	}
	m := c.meaningOf(source)
	if m.kind != functionName && m.kind != memoryVariable {
		return
	}
	switch t := in.Match.Type("T"); {
	case m.kind == functionName && t != isa.U32 && t != isa.U64 && t != isa.B32 && t != isa.B64:
		c.warnf(suspectInstruction, source.Span(), "the address of the function %s is a .u64, but this moves it as .%s", source.Text(), t)
	case m.kind == memoryVariable && m.symbol.Space() == ".global" && t.Bits() < c.addressSize:
		code := suspectInstruction
		if t.Bits() == 32 {
			code = failsToCompile
		}
		c.warnf(code, source.Span(), "the address of %s has %d bits, but this moves %d", source.Text(), c.addressSize, t.Bits()).declaredAt(m.symbol)
	}
}
