package check

import (
	"fmt"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/phrase"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

const (
	operandCount diag.Code = "operand-count"
	operandType  diag.Code = "operand-type"
	badOperand   diag.Code = "bad-operand"
	badAddress   diag.Code = "bad-address"
)

func codeOf(f sem.Fault) diag.Code {
	switch {
	case f.Kind < sem.WrongWidth:
		return badOperand
	case f.Kind < sem.WrongBase:
		return operandType
	case f.Kind < sem.OutOfRange:
		return badAddress
	default:
		return diag.OperandRange
	}
}

func (c *checker) reportFault(in sem.Instruction) {
	_, f := in.Try(in.Layout)
	switch {
	case f.Kind == sem.InvalidConstant:
		c.constant(f.At.Node)
	case f.Kind == sem.GatedSpecial:
		name := f.At.Base()
		c.require(name.Name().Special.Gate, name.Span(), name.Text())
	case !c.wording:
		c.errorf(codeOf(f), f.At.Span(), "")
	default:
		r := c.errorf(codeOf(f), placeOf(f), "%s", explain(f, clip(in.Name())))
		if name := f.At.FirstName().Name(); name.IsDeclared() {
			r.declaredAt(name.Symbol)
		}
		c.offerOperandFix(r, in, f)
	}
}

func placeOf(f sem.Fault) syntax.Span {
	if f.Kind == sem.WrongSelector {
		return f.At.SelectorNode().Span()
	}
	return f.At.Span()
}

func explain(f sem.Fault, op string) string {
	switch codeOf(f) {
	case operandType:
		return explainType(f, op)
	case badAddress:
		return explainAddress(f, op)
	case diag.OperandRange:
		return fmt.Sprintf("operand %s of %s must be %s, not %s", f.At.Want.Name, op, describeRanges(f.At.Want.Ranges), brief(f.At))
	default:
		return explainShape(f, op)
	}
}

func explainShape(f sem.Fault, op string) string {
	text := brief(f.At)
	switch f.Kind {
	case sem.WrongLength:
		length := f.At.Len()
		if f.At.IsName() {
			length = int(f.At.Name().Vector)
		}
		return fmt.Sprintf("this vector has %s, but operand %s of %s has %d", phrase.Counted(length, "element"), f.At.Want.Name, op, max(f.At.Want.Count, 1))
	case sem.WrongElement:
		return fmt.Sprintf("an element of this vector cannot be %s; %s %s it", describeOperand(f.At), op, verb(f.At.Want))
	case sem.ComponentWithConstant:
		return "a vector cannot hold both a constant and a component; copy " + text + " to a register first"
	case sem.OnlySinks:
		return "at least one part of this operand must be a register"
	case sem.WrongSelector:
		name := f.At.Base()
		if name.Name().Vector > 1 {
			return fmt.Sprintf("the components of %s are .x, .y, .z and .w, or .r, .g, .b and .a", brief(name))
		}
		if f.At.Want.Selectors != nil {
			return fmt.Sprintf("the selector on operand %s of %s must be .%s", f.At.Want.Name, op, strings.Join(f.At.Want.Selectors, " or ."))
		}
		return fmt.Sprintf("%s is no vector, and operand %s of %s takes no selector", brief(name), f.At.Want.Name, op)
	case sem.WrongNegation:
		if f.At.Node.Operator() == "!" {
			return "only a predicate that is read can be inverted with !; use not for other values"
		}
		return op + " cannot negate an operand; use neg first"
	case sem.MisplacedSpecial:
		if f.At.Want.Access != isa.Read {
			return "the special register " + text + " cannot be written"
		}
		return fmt.Sprintf("%s cannot read the special register %s; copy it to a register with an integer mov first", op, text)
	case sem.LaterTable:
		return "the .branchtargets list " + text + " must come before its use"
	case sem.CallParameter:
		return "the address of the call parameter " + text + " cannot be taken"
	default:
		return fmt.Sprintf("%s of %s must be %s, but %s is %s", strings.TrimSpace("operand "+f.At.Want.Name), op, describeWanted(f.At.Want), text, describeOperand(f.At))
	}
}

func explainType(f sem.Fault, op string) string {
	subject, want := brief(f.At)+" is", f.At.Want
	if f.At.Kind() == sem.VectorOperand {
		subject = "the elements of this vector are"
	}
	switch {
	case f.Kind == sem.WrongWidth && want.Flags.Has(isa.Wider):
		return fmt.Sprintf("%s %d bits wide, but %s %s at least %d", subject, f.Found.Bits(), op, verb(want), want.Type.Bits())
	case f.Kind == sem.WrongWidth:
		return fmt.Sprintf("%s %d bits wide, but %s %s %d", subject, f.Found.Bits(), op, verb(want), want.Type.Bits())
	case f.Kind == sem.MixedElements:
		return fmt.Sprintf("%s %s, which cannot share a vector with .%s", subject, describeOperand(f.At), f.Found)
	case f.Kind == sem.AddressType:
		return fmt.Sprintf("%s a variable and stands for its address, which %s cannot take; load its value with ld", subject, op)
	case f.Kind == sem.WrongClass && want.Type.Class() == isa.Packed:
		return fmt.Sprintf("%s .%s, but %s keeps .%s in .b%d registers", subject, f.Found, op, want.Type, want.Type.Bits())
	case f.Kind == sem.WrongClass:
		return fmt.Sprintf("%s .%s, but %s %s .%s", subject, f.Found, op, verb(want), want.Type)
	case want.Kind == isa.Immediate:
		return fmt.Sprintf("%s a float, but operand %s of %s is an integer", subject, want.Name, op)
	case want.Flags.Has(isa.Matrix) && want.Type == isa.B32:
		return fmt.Sprintf("%s a constant, but operand %s of %s must be in registers", subject, want.Name, op)
	case !want.AdmitsInteger() && !want.AdmitsFloat(isa.F32):
		return fmt.Sprintf("PTX has no .%s constants; put the bits in a register with mov.b%d first", want.Type, want.Type.Bits())
	case f.Found == isa.S64:
		return fmt.Sprintf("%s an integer, but %s reads .%s", subject, op, want.Type)
	default:
		return fmt.Sprintf("%s a %d-bit float, but %s reads .%s", subject, f.Found.Bits(), op, want.Type)
	}
}

func explainAddress(f sem.Fault, op string) string {
	text := brief(f.At)
	switch f.Kind {
	case sem.WrongSpace:
		space := f.At.Name().Symbol.Space()
		if f.At.Want.Spaces == nil {
			return fmt.Sprintf("%s is in %s, which the generic address of %s cannot name", text, space, op)
		}
		return fmt.Sprintf("%s is in %s, but operand %s of %s is in .%s", text, space, f.At.Want.Name, op, strings.Join(f.At.Want.Spaces, " or ."))
	case sem.AbsoluteAddress:
		return "a constant address is allowed only in .local; put it in a register first"
	case sem.UnwantedOffset:
		return fmt.Sprintf("operand %s of %s takes no offset", f.At.Want.Name, op)
	case sem.MisplacedUnified:
		return ".unified belongs after the global address of a load or an atom, and a variable there must have that attribute"
	case sem.FloatOffset:
		return text + " is a float, but an offset must be an integer"
	case sem.NotAnArray:
		return fmt.Sprintf("%s is %s, not an array", text, describeOperand(f.At))
	case sem.WrongIndex:
		return fmt.Sprintf("an index must be an integer, but %s is %s", text, describeOperand(f.At))
	default:
		return fmt.Sprintf("an address %s, but %s is %s", describeBase(f.At.Want), text, describeOperand(f.At))
	}
}
