package check

import (
	"strings"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/phrase"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

const badCall diag.Code = "bad-call"

var indirectCallGate = isa.MustGate("2.1 sm_20")

func (c *checker) call(in sem.Instruction) {
	site := in.Call()
	if site.Stray.Exists() || !site.Callee.Exists() {
		at := in.Opcode.Span()
		if site.Stray.Exists() {
			at = site.Stray.Span()
		}
		c.errorf(badCall, at, "a call is written: call (result), function, (arguments);")
		return
	}
	reported := c.reported
	for _, value := range site.Results.Elements() {
		c.passable(value, isa.Write)
	}
	for _, value := range site.Arguments.Elements() {
		c.passable(value, isa.Read)
	}
	if c.reported > reported {
		return
	}
	if site.Targets.Exists() {
		c.indirectCall(site)
	} else {
		c.directCall(site)
	}
}

// isOptiXBuiltIn names the functions that the OptiX runtime supplies without a declaration.
func isOptiXBuiltIn(name string) bool {
	return strings.HasPrefix(name, "_optix_") || strings.HasPrefix(name, "_rt_")
}

func (c *checker) directCall(site sem.Call) {
	name := site.Callee.Node
	callee, ok := c.lookup(name)
	switch {
	case !ok && isOptiXBuiltIn(name.Text()):
	case !ok:
		c.undeclared(name, isa.NoType, isa.Read)
	case callee.Kind() == index.Function:
		c.callAgainst(site, callee, callee.Declaration())
	case callee.Space() == ".reg":
		c.errorf(badCall, name.Span(), "a call through a register needs the label of a .callprototype or .calltargets as its last operand")
	default:
		c.errorf(badCall, name.Span(), "only a .func can be called, but %s is %s", name.Text(), describe(callee)).declaredAt(callee)
	}
}

func (c *checker) indirectCall(site sem.Call) {
	c.require(indirectCallGate, site.Callee.Span(), "an indirect call")
	if pointer, ok := c.resolve(site.Callee.Node); ok {
		element, _ := isa.ParseType(pointer.Type())
		holdsAddress := element.IsInteger() || element.Class() == isa.Untyped
		if pointer.Space() != ".reg" || pointer.Vector() > 1 || !holdsAddress || element.Bits() != 32 && element.Bits() != 64 {
			c.errorf(badCall, site.Callee.Span(), "a call with a last operand goes through an integer register of 32 or 64 bits, but %s is %s",
				site.Callee.Text(), describe(pointer)).declaredAt(pointer)
			return
		}
	}
	targets, ok := c.resolve(site.Targets.Node)
	switch {
	case !ok:
	case targets.Span().Start > site.Targets.Span().Start:
		c.errorf(badCall, site.Targets.Span(), "%s must be declared before the call", targets.Name()).declaredAt(targets)
	case targets.Kind() == index.CallPrototype:
		c.callAgainst(site, targets, sem.DirectiveOf(targets).Node)
	case targets.Kind() == index.CallTargets:
		c.callAgainstEach(site, targets, sem.DirectiveOf(targets).Node)
	case targets.Kind() == index.Variable && sem.VariableOf(targets).InitialValue().Kind() == syntax.Vector:
		c.callAgainstEach(site, targets, sem.VariableOf(targets).InitialValue())
	default:
		c.errorf(badCall, site.Targets.Span(), "expected a .callprototype, a .calltargets or an initialised table of functions, but %s is %s",
			targets.Name(), describe(targets)).declaredAt(targets)
	}
}

// callAgainstEach checks a call against every function that a list or table names.
func (c *checker) callAgainstEach(site sem.Call, table index.Symbol, list syntax.Node) {
	reported := c.reported
	for name := range list.Walk() {
		if name.Kind() != syntax.Name || c.reported > reported {
			continue
		}
		if callee, ok := c.lookupIn(table.Scope(), name); ok && sem.IsFunction(callee) {
			c.callAgainst(site, callee, callee.Declaration())
		} else if ok && table.Kind() == index.Variable {
			c.errorf(badCall, site.Targets.Span(), "%s holds %s, which is no function", table.Name(), name.Text()).declaredAt(table)
		}
	}
}

// passable checks what a call passes or receives, whatever the callee.
func (c *checker) passable(value sem.Operand, access isa.Access) {
	switch {
	case value.IsConstant():
		c.constant(value.Node)
	case value.Kind() == sem.SinkOperand && access == isa.Write:
	case !value.IsName():
		c.errorf(badCall, value.Span(), "a call passes only registers, .param variables and constants")
	default:
		c.passableName(value.Node, access)
	}
}

func (c *checker) passableName(name syntax.Node, access isa.Access) {
	symbol, ok := c.lookup(name)
	switch {
	case !ok && isa.LookupSpecial(name.Text()) != nil:
		c.errorf(badCall, name.Span(), "a call cannot pass a special register: mov %s to a register first", name.Text())
	case !ok:
		c.undeclared(name, isa.NoType, access)
	case symbol.Broken():
	case symbol.Space() == ".param" && symbol.Kind() != index.Variable:
		c.errorf(badCall, name.Span(), "%s is this function's own .param, which a call cannot pass on: copy it", name.Text()).declaredAt(symbol)
	case symbol.Space() != ".param" && symbol.Space() != ".reg":
		c.errorf(badCall, name.Span(), "a call passes only registers, .param variables and constants, but %s is %s", name.Text(), describe(symbol)).declaredAt(symbol)
	}
}

// callAgainst compares a call with a function's header or a .callprototype.
func (c *checker) callAgainst(site sem.Call, callee index.Symbol, header syntax.Node) {
	if signature := (sem.Signature{Node: header}); !header.Broken() && c.callList(site, site.Results, callee, signature.Results(), "result") {
		c.callList(site, site.Arguments, callee, signature.Parameters(), "argument")
	}
}

func (c *checker) callList(site sem.Call, actuals sem.Operand, callee index.Symbol, formals sem.Parameters, noun string) bool {
	have, want := actuals.Len(), formals.Len()
	if lastIsOptional := have == want-1 && actuals.Exists() && formals.At(have).IsOpenArray(); have != want && !lastIsOptional {
		at := site.Callee
		if have > want {
			at = actuals.At(want)
		}
		if r := c.errorf(badCall, at.Span(), "%s", clip(callee.Name())); r.Finding != nil {
			r.declaredAt(callee).Append(" is declared with %s, but this call has %d", phrase.Counted(want, noun), have)
		}
		return false
	}
	for actual, formal := range formals.PairedWith(actuals.Node) {
		c.callValue(actual, formal)
	}
	return true
}

func (c *checker) callValue(actual syntax.Node, formal sem.Variable) {
	want := formal.Shape
	mismatch := func(format string, args ...any) report {
		r := c.errorf(badCall, actual.Span(), format, args...)
		r.Note(formal.Declaration.Span(), "the parameter is declared here")
		return r
	}
	if want.Type == isa.NoType {
		return
	}
	if actual.IsConstant() {
		if constant, _ := actual.Constant(); !constantFitsParameter(constant, want) {
			mismatch("this constant does not fit a parameter of type %s", want)
		}
		return
	}
	symbol, ok := c.lookup(actual)
	if !ok || symbol.Broken() {
		return
	}
	switch have := sem.ShapeOf(symbol); {
	case have.Type == isa.NoType:
	case !fitsParameter(have, want):
		mismatch("%s is %s, but the parameter is %s", actual.Text(), have, want).declaredAt(symbol)
	case have.Align != want.Align:
		mismatch("%s is aligned to %d bytes, but the parameter to %d", actual.Text(), have.Align, want.Align).declaredAt(symbol)
	}
}

func constantFitsParameter(constant syntax.Constant, want sem.Shape) bool {
	switch {
	case want.Rank > 0 || want.Type == isa.Pred:
		return false
	case want.Vector > 1:
		return !constant.Single || want.Bytes() == 4
	default:
		return want.Type.Class() == isa.Untyped || constant.IsFloat == (want.Type.Class() == isa.Float)
	}
}

// fitsParameter compares sizes, and keeps scalar integers and floats apart.
func fitsParameter(have, want sem.Shape) bool {
	if have.Rank != want.Rank || have.Bytes() != want.Bytes() && !want.IsOpenArray() {
		return false
	}
	isFloat := func(s sem.Shape) bool { return s.Vector == 1 && s.Type.Class() == isa.Float && s.Type != isa.F16x2 }
	isInteger := func(s sem.Shape) bool { return s.Vector == 1 && s.Type.IsInteger() }
	return have.Rank > 0 || (!isFloat(have) || !isInteger(want)) && (!isInteger(have) || !isFloat(want))
}
