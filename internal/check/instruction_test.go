package check_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/check"
	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// Verdicts are held by internal/oracle. These tests hold places, words and fixes.

// kernelWith puts a statement in a kernel. The platform reads "8.6 sm_90a".
func kernelWith(platform, statement string) string {
	version, target, _ := strings.Cut(platform, " ")
	return ".version " + version + "\n.target " + target + `
.address_size 64
.global .u32 total;
.shared .align 16 .b8 tile[64];
.entry k() {
.reg .pred %p<4>; .reg .b16 %rs<4>; .reg .b32 %r<8>; .reg .f32 %f<4>; .reg .b64 %rd<4>; .reg .v2 .b32 %v;
LOOP:
` + statement + "\nret;\n}\n"
}

func findingsIn(text string) []diag.Finding {
	findings, _ := check.Run(index.Build(syntax.Parse(text)), check.Options{}).Findings(check.Query{})
	return findings
}

// An instructionCase marks the place of its finding with « and ».
type instructionCase struct {
	statement, message string
	fixes              []string // titles; a leading ! marks a certain one
}

func (tc instructionCase) run(t *testing.T, platform string) {
	t.Helper()
	marked := kernelWith(platform, tc.statement)
	text := strings.NewReplacer("«", "", "»", "").Replace(marked)
	findings := findingsIn(text)
	if len(findings) != 1 {
		t.Errorf("%s: want one finding, got %v", tc.statement, findings)
		return
	}
	f := findings[0]
	if got := text[:f.Span.Start] + "«" + text[f.Span.Start:f.Span.End] + "»" + text[f.Span.End:]; got != marked {
		t.Errorf("%s: underlined %q", tc.statement, text[f.Span.Start:f.Span.End])
	}
	if f.Message != tc.message {
		t.Errorf("%s:\n got %s\nwant %s", tc.statement, f.Message, tc.message)
	}
	var titles []string
	for _, fix := range f.Fixes {
		if fix.Certain {
			fix.Title = "!" + fix.Title
		}
		titles = append(titles, fix.Title)
		if left := findingsIn(diag.Apply(text, fix.Edits)); left != nil {
			t.Errorf("%s: %q leaves %s", tc.statement, fix.Title, left[0].Message)
		}
	}
	if !slices.Equal(titles, tc.fixes) {
		t.Errorf("%s: fixes are %q, want %q", tc.statement, titles, tc.fixes)
	}
}

func changes(spellings ...string) []string {
	for i, spelling := range spellings {
		if rest, certain := strings.CutPrefix(spelling, "!"); certain {
			spellings[i] = "!Change to " + rest
		} else {
			spellings[i] = "Change to " + spelling
		}
	}
	return spellings
}

func TestOpcodeMistakes(t *testing.T) {
	for _, tc := range []instructionCase{
		{"«mvo».u32 %r1, 1;", "mvo is not an instruction; did you mean mov?", changes("mov.u32")},
		{"«ADD».s32 %r1, %r1, 1;", "ADD is not an instruction; did you mean add?", changes("!add.s32")},
		{"«store».global.u32 [%rd1], 1;", "store is not an instruction; did you mean st?", changes("st.global.u32")},
		{"«frobnicate» %r1;", "frobnicate is not an instruction", nil},
		{"ld«.golbal».u32 %r1, [%rd1];", "ld has no modifier .golbal; did you mean .global?", changes("ld.global.u32", "ld.u32")},
		{"ld«.globalu32» %r1, [%rd1];", "a dot is missing between global and u32", changes("!ld.global.u32")},
		{"bra.uni«LOOP»;", "a space is missing between bra.uni and its operand LOOP", []string{"!Insert a space"}},
		{"«mul.s32» %r1, %r2, 3;", "mul.s32 needs .lo, .hi or .wide", changes("mul.lo.s32", "mul.hi.s32")},
		{"«mul.s32» %rd1, %r2, 3;", "mul.s32 needs .lo, .hi or .wide", changes("mul.wide.s32")},
		{"mul.s32«.lo» %r1, %r2, 3;", ".lo must come directly after mul", changes("!mul.lo.s32")},
		{
			"«cvt.f32.s32» %f1, %r1;", "cvt.f32.s32 needs a rounding mode: .rn, .rz, .rm or .rp",
			changes("cvt.rn.f32.s32", "cvt.rz.f32.s32", "cvt.rm.f32.s32", "cvt.rp.f32.s32"),
		},
		{
			"cvt«.rn».s32.f32 %r1, %f1;", "cvt.s32.f32 does not take .rn; expected .rni, .rzi, .rmi or .rpi",
			changes("cvt.rni.s32.f32", "cvt.rzi.s32.f32", "cvt.rmi.s32.f32", "cvt.rpi.s32.f32"),
		},
		{"cvt«.sat».s32.s16 %r1, %rs1;", ".sat is not allowed here, since .s32 holds every .s16 value", changes("cvt.s32.s16")},
		{"«sin.f32» %f1, %f2;", "sin.f32 needs .approx", changes("sin.approx.f32")},
		{"add.rn«.rn».f32 %f1, %f2, %f3;", ".rn is written twice", changes("!add.rn.f32")},
		{"add /* x */ «.sat» .u64 %rd1, %rd2, 1;", "add.u64 does not take .sat", changes("add.u64")},
		{"ld«.v2».global.u32 %v, [%rd1];", ".v2 belongs directly before the type", changes("ld.global.v2.u32")},
		{"xor«.u32» %r1, %r2, 1;", "xor does not take .u32; expected .pred, .b16, .b32 or .b64", changes("xor.b32")},
		{
			"add«.i32» %r1, %r2, 1;", "add does not take .i32: integer types in PTX say whether they are signed; use .s32 or .u32",
			changes("add.s32", "add.u32"),
		},
		{"ld.global«.f16» %rs1, [%rd1];", "ld does not take .f16: it treats such values as plain bits; use .b16", changes("!ld.global.b16")},
	} {
		tc.run(t, "8.6 sm_90a")
	}
}

func TestOperandMistakes(t *testing.T) {
	for _, tc := range []instructionCase{
		{"add.s32 «%rd1», %rd2, 1;", "%rd1 is 64 bits wide, but add.s32 writes 32", changes("add.s64")},
		{"add.s32 %r1, «%rd2», 1;", "%rd2 is 64 bits wide, but add.s32 reads 32", nil},
		{"add.s32 «%f1», %f2, %f3;", "%f1 is .f32, but add.s32 writes .s32", changes("add.f32")},
		{"ld.global.u64 «%r1», [%rd1];", "%r1 is 32 bits wide, but ld.global.u64 writes at least 64", changes("ld.global.u32")},
		{"add.f32 %f1, %f2, «1»;", "1 is an integer, but add.f32 reads .f32", changes("1.0")},
		{"mov.f32 %f1, «0x3f800000»;", "0x3f800000 is an integer, but mov.f32 reads .f32", changes("0f3F800000", "mov.b32")},
		{"add.f16 %rs1, %rs2, «1.0»;", "PTX has no .f16 constants; put the bits in a register with mov.b16 first", nil},
		{"add.f32 %f1, «%f2+1», %f3;", "ptxas crashes on a float register with an offset; use add first", nil},
		{"add.u32 «1», %r2, %r3;", "operand d of add.u32 must be a register, but 1 is a constant", nil},
		{"add.u32 %r1, «%tid.x», 1;", "add.u32 cannot read the special register %tid.x; copy it to a register with an integer mov first", []string{"Copy to a register first"}},
		{"add.u32 %r1, «total», 1;", "operand a of add.u32 must be a register or a constant, but total is a variable in .global", nil},
		{"add.s32 %r1, «-%r2», 1;", "add.s32 cannot negate an operand; use neg first", nil},
		{"mov.u32 %r1, %tid«.q»;", "the components of %tid are .x, .y, .z and .w, or .r, .g, .b and .a", nil},
		{"add.u32 «%r1, %r2»;", "add.u32 takes 3 operands, not 2: d, a, b", nil},
		{"not.b32 %r1, %r2, «%r3, 1»;", "not.b32 takes 2 operands, not 4: d, a", nil},
		{"ld.global.u32 %r1, «%rd1»;", "operand a of ld.global.u32 must be an address in brackets, but %rd1 is a .b64 register", []string{"!Add brackets"}},
		{"ld.global.u32 %r1, [«tile»];", "tile is in .shared, but operand a of ld.global.u32 is in .global", changes("ld.shared.u32")},
		{"ld.global.u32 %r1, [«%f1»];", "an address needs an integer register or a variable, but %f1 is a .f32 register", nil},
		{"ld.global.v4.u32 «{%r1, %r2}», [%rd1];", "this vector has 2 elements, but operand d of ld.global.v4.u32 has 4", changes("ld.global.v2.u32")},
		{"ld.global.v2.u32 {%r1, «%rd2»}, [%rd1];", "%rd2 is a .b64 register, which cannot share a vector with .b32", nil},
		{"bfe.u32 %r1, %r2, «256», 1;", "operand start of bfe.u32 must be 0 to 255, not 256", nil},
		{"brx.idx %r1, «later»; later: .branchtargets LOOP;", "the .branchtargets list later must come before its use", nil},
		{"mov.u32 %r1, «total»;", "the address of total has 64 bits, but this moves 32", nil},
		{"setp.eq.u32 «done», %r1, 0;", "done is not declared", []string{"Declare .reg .pred done;"}},
	} {
		tc.run(t, "8.6 sm_90a")
	}
}

func TestGates(t *testing.T) {
	for platform, tc := range map[string]instructionCase{
		"8.6 sm_90": {
			"«wgmma.fence.sync.aligned»;", "wgmma.fence.sync.aligned needs sm_90a; this module targets sm_90",
			[]string{"Change .target to sm_90a"},
		},
		"8.6 sm_100a": {
			"«wgmma.fence.sync.aligned»;", "wgmma.fence.sync.aligned is not available on sm_100a, which this module targets; it needs sm_90a",
			[]string{"Change .target to sm_90a"},
		},
		"6.3 sm_75": {
			"«add.bf16» %rs1, %rs2, %rs3;", "add.bf16 needs sm_90 or later, and PTX 7.8; this module targets sm_75",
			[]string{"Change .target to sm_90 and .version to 7.8"},
		},
		"8.7 sm_120a": {
			"«tcgen05.fence::before_thread_sync»;",
			"tcgen05.fence::before_thread_sync is not available on sm_120a, which this module targets; it needs sm_100a/f, sm_103a/f, sm_107a/f or sm_110a/f",
			[]string{"Change .target to sm_110f and .version to 9.0"},
		},
		"7.1 sm_86": {
			"min«.xorsign».abs.f32 %f1, %f2, %f3;", "min with .xorsign needs PTX 7.2 (CUDA 11.2); this module is PTX 7.1",
			[]string{"Raise .version to 7.2"},
		},
		"7.8 sm_89": {
			"«cvt.rn.f16x2.e4m3x2» %r1, %rs1;", "cvt.rn.f16x2.e4m3x2 needs PTX 8.1 (CUDA 12.1); this module is PTX 7.8",
			[]string{"Raise .version to 8.1"},
		},
		"7.8 sm_80": {
			"mov.u32 %r1, «%clusterid».x;", "%clusterid needs sm_90 or later; this module targets sm_80",
			[]string{"Change .target to sm_90"},
		},
		"7.0 sm_70": {
			"«shfl.down.b32» %r1, %r2, 1, 31;", "from PTX 6.4 on, sm_70 and later need .sync and a member mask",
			[]string{"Change to shfl.sync.down.b32 for the whole warp"},
		},
	} {
		tc.run(t, platform)
	}
}

// No ptxas at hand knows these; they follow the manual.
func TestFormsAfterPTX92(t *testing.T) {
	for _, statement := range []string{
		"clmad.lo.u64 %rd1, %rd1, %rd2, %rd3;",
		"set.ge.s16x2 %r1, %r2, %r3;",
		"mul.ftz.rz.f16x2.f32x2.f32x2 %r1, %rd1, %rd2;",
		"cvt.rn.bf16.f32.pzo %rs1, %f1;",
		"cvt.rz.satfinite.e2m3x2.f32 %rs1, %f1, %f2;",
	} {
		if findings := findingsIn(kernelWith("9.4 sm_107f", statement)); findings != nil {
			t.Errorf("%s: %s", statement, findings[0].Message)
		}
		if findingsIn(kernelWith("9.2 sm_103f", statement)) == nil {
			t.Errorf("%s passes before its time", statement)
		}
	}
}

// A range is remembered from one statement to the next, which must not outlast its scope.
func TestInnerDeclarationHidesMemberOfRange(t *testing.T) {
	instructionCase{
		"add.u32 %r1, %r1, 1; { .reg .b64 %r2; add.u32 %r1, %r1, «%r2»; } add.u32 %r1, %r2, 1;",
		"%r2 is 64 bits wide, but add.u32 reads 32", nil,
	}.run(t, "8.6 sm_90a")
}

func TestCorrectInstructionsAllocateNothing(t *testing.T) {
	const statements = `ld.global.v2.f32 {%f1, %f2}, [%rd1+8];
@%p1 fma.rn.f32 %f1, %f2, 0f3F800000, %f3;
mov.u32 %r1, %tid.x; mov.u64 %rd1, total; setp.lt.s32 %p1, %r1, -1; st.shared.u32 [tile+4], %r1; bra LOOP;
`
	allocations := func(copies int) float64 {
		ix := index.Build(syntax.Parse(kernelWith("8.6 sm_90a", strings.Repeat(statements, copies))))
		if ix.File().NumChunks() != 1 {
			t.Fatal("the text must fit in one chunk, since each has its own cost")
		}
		return testing.AllocsPerRun(10, func() { check.Run(ix, check.Options{}) })
	}
	if few, many := allocations(1), allocations(8); many > few {
		t.Errorf("one copy costs %v allocations, but eight cost %v", few, many)
	}
}
