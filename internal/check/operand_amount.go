package check

import (
	"math/bits"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
)

// The rules about sizes, counts and other operands that a range in the table cannot describe.

func init() {
	operandRules["fraction"] = (*checker).fraction
	operandRules["primaryWithinTotal"] = (*checker).primaryWithinTotal
	operandRules["sourceWithinCopy"] = (*checker).sourceWithinCopy
	operandRules["powerOfTwo"] = (*checker).powerOfTwo
	operandRules["someThreads"] = (*checker).someThreads
	operandRules["fillSize"] = (*checker).fillSize
	operandRules["newerFieldValue"] = (*checker).newerFieldValue
	operandRules["discardedState"] = (*checker).discardedState
	operandRules["reportingCount"] = (*checker).reportingCount
}

var (
	shortSizeGate      = isa.MustGate("9.0")
	discardedStateGate = isa.MustGate("7.1")
	subByteTypeGate    = isa.MustGate("8.7 sm_100")
	swizzle96Gate      = isa.MustGate("8.8 sm_103a sm_107a")
)

func (c *checker) fraction(in sem.Instruction) {
	n := in.Operand("fraction")
	if !n.IsConstant() {
		return
	}
	value, _ := n.Constant() // The operand has passed, so it has a value.
	if share := float32(value.Float); !(share > 0 && share <= 1) {
		c.errorf(diag.OperandRange, n.Span(), "the fraction must be above 0 and at most 1, not %s", brief(n))
	}
}

func (c *checker) primaryWithinTotal(in sem.Instruction) {
	n := in.Operand("primarySize")
	primary, primaryKnown := n.Integer()
	total, totalKnown := in.Operand("totalSize").Integer()
	if primaryKnown && totalKnown && uint32(primary) > uint32(total) {
		c.errorf(diag.OperandRange, n.Span(), "the primary size must be at most the total size, %d, not %d", uint32(total), uint32(primary))
	}
}

func (c *checker) sourceWithinCopy(in sem.Instruction) {
	n := in.Operand("srcSize")
	source, sourceKnown := n.Integer()
	size, sizeKnown := in.Operand("size").Integer()
	if sourceKnown && sizeKnown && (source < 0 || source > size) {
		c.errorf(diag.OperandRange, n.Span(), "the bytes to read must be 0 to the size of the copy, %d, not %s", size, brief(n))
	}
}

func (c *checker) powerOfTwo(in sem.Instruction) {
	n := in.Operand("alignment")
	if alignment, known := n.Integer(); known && bits.OnesCount32(uint32(alignment)) != 1 {
		c.errorf(diag.OperandRange, n.Span(), "the alignment must be a power of two, not %s", brief(n))
	}
}

func (c *checker) someThreads(in sem.Instruction) {
	n := in.Operand("threads")
	if threads, known := n.Integer(); known && threads == 0 {
		c.errorf(diag.OperandRange, n.Span(), "%s needs at least 32 threads, not 0", in.Name())
	}
}

// reportingCount limits the arrivals of an mbarrier with .layout::v1. The ptxas of PTX 9.3 overlooks the limit.
func (c *checker) reportingCount(in sem.Instruction) {
	const most, lastOverlooked = 511, 93
	n, severity := in.Operand("count"), diag.Error
	if c.Platform.Version <= lastOverlooked {
		severity = diag.Warning
	}
	if count, known := n.Integer(); known && count > most {
		c.reportf(severity, diag.OperandRange, n.Span(), "with .layout::v1 the count must be 1 to %d, not %s", most, brief(n))
	}
}

// fillSize judges the size of st.bulk. In ptxas, an .s32 register escapes the gate on 32-bit sizes.
func (c *checker) fillSize(in sem.Instruction) {
	n := in.Operand("size")
	if n.Selector() != "" {
		c.errorf(badOperand, n.Span(), "the size must be a whole register or a constant, but %s is a component", brief(n))
	} else if m := n.Name(); m.Kind == sem.RegisterOperand && (m.Type == isa.U32 || m.Type == isa.B32) {
		c.require(shortSizeGate, n.Span(), "a 32-bit size in st.bulk")
	}
}

func (c *checker) discardedState(in sem.Instruction) {
	if n := in.Operand("state"); n.Kind() == sem.SinkOperand {
		c.require(discardedStateGate, n.Span(), "discarding the result of mbarrier.arrive")
	}
}

// newerFieldValue gates the values of tensormap.replace that came after the instruction.
func (c *checker) newerFieldValue(in sem.Instruction) {
	const firstSubByteType, swizzle96 = 13, 4
	n := in.Operand("value")
	switch value, known := n.Integer(); {
	case known && in.Match.Has("elemtype") && value >= firstSubByteType:
		c.require(subByteTypeGate, n.Span(), "an element type of 4 or 6 bits")
	case known && in.Match.Has("swizzle_mode") && value == swizzle96:
		c.require(swizzle96Gate, n.Span(), "the 96-byte swizzle")
	}
}
