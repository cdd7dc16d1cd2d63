package check_test

import (
	"strings"
	"testing"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
)

// certainlyFixed applies the first certain fix of a text, if it has one.
func certainlyFixed(t *testing.T, text string) string {
	t.Helper()
	findings := findingsIn(text)
	if findings == nil {
		t.Errorf("no finding in %s", text)
	}
	for _, finding := range findings {
		for _, fix := range finding.Fixes {
			if fix.Certain {
				return diag.Apply(text, fix.Edits)
			}
		}
	}
	return text
}

func TestGuessesAreNotCertain(t *testing.T) {
	for _, statement := range []string{
		"nand.b32 %r1, %r2, %r3;",
		"addcc.u32 %r1, %r2, %r3;",
		"ld.global.ncc.u32 %r1, [%rd1];",
		"rcp.approx.f64 %rd1, %rd2;",
		"ld.global.f16 %rd1, [%rd2];",
		"st.global.f16 [%rd2], 1;",
		"st.global.v2.f16 [%rd2], {%f1, %f2};",
		"bra LOOPS;",
		".reg .b32 x2; add.u32x2 %r1, %r2, %r3;",
		".reg .b32 t; rett;",
		"st.global.u64 %rd1, [%rd2];",
		"ld.u64 %rd1, %rd2;",
		"add.s32 %r1, %r2 -1;",
		"ld.global.u32 %r1, [%rd1-%rd2];",
		".global .u64 distance = total - total;",
		".global .bf16 one = 1;",
		"add.u32 %r1, %r2\n%r3;",
		"take this out\nret;",
		"ret; } .entry j(.reg .u32 n) {",

		"mov.u32 %r20, 1;",
		"mov.u32 %r1, %r8;",
		"mov.u32 %r8, 1; mov.u32 %r1, %r700;",
		"mov.u32 %r2000000000, %r2000000000;",
		".reg .f32 %r9; mov.u32 %r10, 1; mov.u32 %r1, %r10;",
		"{ .reg .b32 %r<2>; mov.u32 %r8, %r3; mov.u32 %r1, %r8; }",
	} {
		text := kernelWith("8.6 sm_90a", statement)
		if fixed := certainlyFixed(t, text); fixed != text {
			t.Errorf("%s became\n%s", statement, fixed)
		}
	}
}

func TestCertainFixes(t *testing.T) {
	for statement, want := range map[string]string{
		"ld.global.u32 %r1, [%rd1-4];":      "ld.global.u32 %r1, [%rd1+-4];",
		".global .u64 before = total - 4;":  ".global .u64 before = total +- 4;",
		"ld.u32 %r1, total;":                "ld.u32 %r1, [total];",
		"redux.add.u32 %r1, %r2, -1;":       "redux.sync.add.u32 %r1, %r2, -1;",
		"mov.u32 %r1, 1\nmov.u32 %r2, %r1;": "mov.u32 %r1, 1;\nmov.u32 %r2, %r1;",
		".reg .bf16 h;":                     ".reg .b16 h;",
	} {
		if got := certainlyFixed(t, kernelWith("8.6 sm_90a", statement)); got != kernelWith("8.6 sm_90a", want) {
			t.Errorf("%s became\n%s", statement, got)
		}
	}
}

func TestRangeGrowsInOneStep(t *testing.T) {
	filler := strings.Repeat("add.u32 %r8, %r8, 1;\n", 1000)
	for statement, want := range map[string]string{
		"mov.u32 %r8, 1; mov.u32 %r9, 1; mov.u32 %r10, 1;":                   "%r<11>",
		"mov.u32 %r8, 1;" + filler + "mov.u32 %r50, 1; st.u32 [%rd1], %r50;": "%r<51>",
	} {
		text := kernelWith("8.6 sm_90a", statement)
		if got := certainlyFixed(t, text); got != strings.Replace(text, "%r<8>", want, 1) {
			t.Errorf("want %s, got\n%.400s", want, got)
		}
	}
}
