package check_test

import (
	"strconv"
	"strings"
	"testing"
)

// vectorOf writes a vector of n registers of a kind, such as "r". The kernel of the tests has few, so they repeat.
func vectorOf(kind string, n int) string {
	registers := make([]string, n)
	for i := range registers {
		registers[i] = "%" + kind + strconv.Itoa(i%4)
	}
	return "{" + strings.Join(registers, ", ") + "}"
}

var r2, r4, r8, f4 = vectorOf("r", 2), vectorOf("r", 4), vectorOf("r", 8), vectorOf("f", 4)

func TestMatrixMistakes(t *testing.T) {
	const scaled = "mma.sync.aligned.m16n8k64.row.col.kind::mxf4.block_scale.f32.e2m1.e2m1.f32.ue8m0 "
	fragments := f4 + ", " + r4 + ", " + r2 + ", " + f4
	for _, tc := range []instructionCase{
		{
			scaled + fragments + ", %r1, {«1», 0}, %r2, {0, 3};",
			"with this kind of scaling, the byte in selectA must be 0 or 2, not 1", nil,
		},
		{scaled + fragments + ", %r1, {2, 1}, %r2, {0, «4»};", "the thread in selectB must be 0 to 3, not 4", nil},
		{
			"mma.sync.aligned«.m16n8k64».row.col.s32.s8.s8.s32 " + r4 + ", " + r4 + ", " + r2 + ", " + r4 + ";",
			"mma.sync.aligned.row.col.s32.s8.s8.s32 does not take .m16n8k64; expected .m16n8k16 or .m16n8k32",
			[]string{"Change to mma.sync.aligned.m16n8k32.row.col.s32.s8.s8.s32"},
		},
		{
			"«wmma.mma.sync.aligned.row.col.m16n16k16.f32.f16.f16.f32» " + strings.Repeat(r8+", ", 3) + r8 + ";",
			"with A and B of f16, wmma.mma names only two types, those of D and C, but here are four", nil,
		},
		{
			"wmma.mma.sync.aligned.row.col.m16n16k16.s32.s8.s8.s32 " + r8 + ", {%r1, 0}, {%r1, «0»}, " + r8 + ";",
			"this element of b must be a register, but 0 is a constant", nil,
		},
		{
			"wmma.store.d.sync.aligned.row.m16n16k16.f16 [%rd1], {%r1, %r2, «%p1», %r3};",
			"the elements of d have 32 bits, but %p1 is a predicate: true or false", nil,
		},
		{
			"ldmatrix.sync.aligned.m8n8.x1.b16 {%r1}, [«%rs1»];",
			"an address needs an integer register of 32 or 64 bits, or a variable, but %rs1 is a .b16 register", nil,
		},
	} {
		tc.run(t, "9.2 sm_120a")
	}
	instructionCase{
		"tcgen05.ld.sync.aligned.32x32b.x4.b32 " + r4 + ", [«%rd1»];",
		"an address in tensor memory needs a 32-bit integer register, but %rd1 is a .b64 register", nil,
	}.run(t, "9.2 sm_100a")
	instructionCase{
		"wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 «" + f4 + ", %rd1, %rd2, 1, 1, 1, 0»;",
		"with %rd1 as adesc, wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 takes 8 operands, not 7: " +
			"d, adesc, bdesc, {!}scaleD, scaleA, scaleB, transA, transB", nil,
	}.run(t, "9.2 sm_90a")
}

func TestVideoMistakes(t *testing.T) {
	for _, tc := range []instructionCase{
		{"vadd.u32.u32.u32 «%r1.b0, %r2, %r3»;", "with %r1.b0 as d, vadd.u32.u32.u32 takes 4 operands, not 3: d, a, b, c", nil},
		{"vadd.u32.u32.u32 %r1, «%v.x», %r3;", "vadd needs a scalar register as a, but %v.x is a component of a vector", nil},
		{"vadd.u32.u32.u32 %r1, %r2, «%r3+1»;", "vadd needs a register or a constant as b, but %r3+1 is a sum", nil},
		{"vmad.s32.s32.s32 %r1, -%r2, %r3, «-%r4»;", "vmad can negate either the product or c, but here both are negated", nil},
		{"vmad.s32.s32.s32«.po» %r1, %r2, -%r3, %r4;", "vmad cannot both add one with .po and negate an operand", nil},
	} {
		tc.run(t, "9.2 sm_75")
	}
}

// ptxas 13.2 does not know PTX 9.4, so these statements follow the manual.
func TestMatrixFormsOfPTX94(t *testing.T) {
	const mma = "tcgen05.mma.cta_group::1."
	for _, tc := range []struct{ statement, target, lackingTarget string }{
		{"ldmatrix.sync.aligned.m8n16.x2.shared.s8.s4 " + r2 + ", [tile];", "sm_90a", "sm_90"},
		{"tcgen05.alloc.exclusive.cta_group::1.sync.aligned.b32 [%rd1], 96;", "sm_100f", "sm_120f"},
		{"tcgen05.dealloc.exclusive.cta_group::1.sync.aligned.b32 %r1, 576;", "sm_107f", "sm_100a"},
		{"tcgen05.ld.spcompress.sync.aligned.32x32b.x8.max.sp::2:4.abs.f32.b2 {%r1}, " + r4 + ", [%r2];", "sm_107a", "sm_107f"},
		{"tcgen05.ld.red.spcompress.sync.aligned.32x32b.x4.min.sp::2:4.NaN.f32.b2 {%r1}, " + r2 + ", %r3, [%r2];", "sm_107a", "sm_103a"},
		{"tcgen05.commit.cta_group::1.mbarrier::arrive::one.multicast::cluster::32b.b64 [%rd1], %r1;", "sm_107f", "sm_100a"},
		{"tcgen05.commit.cta_group::1.mbarrier::arrive::one.sync_restrict::shared::read::mma::a.b64 [%rd1];", "sm_107f", "sm_100a"},
		{mma + "kind::ti16.collector::b::fill [%r1], %rd1, %rd2, %r2, %p1;", "sm_107f", "sm_100a"},
		{mma + "kind::f8f6f4.decompress::lut::b [%r1], %rd1, %rd2, [%r3], %r2, %p1;", "sm_107f", "sm_103a"},
	} {
		if findings := findingsIn(kernelWith("9.4 "+tc.target, tc.statement)); findings != nil {
			t.Errorf("%s on %s: %s", tc.statement, tc.target, findings[0].Message)
		}
		for _, platform := range []string{"9.4 " + tc.lackingTarget, "9.2 sm_100a"} {
			if findings := findingsIn(kernelWith(platform, tc.statement)); len(findings) != 1 {
				t.Errorf("%s on %s: want one finding, got %v", tc.statement, platform, findings)
			}
		}
	}
}
