package check

import (
	"strings"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
)

// The rules about what an address may name, and how wide it must be.

const parameterAccess diag.Code = "parameter-access"

func init() {
	operandRules["parameterAccess"] = (*checker).parameterAccess
	operandRules["variableInSpace"] = (*checker).variableInSpace
	operandRules["tensorMap"] = (*checker).tensorMap
	operandRules["longAddress"] = (*checker).longAddress
}

// parameterAccess judges ld.param and st.param.
func (c *checker) parameterAccess(in sem.Instruction) {
	name := in.Operand("a").Base()
	if !name.Exists() {
		return
	}
	m := name.Name()
	if m.Kind != sem.VariableOperand {
		if in.Match.Space() == isa.ParamFunc && c.inKernel && !m.IsUnknown() {
			c.errorf(parameterAccess, name.Span(), "in a kernel, .param::func needs the name of a call's parameter, but %s is a register", name.Text())
		} else if m.Kind == sem.RegisterOperand && in.Match.Effects.Has(isa.Store) && hopperOn.Contains(c.Platform) {
			c.warnf(failsToCompile, name.Span(), "ptxas crashes when it compiles st.param through a register; name the parameter")
		}
		return
	}
	symbol, stores := m.Symbol, in.Match.Effects.Has(isa.Store)
	switch kind := symbol.Kind(); {
	case kind == index.Parameter && stores:
		c.errorf(parameterAccess, name.Span(), "%s is an input parameter, which cannot be written", name.Text()).declaredAt(symbol)
	case kind == index.Result && !stores:
		c.errorf(parameterAccess, name.Span(), "%s is a return parameter, which cannot be read", name.Text()).declaredAt(symbol)
	case kind == index.Parameter && c.inKernel && in.Match.Space() == isa.ParamFunc:
		c.wrongParameterSpace(in, "param::func", ".param::entry", "a parameter of the kernel")
	case kind == index.Variable && in.Match.Space() == isa.ParamEntry:
		c.wrongParameterSpace(in, "param::entry", ".param::func", "a parameter of a call")
	case kind == index.Variable && in.IsGuarded():
		c.errorf(parameterAccess, in.Guard().Span(), "%s is a parameter of a call, so an access to it cannot have a guard; guard the call instead", name.Text()).
			declaredAt(symbol)
	}
}

func (c *checker) wrongParameterSpace(in sem.Instruction, written, right, what string) {
	at := in.ModifierSpan(written)
	c.errorf(parameterAccess, at, "%s is %s, which is in %s, not .%s", in.Operand("a").Base().Text(), what, right, written).
		CertainFix("Change to "+right, diag.Replace(at, right))
}

// variableInSpace judges a name that stands for its address: it must live in the state space S,
// or in .shared if the row has none.
func (c *checker) variableInSpace(in sem.Instruction) {
	name := in.Operand("a").Base()
	if !name.Exists() {
		return
	}
	space, _, _ := strings.Cut(in.Match.Word("S"), "::")
	m := name.Name()
	if m.Kind != sem.VariableOperand && (m.Kind != sem.FunctionOperand || space == "") {
		return
	}
	if space == "" {
		space = "shared"
	}
	if symbol := m.Symbol; m.Kind == sem.FunctionOperand || symbol.Space() != "."+space {
		c.errorf(badAddress, name.Span(), "%s is %s, but %s takes an address in .%s", name.Text(), describeName(name), in.Name(), space).declaredAt(symbol)
	}
}

// tensorMap judges the first part of [map, coordinates].
func (c *checker) tensorMap(in sem.Instruction) {
	for _, n := range in.Operands() {
		if n.Want.Kind != isa.Tuple {
			continue
		}
		tensorMap := n.At(0)
		if !tensorMap.IsName() {
			c.errorf(badAddress, tensorMap.Span(), "the tensor map must be a register or a .global variable, but this is %s", describeOperand(tensorMap))
			return
		}
		m := tensorMap.Name()
		if m.Kind == sem.RegisterOperand && m.Vector == 1 || m.IsUnknown() || m.Kind == sem.VariableOperand && m.Symbol.Space() == ".global" {
			return
		}
		r := c.errorf(badAddress, tensorMap.Span(), "the tensor map must be a register or a .global variable, but %s is %s", tensorMap.Text(), describeName(tensorMap))
		if m.Kind == sem.VariableOperand {
			r.declaredAt(m.Symbol).Append("; make its generic address with cvta")
		}
	}
}

// addressRegister returns the register that the instruction's first address is based on, or the zero Name.
func addressRegister(in sem.Instruction) (sem.Operand, sem.Name) {
	base := in.FirstAddress().Base()
	if m := base.Name(); m.Kind == sem.RegisterOperand {
		return base, m
	}
	return base, sem.Name{}
}

func (c *checker) longAddress(in sem.Instruction) {
	if base, m := addressRegister(in); m.Kind == sem.RegisterOperand && m.Type.Bits() != 64 {
		c.errorf(badAddress, base.Span(), "%s is %d bits wide, but the address of %s has 64", base.Text(), m.Type.Bits(), in.Spelling.Op.Name).
			declaredAt(m.Symbol)
	}
}
