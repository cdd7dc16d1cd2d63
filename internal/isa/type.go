package isa

// A Type is a type of registers or of instructions. Zero means none.
type Type uint8

// The types.
const (
	NoType Type = iota
	Pred
	B1
	B8
	B16
	B32
	B64
	B128
	B1024
	U2
	U4
	U8
	U16
	U32
	U64
	S2
	S4
	S8
	S16
	S32
	S64
	F16
	F16x2
	F32
	F64
	BF16
	BF16x2
	TF32
	F32x2
	TexRef
	SamplerRef
	SurfRef
	U16x2
	S16x2
	U8x4
	S8x4
	E4M3
	E4M3x2
	E4M3x4
	E5M2
	E5M2x2
	E5M2x4
	E2M3
	E2M3x2
	E2M3x4
	E3M2
	E3M2x2
	E3M2x4
	E2M1
	E2M1x2
	E2M1x4
	UE8M0
	UE8M0x2
	UE8M0x4
	E2M1P4x4
	UE4M3
	UE5M3
	UE5M3x2
	S2F6x2
	B8x16
	B6x16P32
	B4x16P64
)

// A Class groups the types that mix in the same way.
type Class uint8

// The classes of types.
const (
	Untyped Class = iota + 1
	Unsigned
	Signed
	Float
	Predicate
	Packed // only instructions have these types; the values live in untyped registers
	Opaque
)

var types = [...]struct {
	name        string
	class       Class
	bits        int
	description string
}{
	Pred:       {"pred", Predicate, 1, "a predicate: true or false"},
	B1:         {"b1", Untyped, 1, "1 untyped bit"},
	B8:         {"b8", Untyped, 8, "8 untyped bits"},
	B16:        {"b16", Untyped, 16, "16 untyped bits"},
	B32:        {"b32", Untyped, 32, "32 untyped bits"},
	B64:        {"b64", Untyped, 64, "64 untyped bits"},
	B128:       {"b128", Untyped, 128, "128 untyped bits"},
	B1024:      {"b1024", Untyped, 1024, "1024 untyped bits"},
	U2:         {"u2", Unsigned, 2, "a 2-bit unsigned integer"},
	U4:         {"u4", Unsigned, 4, "a 4-bit unsigned integer"},
	U8:         {"u8", Unsigned, 8, "an 8-bit unsigned integer"},
	U16:        {"u16", Unsigned, 16, "a 16-bit unsigned integer"},
	U32:        {"u32", Unsigned, 32, "a 32-bit unsigned integer"},
	U64:        {"u64", Unsigned, 64, "a 64-bit unsigned integer"},
	S2:         {"s2", Signed, 2, "a 2-bit signed integer"},
	S4:         {"s4", Signed, 4, "a 4-bit signed integer"},
	S8:         {"s8", Signed, 8, "an 8-bit signed integer"},
	S16:        {"s16", Signed, 16, "a 16-bit signed integer"},
	S32:        {"s32", Signed, 32, "a 32-bit signed integer"},
	S64:        {"s64", Signed, 64, "a 64-bit signed integer"},
	F16:        {"f16", Float, 16, "an IEEE half-precision float"},
	F16x2:      {"f16x2", Float, 32, "two half-precision floats packed in 32 bits"},
	F32:        {"f32", Float, 32, "an IEEE single-precision float"},
	F64:        {"f64", Float, 64, "an IEEE double-precision float"},
	BF16:       {"bf16", Packed, 16, "a bfloat16: 8 exponent bits and 7 of fraction"},
	BF16x2:     {"bf16x2", Packed, 32, "two bfloat16 values packed in 32 bits"},
	TF32:       {"tf32", Packed, 32, "a TensorFloat-32: the range of f32 with at least 10 bits of fraction"},
	F32x2:      {"f32x2", Packed, 64, "two single-precision floats packed in 64 bits"},
	TexRef:     {"texref", Opaque, 64, "a texture reference"},
	SamplerRef: {"samplerref", Opaque, 64, "a sampler reference"},
	SurfRef:    {"surfref", Opaque, 64, "a surface reference"},

	U16x2:    {"u16x2", Packed, 32, "two 16-bit unsigned integers packed in 32 bits"},
	S16x2:    {"s16x2", Packed, 32, "two 16-bit signed integers packed in 32 bits"},
	U8x4:     {"u8x4", Packed, 32, "four 8-bit unsigned integers packed in 32 bits"},
	S8x4:     {"s8x4", Packed, 32, "four 8-bit signed integers packed in 32 bits"},
	E4M3:     {"e4m3", Packed, 8, "an FP8 float: 4 exponent bits and 3 of fraction"},
	E4M3x2:   {"e4m3x2", Packed, 16, "two e4m3 floats packed in 16 bits"},
	E4M3x4:   {"e4m3x4", Packed, 32, "four e4m3 floats packed in 32 bits"},
	E5M2:     {"e5m2", Packed, 8, "an FP8 float: 5 exponent bits and 2 of fraction"},
	E5M2x2:   {"e5m2x2", Packed, 16, "two e5m2 floats packed in 16 bits"},
	E5M2x4:   {"e5m2x4", Packed, 32, "four e5m2 floats packed in 32 bits"},
	E2M3:     {"e2m3", Packed, 6, "an FP6 float: 2 exponent bits and 3 of fraction"},
	E2M3x2:   {"e2m3x2", Packed, 16, "two e2m3 floats packed in 16 bits"},
	E2M3x4:   {"e2m3x4", Packed, 32, "four e2m3 floats packed in 32 bits"},
	E3M2:     {"e3m2", Packed, 6, "an FP6 float: 3 exponent bits and 2 of fraction"},
	E3M2x2:   {"e3m2x2", Packed, 16, "two e3m2 floats packed in 16 bits"},
	E3M2x4:   {"e3m2x4", Packed, 32, "four e3m2 floats packed in 32 bits"},
	E2M1:     {"e2m1", Packed, 4, "an FP4 float: 2 exponent bits and 1 of fraction"},
	E2M1x2:   {"e2m1x2", Packed, 8, "two e2m1 floats packed in 8 bits"},
	E2M1x4:   {"e2m1x4", Packed, 16, "four e2m1 floats packed in 16 bits"},
	UE8M0:    {"ue8m0", Packed, 8, "an unsigned scale factor: 8 exponent bits and no fraction"},
	UE8M0x2:  {"ue8m0x2", Packed, 16, "two ue8m0 scale factors packed in 16 bits"},
	UE8M0x4:  {"ue8m0x4", Packed, 32, "four ue8m0 scale factors packed in 32 bits"},
	E2M1P4x4: {"e2m1p4x4", Packed, 32, "four e2m1 floats, each in the low half of a byte"},
	UE4M3:    {"ue4m3", Packed, 8, "an unsigned scale factor: 4 exponent bits and 3 of fraction"},
	UE5M3:    {"ue5m3", Packed, 8, "an unsigned scale factor: 5 exponent bits and 3 of fraction"},
	UE5M3x2:  {"ue5m3x2", Packed, 16, "two ue5m3 scale factors packed in 16 bits"},
	S2F6x2:   {"s2f6x2", Packed, 16, "two signed 8-bit fixed-point numbers with 6 bits of fraction each"},
	B8x16:    {"b8x16", Packed, 128, "sixteen 8-bit elements"},
	B6x16P32: {"b6x16_p32", Packed, 128, "sixteen 6-bit elements and 32 bits of padding"},
	B4x16P64: {"b4x16_p64", Packed, 128, "sixteen 4-bit elements and 64 bits of padding"},
}

var typesByName = func() map[string]Type {
	byName := make(map[string]Type, len(types))
	for t := NoType + 1; int(t) < len(types); t++ {
		byName[types[t].name] = t
	}
	return byName
}()

// ParseType reads the name of a type, with or without its dot.
func ParseType(name string) (Type, bool) {
	if name != "" && name[0] == '.' {
		name = name[1:]
	}
	t, ok := typesByName[name]
	return t, ok
}

// String returns the name without its dot.
func (t Type) String() string { return types[t].name }

// Class returns the class of t.
func (t Type) Class() Class { return types[t].class }

// Bits returns the width of a value of t.
func (t Type) Bits() int { return types[t].bits }

// Description says what a value of t is: "a 32-bit signed integer".
func (t Type) Description() string { return types[t].description }

// IsInteger reports whether t is a signed or unsigned integer.
func (t Type) IsInteger() bool { return t.Class() == Signed || t.Class() == Unsigned }

// UntypedOf returns the untyped type of a width, such as B32, or NoType.
func UntypedOf(bits int) Type {
	for t := B1; t <= B1024; t++ {
		if t.Bits() == bits {
			return t
		}
	}
	return NoType
}
