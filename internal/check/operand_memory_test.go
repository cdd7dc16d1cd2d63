package check_test

import (
	"strings"
	"testing"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
)

const completeTx = ".mbarrier::complete_tx::bytes"

func TestMemoryMistakes(t *testing.T) {
	for _, tc := range []instructionCase{
		{"ld.shared«.v4».u64 {%rd0, %rd1, %rd2, %rd3}, [tile];", "an access to .shared has at most 128 bits, but .v4.u64 has 256", nil},
		{"atom.global.cas«.u32» %r1, [%rd1], 1, 2;", "atom.global.cas does not take .u32; expected .b32", changes("atom.global.cas.b32")},
		{"atom.global.add«.s64» %rd2, [%rd1], 1;", "atom.global.add does not take .s64; expected .u64", changes("atom.global.add.u64")},
		{"st.global.u32 [%rd1]«.unified», 1;", ".unified belongs after the global address of a load or an atom, and a variable there must have that attribute", nil},
		{"st.v2.u32 [%rd1], {«%v.x», 0};", "a vector cannot hold both a constant and a component; copy %v.x to a register first", nil},
		{"cvta.shared.u64 %rd1, «total»;", "total is a variable in .global, but cvta.shared.u64 takes an address in .shared", nil},
		{"mapa.u64 %rd1, «total», 1;", "total is a variable in .global, but mapa.u64 takes an address in .shared", nil},
		{"multimem.red.add.u32 [«%r1»], 1;", "%r1 is 32 bits wide, but the address of multimem.red has 64", nil},
		{
			"cp.async.bulk.prefetch.tensor.1d.L2.global [«tile», {0}];",
			"the tensor map must be a register or a .global variable, but tile is a variable in .shared; make its generic address with cvta", nil,
		},
		{
			"cp.async.bulk.shared::cluster.global" + completeTx + " [%r1], [%rd1], 16, «%r2»;",
			"operand mbar of cp.async.bulk.shared::cluster.global" + completeTx + " must be an address in brackets, but %r2 is a .b32 register",
			[]string{"!Add brackets"},
		},
		{"bar.sync 1, «100»;", "operand threads of bar.sync must be a multiple of 32, not 100", nil},
		{"bar.arrive 1, «0»;", "bar.arrive needs at least 32 threads, not 0", nil},
		{"mbarrier.arrive.b64 _, [%rd1], «0»;", "operand count of mbarrier.arrive.b64 must be at least 1, not 0", nil},
		{"alloca.u64 %rd1, 8, «12»;", "the alignment must be a power of two, not 12", nil},
		{"cp.async.ca.shared.global [%r1], [%rd1], 8, «9»;", "the bytes to read must be 0 to the size of the copy, 8, not 9", nil},
		{"createpolicy.fractional.L2::evict_last.b64 %rd1, «1.5»;", "the fraction must be above 0 and at most 1, not 1.5", nil},
		{"createpolicy.range.L2::evict_last.b64 %rd1, [%rd2], «64», 32;", "the primary size must be at most the total size, 32, not 64", nil},
		{
			"ld.u32 %r1, [«%r2»+4];",
			"%r2 is 32 bits wide, but a global or generic address has 64, so this does not compile; for a shared or local address, name the state space", nil,
		},
		{"prefetch.L2 [«tile»];", "tile is in .shared, but prefetch.L2 is for global memory, and ptxas may fail to compile it", nil},
		{".local .u32 own; atom.add.u32 %r1, [«own»], 1;", "own is in .local, but atom is for global and shared memory, and ptxas crashes on it", nil},
		{"red.add.noftz.v2.f16 [%rd1], {%rs1, «0»};", "ptxas crashes when it compiles a constant in a vector of halves; put it in a register", nil},
		{"st.param.b32 [«%rd1»], 1;", "ptxas crashes when it compiles st.param through a register; name the parameter", nil},
		{"cvta.to.shared«.u32» %r1, %r2;", "a generic address has 64 bits, so cvta.to compiles only with .u64", nil},
	} {
		tc.run(t, "8.6 sm_90a")
	}
}

func TestShortAddressOfAPrefetch(t *testing.T) {
	instructionCase{"prefetch.L2 [«%rs1»];", "%rs1 is 16 bits wide, but a global or generic address has 64, so this does not compile", nil}.run(t, "8.6 sm_100")
}

func TestOperandsWithGatesOfTheirOwn(t *testing.T) {
	for _, tc := range []struct{ statement, before, since string }{
		{"mbarrier.arrive.b64 _, [%rd1];", "7.0 sm_80", "7.1 sm_80"},
		{"mbarrier.arrive.b64 %rd2, [%rd1], 2;", "7.8 sm_89", "7.8 sm_90"},
		{"cp.async.ca.shared.global [%r1], [%rd1], 8, %p1;", "7.4 sm_80", "7.5 sm_80"},
		{"st.bulk [%rd1], %r1, 0;", "8.8 sm_100", "9.0 sm_100"},
		{"tensormap.replace.tile.elemtype.b1024.b32 [%rd1], 13;", "8.6 sm_100a", "8.7 sm_100a"},
		{"tensormap.replace.tile.swizzle_mode.b1024.b32 [%rd1], 4;", "8.8 sm_100a", "8.8 sm_103a"},
	} {
		before, since := findingsIn(kernelWith(tc.before, tc.statement)), findingsIn(kernelWith(tc.since, tc.statement))
		if len(before) != 1 || !strings.HasPrefix(string(before[0].Code), "needs-") || since != nil {
			t.Errorf("%s: got %v on %s and %v on %s", tc.statement, before, tc.before, since, tc.since)
		}
	}
}

func TestParameterAccess(t *testing.T) {
	const function, kernel = ".func (.param .b32 out) f(.param .b32 in)", ".entry k(.param .b32 in)"
	for _, tc := range []struct{ header, statement, message string }{
		{function, "ld.param.b32 r, [in]; st.param.b32 [out], r;", ""},
		{function, "@p ld.param::entry.b32 r, [in]; @p st.param::func.b32 [out], r; ld.param::func.b32 r, [a];", ""},
		{function, "st.param.b32 [in], r;", "in is an input parameter, which cannot be written"},
		{function, "ld.param.b32 r, [out];", "out is a return parameter, which cannot be read"},
		{kernel, "@p st.param.b32 [arg], r;", "arg is a parameter of a call, so an access to it cannot have a guard; guard the call instead"},
		{kernel, "ld.param::func.b32 r, [in];", "in is a parameter of the kernel, which is in .param::entry, not .param::func"},
		{kernel, "ld.param::entry.b32 r, [arg];", "arg is a parameter of a call, which is in .param::func, not .param::entry"},
		{kernel, "ld.param::func.b32 r, [a];", "in a kernel, .param::func needs the name of a call's parameter, but a is a register"},
	} {
		text := moduleHeader + tc.header + "\n{ .reg .pred p; .reg .b32 r; .reg .b64 a; .param .b32 arg;\n" + tc.statement + "\nret; }\n"
		message := ""
		for _, f := range findingsIn(text) {
			message += f.Message
			for _, fix := range f.Fixes {
				if left := findingsIn(diag.Apply(text, fix.Edits)); left != nil {
					t.Errorf("%s: %q leaves %s", tc.statement, fix.Title, left[0].Message)
				}
			}
		}
		if message != tc.message {
			t.Errorf("%s:\n got %s\nwant %s", tc.statement, message, tc.message)
		}
	}
}

// The reference ptxas knows none of these, so they are held to the manual.
func TestMemoryFormsFromTheManual(t *testing.T) {
	const (
		report   = ".mbarrier::report::fabric.relaxed.sys"
		override = ".override::global_address.override::global_dim"
	)
	for statement, legal := range map[string]bool{
		"ld.global.acquire.mmio.sys.u32 %r1, [%rd1];":                true,
		"ld.proxy::readonly.shared.u32 %r1, [%r2];":                  false,
		"atom.add.noftz.f32 %f1, [%rd1], %f2;":                       true,
		"prefetch.global.L1::32B.valid_addr [%rd1];":                 true,
		"prefetch.global.L1::32B [%rd1];":                            false,
		"multimem.st.async.release.sys.f32 [%rd1], %f1;":             true,
		"mbarrier.check_layout.layout::v1.b64 %p1, [%rd1];":          true,
		"fence.proxy.generic::fabric.alias.release.sys;":             true,
		"fabric.wait.sync_restrict::reads;":                          true,
		"spcompress.b8.b2.sp::2:4.x1 {%r0}, {%r1}, {%r2, %r3}, %r4;": true,
		"spcompress.b8.b2.sp::2:4.x2 {%r0}, {%r1}, {%r2, %r3}, %r4;": false,
		"spdecompress.b8.b4.sp::2:8.x1 {%r0, %r1}, {%r2}, {%r3};":    true,
		"spdecompress.b8.b2.sp::2:8.x1 {%r0, %r1}, {%r2}, {%r3};":    false,

		"mbarrier.arrive.shared::cluster.multicast::cluster::32b.b64 _, [%r1], %r2;":  true,
		"mbarrier.arrive.shared::cluster.multicast::cluster::32b.b64 _, [%r1], %rs1;": false,

		"fabric.try_get.async.shared::cta" + completeTx + report + ".b128 [tile], [%r1, %rd1], 64, [%r2];":  true,
		"fabric.try_get.async.shared::cta" + completeTx + report + ".b128 [tile], [%rd1, %rd1], 64, [%r2];": false,

		"fabric.try_atom.async.shared::cta.mbarrier::complete_tx::16B" + report + ".cas.b128 [%r1, %rd1], [%r2], [%r3], [%r4];": true,
		"fabric.try_atom.async.shared::cta.mbarrier::complete_tx::16B" + report + ".min.s32 [%r1, %rd1], [%r2], [%r3], [%r4];":  false,

		"mbarrier.init.layout::v1.shared.b64 [%r1], 511;": true,
		"mbarrier.init.layout::v1.shared.b64 [%r1], 512;": false,
		"ld.global.u32.proxy::readonly %r1, [%rd1];":      true,
		"ld.const.u32.proxy::readonly %r1, [%rd1];":       false,
		"add.sat.u8x4 %r1, %r2, %r3;":                     true,
		"fence.proxy.alias.release.sys;":                  true,

		"fence.proxy.async::generic.release.sync_restrict::shared::cluster::read.cta;": true,

		"cp.async.bulk.prefetch.tensor.1d.L2.global" + override + " [%rd1, %rd2, {%rs1}, {0}];":                              true,
		"cp.async.bulk.prefetch.tensor.2d.L2.global" + override + " [%rd1, %rd2, {%rs1, %rs2}, {0, 0}];":                     false,
		"cp.async.bulk.prefetch.tensor.2d.L2.global" + override + "_stride [%rd1, %rd2, {%rs1, %rs2}, {%r1}, %rs3, {0, 0}];": true,
	} {
		if findings := findingsIn(kernelWith("9.4 sm_107a", statement)); (findings == nil) != legal {
			t.Errorf("%s: got %v", statement, findings)
		}
		if findingsIn(kernelWith("9.2 sm_100a", statement)) == nil {
			t.Errorf("%s passes in PTX 9.2", statement)
		}
	}
}
