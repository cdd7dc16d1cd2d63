package check

import (
	"fmt"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

const (
	operandCount diag.Code = "operand-count"
	operandType  diag.Code = "operand-type"
	operandRange diag.Code = "operand-range"
	badOperand   diag.Code = "bad-operand"
	badAddress   diag.Code = "bad-address"
)

// A fault is why an operand does not suit its description, not yet in words.
type fault struct {
	kind  faultKind
	found isa.Type // for the kinds that are about a type
	at    syntax.Node
	want  *isa.Operand
}

type faultKind uint8

const (
	wrongShape faultKind = iota
	wrongLength
	wrongElement
	onlySinks
	componentWithConstant
	wrongSelector
	wrongNegation
	misplacedSpecial
	callParameter
	laterTable

	wrongWidth
	wrongClass
	wrongLiteral
	mixedElements
	addressType

	wrongBase
	wrongSpace
	absoluteAddress
	unwantedOffset
	misplacedUnified
	floatOffset
	notAnArray
	wrongIndex

	outOfRange
	invalidConstant
	gatedSpecial
)

// depth says how much of the operand was right. Of several faults, the deepest is reported.
func (f fault) depth() int {
	switch {
	case f.kind <= wrongLength:
		return int(f.kind)
	case f.kind < outOfRange:
		return 2
	default:
		return 3
	}
}

func (f fault) code() diag.Code {
	switch {
	case f.kind < wrongWidth:
		return badOperand
	case f.kind < wrongBase:
		return operandType
	case f.kind < outOfRange:
		return badAddress
	default:
		return operandRange
	}
}

func (c *checker) fail(kind faultKind, at syntax.Node, want *isa.Operand) bool {
	return c.failOn(isa.NoType, kind, at, want)
}

func (c *checker) failOn(found isa.Type, kind faultKind, at syntax.Node, want *isa.Operand) bool {
	c.fault = fault{kind, found, at, want}
	return false
}

func (c *checker) reportFault(in Instruction) {
	f := c.fault
	switch {
	case f.kind == invalidConstant:
		c.constant(f.at)
	case f.kind == gatedSpecial:
		name := firstName(f.at)
		c.require(c.meaningOf(name).special.Gate, name.Span(), name.Text())
	case !c.wording:
		c.errorf(f.code(), f.at.Span(), "")
	default:
		r := c.errorf(f.code(), f.place(), "%s", c.explain(f, clip(in.name())))
		if name := firstName(f.at); name.Exists() {
			if symbol, declared := c.lookup(name); declared {
				r.declaredAt(symbol)
			}
		}
		c.offerOperandFix(r, in, f)
	}
}

func (f fault) place() syntax.Span {
	if f.kind == wrongSelector {
		return f.at.First().Next().Span()
	}
	return f.at.Span()
}

func firstName(n syntax.Node) syntax.Node {
	for inner := range n.Walk() {
		if inner.Kind() == syntax.Name {
			return inner
		}
	}
	return syntax.Node{}
}

func (c *checker) explain(f fault, op string) string {
	switch f.code() {
	case operandType:
		return c.explainType(f, op)
	case badAddress:
		return c.explainAddress(f, op)
	case operandRange:
		return fmt.Sprintf("operand %s of %s must be %s, not %s", f.want.Name, op, describeRanges(f.want.Ranges), brief(f.at))
	default:
		return c.explainShape(f, op)
	}
}

func (c *checker) explainShape(f fault, op string) string {
	text := brief(f.at)
	switch f.kind {
	case wrongLength:
		length := f.at.NumChildren()
		if f.at.Kind() == syntax.Name {
			length = int(c.meaningOf(f.at).vector)
		}
		return fmt.Sprintf("this vector has %s, but operand %s of %s has %d", plural(length, "element"), f.want.Name, op, max(f.want.Count, 1))
	case wrongElement:
		return fmt.Sprintf("an element of this vector cannot be %s; %s %s it", c.describeOperand(f.at), op, verb(f.want))
	case componentWithConstant:
		return "a vector cannot hold both a constant and a component; copy " + text + " to a register first"
	case onlySinks:
		return "at least one part of this operand must be a register"
	case wrongSelector:
		name := f.at.First()
		if c.meaningOf(name).vector > 1 {
			return fmt.Sprintf("the components of %s are .x, .y, .z and .w, or .r, .g, .b and .a", brief(name))
		}
		if f.want.Selectors != nil {
			return fmt.Sprintf("the selector on operand %s of %s must be .%s", f.want.Name, op, strings.Join(f.want.Selectors, " or ."))
		}
		return fmt.Sprintf("%s is no vector, and operand %s of %s takes no selector", brief(name), f.want.Name, op)
	case wrongNegation:
		if f.at.Operator() == "!" {
			return "only a predicate that is read can be inverted with !; use not for other values"
		}
		return op + " cannot negate an operand; use neg first"
	case misplacedSpecial:
		if f.want.Access != isa.Read {
			return "the special register " + text + " cannot be written"
		}
		return fmt.Sprintf("%s cannot read the special register %s; copy it to a register with an integer mov first", op, text)
	case laterTable:
		return "the .branchtargets list " + text + " must come before its use"
	case callParameter:
		return "the address of the call parameter " + text + " cannot be taken"
	default:
		return fmt.Sprintf("%s of %s must be %s, but %s is %s", strings.TrimSpace("operand "+f.want.Name), op, describeWanted(f.want), text, c.describeOperand(f.at))
	}
}

func (c *checker) explainType(f fault, op string) string {
	subject, want := brief(f.at)+" is", f.want
	if f.at.Kind() == syntax.Vector {
		subject = "the elements of this vector are"
	}
	switch {
	case f.kind == wrongWidth && want.Flags.Has(isa.Wider):
		return fmt.Sprintf("%s %d bits wide, but %s %s at least %d", subject, f.found.Bits(), op, verb(want), want.Type.Bits())
	case f.kind == wrongWidth:
		return fmt.Sprintf("%s %d bits wide, but %s %s %d", subject, f.found.Bits(), op, verb(want), want.Type.Bits())
	case f.kind == mixedElements:
		return fmt.Sprintf("%s %s, which cannot share a vector with .%s", subject, c.describeOperand(f.at), f.found)
	case f.kind == addressType:
		return fmt.Sprintf("%s a variable and stands for its address, which %s cannot take; load its value with ld", subject, op)
	case f.kind == wrongClass && want.Type.Class() == isa.Packed:
		return fmt.Sprintf("%s .%s, but %s keeps .%s in .b%d registers", subject, f.found, op, want.Type, want.Type.Bits())
	case f.kind == wrongClass:
		return fmt.Sprintf("%s .%s, but %s %s .%s", subject, f.found, op, verb(want), want.Type)
	case want.Kind == isa.Immediate:
		return fmt.Sprintf("%s a float, but operand %s of %s is an integer", subject, want.Name, op)
	case want.Flags.Has(isa.Matrix) && want.Type == isa.B32:
		return fmt.Sprintf("%s a constant, but operand %s of %s must be in registers", subject, want.Name, op)
	case !want.AdmitsInteger() && !want.AdmitsFloat(isa.F32):
		return fmt.Sprintf("PTX has no .%s constants; put the bits in a register with mov.b%d first", want.Type, want.Type.Bits())
	case f.found == isa.S64:
		return fmt.Sprintf("%s an integer, but %s reads .%s", subject, op, want.Type)
	default:
		return fmt.Sprintf("%s a %d-bit float, but %s reads .%s", subject, f.found.Bits(), op, want.Type)
	}
}

func (c *checker) explainAddress(f fault, op string) string {
	text := brief(f.at)
	switch f.kind {
	case wrongSpace:
		space := c.meaningOf(f.at).symbol.Space()
		if f.want.Spaces == nil {
			return fmt.Sprintf("%s is in %s, which the generic address of %s cannot name", text, space, op)
		}
		return fmt.Sprintf("%s is in %s, but operand %s of %s is in .%s", text, space, f.want.Name, op, strings.Join(f.want.Spaces, " or ."))
	case absoluteAddress:
		return "a constant address is allowed only in .local; put it in a register first"
	case unwantedOffset:
		return fmt.Sprintf("operand %s of %s takes no offset", f.want.Name, op)
	case misplacedUnified:
		return ".unified belongs after the global address of a load or an atom, and a variable there must have that attribute"
	case floatOffset:
		return text + " is a float, but an offset must be an integer"
	case notAnArray:
		return fmt.Sprintf("%s is %s, not an array", text, c.describeOperand(f.at))
	case wrongIndex:
		return fmt.Sprintf("an index must be an integer, but %s is %s", text, c.describeOperand(f.at))
	default:
		return fmt.Sprintf("an address %s, but %s is %s", describeBase(f.want), text, c.describeOperand(f.at))
	}
}
