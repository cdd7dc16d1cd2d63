package check

import (
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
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

func (c *checker) functionHeader(s sem.Signature) {
	name := s.Name()
	c.linkage(s)
	c.declared(name)
	if c.inKernel {
		c.signature(s, kernelParameter)
		c.tuning(s, isa.OnKernel)
		c.kernelParameters(s.Parameters())
	} else {
		c.signature(s, functionParameter)
		c.tuning(s, isa.OnFunction)
	}
	around, _ := c.scope.Parent()
	switch nested := around != c.Index.Module() && !around.Damaged(); {
	case s.HasBody():
		c.closed(c.scope)
	case nested && c.inKernel:
		c.errorf(misplacedStatement, name.Span(), "a kernel cannot be declared inside a function")
	case (nested || c.inKernel) && !strings.HasSuffix(s.Text(), ";"):
		c.errorf(missingSemicolon, lastWord(s.Node), `missing ";" or a body after this header`).Fix(`Add ";"`, diag.Insert(s.Span().End, ";"))
	case c.inKernel:
		c.require(kernelPrototypeGate, name.Span(), "a kernel without a body")
	}
}

// linkage checks the words of a header before its name.
func (c *checker) linkage(s sem.Signature) {
	first := true
	for part := range sem.Declaration(s).Words() {
		word, at := part.Keyword(), part.Word().Span()
		switch directive := isa.LookupDirective(word); {
		case word == ".entry" || word == ".func":
			if attribute := s.Properties(); attribute.Exists() && c.inKernel {
				c.errorf(badSignature, attribute.Word().Span(), "a kernel takes no .attribute")
			} else if attribute.Exists() {
				c.properties(attribute, "")
			}
			return
		case directive == nil:
			c.errorf(unknownDirective, at, "unknown directive %s", word).Suggest(at, spell.Nearest(word, directiveNames(isa.InModule))...)
		case !sem.IsLinkage(word) || word == ".common" || !first:
			c.errorf(badSignature, at, "%s cannot stand here: a function takes one of .visible, .weak and .extern", word)
		case word == ".extern" && s.HasBody():
			c.errorf(badSignature, at, "an .extern function is defined elsewhere, but this one has a body").Fix("Change to .visible", diag.Replace(at, ".visible"))
		default:
			c.require(directive.Gate, at, word)
		}
		first = false
	}
}

// signature checks the results and parameters of a header or .callprototype.
func (c *checker) signature(s sem.Signature, role role) {
	results := s.Results().Len()
	for i, result := range s.Results().All() {
		switch {
		case !c.parameter(result, role):
		case result.IsOpenArray():
			c.errorf(badSignature, result.Declarator.Span(), "a result needs a length")
		case result.Space == ".param" && results > 1:
			c.errorf(badSignature, result.Declaration.Span(), "a function with several results must return them in .reg")
			return
		case i == 1 && role == functionParameter:
			c.warnf(badSignature, result.Declaration.Span(), "a second result makes ptxas drop the calling convention")
		}
	}
	last := s.Parameters().Len() - 1
	for i, parameter := range s.Parameters().All() {
		if !c.parameter(parameter, role) || !parameter.IsOpenArray() {
			continue
		}
		if at := parameter.Declarator.Span(); role == kernelParameter || i < last {
			c.errorf(badSignature, at, "only the last parameter of a .func can leave its length open")
		} else {
			c.require(openParameterGate, at, "a parameter without a length")
		}
	}
}

// parameter reports whether a parameter or result is sound.
func (c *checker) parameter(v sem.Variable, role role) bool {
	parameter, name, shape := v.Declaration, v.Name(), v.Shape
	if name.Kind() == syntax.Name && c.statement.HasBody() {
		c.declared(name)
	}
	if !c.attributes(parameter, role) {
		return false
	}
	space := parameter.Word(shape.Space).Word().Span()
	switch {
	case role == kernelParameter && shape.Space != ".param":
		c.errorf(badSignature, space, "a kernel's parameters are in .param, not %s", shape.Space).Fix("Change to .param", diag.Replace(space, ".param"))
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
		c.declarator(v)
		return true
	}
	return false
}

// kernelParameters checks that the parameters fit in the constant bank that passes them.
func (c *checker) kernelParameters(list sem.Parameters) {
	const earlyLimit, smallLimit, largeLimit = 256, 4352, 32764
	if list.Len() == 0 || !c.require(parameterListGate, firstWord(list.Node), "a kernel's parameter list") {
		return
	}
	var size int64
	for _, parameter := range list.All() {
		declarator, shape := parameter.Declarator, parameter.Shape
		if shape.Type.Class() == isa.Opaque || shape.Align <= 0 {
			continue
		}
		size = (size+shape.Align-1)/shape.Align*shape.Align + shape.Bytes()
		limit := int64(largeLimit)
		if version := c.Platform.Version; version != 0 && version <= 14 {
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
