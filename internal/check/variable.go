package check

import (
	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// role is what a declaration declares.
type role int

const (
	plainVariable role = iota
	kernelParameter
	functionParameter
	prototypeParameter // of a .callprototype, where names mean nothing
)

var callArgumentGate = isa.MustGate("2.0 sm_20")

func (c *checker) variable(s syntax.Node) {
	if c.scope.Outermost().Kind() == index.SectionScope {
		c.errorf(misplacedStatement, firstWord(s), "a section holds only labels and data")
		return
	}
	sound := c.attributes(s, plainVariable)
	first := s.Child(syntax.Declarator)
	sound = sound && c.storage(s, shapeOf(s, syntax.Node{}))
	for declarator := first; declarator.Exists(); declarator = declarator.Next() {
		c.declared(declarator.First())
		if sound {
			c.declarator(s, declarator)
		}
	}
}

// storage checks a variable's state space against its place and linkage.
func (c *checker) storage(s syntax.Node, shape Shape) bool {
	version, space := c.platform.Version, shape.Space
	at := keywordOf(s.Attribute(space)).Span()
	inModule := !c.inBody && !c.headerless && !c.options.Fragment
	switch {
	case s.First().Text() == ".common" && space != ".global":
		c.errorf(badDeclaration, at, "a .common variable must be in .global, not %s", space)
	case shape.Type.Class() == isa.Opaque && c.inBody:
		c.errorf(badDeclaration, s.Attribute("."+shape.Type.String()).Span(), "a .%s belongs at module scope or among a kernel's parameters", shape.Type)
	case shape.Type.Class() == isa.Opaque && space != ".global":
		c.errorf(badDeclaration, at, "a .%s must be in .global, not %s", shape.Type, space)
	case inModule && (space == ".param" || version >= 30 && (space == ".reg" || space == ".local")):
		c.errorf(misplacedStatement, at, "a %s variable belongs inside a function", space).once("")
	case inModule && version != 0 && (space == ".reg" || space == ".local"):
		c.warnf(misplacedStatement, at, "a %s variable at module scope makes ptxas drop the calling convention", space)
		return true
	case space == ".tex" && c.inBody:
		c.errorf(misplacedStatement, at, "a .tex variable belongs at module scope")
	case space == ".param" && (version >= 14 || !c.inKernel):
		return c.require(callArgumentGate, at, ".param in a body")
	default:
		return true
	}
	return false
}

// declarator checks one name of a variable or parameter against its type.
func (c *checker) declarator(declaration, declarator syntax.Node) {
	shape, name := shapeOf(declaration, declarator), declarator.First()
	isExtern := declaration.First().Text() == ".extern"
	if !c.fitsItsSpace(declaration, name, shape) {
		return
	}
	c.properties(declaration.Attribute(".attribute"), shape.Space)
	if bank := declaration.Attribute(".const"); bank.Kind() == syntax.Directive {
		c.constantBank(bank, isExtern && shape.isOpenArray())
	}
	for part := name.Next(); part.Exists(); part = part.Next() {
		switch part.Kind() {
		case syntax.Count:
			c.count(part.First())
		case syntax.Initializer:
			c.initializer(declaration, declarator, shape)
			return
		default:
			if part != name.Next() && !part.First().Exists() {
				c.errorf(badDeclaration, part.Span(), "only the first dimension can be left open")
				return
			}
		}
	}
	if shape.isOpenArray() && !isExtern && declaration == c.statement {
		c.errorf(badDeclaration, declarator.Span(), "%s needs a length: only an .extern array can leave it open", name.Text())
	}
}

func (c *checker) fitsItsSpace(declaration, name syntax.Node, shape Shape) bool {
	typeAt := func() syntax.Span { return declaration.Attribute("." + shape.Type.String()).Span() }
	isOpaque, isScalar := shape.Type.Class() == isa.Opaque, shape.Vector == 1 && shape.Rank == 0
	switch {
	case shape.Type == isa.Pred && (!isScalar || shape.Space != ".reg"):
		c.errorf(badDeclaration, typeAt(), "only a single register can be a .pred")
	case isOpaque && shape.Vector > 1:
		c.errorf(badDeclaration, typeAt(), "there are no vectors of .%s", shape.Type)
	case shape.Type.Bits()*shape.Vector > 128:
		c.errorf(badDeclaration, typeAt(), "a vector has at most 128 bits, but this one has %d", shape.Type.Bits()*shape.Vector)
	case shape.Space == ".reg" && shape.Rank > 0:
		c.errorf(badDeclaration, name.Next().Span(), "there are no arrays of registers: %s<N> declares N of them", name.Text())
	case shape.Space == ".param" && shape.Rank == 0 && (shape.Vector > 1 || shape.Type == isa.F16x2):
		c.errorf(badDeclaration, typeAt(), "a .param cannot be %s: pass a .b8 array or an untyped value of that size", shape)
	case shape.Space == ".tex" && (!isScalar || shape.Type != isa.U32 && shape.Type != isa.U64):
		c.errorf(badDeclaration, typeAt(), "a .tex variable is .u32 or .u64")
	case shape.Type == isa.SamplerRef && !c.independentTextures && !c.options.Fragment:
		c.errorf(badDeclaration, typeAt(), "a .samplerref needs texmode_independent in .target")
	default:
		return true
	}
	return false
}

var constantBankGate = isa.MustGate("1.5")

// constantBank checks the .const[2] of early PTX.
func (c *checker) constantBank(bank syntax.Node, isOpenExtern bool) {
	number, ok := c.count(argument(bank))
	switch {
	case !ok || !c.require(constantBankGate, bank.Span(), "a constant bank"):
	case c.platform.Version >= 22:
		c.errorf(badDeclaration, bank.Span(), "numbered constant banks are gone since PTX 2.2")
	case number > 10:
		c.errorf(badDeclaration, argument(bank).Span(), "the constant banks are 0 to 10")
	case number > 0 && !isOpenExtern:
		c.errorf(badDeclaration, bank.Span(), "banks 1 to 10 hold only .extern arrays without a length")
	}
}
