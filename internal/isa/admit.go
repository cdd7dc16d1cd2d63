package isa

// AdmitsRegister reports whether a scalar register of type t may stand as o, or as an element of it.
// For an address, that is as its base.
func (o *Operand) AdmitsRegister(t Type) bool {
	switch o.Kind {
	case Value:
		return !o.Flags.Has(ConstantOnly|SinkOnly) && o.AdmitsClass(t) && o.AdmitsWidth(t)
	case Address:
		return o.admitsBase(t)
	default:
		return false
	}
}

func (o *Operand) admitsBase(t Type) bool {
	switch {
	case o.Flags.Has(Tensor):
		return t == B32 || !o.Flags.Has(Exact) && (t == U32 || t == S32 || t == F16x2)
	case o.Flags.Has(Wide) && t.Bits() < 32:
		return false
	default:
		return t.Class() == Untyped && t.Bits() <= 64 || t.IsInteger()
	}
}

// Plain is the plainest things that suit an operand, as a set, so that the test for them is quick.
type Plain uint64

// HasRegister reports whether a scalar register of type t suits the operand as a whole.
func (p Plain) HasRegister(t Type) bool { return p&(1<<t) != 0 }

// HasIntegers reports whether every integer constant suits the operand.
func (p Plain) HasIntegers() bool { return p&(1<<NoType) != 0 }

func (o *Operand) plain() Plain {
	if o.Kind == Pair && o.Parts[1].Optional {
		return o.Parts[0].plain()
	}
	if o.Kind != Value || o.Count > 0 || o.Flags.Has(SinkOnly) {
		return 0
	}
	var p Plain
	for t := Pred; t <= F64; t++ {
		if o.AdmitsRegister(t) {
			p |= 1 << t
		}
	}
	if o.Access == Read && o.Ranges == nil && !o.Flags.Has(RegisterOnly) && o.AdmitsInteger() {
		p |= 1 << NoType
	}
	return p
}

// AdmitsWidth reports whether a register of type t has a width that suits o.
func (o *Operand) AdmitsWidth(t Type) bool {
	return t.Bits() == o.Type.Bits() || o.Flags.Has(Wider) && t.Bits() > o.Type.Bits() || o.Type == Pred
}

// AdmitsClass reports whether a register of type t holds the kind of value that o wants.
func (o *Operand) AdmitsClass(t Type) bool {
	want := o.Type
	switch {
	case t == want:
		return true
	case t == F16x2 && o.Flags.Has(Loose) && !o.Flags.Has(Exact) && takesPackedHalves(want):
		return true
	case t == Pred || want == Pred || t.Class() == Opaque || want.Class() == Opaque:
		return false
	case t.Class() == Untyped:
		return true
	default:
		return !o.Flags.Has(Exact) && (want.Class() == Untyped || want.IsInteger() && t.IsInteger())
	}
}

// takesPackedHalves reports whether ptxas mistakes an .f16x2 register for a value of type t:
// add.u32 and even and.pred accept one.
func takesPackedHalves(t Type) bool {
	return t == Pred || t.IsInteger() || t == U16x2 || t == S16x2 || t == U8x4 || t == S8x4
}

// AdmitsVectorOf reports whether a vector whose elements are of type t may stand as o.
// Vectors are lopsided: ld.v2.f32 takes two .u32 registers, but ld.v2.u32 refuses two .f32.
func (o *Operand) AdmitsVectorOf(t Type) bool {
	if t.IsInteger() && o.Type.Class() == Float && o.Type != F16x2 && !o.Flags.Has(Exact) {
		return t.Bits() == o.Type.Bits() && !o.Flags.Has(Matrix)
	}
	return o.AdmitsClass(t) && o.AdmitsWidth(t) || o.Overlooks(t)
}

// Overlooks reports whether ptxas lets a register of type t pass for o although it makes no sense there:
// it takes a predicate for the 32 untyped bits of a matrix.
func (o *Operand) Overlooks(t Type) bool {
	return t == Pred && o.Type == B32 && o.Flags&(Matrix|Exact) == Matrix
}

// AdmitsInteger reports whether an integer constant suits the type of o. Its size is never checked.
func (o *Operand) AdmitsInteger() bool {
	return o.Type.Class() == Untyped && !o.Flags.Has(Matrix) || o.Type.IsInteger() || o.Type == Pred
}

// AdmitsFloat reports whether a float constant suits the type of o.
// Its type t is F32 if it is written as 0f..., and F64 otherwise.
func (o *Operand) AdmitsFloat(t Type) bool {
	return o.Type == F32 || o.Type == F64 || o.Type.Class() == Untyped && o.Type.Bits() == t.Bits()
}
