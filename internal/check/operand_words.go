package check

import (
	"fmt"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/phrase"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// describeWanted words what may stand as an operand: "a .u32 register or a constant".
func describeWanted(o *isa.Operand) string {
	switch {
	case o.Kind == isa.Immediate || o.Flags.Has(isa.ConstantOnly):
		return "a constant"
	case o.Kind == isa.Address:
		return "an address in brackets"
	case o.Kind == isa.Label && o.Flags.Has(isa.Table):
		return "the label of a .branchtargets list"
	case o.Kind == isa.Label:
		return "a label"
	case o.Kind != isa.Value:
		return "of the form " + o.String()
	case o.Flags.Has(isa.SinkOnly):
		return "_"
	case o.Count > 0:
		return fmt.Sprintf("a vector of %d in braces", o.Count)
	case o.Type.Class() == isa.Opaque:
		return "a ." + o.Type.String() + " variable"
	case o.Access != isa.Read || o.Flags.Has(isa.RegisterOnly) || !o.AdmitsInteger() && !o.AdmitsFloat(isa.F32):
		return "a register"
	default:
		return "a register or a constant"
	}
}

func describeBase(address *isa.Operand) string {
	switch {
	case address.Flags.Has(isa.Tensor) && address.Flags.Has(isa.Exact):
		return "in tensor memory needs a .b32 register here"
	case address.Flags.Has(isa.Tensor):
		return "in tensor memory needs a 32-bit integer register"
	case address.Flags.Has(isa.RegisterOnly):
		return "needs an integer register here"
	case address.Flags.Has(isa.Wide):
		return "needs an integer register of 32 or 64 bits, or a variable"
	default:
		return "needs an integer register or a variable"
	}
}

// describeOperand words what n is: "a .f32 register", "an address".
func (c *checker) describeOperand(n syntax.Node) string {
	switch n.Kind() {
	case syntax.Name:
		return c.describeName(n)
	case syntax.Selector:
		return "a part of " + c.describeName(n.First())
	case syntax.Sink:
		return "the sink"
	case syntax.Vector:
		return fmt.Sprintf("a vector of %d", n.NumChildren())
	case syntax.Address:
		if n.NumChildren() > 1 {
			return fmt.Sprintf("a list of %d in brackets", n.NumChildren())
		}
		return "an address"
	case syntax.Element:
		return "an element of an array"
	case syntax.Pair:
		return "a pair"
	default:
		if n.IsConstant() {
			return "a constant"
		}
		return "an expression"
	}
}

func (c *checker) describeName(n syntax.Node) string {
	switch m := c.meaningOf(n); {
	case m.kind == specialRegister && m.vector > 1:
		return "a special register with the components .x, .y and .z"
	case m.kind == specialRegister:
		return "a special register"
	case m.kind == register && m.vector > 1:
		return fmt.Sprintf("a .v%d .%s register", m.vector, m.typ)
	case m.kind == register:
		return fmt.Sprintf("a .%s register", m.typ)
	case m.kind == memoryVariable && m.typ.Class() == isa.Opaque:
		return fmt.Sprintf("a .%s variable", m.typ)
	case m.kind == memoryVariable:
		return "a variable in " + m.symbol.Space()
	case m.fitsAnywhere():
		return "a name"
	default:
		return "a " + m.symbol.Kind().String()
	}
}

func describeRanges(ranges []isa.Range) string {
	texts := make([]string, len(ranges))
	for i, r := range ranges {
		texts[i] = r.String()
	}
	return isa.OneOf(texts)
}

func verb(o *isa.Operand) string {
	if o.Access&isa.Write != 0 {
		return "writes"
	}
	return "reads"
}

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// brief returns the text of an operand on one line, cut short if it is long.
func brief(n syntax.Node) string {
	return strings.Join(strings.Fields(phrase.Clip(n.Text(), 60, "...")), " ")
}
