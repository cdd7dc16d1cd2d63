package check

import (
	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
)

// These gates depend on how an operand is written, which the table cannot say.
var (
	handleGate      = isa.MustGate("3.1 sm_20")
	lookupExtraGate = isa.MustGate("4.3 sm_30")
	residencyGate   = isa.MustGate("7.1 sm_60")
	shortCoordsGate = isa.MustGate("1.2")
)

func init() {
	operandRules["textureLookup"] = (*checker).textureLookup
	operandRules["textureQuery"] = (*checker).textureQuery
	operandRules["surfaceAccess"] = (*checker).surfaceAccess
}

// textureLookup checks tex and tld4, whose address is [texture, coords] or [texture, sampler, coords].
func (c *checker) textureLookup(in sem.Instruction) {
	at := in.Operand("address")
	if !at.Exists() {
		return
	}
	texture, sampler, coords := at.At(0), sem.Operand{}, at.At(1)
	if at.At(2).Exists() {
		sampler, coords = coords, at.At(2)
	}
	if coords.Kind() != sem.VectorOperand && (sampler.Exists() || !coords.IsName()) {
		c.unbracedCoordinates(coords)
		return
	}
	switch {
	case c.IndependentTextures:
		c.independentLookup(at, texture, sampler)
	case sampler.Exists() && !c.options.Fragment:
		c.straySampler(in, sampler)
		return
	case isHandle(texture):
		c.require(handleGate, texture.Span(), "a texture handle in a register")
	}
	c.coordinates(in, coords)
	c.lookupResult(in)
	c.lookupExtras(in)
}

func (c *checker) lookupResult(in sem.Instruction) {
	result, resident := in.At(0).Split()
	if resident.Exists() {
		c.require(residencyGate, resident.Span(), "the predicate that tells whether a texel is resident")
	}
	if in.Match.Has("f16x2") {
		c.requireWords(result, "d")
	}
}

func (c *checker) lookupExtras(in sem.Instruction) {
	switch offset := in.Operand("offset"); {
	case offset.Kind() == sem.VectorOperand:
		c.require(lookupExtraGate, offset.Span(), "an offset to the coordinates")
	case offset.IsName() && in.Match.Has("3d") && offset.Name().Type == isa.B32 && offset.Name().Vector == 1:
		// ptxas reads an untyped scalar as a depth to compare with.
		c.errorf(badOperand, offset.Span(), "with .3d only a vector of 4 offsets can follow, but %s is a scalar", offset.Text())
	}
	if compare := in.Operand("compare"); compare.Exists() {
		c.require(lookupExtraGate, compare.Span(), "a depth to compare with")
	}
}

// straySampler reports a sampler in unified mode. ptxas then reads each operand as the one
// before it, and the result may happen to assemble.
func (c *checker) straySampler(in sem.Instruction, sampler sem.Operand) {
	const message = "a sampler needs texmode_independent in .target; in unified mode this must be [texture, coords]"
	mayAssemble := !in.Match.Has("cube") && !in.Match.Has("acube") || in.Operand("lod").Exists()
	if !mayAssemble || !lookupExtraGate.Allows(c.Platform) {
		c.errorf(badOperand, sampler.Span(), message)
	} else {
		c.warnf(suspectInstruction, sampler.Span(), message)
	}
}

func (c *checker) independentLookup(at, texture, sampler sem.Operand) {
	switch {
	case !sampler.Exists():
		c.errorf(badOperand, at.Span(), "with texmode_independent this must be [texture, sampler, coords], but the sampler is missing")
	case isHandle(texture):
		c.require(lookupExtraGate, texture.Span(), "with texmode_independent, a texture handle in a register")
	case isHandle(sampler):
		c.require(lookupExtraGate, sampler.Span(), "a sampler handle in a register")
	}
	if sampler.Exists() {
		c.refuseTextureAsSampler(sampler)
	}
}

// coordinates checks that the layer of an array is an integer, and that what follows is of one kind.
func (c *checker) coordinates(in sem.Instruction, coords sem.Operand) {
	m := in.Match
	layer := -1
	if m.Has("a2dms") {
		layer = 1
	} else if m.Has("a1d") || m.Has("a2d") || m.Has("acube") {
		layer = 0
	}
	if coords.Kind() != sem.VectorOperand {
		if layer == 0 && coords.Name().Kind == sem.RegisterOperand && coords.Name().Vector == 1 {
			c.warnf(failsToCompile, coords.Span(), "ptxas crashes when it compiles this: an array needs a layer and coordinates, not one register")
		}
		return
	}
	if coords.Len() < 4 {
		c.require(shortCoordsGate, coords.Span(), "a vector of fewer than 4 coordinates")
	}
	var previous sem.Element
	for i, n := range coords.Elements() {
		e := n.Element()
		switch {
		case e.Type == isa.NoType || i < layer:
			continue
		case i == layer:
			if !e.Type.IsInteger() && e.Type.Class() != isa.Untyped {
				c.errorf(operandType, n.Span(), "the index of the layer must be an integer, but %s is .%s", brief(n), e.Type)
			}
			continue
		case previous.Type != isa.NoType && !previous.GoesWith(e):
			c.errorf(operandType, n.Span(), "%s is %s, which cannot share the coordinates with .%s", brief(n), describeOperand(n), previous.Type)
			return
		}
		previous = e
	}
}

// textureQuery checks txq. In unified mode a texture is its own sampler, which lacks one attribute.
func (c *checker) textureQuery(in sem.Instruction) {
	object := in.Operand("address").At(0)
	asksSampler := in.Layout[1].Parts[0].Name == "sampler"
	switch {
	case isHandle(object) && !c.IndependentTextures:
		c.require(handleGate, object.Span(), "a texture handle in a register")
	case asksSampler && c.IndependentTextures || in.Match.Has("force_unnormalized_coords"):
		c.refuseTextureAsSampler(object)
	}
}

func (c *checker) surfaceAccess(in sem.Instruction) {
	surface := in.Operand("address").At(0)
	if isHandle(surface) {
		c.require(handleGate, surface.Span(), "a surface handle in a register")
	}
	if coords := in.Operand("address").At(1); coords.Exists() && coords.Kind() != sem.VectorOperand && !coords.IsName() {
		c.unbracedCoordinates(coords)
	}
}

func (c *checker) unbracedCoordinates(coords sem.Operand) {
	c.errorf(badOperand, coords.Span(), "here the coordinates must be in braces, but %s is not", brief(coords)).
		Fix("Add braces", diag.Replace(coords.Span(), "{"+coords.Text()+"}"))
}

func (c *checker) refuseTextureAsSampler(n sem.Operand) {
	if !n.IsName() {
		return
	}
	if m := n.Name(); m.Type == isa.TexRef {
		c.errorf(operandType, n.Span(), "a .samplerref or a handle is needed here, but %s is a .texref", n.Text()).declaredAt(m.Symbol)
	}
}

// isHandle reports whether a texture, sampler or surface is given by a register and not by its name.
func isHandle(n sem.Operand) bool {
	return n.IsName() && n.Name().Kind == sem.RegisterOperand
}
