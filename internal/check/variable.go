package check

import (
	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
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

func (c *checker) variable(s sem.Declaration) {
	if c.scope.Outermost().Kind() == index.SectionScope {
		c.errorf(misplacedStatement, firstWord(s.Node), "a section holds only labels and data")
		return
	}
	sound := c.attributes(s, plainVariable) && c.storage(s, s.Element())
	for v := range s.Variables() {
		c.declared(v.Name())
		if sound {
			c.declarator(v)
		}
	}
}

// storage checks a variable's state space against its place and linkage.
func (c *checker) storage(s sem.Declaration, shape sem.Shape) bool {
	version, space := c.Platform.Version, shape.Space
	at := s.Word(space).Word().Span()
	inModule := !c.inBody && !c.headerless && !c.options.Fragment
	switch {
	case s.Linkage() == ".common" && space != ".global":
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
func (c *checker) declarator(v sem.Variable) {
	if !c.fitsItsSpace(v) {
		return
	}
	c.properties(v.Declaration.Word(".attribute"), v.Space)
	if bank := v.Declaration.Word(".const"); bank.Kind() == syntax.Directive {
		c.constantBank(bank, v.IsExtern() && v.IsOpenArray())
	}
	if count := v.Count(); count.Exists() {
		c.count(count)
	}
	for d := v.Dimension().Inner(); d.Exists(); d = d.Inner() {
		if d.IsOpen() {
			c.errorf(badDeclaration, d.Span(), "only the first dimension can be left open")
			return
		}
	}
	if v.Initializer().Exists() {
		c.initializer(v)
	} else if v.IsOpenArray() && !v.IsExtern() && v.Declaration.Node == c.statement {
		c.errorf(badDeclaration, v.Declarator.Span(), "%s needs a length: only an .extern array can leave it open", v.Name().Text())
	}
}

func (c *checker) fitsItsSpace(v sem.Variable) bool {
	shape := v.Shape
	typeAt := func() syntax.Span { return v.Declaration.Word("." + shape.Type.String()).Span() }
	isOpaque, isScalar := shape.Type.Class() == isa.Opaque, shape.Vector == 1 && shape.Rank == 0
	switch {
	case shape.Type == isa.Pred && (!isScalar || shape.Space != ".reg"):
		c.errorf(badDeclaration, typeAt(), "only a single register can be a .pred")
	case isOpaque && shape.Vector > 1:
		c.errorf(badDeclaration, typeAt(), "there are no vectors of .%s", shape.Type)
	case shape.Type.Bits()*shape.Vector > 128:
		c.errorf(badDeclaration, typeAt(), "a vector has at most 128 bits, but this one has %d", shape.Type.Bits()*shape.Vector)
	case shape.Space == ".reg" && shape.Rank > 0:
		c.errorf(badDeclaration, v.Dimension().Span(), "there are no arrays of registers: %s<N> declares N of them", v.Name().Text())
	case shape.Space == ".param" && shape.Rank == 0 && (shape.Vector > 1 || shape.Type == isa.F16x2):
		c.errorf(badDeclaration, typeAt(), "a .param cannot be %s: pass a .b8 array or an untyped value of that size", shape)
	case shape.Space == ".tex" && (!isScalar || shape.Type != isa.U32 && shape.Type != isa.U64):
		c.errorf(badDeclaration, typeAt(), "a .tex variable is .u32 or .u64")
	case shape.Type == isa.SamplerRef && !c.IndependentTextures && !c.options.Fragment:
		c.errorf(badDeclaration, typeAt(), "a .samplerref needs texmode_independent in .target")
	default:
		return true
	}
	return false
}

var constantBankGate = isa.MustGate("1.5")

// constantBank checks the .const[2] of early PTX.
func (c *checker) constantBank(bank sem.Directive, isOpenExtern bool) {
	number, ok := c.count(bank.Argument(0))
	switch {
	case !ok || !c.require(constantBankGate, bank.Span(), "a constant bank"):
	case c.Platform.Version >= 22:
		c.errorf(badDeclaration, bank.Span(), "numbered constant banks are gone since PTX 2.2")
	case number > 10:
		c.errorf(badDeclaration, bank.Argument(0).Span(), "the constant banks are 0 to 10")
	case number > 0 && !isOpenExtern:
		c.errorf(badDeclaration, bank.Span(), "banks 1 to 10 hold only .extern arrays without a length")
	}
}
