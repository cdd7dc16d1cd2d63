package check

import (
	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/syntax"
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
func (c *checker) textureLookup(in Instruction) {
	at := in.Operand("address")
	if !at.Exists() {
		return
	}
	texture, sampler, coords := at.First(), syntax.Node{}, at.First().Next()
	if coords.Next().Exists() {
		sampler, coords = coords, coords.Next()
	}
	if coords.Kind() != syntax.Vector && (sampler.Exists() || coords.Kind() != syntax.Name) {
		c.unbracedCoordinates(coords)
		return
	}
	switch {
	case c.independentTextures:
		c.independentLookup(at, texture, sampler)
	case sampler.Exists() && !c.options.Fragment:
		c.straySampler(in, sampler)
		return
	case c.isHandle(texture):
		c.require(handleGate, texture.Span(), "a texture handle in a register")
	}
	c.coordinates(in, coords)
	c.lookupResult(in)
	c.lookupExtras(in)
}

func (c *checker) lookupResult(in Instruction) {
	result := in.Opcode.Next()
	if result.Kind() == syntax.Pair {
		result = result.First()
		c.require(residencyGate, result.Next().Span(), "the predicate that tells whether a texel is resident")
	}
	if in.Match.Has("f16x2") {
		c.requireWords(result, "d")
	}
}

func (c *checker) lookupExtras(in Instruction) {
	switch offset := in.Operand("offset"); {
	case offset.Kind() == syntax.Vector:
		c.require(lookupExtraGate, offset.Span(), "an offset to the coordinates")
	case offset.Kind() == syntax.Name && in.Match.Has("3d") && c.meaningOf(offset).typ == isa.B32 && c.meaningOf(offset).vector == 1:
		// ptxas reads an untyped scalar as a depth to compare with.
		c.errorf(badOperand, offset.Span(), "with .3d only a vector of 4 offsets can follow, but %s is a scalar", offset.Text())
	}
	if compare := in.Operand("compare"); compare.Exists() {
		c.require(lookupExtraGate, compare.Span(), "a depth to compare with")
	}
}

// straySampler reports a sampler in unified mode. ptxas then reads each operand as the one
// before it, and the result may happen to assemble.
func (c *checker) straySampler(in Instruction, sampler syntax.Node) {
	const message = "a sampler needs texmode_independent in .target; in unified mode this must be [texture, coords]"
	mayAssemble := !in.Match.Has("cube") && !in.Match.Has("acube") || in.Operand("lod").Exists()
	if !mayAssemble || !lookupExtraGate.Allows(c.platform) {
		c.errorf(badOperand, sampler.Span(), message)
	} else {
		c.warnf(suspectInstruction, sampler.Span(), message)
	}
}

func (c *checker) independentLookup(at, texture, sampler syntax.Node) {
	switch {
	case !sampler.Exists():
		c.errorf(badOperand, at.Span(), "with texmode_independent this must be [texture, sampler, coords], but the sampler is missing")
	case c.isHandle(texture):
		c.require(lookupExtraGate, texture.Span(), "with texmode_independent, a texture handle in a register")
	case c.isHandle(sampler):
		c.require(lookupExtraGate, sampler.Span(), "a sampler handle in a register")
	}
	if sampler.Exists() {
		c.refuseTextureAsSampler(sampler)
	}
}

// coordinates checks that the layer of an array is an integer, and that what follows is of one kind.
func (c *checker) coordinates(in Instruction, coords syntax.Node) {
	m := in.Match
	layer := -1
	if m.Has("a2dms") {
		layer = 1
	} else if m.Has("a1d") || m.Has("a2d") || m.Has("acube") {
		layer = 0
	}
	if coords.Kind() != syntax.Vector {
		if layer == 0 && c.meaningOf(coords).kind == register && c.meaningOf(coords).vector == 1 {
			c.warnf(failsToCompile, coords.Span(), "ptxas crashes when it compiles this: an array needs a layer and coordinates, not one register")
		}
		return
	}
	if coords.NumChildren() < 4 {
		c.require(shortCoordsGate, coords.Span(), "a vector of fewer than 4 coordinates")
	}
	var previous element
	for i, n := 0, coords.First(); n.Exists(); i, n = i+1, n.Next() {
		e := c.acceptedElement(n)
		switch {
		case e.typ == isa.NoType || i < layer:
			continue
		case i == layer:
			if !e.typ.IsInteger() && e.typ.Class() != isa.Untyped {
				c.errorf(operandType, n.Span(), "the index of the layer must be an integer, but %s is .%s", brief(n), e.typ)
			}
			continue
		case previous.typ != isa.NoType && !previous.goesWith(e):
			c.errorf(operandType, n.Span(), "%s is %s, which cannot share the coordinates with .%s", brief(n), c.describeOperand(n), previous.typ)
			return
		}
		previous = e
	}
}

// textureQuery checks txq. In unified mode a texture is its own sampler, which lacks one attribute.
func (c *checker) textureQuery(in Instruction) {
	object := in.Operand("address").First()
	asksSampler := in.Layout[1].Parts[0].Name == "sampler"
	switch {
	case c.isHandle(object) && !c.independentTextures:
		c.require(handleGate, object.Span(), "a texture handle in a register")
	case asksSampler && c.independentTextures || in.Match.Has("force_unnormalized_coords"):
		c.refuseTextureAsSampler(object)
	}
}

func (c *checker) surfaceAccess(in Instruction) {
	surface := in.Operand("address").First()
	if c.isHandle(surface) {
		c.require(handleGate, surface.Span(), "a surface handle in a register")
	}
	if coords := surface.Next(); coords.Exists() && coords.Kind() != syntax.Vector && coords.Kind() != syntax.Name {
		c.unbracedCoordinates(coords)
	}
}

func (c *checker) unbracedCoordinates(coords syntax.Node) {
	c.errorf(badOperand, coords.Span(), "here the coordinates must be in braces, but %s is not", brief(coords)).
		fix("Add braces", diag.Replace(coords.Span(), "{"+coords.Text()+"}"))
}

func (c *checker) refuseTextureAsSampler(n syntax.Node) {
	if n.Kind() != syntax.Name {
		return
	}
	if m := c.meaningOf(n); m.typ == isa.TexRef {
		c.errorf(operandType, n.Span(), "a .samplerref or a handle is needed here, but %s is a .texref", n.Text()).declaredAt(m.symbol)
	}
}

// isHandle reports whether a texture, sampler or surface is given by a register and not by its name.
func (c *checker) isHandle(n syntax.Node) bool {
	return n.Kind() == syntax.Name && c.meaningOf(n).kind == register
}
