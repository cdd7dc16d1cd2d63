package inline

import (
	"testing"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
)

const wgmmaOn = `"wgmma.mma_async.sync.aligned.m64n8k16.f16.f16.f16 {«%0», %1}, %2, %2, q, 1, 1, 0, 0; }" : "=r"(r), "=r"(s) : "l"(w)`

// warningCases all compile; see TestAgreesWithNvcc. Those without a code are the right twins.
var warningCases = []testCase{
	{`asm("mov.u32 %0, «%laneid»;" : "=r"(r));`, "asm-single-percent", "clang", `%%laneid`},
	{`asm("mov.u32 %0, «%tid».x;" : "=r"(r));`, "asm-single-percent", "", `%%tid.x`},
	{`asm("mov.u32 %0, 1«% »;" : "=r"(r));`, "asm-single-percent", "drops", ""},
	{`asm("add.u32 %0, %1, %2;" : "=r"(r) : "r"(x) «"r"»(y));`, "asm-missing-comma", "", `"r"(x), "r"(y)`},
	{`asm("mov.b64 {%0, %1}, %2;" : "=r"(r) «"=r"»(s) : "l"(w));`, "asm-missing-comma", "", `"=r"(r), "=r"(s)`},

	{`asm("not.b32 %0, %1;" : "=r"(r) : "r"(x), «"r"(y)»);`, unusedOperand, `%2, "r"(y), is never used`, ""},
	{`asm("mad.lo.u32 %0, %1, %2, %2;" : "=r"(r) : "r"(x), "r"(y), «"r"(s)»);`, unusedOperand, "meant to be %3", `%2, %3;`},
	{`asm volatile("prefetch.L1 [%1];" : «"=r"(r)» : "l"(p));`, unusedOperand, "undefined", ""},
	{`asm("add.u32 %0, %0, 1;" : "+r"(r), «"+r"(s)»);`, unusedOperand, "", ""},
	{body: `asm volatile("cp.async.wait_group %1;" : "+r"(r) : "n"(0) : "memory");`},
	{body: "asm(\n#if A\n\"add.u32 %0, %0, %1;\"\n#else\n\"not.b32 %0, %0;\"\n#endif\n: \"+r\"(r) : \"r\"(x));"},

	{`asm("not.b32 «%1», %1; mov.b32 %0, %1;" : "=r"(r) : "r"(x));`, writtenInput, `%1, "r"(x), is an input`, ""},
	{`asm volatile("mov.b64 {_, «%0»}, %1;" :: "r"(x), "l"(w));`, writtenInput, "", ""},
	{body: `asm volatile("st.u32 [%0], %1;" :: "l"(p), "r"(x) : "memory");`},

	{`asm("add.u32 %0, «%0», %1;" : "=r"(r) : "r"(x));`, unsetOutput, "", `"+r"(r)`},
	{`asm volatile("st.u32 [«%0»], 1; mov.u64 %0, 0;" : "=l"(w) :: "memory");`, unsetOutput, "", `"+l"(w)`},
	{`asm volatile("{ .reg .pred q; setp.ne.b32 q, %3, 0;" ` + wgmmaOn + `, "r"(x));`, unsetOutput, "", `"+r"(r), "+r"(s)`},
	{body: `asm volatile("{ .reg .pred q; setp.ne.b32 q, 0, 0;" ` + wgmmaOn + `);`},
	{body: `asm("mov.u32 %0, 1; add.u32 %0, %0, 1;" : "=r"(r));`},
	{body: `asm("{ bra set; use: not.b32 %0, %0; bra end; set: mov.b32 %0, 1; bra use; end: }" : "=r"(r));`},

	{`asm("{ .reg .pred q; setp.eq.u32 q, %1, 0; @!q mov.u32 «%0», 1; }" : "=r"(r) : "r"(x));`, conditionalOutput, "", `"+r"(r)`},
	{`asm("{ .reg .pred q; setp.eq.u32 q, %1, 0; @q bra end; mov.u32 «%0», 1; end: }" : "=r"(r) : "r"(x));`, conditionalOutput, "", `"+r"(r)`},
	{body: `asm("{ .reg .pred q; setp.eq.u32 q, %1, 0; @q mov.u32 %0, 1; @!q mov.u32 %0, %1; }" : "=r"(r) : "r"(x));`},
	{body: `asm("{ .reg .pred q; setp.eq.u32 q, %1, 0; mov.u32 %0, 0; @q mov.u32 %0, 1; }" : "=r"(r) : "r"(x));`},
	{body: `asm("{ .reg .pred q; setp.eq.u32 q, %1, 0; @q bra b; mov.u32 %0, 1; bra e; b: mov.u32 %0, %1; e: }" : "=r"(r) : "r"(x));`},
	{body: `asm("{ .reg .pred q; setp.eq.u32 q, %1, 0; @q trap; mov.u32 %0, 1; }" : "=r"(r) : "r"(x));`},

	{`asm("add.u32 «%0», %0, 1; xor.b32 %0, %0, %1;" : "+r"(r) : "r"(x));`, earlyClobber, `before %1, "r"(x), is read`, `"+&r"(r)`},
	{`asm("not.b32 «%0», %1; add.u32 %0, %0, %2;" : "=r"(r) : "r"(x), "r"(y));`, earlyClobber, "", `"=&r"(r)`},
	{`asm("mul.lo.u32 «%0», %2, %3; mul.hi.u32 %1, %2, %3;" : "=r"(r), "=r"(s) : "r"(x), "r"(y));`, earlyClobber, "", `"=&r"(r), "=r"(s)`},
	{`asm("{ .reg .pred q; top: add.u32 «%0», %0, %1; setp.lt.u32 q, %0, 9; @q bra top; }" : "+r"(r) : "r"(x));`, earlyClobber, "", `"+&r"`},
	{body: `asm("not.b32 %0, %1; add.u32 %0, %0, %2;" : "=r"(r) : "r"(r), "r"(y));`},
	{body: `asm("mov.u32 %0, 0; ld.u32 %0, [%1];" : "=r"(r) : "l"(p) : "memory");`},

	{`asm("add.cc.u32 %0, %0, 1;" : "+r"(r)); asm volatile("«addc.cc.u32» %0, %0, 0;" : "+r"(s));`, carryAcross, "", ""},
	{`asm("«madc.hi.u32» %0, %1, %1, 0;" : "=r"(r) : "r"(x));`, carryAcross, "", ""},
	{body: `asm("add.cc.u32 %0, %0, 1; addc.u32 %1, %1, 0;" : "+r"(r), "+r"(s));`},

	{`asm(".reg .b32 «t», u; not.b32 t, %0; not.b32 %0, t; // end" : "+r"(r));`, unscopedName, "inlined", `"{ .reg .b32 t, u; not.b32 t, %0; not.b32 %0, t; } // end"`},
	{`asm volatile("«spin»:\n" "bra spin;\n");`, unscopedName, "", `"{ spin:\n" "bra spin; }\n"`},
	{`asm volatile(".reg .b32 «v»;"); asm volatile("mov.b32 v, 1;");`, unscopedName, "", ""},
	{body: `asm volatile("again%=: not.b32 %0, %0;" : "+r"(r));`},
	{body: `asm volatile("{"); asm volatile(".reg .b32 t;"); asm volatile("mov.b32 t, 1; }");`},

	{`asm("{ .reg .b32 t; add.u32 %0, «t», %1; }" : "=r"(r) : "r"(x));`, "unset-register", "", ""},
	{`asm volatile("shfl.sync.bfly.b32 %0, %1, 1, «%2», -1;" : "=r"(r) : "r"(x), "n"(32));`, "shuffle-clamp", "", ""},
	{`asm volatile("{ .reg .b64 t; cvta.to.shared.u64 t, %0; st.u32 [«t»], 4; }" :: "l"(p) : "memory");`, "wrong-address-space", "", ""},
	{body: `asm volatile("shfl.sync.bfly.b32 %0, %1, 1, %2 * 32 - 1, -1;" : "=r"(r) : "r"(x), "n"(N / 16));`},

	{`asm("mov.u32 %0, «%%clock»;" : "=r"(r));`, notVolatile, "%clock", `asm volatile(`},
	{`__asm__ ("«activemask.b32» %0;" : "=r"(r));`, notVolatile, "", `__asm__ volatile (`},
	{`asm("«atom.add.u32» %0, [%1], 1;" : "=r"(r) : "l"(p));`, notVolatile, "", `asm volatile(`},
	{`asm("«ld.acquire.gpu.u32» %0, [%1];" : "=r"(r) : "l"(p));`, notVolatile, "", ""},
	{body: `asm("mov.u32 %0, %%clock;" : "=r"(r) :: "memory"); asm("mov.u32 %0, %%laneid;" : "=r"(s));`},

	{`asm volatile("{ .reg .pred q; «mbarrier.try_wait.parity.shared.b64» q, [%0], 0; }" :: "r"(x));`, noMemoryClobber, "ahead of it", `"r"(x) : "memory")`},
	{body: `asm volatile("{ .reg .pred q; mbarrier.try_wait.parity.relaxed.cta.shared.b64 q, [%0], 0; }" :: "r"(x));`},
	{`asm volatile("«st.u32» [%0], 2;" :: "l"(p)); r = *p;`, noMemoryClobber, "at p", `"l"(p) : "memory")`},
	{`p[1] = 1; asm volatile("«ld.global.u32» %0, [%1+4];" : "=r"(r) : "l"(&p[0]) :);`, noMemoryClobber, "", `: "memory")`},
	{`unsigned at = __cvta_generic_to_shared(p); *p = 1; asm volatile("«ld.shared.u32» %0, [%1];" : "=r"(r) : "r"(at));`, noMemoryClobber, "", `: "memory")`},
	{body: `unsigned at = __cvta_generic_to_shared(p); *p = 1; __syncthreads(); asm volatile("ld.shared.u32 %0, [%1];" : "=r"(r) : "r"(at));`},
	{`if (x) { asm volatile("«st.u32» [%0], 2;" :: "l"(p)); } if (y) { s = 1; } else { s = 2; } return (void)(r = *p);`, noMemoryClobber, "", ""},
	{body: `if (x) { asm volatile("st.u32 [%0], 2;" :: "l"(p)); } else { *p = 2; }`},
	{body: "#if A\n*p = 2;\n#else\n" + `asm volatile("st.u32 [%0], 2;" :: "l"(p));` + "\n#endif"},
	{body: `s = p[1]; asm("ld.global.u32 %0, [%1];" : "=r"(r) : "l"(p));`},
	{body: `asm volatile("st.u32 [%0], 2;" :: "l"(p) : "memory"); r = *p;`},

	{`asm volatile("st.shared.u32 [«%0»], 4;" :: "l"(p) : "memory");`, addressSpace, "generic pointer", `"l"(__cvta_generic_to_shared(p))`},
	{`__shared__ unsigned tile[8]; unsigned at = (unsigned)(size_t)tile;
		asm volatile("cp.async.ca.shared.global [«%0»], [%1], 4;" :: "r"(at), "l"(p) : "memory");`, addressSpace, "", ""},
	{`unsigned at = __cvta_generic_to_shared(p);
		asm volatile("ldmatrix.sync.aligned.m8n8.x1.b16 {%0}, [«%1»];" : "=r"(r) : "r"(at) : "memory");`, addressSpace, "no .shared", `x1.shared.b16`},
	{`asm volatile("ld.v2.u32 {%0, %1}, [«%2»+8];" : "=r"(r), "=r"(s) : "l"(__cvta_generic_to_shared(p)) : "memory");`, addressSpace, "", `ld.shared.v2.u32`},
	{body: `asm volatile("{ .reg .b64 t; cvta.to.shared.u64 t, %0; st.shared.u32 [t], 4; }" :: "l"(p) : "memory");`},
	{body: `w = (size_t)p; asm volatile("cvta.to.shared.u64 %0, %0; st.shared.u32 [%0], 4;" : "+l"(w) :: "memory");`},
	{body: `asm volatile("ldmatrix.sync.aligned.m8n8.x1.b16 {%0}, [%1];" : "=r"(r) : "l"(p) : "memory");`},
}

func TestWarnings(t *testing.T) { runCases(t, diag.Warning, warningCases) }

func TestNamedOperands(t *testing.T) {
	runCases(t, diag.Warning, []testCase{
		{`asm("not.b32 «%[d]», %[a];" : [d] "=r"(r) : [a] "r"(x));`, "asm-named-operand", "clang", `"not.b32 %0, %1;"`},
	})
}

func TestHints(t *testing.T) {
	runCases(t, diag.Hint, []testCase{
		{`asm("{ .reg .b32 «%t»; mov.b32 %t, 1; mov.b32 %0, %t; }" : "=r"(r));`, "asm-single-percent", "", `%%t, 1; mov.b32 %0, %%t;`},
		{`asm volatile("add.cc.u32 %0, %0, 1;" : "+r"(r)); asm volatile("«addc.cc.u32» %0, %0, 0;" : "+r"(s));`, carryAcross, "", ""},
		{`asm volatile("«st.u32» [%0], 2;" :: "l"(p));`, noMemoryClobber, "", `"l"(p) : "memory")`},
		{`asm volatile("«st.local.u32» [0], 2;");`, noMemoryClobber, "", `2;" : : : "memory")`},
		{body: `asm("ld.global.nc.u32 %0, [%1];" : "=r"(r) : "l"(p));`},
		{`asm("add.cc.u32 «%0», %2, 1; addc.u32 %1, %3, 0;" : "=r"(r), "=r"(s) : "r"(x), "r"(y));`, earlyClobber, "", `"=&r"(r)`},
		{`asm("{ .reg .pred q; setp.eq.u32 q, %2, 0; selp.u32 %1, 1, 0, q; @q mov.u32 «%0», 1; }" : "=r"(r), "=r"(s) : "r"(x));`,
			conditionalOutput, "", `"+r"(r)`},
	})
}

func TestRegisterSharedWithinKernel(t *testing.T) {
	const body = `() { asm volatile(".reg .b32 v;"); asm volatile("mov.b32 v, 1;"); }`
	expect(t, "__global__ void k"+body, Options{}, diag.Warning, testCase{body: body})
	if findings := checkCPP("__device__ void f"+body, Options{}).all(); len(findings) != 1 || len(findings[0].Fixes) > 0 {
		t.Errorf("want one finding, without braces as its fix; got %+v", findings)
	}
}

func TestPointerMayHoldSharedOffset(t *testing.T) {
	const text = `__device__ int *convert(int *p) { int *q; asm("cvta.to.shared.u64 %0, %1;" : "=l"(q) : "l"(p)); return q; }
		__device__ void store(int *q) { asm volatile("st.shared.u32 [%0], 1;" :: "l"(q) : "memory"); }`
	expect(t, text, Options{}, diag.Warning, testCase{body: text})
}
