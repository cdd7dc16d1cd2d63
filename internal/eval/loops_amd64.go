//go:build !purego

package eval

import "golang.org/x/sys/cpu"

func vectorLoops(portable loops) loops {
	if !cpu.X86.HasAVX2 || !cpu.X86.HasFMA { // Every processor with both has F16C too.
		return portable
	}
	return loops{
		add: addAVX2, subtract: subtractAVX2, and: andAVX2, or: orAVX2,
		xor: xorAVX2, shiftLeft: shiftLeftAVX2, choose: chooseAVX2, lowBit: lowBitAVX2,
		multiplySigned: multiplySignedAVX2, multiplyUnsigned: multiplyUnsignedAVX2,
		multiplyAddSigned: multiplyAddSignedAVX2, multiplyAddUnsigned: multiplyAddUnsignedAVX2,
		shiftRightSigned: shiftRightSignedAVX2, shiftRightUnsigned: shiftRightUnsignedAVX2,
		extendSigned: extendSignedAVX2, extendUnsigned: extendUnsignedAVX2,
		addSingles: addSinglesAVX2, subtractSingles: subtractSinglesAVX2,
		multiplySingles: multiplySinglesAVX2, fmaSingles: fmaSinglesAVX2,
		addDoubles: addDoublesAVX2, subtractDoubles: subtractDoublesAVX2,
		multiplyDoubles: multiplyDoublesAVX2, fmaDoubles: fmaDoublesAVX2,
		toHalves: toHalvesAVX2, fromHalves: fromHalvesAVX2,
		equal: equalAVX2, less: lessAVX2, hasSubnormal: hasSubnormalAVX2,
		displace: displaceAVX2, widen: widenAVX2, narrow: narrowAVX2, lowBits: lowBitsAVX2,
	}
}

func addAVX2(out, in []*Row)
func subtractAVX2(out, in []*Row)
func andAVX2(out, in []*Row)
func orAVX2(out, in []*Row)
func xorAVX2(out, in []*Row)
func shiftLeftAVX2(out, in []*Row)
func chooseAVX2(out, in []*Row)
func lowBitAVX2(out, in []*Row)
func multiplySignedAVX2(out, in []*Row)
func multiplyUnsignedAVX2(out, in []*Row)
func multiplyAddSignedAVX2(out, in []*Row)
func multiplyAddUnsignedAVX2(out, in []*Row)
func shiftRightSignedAVX2(out, in []*Row)
func shiftRightUnsignedAVX2(out, in []*Row)
func extendSignedAVX2(out, in []*Row)
func extendUnsignedAVX2(out, in []*Row)
func addSinglesAVX2(out, in []*Row)
func subtractSinglesAVX2(out, in []*Row)
func multiplySinglesAVX2(out, in []*Row)
func fmaSinglesAVX2(out, in []*Row)
func addDoublesAVX2(out, in []*Row)
func subtractDoublesAVX2(out, in []*Row)
func multiplyDoublesAVX2(out, in []*Row)
func fmaDoublesAVX2(out, in []*Row)
func toHalvesAVX2(out, in []*Row)
func fromHalvesAVX2(out, in []*Row)
func equalAVX2(d, a, b *Row, mask, flip, opposite uint64)
func lessAVX2(d, a, b *Row, mask, flip, opposite uint64)
func hasSubnormalAVX2(singles *Row) bool
func displaceAVX2(to, from *Row, offset, mask, stride uint64) (spread uint64, even bool)
func widenAVX2(to *Row, from *Words)
func narrowAVX2(to *Words, from *Row) (same uint32)
func lowBitsAVX2(r *Row) (bits uint32)
