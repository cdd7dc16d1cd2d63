package array

import (
	"errors"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/float"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
)

// A Type is a type of elements, with its name in PTX.
type Type struct {
	Name string
	Size int // in bytes

	// dtype is NumPy's kind and size. Floats that it lacks travel as unsigned integers.
	dtype  string
	format *float.Format // nil for an integer
}

var types = []*Type{
	{"u8", 1, "u1", nil}, {"u16", 2, "u2", nil}, {"u32", 4, "u4", nil}, {"u64", 8, "u8", nil},
	{"s8", 1, "i1", nil}, {"s16", 2, "i2", nil}, {"s32", 4, "i4", nil}, {"s64", 8, "i8", nil},
	{"b8", 1, "u1", nil}, {"b16", 2, "u2", nil}, {"b32", 4, "u4", nil}, {"b64", 8, "u8", nil},
	{"f16", 2, "f2", float.F16}, {"f32", 4, "f4", float.F32}, {"f64", 8, "f8", float.F64},
	{"bf16", 2, "u2", float.BF16}, {"tf32", 4, "f4", float.Of(isa.TF32)},
	{"e4m3", 1, "u1", float.Of(isa.E4M3)}, {"e5m2", 1, "u1", float.Of(isa.E5M2)}, {"ue8m0", 1, "u1", float.UE8M0},
}

// ParseType returns the type with a name such as f32.
func ParseType(name string) (*Type, error) {
	if i := slices.IndexFunc(types, func(t *Type) bool { return t.Name == name }); i >= 0 {
		return types[i], nil
	}
	return nil, fmt.Errorf("unknown type %q: there are u8 to u64, s8 to s64, b8 to b64, f16, f32, f64, bf16, tf32, e4m3, e5m2 and ue8m0", name)
}

func (t *Type) String() string { return t.Name }

// IsFloat reports whether the elements are floats.
func (t *Type) IsFloat() bool { return t.format != nil }

// IsUntyped reports whether the elements are only bits, as those of b32 are.
func (t *Type) IsUntyped() bool { return t.Name[0] == 'b' && !t.IsFloat() }

func (t *Type) isSigned() bool { return t.dtype[0] == 'i' }

func (t *Type) isUnsigned() bool { return !t.IsFloat() && !t.isSigned() }

// Parse returns the bits of a number. An integer may be signed or unsigned
// whatever the type, since compilers declare every int as .u32. A float may
// also be given by its bits, as in PTX: 0f3F800000.
func (t *Type) Parse(text string) (uint64, error) {
	if t.IsFloat() {
		return t.parseFloat(text)
	}
	n, ok := ParseInteger(text)
	if !ok {
		return 0, fmt.Errorf("%q is not an integer", text)
	}
	width := 8 * t.Size
	switch {
	case n.Sign() >= 0 && n.BitLen() <= width:
		return n.Uint64(), nil
	case n.Sign() < 0 && new(big.Int).Not(n).BitLen() < width:
		return uint64(n.Int64()) & (math.MaxUint64 >> (64 - width)), nil
	}
	return 0, fmt.Errorf("%s does not fit in %d bits", text, width)
}

// ParseInteger reads decimal, 0x and 0b. A leading zero does not mean octal.
func ParseInteger(text string) (*big.Int, bool) {
	base := 10
	if strings.ContainsAny(text, "xXbB") {
		base = 0
	}
	return new(big.Int).SetString(text, base)
}

// ParseFloat reads a decimal number, inf, nan, or the bits of an f32 or f64 as PTX writes them.
func ParseFloat(text string) (float64, error) {
	if format, bits := floatBits(text); format != nil {
		return format.Decode(bits), nil
	}
	x, err := strconv.ParseFloat(text, 64)
	switch {
	case errors.Is(err, strconv.ErrRange):
		return 0, fmt.Errorf("%s is too large for any float", text)
	case err != nil:
		return 0, fmt.Errorf("%q is not a decimal number, or bits such as 0f3F800000", text)
	}
	return x, nil
}

func floatBits(text string) (*float.Format, uint64) {
	for prefix, format := range map[string]*float.Format{"0f": float.F32, "0d": float.F64} {
		digits, found := strings.CutPrefix(strings.ToLower(text), prefix)
		if bits, err := strconv.ParseUint(digits, 16, 64); found && err == nil && format.Sign() == 1<<(4*len(digits)-1) {
			return format, bits
		}
	}
	return nil, 0
}

func (t *Type) parseFloat(text string) (uint64, error) {
	if format, bits := floatBits(text); format == t.format {
		return bits, nil // A NaN keeps its payload.
	}
	x, err := ParseFloat(text)
	if err != nil {
		return 0, err
	}
	bits := t.format.Encode(x)
	if !isFinite(t.format.Decode(bits)) && isFinite(x) {
		return 0, fmt.Errorf("%s is too large for %s", text, t)
	}
	return bits, nil
}

func isFinite(x float64) bool { return !math.IsInf(x, 0) && !math.IsNaN(x) }

// Encode returns the bits of a whole number, or for a float of the nearest finite one.
func (t *Type) Encode(x float64) uint64 {
	if t.IsFloat() {
		return t.format.Round(x, float.Nearest|float.Finite)
	}
	return uint64(int64(x))
}

func (t *Type) signed(bits uint64) int64 {
	unused := 64 - 8*t.Size
	return int64(bits<<unused) >> unused
}

func (t *Type) value(bits uint64) float64 {
	switch {
	case t.IsFloat():
		return t.format.Decode(bits)
	case t.isSigned():
		return float64(t.signed(bits))
	}
	return float64(bits)
}

// Format words an element. A float gets enough digits to be read back exactly.
func (t *Type) Format(bits uint64) string {
	switch {
	case t.IsFloat():
		return strconv.FormatFloat(t.value(bits), 'g', -1, max(32, 8*t.Size))
	case t.isSigned():
		return strconv.FormatInt(t.signed(bits), 10)
	case t.IsUntyped():
		return fmt.Sprintf("0x%0*x", 2*t.Size, bits)
	}
	return strconv.FormatUint(bits, 10)
}
