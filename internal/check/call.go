package check

import (
	"strings"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/phrase"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

const badCall diag.Code = "bad-call"

var indirectCallGate = isa.MustGate("2.1 sm_20")

// callSite is the operands of a call: [ (results), ] callee [, (arguments) ] [, targets ].
type callSite struct{ results, callee, arguments, targets syntax.Node }

// call checks the operands that follow the opcode of a call.
func (c *checker) call(opcode syntax.Node) {
	rest := opcode.Next()
	take := func(kind syntax.Kind) (taken syntax.Node) {
		if rest.Kind() == kind {
			taken, rest = rest, rest.Next()
		}
		return taken
	}
	site := callSite{results: take(syntax.List), callee: take(syntax.Name)}
	if site.callee.Exists() {
		site.arguments, site.targets = take(syntax.List), take(syntax.Name)
	}
	if rest.Exists() || !site.callee.Exists() {
		at := opcode.Span()
		if rest.Exists() {
			at = rest.Span()
		}
		c.errorf(badCall, at, "a call is written: call (result), function, (arguments);")
		return
	}
	reported := c.reported
	for _, list := range [...]syntax.Node{site.results, site.arguments} {
		for value := list.First(); value.Exists(); value = value.Next() {
			c.passable(value, list == site.results)
		}
	}
	if c.reported > reported {
		return
	}
	if site.targets.Exists() {
		c.indirectCall(site)
	} else {
		c.directCall(site)
	}
}

// isOptiXBuiltIn names the functions that the OptiX runtime supplies without a declaration.
func isOptiXBuiltIn(name string) bool {
	return strings.HasPrefix(name, "_optix_") || strings.HasPrefix(name, "_rt_")
}

func (c *checker) directCall(site callSite) {
	name := site.callee
	callee, ok := c.lookup(name)
	switch {
	case !ok && isOptiXBuiltIn(name.Text()):
	case !ok:
		c.undeclared(name, isa.NoType)
	case callee.Kind() == index.Function:
		c.callAgainst(site, callee, callee.Declaration())
	case callee.Space() == ".reg":
		c.errorf(badCall, name.Span(), "a call through a register needs the label of a .callprototype or .calltargets as its last operand")
	default:
		c.errorf(badCall, name.Span(), "only a .func can be called, but %s is %s", name.Text(), describe(callee)).declaredAt(callee)
	}
}

func (c *checker) indirectCall(site callSite) {
	c.require(indirectCallGate, site.callee.Span(), "an indirect call")
	if pointer, ok := c.resolve(site.callee); ok {
		element, _ := isa.ParseType(pointer.Type())
		holdsAddress := element.IsInteger() || element.Class() == isa.Untyped
		if pointer.Space() != ".reg" || pointer.Vector() > 1 || !holdsAddress || element.Bits() != 32 && element.Bits() != 64 {
			c.errorf(badCall, site.callee.Span(), "a call with a last operand goes through an integer register of 32 or 64 bits, but %s is %s",
				site.callee.Text(), describe(pointer)).declaredAt(pointer)
			return
		}
	}
	targets, ok := c.resolve(site.targets)
	switch {
	case !ok:
	case targets.Span().Start > site.targets.Span().Start:
		c.errorf(badCall, site.targets.Span(), "%s must be declared before the call", targets.Name()).declaredAt(targets)
	case targets.Kind() == index.CallPrototype:
		c.callAgainst(site, targets, targets.Declaration().Next())
	case targets.Kind() == index.CallTargets:
		c.callAgainstEach(site, targets, targets.Declaration().Next())
	case targets.Kind() == index.Variable && targets.Declarator().Child(syntax.Initializer).Child(syntax.Vector).Exists():
		c.callAgainstEach(site, targets, targets.Declarator().Child(syntax.Initializer))
	default:
		c.errorf(badCall, site.targets.Span(), "expected a .callprototype, a .calltargets or an initialised table of functions, but %s is %s",
			targets.Name(), describe(targets)).declaredAt(targets)
	}
}

// callAgainstEach checks a call against every function that a list or table names.
func (c *checker) callAgainstEach(site callSite, table index.Symbol, list syntax.Node) {
	reported := c.reported
	for name := range list.Walk() {
		if name.Kind() != syntax.Name || c.reported > reported {
			continue
		}
		if callee, ok := c.lookupIn(table.Scope(), name); ok && isCallable(callee) {
			c.callAgainst(site, callee, callee.Declaration())
		} else if ok && table.Kind() == index.Variable {
			c.errorf(badCall, site.targets.Span(), "%s holds %s, which is no function", table.Name(), name.Text()).declaredAt(table)
		}
	}
}

// passable checks what a call passes or receives, whatever the callee.
func (c *checker) passable(value syntax.Node, isResult bool) {
	switch {
	case value.IsConstant():
		c.constant(value)
	case value.Kind() == syntax.Sink && isResult:
	case value.Kind() != syntax.Name:
		c.errorf(badCall, value.Span(), "a call passes only registers, .param variables and constants")
	default:
		c.passableName(value)
	}
}

func (c *checker) passableName(name syntax.Node) {
	symbol, ok := c.lookup(name)
	switch {
	case !ok && isa.LookupSpecial(name.Text()) != nil:
		c.errorf(badCall, name.Span(), "a call cannot pass a special register: mov %s to a register first", name.Text())
	case !ok:
		c.undeclared(name, isa.NoType)
	case symbol.Broken():
	case symbol.Space() == ".param" && symbol.Kind() != index.Variable:
		c.errorf(badCall, name.Span(), "%s is this function's own .param, which a call cannot pass on: copy it", name.Text()).declaredAt(symbol)
	case symbol.Space() != ".param" && symbol.Space() != ".reg":
		c.errorf(badCall, name.Span(), "a call passes only registers, .param variables and constants, but %s is %s", name.Text(), describe(symbol)).declaredAt(symbol)
	}
}

// callAgainst compares a call with a function's header or a .callprototype.
func (c *checker) callAgainst(site callSite, callee index.Symbol, signature syntax.Node) {
	if !signature.Broken() && c.callList(site, site.results, callee, signature.Child(syntax.Results), "result") {
		c.callList(site, site.arguments, callee, signature.Child(syntax.Parameters), "argument")
	}
}

func (c *checker) callList(site callSite, actuals syntax.Node, callee index.Symbol, formals syntax.Node, noun string) bool {
	actual, formal := actuals.First(), formals.First()
	for actual.Exists() && formal.Exists() {
		actual, formal = actual.Next(), formal.Next()
	}
	lastIsOptional := formal.Exists() && !formal.Next().Exists() && actuals.Exists() && parameterShape(formal).isOpenArray()
	if actual.Exists() || formal.Exists() && !lastIsOptional {
		at := site.callee
		if actual.Exists() {
			at = actual
		}
		if r := c.errorf(badCall, at.Span(), "%s", clip(callee.Name())); r.finding != nil {
			r.add(" is declared with %s, but this call has %d", phrase.Counted(formals.NumChildren(), noun), actuals.NumChildren()).declaredAt(callee)
		}
		return false
	}
	for actual, formal = actuals.First(), formals.First(); actual.Exists(); actual, formal = actual.Next(), formal.Next() {
		c.callValue(actual, formal)
	}
	return true
}

func (c *checker) callValue(actual, formal syntax.Node) {
	want := parameterShape(formal)
	mismatch := func(format string, args ...any) report {
		return c.errorf(badCall, actual.Span(), format, args...).note(formal.Span(), "the parameter is declared here")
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
	switch have := ShapeOf(symbol); {
	case have.Type == isa.NoType:
	case !fitsParameter(have, want):
		mismatch("%s is %s, but the parameter is %s", actual.Text(), have, want).declaredAt(symbol)
	case have.Align != want.Align:
		mismatch("%s is aligned to %d bytes, but the parameter to %d", actual.Text(), have.Align, want.Align).declaredAt(symbol)
	}
}

func constantFitsParameter(constant syntax.Constant, want Shape) bool {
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
func fitsParameter(have, want Shape) bool {
	if have.Rank != want.Rank || have.Bytes() != want.Bytes() && !want.isOpenArray() {
		return false
	}
	isFloat := func(s Shape) bool { return s.Vector == 1 && s.Type.Class() == isa.Float && s.Type != isa.F16x2 }
	isInteger := func(s Shape) bool { return s.Vector == 1 && s.Type.IsInteger() }
	return have.Rank > 0 || (!isFloat(have) || !isInteger(want)) && (!isInteger(have) || !isFloat(want))
}
