package check

import (
	"math/bits"
	"slices"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
	"github.com/ptx-lsp/ptx-lsp/internal/spell"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

const badInitializer diag.Code = "bad-initializer"

var (
	variableAddressGate = isa.MustGate("2.1")
	functionAddressGate = isa.MustGate("2.1 sm_20")
	genericGate         = isa.MustGate("3.1")
	maskGate            = isa.MustGate("7.1")
	maskedIntegerGate   = isa.MustGate("7.2")
)

func (c *checker) initializer(v sem.Variable) {
	initializer, value, name, shape := v.Initializer(), v.InitialValue(), v.Name(), v.Shape
	declared := name.Span()
	for d := v.Dimension(); d.Exists(); d = d.Inner() {
		declared = d.Span()
	}
	remove := diag.Replace(syntax.Span{Start: declared.End, End: initializer.Span().End}, "")
	switch {
	case v.IsExtern():
		c.errorf(badInitializer, firstWord(initializer), "%s is .extern, so the module that defines it gives its value", name.Text()).
			Fix("Remove the initial value", remove)
	case shape.Space != ".global" && shape.Space != ".const":
		c.errorf(badInitializer, firstWord(initializer), "only .global and .const variables have an initial value, not %s ones", shape.Space).
			Fix("Remove the initial value", remove)
	case shape.Type == isa.F16 || shape.Type == isa.F16x2:
		c.errorf(badInitializer, firstWord(initializer), "an .%s has no initial value: declare it .b%d and give its bits", shape.Type, shape.Type.Bits())
	case shape.IsOpenArray() && value.Kind() == syntax.Vector && value.NumChildren() == 0:
		c.errorf(badInitializer, value.Span(), "%s takes its length from this list, which is empty", name.Text())
	default:
		c.initialValue(value, v.Dimension(), name, shape)
	}
}

// initialValue checks a value against the dimensions that remain, and reports
// whether it is right: a wrong type would repeat on every element.
func (c *checker) initialValue(value syntax.Node, dimension sem.Dimension, variable syntax.Node, shape sem.Shape) bool {
	isArray, isOpaque := dimension.Exists(), shape.Type.Class() == isa.Opaque
	if !isArray && !isOpaque && shape.Vector == 1 {
		return c.initialScalar(value, variable, shape.Type)
	}
	if value.Kind() != syntax.Vector {
		return c.badValue(value, `expected a list in "{ }" for %s`, shape)
	}
	if !isArray && isOpaque {
		return c.textureFields(value, shape.Type)
	}
	length := dimension.Length()
	if isArray {
		dimension = dimension.Inner()
	} else {
		if count := value.NumChildren(); count != shape.Vector {
			return c.badValue(value, "this vector has %d elements, but %s needs %d", count, shape, shape.Vector)
		}
		shape.Vector = 1
	}
	var count int64
	for element := range value.Children() {
		if count++; isArray && length > 0 && count > length {
			return c.badValue(element, "the array has room for %d elements, but this list has %d", length, value.NumChildren())
		}
		if !c.initialValue(element, dimension, variable, shape) {
			return false
		}
	}
	return true
}

func (c *checker) badValue(value syntax.Node, format string, args ...any) bool {
	at := value.Span()
	if value.Kind() == syntax.Vector {
		at = firstWord(value)
	}
	c.errorf(badInitializer, at, format, args...)
	return false
}

func (c *checker) initialScalar(value, variable syntax.Node, element isa.Type) bool {
	switch {
	case value.Kind() == syntax.Field:
		return true // ptxas ignores the name.
	case value.Kind() == syntax.Vector:
		return c.badValue(value, "expected one .%s value, found a list", element)
	case value.IsConstant():
		return c.initialConstant(value, element)
	case sem.InitialOf(value).Mask.Exists():
		return c.initialByte(sem.InitialOf(value), variable, element)
	case element != isa.U32 && element != isa.U64:
		return c.badValue(value, "an address can only be the value of a .u32 or .u64, not of a .%s", element)
	default:
		return c.initialAddress(sem.InitialOf(value), variable)
	}
}

func (c *checker) initialConstant(value syntax.Node, element isa.Type) bool {
	constant, ok := c.constant(value)
	switch {
	case !ok:
		return false
	case constant.IsFloat && element.IsInteger():
		return c.badValue(value, "expected an integer for .%s, found a float", element)
	case !constant.IsFloat && element.Class() == isa.Float:
		return c.badValue(value, "expected a float for .%s, such as 1.0, found an integer", element)
	default:
		return true
	}
}

// initialByte checks 0xFF00(x), which picks one byte.
func (c *checker) initialByte(value sem.Initial, variable syntax.Node, element isa.Type) bool {
	mask, operand := value.Mask, value.Masked
	pattern, ok := c.constant(mask)
	shift := bits.TrailingZeros64(uint64(pattern.Int))
	switch {
	case !ok || !c.require(maskGate, mask.Span(), "a byte mask"):
		return false
	case shift%8 != 0 || uint64(pattern.Int)>>shift != 0xFF:
		return c.badValue(mask, "a mask picks one whole byte, as 0xFF or 0xFF00 do")
	case operand.IsConstant():
		return c.require(maskedIntegerGate, operand.Span(), "a mask on a number") && c.initialConstant(operand, isa.U64) && c.initialConstant(mask, element)
	case element != isa.U8 && element != isa.U32 && element != isa.U64:
		return c.badValue(value.Node, "a byte of an address can only be the value of a .u8, .u32 or .u64, not of a .%s", element)
	default:
		return c.initialAddress(value, variable)
	}
}

// initialAddress checks name, generic(name), or either with an offset.
func (c *checker) initialAddress(initial sem.Initial, variable syntax.Node) bool {
	value, name := initial.Masked, initial.Value
	if initial.Offset.Exists() && !c.initialConstant(initial.Offset, isa.U64) ||
		initial.Generic.Exists() && !c.require(genericGate, initial.Generic.Span(), "generic()") {
		return false
	}
	symbol, ok := c.resolve(name)
	switch {
	case !ok:
		return false
	case symbol.Span() == variable.Span():
		return c.badValue(name, "%s is not declared until its initial value ends", name.Text())
	case sem.IsFunction(symbol) && name != value:
		return c.badValue(value, "the address of a function takes no offset and no generic()")
	case sem.IsFunction(symbol):
		return c.require(functionAddressGate, name.Span(), "a function as an initial value")
	case symbol.Space() != ".global" && symbol.Space() != ".const":
		return c.badValue(name, "only a function or a .global or .const variable has a fixed address, but %s is %s", name.Text(), describe(symbol))
	default:
		return c.require(variableAddressGate, name.Span(), "an address as an initial value")
	}
}

var (
	imageFields   = []string{"width", "height", "depth", "channel_data_type", "channel_order", "array_size"}
	samplerFields = []string{"filter_mode", "addr_mode_0", "addr_mode_1", "addr_mode_2"}
	fieldsOf      = map[isa.Type][]string{
		isa.TexRef:     slices.Concat(imageFields, samplerFields, []string{"normalized_coords", "num_mipmap_levels", "num_samples"}),
		isa.SurfRef:    slices.Concat(imageFields, []string{"memory_layout"}),
		isa.SamplerRef: slices.Concat(samplerFields, []string{"force_unnormalized_coords"}),
	}
	fieldValues = []string{"nearest", "linear", "wrap", "mirror", "clamp_ogl", "clamp_to_edge", "clamp_to_border"}
)

func (c *checker) textureFields(list syntax.Node, opaque isa.Type) bool {
	oneOf := func(word syntax.Node, known []string, what string) {
		if word.Kind() == syntax.Keyword && !slices.Contains(known, word.Text()) {
			c.errorf(badInitializer, word.Span(), "%s is no %s of a .%s", word.Text(), what, opaque).
				Suggest(word.Span(), spell.Nearest(word.Text(), slices.Values(known))...)
		}
	}
	for field := range list.Children() {
		if field.Kind() != syntax.Field {
			return c.badValue(field, "a .%s takes named fields, such as filter_mode = nearest", opaque)
		}
		name, setting := sem.Field(field)
		oneOf(name, fieldsOf[opaque], "field")
		oneOf(setting, fieldValues, "setting")
	}
	return true
}
