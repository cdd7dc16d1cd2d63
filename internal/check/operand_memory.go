package check

import (
	"strings"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/syntax"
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
func (c *checker) parameterAccess(in Instruction) {
	address := in.Operand("a")
	name := firstName(address)
	if !name.Exists() {
		return
	}
	m := c.meaningOf(name)
	if m.kind != memoryVariable {
		if in.Match.Has("param::func") && c.inKernel && !m.fitsAnywhere() {
			c.errorf(parameterAccess, name.Span(), "in a kernel, .param::func needs the name of a call's parameter, but %s is a register", name.Text())
		} else if m.kind == register && in.Match.Effects.Has(isa.Store) && hopperOn.Contains(c.platform) {
			c.warnf(failsToCompile, name.Span(), "ptxas crashes when it compiles st.param through a register; name the parameter")
		}
		return
	}
	symbol, stores := m.symbol, in.Match.Effects.Has(isa.Store)
	switch kind := symbol.Kind(); {
	case kind == index.Parameter && stores:
		c.errorf(parameterAccess, name.Span(), "%s is an input parameter, which cannot be written", name.Text()).declaredAt(symbol)
	case kind == index.Result && !stores:
		c.errorf(parameterAccess, name.Span(), "%s is a return parameter, which cannot be read", name.Text()).declaredAt(symbol)
	case kind == index.Parameter && c.inKernel && in.Match.Has("param::func"):
		c.wrongParameterSpace(in, "param::func", ".param::entry", "a parameter of the kernel")
	case kind == index.Variable && in.Match.Has("param::entry"):
		c.wrongParameterSpace(in, "param::entry", ".param::func", "a parameter of a call")
	case kind == index.Variable && c.statement.First().Kind() == syntax.Guard:
		c.errorf(parameterAccess, c.statement.First().Span(), "%s is a parameter of a call, so an access to it cannot have a guard; guard the call instead", name.Text()).
			declaredAt(symbol)
	}
}

func (c *checker) wrongParameterSpace(in Instruction, written, right, what string) {
	at := in.spanOf(written)
	c.errorf(parameterAccess, at, "%s is %s, which is in %s, not .%s", firstName(in.Operand("a")).Text(), what, right, written).
		certainFix("Change to "+right, diag.Replace(at, right))
}

// variableInSpace judges a name that stands for its address: it must live in the state space S,
// or in .shared if the row has none.
func (c *checker) variableInSpace(in Instruction) {
	name := firstName(in.Operand("a"))
	if !name.Exists() {
		return
	}
	space, _, _ := strings.Cut(in.Match.Word("S"), "::")
	m := c.meaningOf(name)
	if m.kind != memoryVariable && (m.kind != functionName || space == "") {
		return
	}
	if space == "" {
		space = "shared"
	}
	if symbol := m.symbol; m.kind == functionName || symbol.Space() != "."+space {
		c.errorf(badAddress, name.Span(), "%s is %s, but %s takes an address in .%s", name.Text(), c.describeName(name), in.name(), space).declaredAt(symbol)
	}
}

// tensorMap judges the first part of [map, coordinates].
func (c *checker) tensorMap(in Instruction) {
	for n, want := range in.Operands() {
		if want.Kind != isa.Tuple {
			continue
		}
		tensorMap := n.First()
		if tensorMap.Kind() != syntax.Name {
			c.errorf(badAddress, tensorMap.Span(), "the tensor map must be a register or a .global variable, but this is %s", c.describeOperand(tensorMap))
			return
		}
		m := c.meaningOf(tensorMap)
		if m.kind == register && m.vector == 1 || m.fitsAnywhere() || m.kind == memoryVariable && m.symbol.Space() == ".global" {
			return
		}
		r := c.errorf(badAddress, tensorMap.Span(), "the tensor map must be a register or a .global variable, but %s is %s", tensorMap.Text(), c.describeName(tensorMap))
		if m.kind == memoryVariable {
			r.add("; make its generic address with cvta").declaredAt(m.symbol)
		}
	}
}

// addressRegister returns the register that the instruction's first address is based on, or nil.
func (c *checker) addressRegister(in Instruction) (syntax.Node, *meaning) {
	for n := in.Opcode.Next(); n.Exists(); n = n.Next() {
		if n.Kind() != syntax.Address {
			continue
		}
		base := n.First()
		if base.Kind() == syntax.Binary {
			base = base.First()
		}
		if base.Kind() == syntax.Name {
			if m := c.meaningOf(base); m.kind == register {
				return base, m
			}
		}
		break
	}
	return syntax.Node{}, nil
}

func (c *checker) longAddress(in Instruction) {
	if base, m := c.addressRegister(in); m != nil && m.typ.Bits() != 64 {
		c.errorf(badAddress, base.Span(), "%s is %d bits wide, but the address of %s has 64", base.Text(), m.typ.Bits(), in.Spelling.Op.Name).
			declaredAt(m.symbol)
	}
}
