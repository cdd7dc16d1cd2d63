package inline

import (
	"slices"
	"strings"
	"testing"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
)

func TestWhichFixesAreCertain(t *testing.T) {
	for body, want := range map[string]bool{
		// These keep the meaning, or have no other repair.
		`asm("mov.u32 %0, %laneid;" : "=r"(r));`:                                                      true,
		`asm("{ .reg .b32 %t1; mov.b32 %t1, 1; mov.b32 %0, %t1; }" : "=r"(r));`:                       true,
		`asm("not.b32 %0, %%1;" : "=r"(r) : "r"(x));`:                                                 true,
		`asm("shl.b32 %0, %0, %1;" : "+r"(r) : "i"(3));`:                                              true,
		`asm("mov.u32 %0, %%clock;" : "=r"(r));`:                                                      true,
		`asm("add.u32 %0, %0, 1; xor.b32 %0, %0, %1;" : "+r"(r) : "r"(x));`:                           true,
		`asm("{ .reg .pred q; setp.eq.u32 q, %1, 0; @q mov.u32 %0, 1; }" : "=r"(r) : "r"(x));`:        true,
		`asm volatile("{ .reg .pred q; mbarrier.try_wait.parity.shared.b64 q, [%0], 0;}" :: "r"(x));`: true,

		`asm("not.b32 %0, %r1;" : "=r"(r) : "r"(x));`:                                         false,
		`asm("not.b32 %0, %%7;" : "=r"(r));`:                                                  false,
		`asm("mov.u32 %0, %%laneid;");`:                                                       false,
		`asm("mov.u32 %0, %" : "=r"(r));`:                                                     false,
		`asm("shl.b32 %0, %0, %1;" : "+r"(r) : "i"(x));`:                                      false,
		`asm("add.u32 %0, %0, %1;" : "=r"(r) : "r"(x));`:                                      false,
		`asm(".reg .b32 t; not.b32 t, %0; not.b32 %0, t;" : "+r"(r));`:                        false,
		`asm("{ .reg .b32 total; mov.u32 total, 1; neg.s32 %0, totl; }" : "=r"(r));`:          false,
		"asm(\"mov.u32 %0, \"\n#if A\n\"%laneid\"\n#else\n\"1\"\n#endif\n\";\" : \"=r\"(r));": false,
	} {
		findings := checkCPP(inFunction(body), Options{}).all()
		isCertain := func(f diag.Finding) bool {
			return slices.ContainsFunc(f.Fixes, func(fix diag.Fix) bool { return fix.Certain })
		}
		if got := slices.ContainsFunc(findings, isCertain); got != want || len(findings) == 0 {
			t.Errorf("%s\nhas %d findings, and a certain fix: %t", body, len(findings), got)
		}
	}
}

func TestNoBracesRoundANameThatOthersNeed(t *testing.T) {
	for _, text := range []string{
		`__device__ void declare() { asm volatile(".reg .b32 acc;"); }`,
		"#define SET(name) asm(\"not.pred \" #name \", \" #name \";\")\n" + `__device__ void f() { asm(".reg .pred q; setp.eq.u32 q, 1, 1;"); SET(q); }`,
	} {
		if findings := checkCPP(text, Options{}).all(); len(findings) != 1 || len(findings[0].Fixes) > 0 {
			t.Errorf("%s\nwant one finding with no fix, got %+v", text, findings)
		}
	}
}

func TestUnusedOperandIsGuessedOnlyWhereOneAnswerFits(t *testing.T) {
	for template, want := range map[string]string{
		"mad.lo.u32 %0, %1, %1, %3;":                                          "is one %1 meant to be %2",
		"mad.lo.u32 %0, %1, %3, %3;":                                          "is one %3 meant to be %2",
		"{ .reg .b32 t; add.u32 t, %1, %1; mad.lo.u32 %0, t, %1, %3; }":       "",
		"{ .reg .b32 t; mad.lo.u32 t, %3, 2, %1; mad.lo.u32 %0, t, %1, 2; }":  "",
		"{ .reg .b32 t; mad.lo.u32 t, %1, %1, 2; mad.lo.u32 %0, t, %3, %3; }": "",
	} {
		findings := checkCPP(inFunction(`asm("`+template+`" : "=r"(r) : "r"(x), "r"(y), "r"(s));`), Options{}).all()
		if len(findings) != 1 || !strings.Contains(findings[0].Message, want) || (len(findings[0].Fixes) > 0) != (want != "") {
			t.Errorf("%s\ngot %+v", template, findings)
		}
	}
}
