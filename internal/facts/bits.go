package facts

import (
	"github.com/ptx-lsp/ptx-lsp/internal/ir"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
)

// Bits says which bits of a value are known, and how.
type Bits struct{ Ones, Zeros uint64 }

// Known returns the mask of the bits that are known.
func (b Bits) Known() uint64 { return b.Ones | b.Zeros }

// within keeps the low bits, and makes the others zero.
func (b Bits) within(width int) Bits {
	mask := ^uint64(0) >> (64 - width)
	return Bits{b.Ones & mask, b.Zeros | ^mask}
}

func (b Bits) shiftedLeft(n int) Bits { return Bits{b.Ones << n, ^(^b.Zeros << n)} }

func (b Bits) or(other Bits) Bits { return Bits{b.Ones | other.Ones, b.Zeros & other.Zeros} }

// BitsOf follows the masks, shifts and packs by which fields are put into a word.
func (f *Facts) BitsOf(o *ir.Operand) Bits { return f.bitsOf(*o, 0) }

func (f *Facts) bitsOf(o ir.Operand, depth int) Bits {
	if n, ok := f.ConstantOf(&o); ok {
		return Bits{uint64(n), ^uint64(n)}
	}
	if !o.IsRead() || o.Flags != 0 || o.Offset != 0 || f.Defs[o.Def].Kind != ir.ByInstruction || depth == MaxProofDepth || !f.Spend(4) {
		return Bits{}
	}
	at := f.Writer(o.Def)
	op := f.Opcode(at)
	source := func(slot uint8) Bits { return f.bitsOf(*f.Operand(at, slot), depth+1) }
	amount, fixed := f.ConstantOf(f.Operand(at, 2))
	fixed = fixed && amount >= 0 && amount < int64(op.Bits)
	switch how := op.Computes; {
	case f.Destination(o.Def).Is(ir.Partial):
	case op.Action == isa.DoMov && f.Operand(at, 1).Is(ir.Partial):
		return f.packedBits(at, depth)
	case how == isa.DoMov:
		return source(1)
	case how == isa.DoOr:
		return source(1).or(source(2))
	case how == isa.DoAnd:
		a, b := source(1), source(2)
		return Bits{a.Ones & b.Ones, a.Zeros | b.Zeros}
	case how == isa.DoShl && fixed:
		return source(1).shiftedLeft(int(amount))
	case how == isa.DoShr && fixed && !op.Signed:
		a := source(1).within(op.Bits)
		return Bits{a.Ones >> amount, ^(^a.Zeros >> amount)}
	case how == isa.DoCvt && !op.Signed && op.OutBits >= 32:
		return source(1).within(min(op.Bits, op.OutBits))
	}
	return Bits{}
}

// packedBits is for mov.b64 d, {low, high}.
func (f *Facts) packedBits(at ir.InstrID, depth int) Bits {
	parts := f.Operands(at)[1:]
	if len(parts) != 2 || parts[0].Flags != ir.Partial || parts[1].Flags != ir.Partial {
		return Bits{}
	}
	low, high, half := parts[0], parts[1], f.Opcode(at).Types[0].Bits()/2
	low.Flags, high.Flags = 0, 0
	return f.bitsOf(low, depth+1).within(half).or(f.bitsOf(high, depth+1).shiftedLeft(half))
}
