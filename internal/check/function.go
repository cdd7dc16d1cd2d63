package check

import (
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/spell"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

const (
	badSignature       diag.Code = "bad-signature"
	parametersTooLarge diag.Code = "parameters-too-large"
)

var (
	kernelPrototypeGate = isa.MustGate("3.0")
	parameterListGate   = isa.MustGate("1.4")
	openParameterGate   = isa.MustGate("6.0 sm_30")
	largeParametersGate = isa.MustGate("8.1 sm_70")
)

func (c *checker) functionHeader(s syntax.Node) {
	name := s.Child(syntax.Name)
	c.linkage(s)
	c.declared(name)
	if c.inKernel {
		c.signature(s, kernelParameter)
		c.tuning(s, isa.OnKernel)
		c.kernelParameters(s.Child(syntax.Parameters))
	} else {
		c.signature(s, functionParameter)
		c.tuning(s, isa.OnFunction)
	}
	around, _ := c.scope.Parent()
	switch nested := around != c.ix.Module() && !around.Damaged(); {
	case s.HasBody():
		c.closed(c.scope)
	case nested && c.inKernel:
		c.errorf(misplacedStatement, name.Span(), "a kernel cannot be declared inside a function")
	case (nested || c.inKernel) && !strings.HasSuffix(s.Text(), ";"):
		c.errorf(missingSemicolon, lastWord(s), `missing ";" or a body after this header`).fix(`Add ";"`, diag.Insert(s.Span().End, ";"))
	case c.inKernel:
		c.require(kernelPrototypeGate, name.Span(), "a kernel without a body")
	}
}

// linkage checks the words of a header before its name.
func (c *checker) linkage(s syntax.Node) {
	for part := s.First(); part.Keyword() != ""; part = part.Next() {
		word, at := part.Keyword(), keywordOf(part).Span()
		switch directive := isa.LookupDirective(word); {
		case word == ".entry" || word == ".func":
			if attribute := part.Next(); attribute.Keyword() == ".attribute" && c.inKernel {
				c.errorf(badSignature, attribute.First().Span(), "a kernel takes no .attribute")
			} else if attribute.Keyword() == ".attribute" {
				c.properties(attribute, "")
			}
			return
		case directive == nil:
			c.errorf(unknownDirective, at, "unknown directive %s", word).suggest(at, spell.Nearest(word, directiveNames(isa.InModule)))
		case !isLinkage(word) || word == ".common" || part != s.First():
			c.errorf(badSignature, at, "%s cannot stand here: a function takes one of .visible, .weak and .extern", word)
		case word == ".extern" && s.HasBody():
			c.errorf(badSignature, at, "an .extern function is defined elsewhere, but this one has a body").fix("Change to .visible", diag.Replace(at, ".visible"))
		default:
			c.require(directive.Gate, at, word)
		}
	}
}

// signature checks the results and parameters of a header or .callprototype.
func (c *checker) signature(s syntax.Node, role role) {
	results := s.Child(syntax.Results)
	for result := range results.Children() {
		shape, ok := c.parameter(result, role)
		switch {
		case !ok:
		case shape.isOpenArray():
			c.errorf(badSignature, result.Child(syntax.Declarator).Span(), "a result needs a length")
		case shape.Space == ".param" && results.First().Next().Exists():
			c.errorf(badSignature, result.Span(), "a function with several results must return them in .reg")
			return
		case result == results.First().Next() && role == functionParameter:
			c.warnf(badSignature, result.Span(), "a second result makes ptxas drop the calling convention")
		}
	}
	for parameter := range s.Child(syntax.Parameters).Children() {
		shape, ok := c.parameter(parameter, role)
		if !ok || !shape.isOpenArray() {
			continue
		}
		if at := parameter.Child(syntax.Declarator).Span(); role == kernelParameter || parameter.Next().Exists() {
			c.errorf(badSignature, at, "only the last parameter of a .func can leave its length open")
		} else {
			c.require(openParameterGate, at, "a parameter without a length")
		}
	}
}

func (c *checker) parameter(parameter syntax.Node, role role) (Shape, bool) {
	declarator := parameter.Child(syntax.Declarator)
	name := declarator.First()
	if name.Kind() == syntax.Name && c.statement.HasBody() {
		c.declared(name)
	}
	if !c.attributes(parameter, role) {
		return Shape{}, false
	}
	shape := shapeOf(parameter, declarator)
	space := keywordOf(parameter.Attribute(shape.Space)).Span()
	switch {
	case role == kernelParameter && shape.Space != ".param":
		c.errorf(badSignature, space, "a kernel's parameters are in .param, not %s", shape.Space).certainFix("Change to .param", diag.Replace(space, ".param"))
	case shape.Space != ".param" && shape.Space != ".reg":
		c.errorf(badSignature, space, "a function's parameters are in .param or .reg, not %s", shape.Space)
	case role == functionParameter && name.Kind() == syntax.Sink:
		c.errorf(badSignature, name.Span(), "a function's parameter needs a name")
	case role != kernelParameter && shape.Type.Class() == isa.Opaque:
		c.errorf(badSignature, parameter.Span(), "only a kernel can take a .%s; pass a .u64 handle", shape.Type)
	case role != kernelParameter && shape.Align > 128:
		c.errorf(badSignature, parameter.Attribute(".align").Span(), "a function's parameter is aligned to at most 128 bytes")
	case role != kernelParameter && shape.Space == ".param" && !c.require(callArgumentGate, space, "a .param of a function"):
	default:
		c.declarator(parameter, declarator)
		return shape, true
	}
	return shape, false
}

// kernelParameters checks that the parameters fit in the constant bank that passes them.
func (c *checker) kernelParameters(list syntax.Node) {
	const earlyLimit, smallLimit, largeLimit = 256, 4352, 32764
	if !list.First().Exists() || !c.require(parameterListGate, firstWord(list), "a kernel's parameter list") {
		return
	}
	var size int64
	for parameter := range list.Children() {
		declarator := parameter.Child(syntax.Declarator)
		shape := shapeOf(parameter, declarator)
		if shape.Type.Class() == isa.Opaque || shape.Align <= 0 {
			continue
		}
		size = (size+shape.Align-1)/shape.Align*shape.Align + shape.Bytes()
		limit := int64(largeLimit)
		if version := c.platform.Version; version != 0 && version <= 14 {
			limit = earlyLimit
		}
		if size > limit {
			c.errorf(parametersTooLarge, declarator.Span(), "with this one the parameters take %d bytes, but a kernel can have %d", size, limit)
			return
		}
		if size > smallLimit && !c.require(largeParametersGate, declarator.Span(), "a parameter list over 4352 bytes") {
			return
		}
	}
}
