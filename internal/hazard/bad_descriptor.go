package hazard

import (
	"cmp"
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/facts"
	"github.com/ptx-lsp/ptx-lsp/internal/ir"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/layout"
)

var (
	takesDescriptors  = ir.Either(isWgmma, isTcgen05Producer)
	badDescriptorRule = rule{codes: []diag.Code{diag.BadDescriptor}, needs: takesDescriptors, run: checkDescriptors}
)

// checkDescriptors reports a descriptor whose constant bits cannot be right.
func checkDescriptors(p *pass) {
	if p.Module.Platform.Target.Architecture() == "Rubin" {
		return // Package layout does not know what its descriptors add.
	}
	for at := range p.Reachable(takesDescriptors) {
		op := p.Opcode(at)
		check := func(name string, judge func(*ir.Opcode, facts.Bits) error) {
			o := p.Named(at, name)
			if !o.Exists() {
				return
			}
			// All the steps of a tile are made from one constant, so they share a finding.
			if err := judge(op, p.BitsOf(o)); err != nil && p.runs(at) && p.isFirst(diag.BadDescriptor, err.Error()) {
				p.warn(diag.BadDescriptor, p.OperandSpan(at, o), "this descriptor cannot be right: %v", err)
			}
		}
		for _, name := range matrixDescriptors {
			check(name, judgeMatrixDescriptor)
		}
		check("idesc", judgeInstructionDescriptor)
	}
}

// judgeMatrixDescriptor needs only the high half, since the low half holds an address.
func judgeMatrixDescriptor(op *ir.Opcode, known facts.Bits) error {
	const modeBits = 0xffffc000_00000000 // all above the stride
	if isWgmma(op) {
		return reservedBits(layout.WgmmaDescriptor(known.Ones).Reserved)
	}
	d, err := layout.Tcgen05Descriptor(known.Ones)
	if known.Known()&modeBits != modeBits {
		err = nil
	}
	return cmp.Or(err, reservedBits(d.Reserved))
}

func judgeInstructionDescriptor(op *ir.Opcode, known facts.Bits) error {
	kind := op.MmaKind
	if uint32(known.Known()) != math.MaxUint32 || !slices.Contains(layout.Kinds(), kind) {
		return nil
	}
	d, err := layout.DecodeInstruction(uint32(known.Ones), kind)
	return cmp.Or(err, d.CheckShape(op.CTAGroup, op.Action == isa.DoTcgen05MmaWs), reservedBits(uint64(d.Reserved)))
}

func reservedBits(set uint64) error {
	if set == 0 {
		return nil
	}
	return fmt.Errorf("bit %d is set, which belongs to no field", bits.TrailingZeros64(set))
}
