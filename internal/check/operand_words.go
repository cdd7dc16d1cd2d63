package check

import (
	"fmt"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/phrase"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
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
func describeOperand(o sem.Operand) string {
	switch kind := o.Kind(); {
	case o.IsName():
		return describeName(o)
	case o.Selector() != "" && !o.Negated():
		return "a part of " + describeName(o)
	case o.IsConstant():
		return "a constant"
	case kind == sem.SinkOperand:
		return "the sink"
	case kind == sem.VectorOperand:
		return fmt.Sprintf("a vector of %d", o.Len())
	case kind == sem.TupleOperand && o.Len() > 1:
		return fmt.Sprintf("a list of %d in brackets", o.Len())
	case kind == sem.TupleOperand || kind == sem.AddressOperand:
		return "an address"
	case kind == sem.ElementOperand:
		return "an element of an array"
	case kind == sem.PairOperand:
		return "a pair"
	default:
		return "an expression"
	}
}

func describeName(n sem.Operand) string {
	switch m := n.Name(); {
	case m.Kind == sem.SpecialOperand && m.Vector > 1:
		return "a special register with the components .x, .y and .z"
	case m.Kind == sem.SpecialOperand:
		return "a special register"
	case m.Kind == sem.RegisterOperand && m.Vector > 1:
		return fmt.Sprintf("a .v%d .%s register", m.Vector, m.Type)
	case m.Kind == sem.RegisterOperand:
		return fmt.Sprintf("a .%s register", m.Type)
	case m.Kind == sem.VariableOperand && m.Type.Class() == isa.Opaque:
		return fmt.Sprintf("a .%s variable", m.Type)
	case m.Kind == sem.VariableOperand:
		return "a variable in " + m.Symbol.Space()
	case m.IsUnknown():
		return "a name"
	default:
		return "a " + m.Symbol.Kind().String()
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

// brief returns the text of an operand on one line, cut short if it is long.
func brief(n sem.Operand) string {
	return strings.Join(strings.Fields(phrase.Clip(n.Text(), 60, "...")), " ")
}
