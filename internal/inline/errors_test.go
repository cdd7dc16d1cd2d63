package inline

import (
	"testing"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/inline/host"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
)

// errorCases are refused by nvcc or by ptxas; see TestAgreesWithNvcc.
var errorCases = []testCase{
	// The checker's findings land on the exact characters.
	{`asm("add«.i32» %0, %1, 1;" : "=r"(r) : "r"(x));`, "bad-modifier", "", `"add.s32 %0`},
	{`asm("{\n\t.reg .b32 t;\n\t" /* c */ "«mvo».b32 t, %1;\n\t" "mov.b32 %0, t; }" : "=r"(r) : "r"(x));`, "unknown-opcode", "", `"mov.b32 t`},
	{"asm(R\"x(\n  mov.u32 %0, «1.0f»;\n)x\" : \"=r\"(r));", "bad-literal", "", ""},
	{`asm("mov.u32 %0, «%%lanid»;" : "=r"(r));`, diag.UndeclaredName, "%laneid", `%0, %%laneid;`},
	{`asm volatile("{ .reg .b32 t; mov.u32 t, «%lanid»; }");`, diag.UndeclaredName, "%laneid", `t, %laneid;`},
	{`asm("{ .reg .b32 total; mov.u32 total, 1; neg.s32 %0, «totl»; }" : "=r"(r));`, diag.UndeclaredName, "total", `%0, total;`},
	{`asm("mov.u32 %0, «%1»" : "=r"(r) : "r"(x));`, "missing-semicolon", "", `%1;"`},
	{`asm("not.b32 %0, «%1»\n\t" "not.b32 %0, %0;" : "=r"(r) : "r"(x));`, "missing-semicolon", "", `%1;\n\t"`},
	{`asm volatile("membar«.gl»");`, "missing-semicolon", "", `.gl;"`},
	{`asm volatile("membar«.gl»"); asm volatile("trap;");`, "missing-semicolon", "", `.gl;"`},
	{`asm volatile("«exitt»;");`, "unknown-opcode", "", `"exit;"`},
	{`asm volatile("«]»membar.gl;");`, "syntax-error", "", ""},
	{`asm volatile("{ membar.gl; }«;»");`, "syntax-error", "", `}")`},
	{`asm volatile("«{» membar.gl;");`, diag.UnbalancedBrace, "closes", ""},
	{`asm volatile("membar.gl; «}»");`, diag.UnbalancedBrace, "opens", ""},
	{`asm volatile("«shfl.up.b32» %0, %1, 1, 0;" : "=r"(r) : "r"(x));`, "removed-feature", ".sync", ""},
	{`asm volatile("cp.async.ca.shared.global [%0], [%1], «%2»;" :: "r"(x), "l"(p), "n"(5) : "memory");`, "operand-range", "not 5", ""},
	{`asm volatile("cp.async.cg.shared.global [%0], [%1], «%2»;" :: "r"(x), "l"(p), "n"(sizeof(float2)) : "memory");`, "operand-range", "not 8", ""},
	{`asm volatile("{ .reg .b64 t;"); asm volatile("mov.u32 «t», 1; }");`, "operand-type", "64", ""},

	{`asm("min.u32 %0, %1, «%3»;" : "=r"(r) : "r"(x), "r"(y));`, unknownOperand, "%0 to %2", `%1, %2;`},
	{`asm("add.u32 %0, %0, «%1»;" : "+r"(r));`, unknownOperand, "only operand", ""},
	{`asm("mov.u32 %0, 1; // not «%7»" : "=r"(r));`, unknownOperand, "", ""},
	{`asm("mov.u32 %0, «%[y]»;" : "=r"(r) : [x] "r"(x));`, unknownOperand, "name", `%0, %1;`},
	{`asm volatile("nanosleep.u32 «%0»;");`, unknownOperand, "no operands", ""},

	{`asm("mov.u32 %0, %1;" : "=r"(r) : «"i"»(4));`, host.BadConstraint, `no constraint "i"`, `"n"(4)`},
	{`asm("mov.u32 %0, %1;" : "=r"(r) : «"m"»(x));`, host.BadConstraint, "", ""},
	{`asm("mov.u32 %0, %1;" : "=r"(r) : «"rn"»(x));`, host.BadConstraint, "", ""},
	{`asm("add.u32 %0, %0, 1;" : "=r"(r) : «"0"»(x));`, host.BadConstraint, "", ""},
	{`asm("mov.u32 %0, 1;" : «"r"»(r));`, host.BadConstraint, `"=" or "+"`, `"=r"(r)`},
	{`asm("mov.u32 %0, 1;" : «"&=r"»(r));`, host.BadConstraint, "", ""},
	{`asm("mov.u32 %0, %1;" : "=r"(r) : «"+r"»(x));`, host.BadConstraint, "an input", ""},
	{`asm("add%1.f32 %0, %0, %0;" : "+f"(a) : «"C"»(".rn"));`, host.BadConstraint, "string literal", ""},
	{`asm volatile("membar.gl;" ::: «"cc"»);`, host.BadConstraint, "clobber", ""},
	{`asm volatile("membar.gl;" ::: «"memroy"»);`, host.BadConstraint, "clobber", `"memory"`},
	{`asm volatile("membar.gl;" :: «"memory"»);`, host.BadConstraint, "third colon", `:: : "memory"`},

	{`asm("add.u32 %0, «%1», 1;" : "=r"(r) : "l"(w));`, wrongConstraint, `%1, "l"(w), is a 64-bit register, but add.u32 needs a 32-bit register`, `"r"(w)`},
	{`asm("mul.wide.u32 «%0», %1, %1;" : "=&r"(r) : "r"(x));`, wrongConstraint, "", `"=&l"(r)`},
	{`asm("add.u32 %0, «%1», 1;" : "=r"(r) : "f"(a));`, wrongConstraint, "float", `"r"(a)`},
	{`asm("add.f32 %0, %0, «%1»;" : "+f"(a) : "h"(h));`, wrongConstraint, "", `"f"(h)`},
	{`asm("add.f32 %0, %0, «%1»;" : "+f"(a) : "n"(N));`, wrongConstraint, "an integer constant, but", `"f"(N)`},
	{`asm("ld.v2.u64 {«%0», %1}, [%2];" : "=r"(r), "=r"(s) : "l"(p) : "memory");`, wrongConstraint, "", `"=l"(r), "=l"(s)`},
	{`asm volatile("cp.async.wait_group «%0»;" :: "r"(N));`, wrongConstraint, "an integer constant here", `"n"(N)`},
	{`asm("lop3.b32 %0, %1, %1, %1, «%2»;" : "=r"(r) : "r"(x), "r"(0x96));`, wrongConstraint, "", `"n"(0x96)`},

	{`asm("mov.u32 %0, 1; // «%p1»" : "=r"(r));`, host.BadPercent, "modifier", `%%p1`},
	{`asm("mov.u32 %0, 1; // 5«%»" : "=r"(r));`, host.BadPercent, "end", `5%%"`},
	{`asm volatile("{ .reg .b32 t; mov.u32 t, «%%»laneid; }" ::: "memory");`, host.BadPercent, "without operands", `t, %laneid`},

	{`asm("add.u32 %0, «%%1», %%1;" : "=r"(r) : "r"(x));`, host.BadPercent, "one percent sign", `%0, %1, %1;`},

	// A literal "n" is pasted, and the opcode before a hole is still checked.
	{`asm("ld.global«.L2::%2B».u32 %0, [%1];" : "=r"(r) : "l"(p), "n"(32) : "memory");`, "bad-modifier", "", ""},
	{"#define ONE \"1\"\n" + `asm("add«.u23» %0, %0, " ONE ";" : "+r"(r));`, "bad-modifier", "", `add.u32`},
	{"#define NOT(t) asm(\"not.\" #t \" %0, %0;\" \\\n \"«ngg».s32 %0, %0;\" : \"+r\"(r))\nNOT(b32);", "unknown-opcode", "", ""},
	{"asm(\n#if A\n\"not.b32\"\n#else\n\"not«.b31»\"\n#endif\n\" %0, %0;\" : \"+r\"(r));", "bad-modifier", "", ""},
}

// correctCases compile, and draw nothing graver than a hint.
var correctCases = []testCase{
	{body: `asm("add.f32 %0, %1, %1;" : "=r"(r) : "r"(x));`},
	{body: `asm("mov.u32 %" "0, %01 ;" : "=" "r"(r) : "r"(x));`},
	{body: `asm("mov.u32 %0, 7 %% 4; // 50% of %laneid" : "=r"(r));`},
	{body: `asm volatile("{ .reg .b32 %t1; mov.u32 %t1, %laneid; } // %0 %%" ::: "memory");`},
	{body: `asm volatile("membar.gl;\0 not read");`},
	{body: `asm volatile("" ::: "memory"); asm("" : "+r"(r)); asm volatile("// mark %0" :: "r"(x));`},
	{body: `asm volatile("cp.async.ca.shared.global [%0], [%1], %2;" :: "r"(x), "l"(p), "n"(N) : "memory");`},
	{body: `asm volatile("cp.async.ca.shared.global [%0], [%1 + %2], 16, 48 / (%2 - 1) * 5;" :: "r"(x), "l"(p), "n"(N) : "memory");`},
	{body: `asm("ld.global.L2::%2B.u32 %0, [%1];" : "=r"(r) : "l"(p), "n"(128) : "memory");`},
	{body: `asm("ld.global.L2::%2B.u32 %0, [%1];" : "=r"(r) : "l"(p), "n"(N * 8) : "memory");`},
	{body: `asm("{ .reg .b32 t<%1>; mov.b32 t9, 1; mov.b32 %0, t9; }" : "=r"(r) : "n"(N));`},
	{body: `static constexpr char mode[] = ".rz"; asm("add%1.f32 %0, %0, %0;" : "+f"(a) : "C"(mode));`},
	{body: "#define OPEN \"{ .reg .b32 t; \"\n" + `asm(OPEN "mov.b32 t, %1;" "mov.b32 %0, t; }" : "=r"(r) : "r"(x));`},
	{body: "#define TAIL \", %2\"\n" + `asm("add.u32 %0, %1" TAIL "\n;" : "=r"(r) : "r"(x), "r"(y));`},
	{body: "#define INPUTS \"r\"(x), \"r\"(y)\n" + `asm("add.u32 %0, %1, %2;" : "=r"(r) : INPUTS);`},
	{body: `asm volatile("{ .reg .pred q; .reg .b32 t<2>;"); asm volatile("setp.eq.u32 q, %0, 0; mov.b32 t1, 2;" :: "r"(x));
		asm volatile("selp.u32 %0, t1, 0, q; }" : "=r"(r));`},
	{body: `asm volatile("bar.sync"); asm volatile("%0," :: "n"(1)); asm volatile("64;");`},
	{body: `asm volatile("{ .reg .pred q; setp.eq.u32 q, %0, 0; @q" :: "r"(x)); asm volatile("membar.gl; }");`},
	{body: `asm volatile("{ .reg .b64 t; mov.b64 t, {"); asm volatile("%0, %1" :: "r"(x), "r"(y)); asm volatile("}; }");`},
	{body: `asm volatile("{ bra done;"); r = 1; asm volatile("done: }");`},
	{body: "asm(\n#if A\n\"not.b32 %0, %1;\" : \"=r\"(r) : \"r\"(x)\n#else\n\"mov.b32 %0, 0;\" : \"=r\"(r)\n#endif\n);"},
	{body: "#define WIDE\n#define LONG\nasm(\"not\"\n#ifdef WIDE\n\".b64\"\n#else\n\".b32\"\n#endif\n\" %0, %0;\" :\n#ifdef LONG\n\"+l\"(w)\n#else\n\"+r\"(r)\n#endif\n);"},
	{body: "#if __CUDA_ARCH__ < 700\n" + `asm volatile("shfl.up.b32 %0, %1, 1, 0;" : "=r"(r) : "r"(x));` + "\n#endif"},
	{body: "#if 0\n" + `asm("bogus.u32;");` + "\n#endif"},
}

func TestErrors(t *testing.T) { runCases(t, diag.Error, errorCases) }

func TestCorrectCode(t *testing.T) { runCases(t, diag.Error, correctCases) }

func TestForeignAssemblyIsLeftAlone(t *testing.T) {
	for _, text := range []string{
		`void f() { asm volatile("rdtsc" : "=a"(lo), "=d"(hi)); asm("mov %1, %0" : "=r"(a) : "m"(b) : "cc"); }`,
		`void f() { asm volatile("lock; xaddl %0, %1" : "+r"(a), "+m"(b)); asm(".byte 0x0f, 0x31"); asm("ret"); }`,
		`void f() { asm("vadd.f32 %0, %1, %2" : "=w"(a) : "w"(b), "w"(c)); asm("add.w r0, r1"); asm("b.eq 1f"); }`,
		`void f() { asm("fence.tso"); asm("add.4s v0, v1, v2"); asm("cvt.s.w $f0, $f1"); asm("ld.d %0, %1" : "=r"(a) : "m"(b)); }`,
		`__device__ void f() { asm("v_add_f32 %0, %1, %2" : "=v"(a) : "v"(b), "v"(c)); asm("s_waitcnt lgkmcnt(0)"); asm("; note"); }`,
		`__device__ void f() { asm volatile("[]"); asm volatile("a marker"); asm volatile("{\"key\": 1}"); }`,
		`__device__ float g(float) __asm("llvm.nvvm.ex2.approx.f32"); __device__ void f() { register int i asm("add"); }`,
		"__host__ __device__ void f() {\n#ifndef __CUDA_ARCH__\nasm(\"mov %0, 1\" : \"=x\"(a));\n#endif\n}",
		`void f() { asm("fcvt.ps.f16 f1, f1\nfadd.ps f2, f2, f1\n" :: "r"(a) : "f1", "f2"); asm("fcvt.f32.f16 f1, f1"); asm("mov.m.x m0, zero, 0xff;"); }`,
		`void f() { asm("fcvt.bf16.s %0, %1;" : "=f"(a) : "f"(b)); asm("th.vfwcvt.f16 v0, v1;"); asm("sf.vc.x 1, 2, 3, %0" :: "r"(a)); asm("fence.i;"); }`,
		`void f() { asm("ee.vadds.s32 q0, q1, q2;"); asm("vmax.u32 q0, q1, q2;"); asm("vcvt.f32.s32 s0, s0;"); asm("ld.nram.gdram [%0], [%1], 64;" :: "r"(a), "r"(b)); }`,
		`void f() { asm("ld8.acq %0 = [%1];;" : "=r"(a) : "r"(b)); asm("i32.const 1\nlocal.set %0" : "=r"(a)); asm("ld.param a0, 4" ::: "a0"); asm("ret.n"); }`,
		`void f() { asm("li t0, 1\n csrw mxcr, t0\n cvt.f16 f0, f1\n flw.ps f1, 0(a0)"); }`,
		`asm(".global symbol\n.section .data");`,
	} {
		expect(t, text, Options{}, diag.Hint, testCase{body: text})
	}
}

func TestMisspeltPTXNeedsNoDeviceMark(t *testing.T) {
	for body, code := range map[string]diag.Code{
		`asm("«mvo».b32 %0, 1;" : "=r"(r));`:                          "unknown-opcode",
		`asm("ld«.globl».u32 %0, [%1];" : "=r"(r) : "l"(p));`:         "bad-modifier",
		`asm("wgmma.fence.sync«.alinged»;");`:                         "bad-modifier",
		`asm("mov.u32 %0, %1;" : "=r"(r) : «"m"»(x));`:                host.BadConstraint,
		`asm("«cvt.f16.f32» %0, %1;" : "=h"(h) : "f"(a) : "memory");`: "bad-modifier",
	} {
		expect(t, "void f() {"+body+"}", Options{}, diag.Error, testCase{body: body, code: code})
	}
}

func TestUnmarkedFunctionMayCloseItsBlock(t *testing.T) {
	const text = `inline void f() { asm("{ .reg .pred q;"); asm("@q bra end;"); asm("end: }"); }`
	expect(t, text, Options{}, diag.Warning, testCase{body: text})
}

func TestNamesFromElsewhere(t *testing.T) {
	runCases(t, diag.Warning, []testCase{
		{body: `asm volatile("ld.global.u32 %0, [counter]; mov.u64 %1, table;" : "=r"(r), "=l"(w) :: "memory");`},
		{body: `asm volatile("call (%0), helper, (%1);" : "=r"(r) : "r"(x));`},
		{`asm volatile("{ .reg .b32 remote; mov.b32 remote, 0; st.shared.u32 [«remot»], 1; }" ::: "memory");`, diag.UndeclaredName, "remote", "[remote]"},
		{`asm("add.u32 %0, «%%r1», %1;" : "=r"(r) : "r"(x));`, diag.UndeclaredName, "", ""},
		{`asm volatile("{ .reg .b32 acc_a; mov.b32 acc_a, 1; mov.b32 «acc_b», acc_a; }");`, diag.UndeclaredName, "", ""},
		{`asm volatile("@«ready» membar.gl;");`, diag.UndeclaredName, "another asm statement", ""},
	})
}

func TestTargets(t *testing.T) {
	const fence = `asm volatile("«wgmma.fence.sync.aligned»;");`
	const integerInFloat = `asm("add.u32 %0, «%1», 1;" : "=r"(r) : "f"(a));`
	for _, c := range []struct {
		target, version, body string
		code                  diag.Code
	}{
		{"", "", fence, ""},
		{"sm_90a", "", fence, ""},
		{"sm_80", "", fence, "needs-target"},
		{"", "7.8", fence, "needs-version"},
		{"sm_80", "", "#if __CUDA_ARCH__ >= 800\n" + fence + "\n#endif", "needs-target"},
		{"sm_80", "7.0", "#if __CUDA_ARCH__ >= 900\n" + fence + "\n#endif", ""},
		{"sm_90", "", "#ifdef __CUDA_ARCH_FEAT_SM90_ALL\n" + fence + "\n#endif", ""},
		{"sm_80", "", "#if HAS_WGMMA\n" + fence + "\n#endif", ""},
		{"sm_80", "", "NV_IF_TARGET(NV_PROVIDES_SM_90, (" + fence + "))", ""},
		{"sm_80", "", "asm volatile(\n#if __CUDA_ARCH__ >= 900\n\"fence.proxy.async;\"\n#else\n\"membar.gl;\"\n#endif\n);", ""},
		{"sm_80", "", "#if __CUDA_ARCH__ >= 900\n" + `asm volatile("fence.proxy«.asnc»;");` + "\n#endif", "bad-modifier"},
		{"sm_90", "", integerInFloat, wrongConstraint},
		{"sm_100", "", integerInFloat, ""},
		{"", "", "#if __CUDA_ARCH__ >= 1000\n" + integerInFloat + "\n#endif", ""},
	} {
		var options Options
		options.Target, _ = isa.ParseTarget(c.target)
		options.Version, _ = isa.ParseVersion(c.version)
		expect(t, inFunction(c.body), options, diag.Error, testCase{body: c.target + ": " + c.body, code: c.code})
	}
}

func TestCodeForClangIsSpared(t *testing.T) {
	body := "#if defined(__clang__) && defined(__CUDA__)\n" + `asm("add.u32 %[d], %[d], %1;" : [d] "+r"(r) : "i"(1) : "cc");` + "\n#endif"
	runCases(t, diag.Error, []testCase{{body: body}})
}

func TestAFormFeedAfterAMistakeIsNoGuard(t *testing.T) {
	text := inFunction(`asm volatile("add.u32 (;\f"); asm volatile("membar.gl;");`)
	if findings := checkCPP(text, Options{}).all(); len(findings) == 0 || findings[0].Code != "syntax-error" {
		t.Errorf("got %q", render(text, findings))
	}
}
