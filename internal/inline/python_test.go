package inline

import (
	"strings"
	"testing"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/inline/host"
	"github.com/ptx-lsp/ptx-lsp/internal/inline/python"
)

// mlir calls with a result and arguments that do not show their number.
func mlir(template, constraints string) string {
	return "llvm.inline_asm(res, args, " + template + ", " + constraints + ", has_side_effects=True)\n"
}

func lines(all ...string) string { return strings.Join(all, "\n") }

const badModifier diag.Code = "bad-modifier"

const moduleHead = ".version 8.0\n.target sm_80\n.address_size 64\n"

var pythonErrors = []testCase{
	// Strings and formatting
	{mlir(`"\t\x61dd«.u33» $0, $1, 1;"`, `"=r,r"`), badModifier, "", ""},
	{mlir(`r'ld«.gobal».u32 $0, [$1];'`, `"=r,l"`), badModifier, "", "ld.global.u32"},
	{mlir("'add.u32 $0, '  # why\n'''$1, \\\n«$2»;'''", `"=r,r"`), unknownOperand, "$0 to $1", ""},
	{mlir(`f"{{ shl.b32 $0, $1, {d["}"]:#x}; neg«.s33» $0, $0; }}"`, `"=r,r"`), badModifier, "", ""},
	{mlir(`"shl.b32 $0, $1, %d; mov.u32 $0, «%%%%clock»;" % n`, `"=r,r"`), host.BadPercent, "one", ""},
	{mlir(`"mov.u32 $0, «%%laneid»;"`, `"=r"`), host.BadPercent, "one", " %laneid"},
	{mlir(`"not.b32 $0, «%1»;"`, `"=r,r"`), host.BadPercent, "write $1", "$0, $1;"},
	{mlir(`"{ «$top»: not.b32 $0, $1; }"`, `"=r,r"`), host.BadTemplate, "$$", "$$top"},
	{mlir(`"not.b32 $0, $1; // «${7}»"`, `"=r,r"`), unknownOperand, "", ""},
	{`ir.InlineAsm(t, "not.b32 $0, $1;\\0Aneg«.s33» $0, $0;", "=r,r")`, badModifier, "", ""},

	// Constraints
	{mlir(`"add.u32 $0, «$1», 1;"`, `"=r,l"`), wrongConstraint, `$1, "l", is a 64-bit register`, `"=r,r"`},
	{mlir(`"@«$1» exit; mov.u32 $0, 1;"`, `"=r, r"`), wrongConstraint, "a predicate", `"=r, b"`},
	{mlir(`"add.u64 «$0», $0, 1;"`, `"=r,0"`), wrongConstraint, "here: l", ""},
	{mlir(`"not.b32 $1, $0;"`, `"r,«=r»"`), host.BadConstraint, "out of order", ""},
	{mlir(`"not.b32 $0, $1;"`, `"=r,r«,»"`), host.BadConstraint, "comma", ""},
	{mlir(`"mov.b64 {$0, $1}, $2;"`, `"=r, «=r»,l"`), host.BadConstraint, "space", `"=r,=r,l"`},
	{mlir(`"not.b32 $0, $0;"`, `"=r,0,«0»"`), host.BadConstraint, "no free output", ""},
	{mlir(`"not.b32 $0, $1;"`, `"=r,«w»"`), host.BadConstraint, "no constraint", ""},
	{`llvm.inline_asm(«None», [x], "not.b32 $0, $1;", "=r,r")`, "asm-operand-count", "0 results", ""},
	{`tl.inline_asm_elementwise("not.b32 $0, $1;", "=r,r", «[x, y]», t, True, n)`, "asm-operand-count", "2 arguments", ""},
	{`tl.inline_asm_elementwise("not.b32 $0, $1;", "=r,r", [x], «(tl.int32, tl.int8)», True, 1)`, "asm-operand-count", "2 registers", ""},

	// Calls
	{`tl.inline_asm_elementwise("«mov» $0, $1;", "=r,r", [x], t, True, 1)`, badModifier, "", ""},
	{lines(`from triton.language import (abs, inline_asm_elementwise as ptx)`, `ptx("neg«.s33» $0, $1;", "=r,r", a, t, True, 1)`), badModifier, "", ""},
	{lines(`run = llvm.inline_asm`, `def f(): run(r, a, constraints="=r,r", asm_string="neg«.s33» $0, $1;")`), badModifier, "", ""},
	{`gl.inline_asm("add.u32 $0, «$1», 1;", ("=r", "l"), [x], [t], False)`, wrongConstraint, "", `("=r", "r")`},
	{`inline_ptx("add.u32 {$w0}, {$r0}, «{$r1}»;", write_only_types=[Int32], read_only_args=[a])`, unknownOperand, "", ""},
	{`nvvm.inline_ptx([t], [a], [], "neg«.s33» {$w0}, {$r0};")`, badModifier, "", ""},
	{lines(`broken = f(1,`, `def g():`, `  `+mlir(`"neg«.s33» $0, $1;"`, `"=r,r"`)), badModifier, "", ""},

	// Names
	{lines(`def f():`, `  `+mlir("T", "C"), `T: tl.constexpr = dedent("add.u32 $0, «$1», 1;")`, `C = "=r,l"`), wrongConstraint, "", `C = "=r,r"`},
	{lines(`t = "neg.s32 $0, $1;"`, mlir("t", `"=r,r"`), `t = "neg.s32 $0, «$1»;"`, mlir("t", `"=r"`)), unknownOperand, "", ""},
	{lines(`t = "not.b32 $0, $1;"`, `if a:`, `  t += more`, `t += "; neg«.s33» $0, $0;"`, mlir("t", `"=r,r"`)), badModifier, "", ""},
	{mlir(`"neg.s32 $0, $1;" if a else "abs«.s33» $0, $1;"`, `"=r,r"`), badModifier, "", ""},
	{lines(`if a:`, `  t = "clz.b32 $0, $1;"`, `  c = "=r,r"`, `else:`, `  t = "clz.b64 «$0», $1;"`, `  c = "=l,l"`, mlir("t", "c")), wrongConstraint, "", `c = "=r,l"`},
	{mlir(`"neg«.s33» $0, $1;"`, `",".join(letters)`), badModifier, "", ""},

	// C++ and modules
	{`k = "void f() { asm(\"ld«.gobal».u32 %0, [%1];\" : \"=r\"(r) : \"l\"(p) : \"memory\"); }"`, badModifier, "", "ld.global"},
	{`k = "void f() { asm(\"add.u32 %0, «%1», 1;\" : \"=r\"(r) : \"l\"(w)); }"`, wrongConstraint, "", `: \"r\"(w)`},
	{`k = f'void {name}() {{ asm("neg«.s33» %0, %0;" : "+r"(r)); }}'`, badModifier, "", ""},
	{`m = f"""` + moduleHead + `.entry {name}() {{ exit; bar«.synk» 0; }}"""`, badModifier, "", "bar.sync"},
}

var pythonWarnings = []testCase{
	{`llvm.inline_asm(t, [], "mov.u32 $0, «%clock»;", "=r",)`, notVolatile, "", `"=r", has_side_effects=True,)`},
	{`llvm.inline_asm(None, [], "«fence.sc.gpu»;", "", has_side_effects=False)`, notVolatile, "", "has_side_effects=True"},
	{`tl.inline_asm_elementwise("«st.u32» [$1], 0;", "=r,l", [p], tl.int32, True, 1)`, notVolatile, "is_pure", "False"},
	{mlir(`"add.u32 $0, «$0», $1;"`, `"=r,r"`), unsetOutput, "tied", ""},
	{mlir(`"not.b32 «$1», $1; mov.b32 $0, $1;"`, `"=r,r"`), writtenInput, "", ""},
	{mlir(`"not.b32 $0, $1;"`, `"=r,r,«f»"`), unusedOperand, "", ""},
	{mlir(`"not.b32 «$0», $1; add.u32 $0, $0, $1;"`, `"=r,r"`), earlyClobber, "", `"=&r,r"`},
	{mlir(`".reg .b32 «t»; not.b32 t, $1; neg.s32 $0, t;"`, `"=r,r"`), unscopedName, "", `"{ .reg`},
	{mlir(`f".reg .b32 «t»; not.b32 t, $1; neg.s32 $0, t;"`, `"=r,r"`), unscopedName, "", `t; }}"`},
}

var pythonCorrect = []testCase{
	{body: `tl.inline_asm_elementwise("shfl.sync.bfly.b32 $0, $1, 1, 31, -1;", "=r,r", [x], x.dtype, True, 1)`},
	{body: `tl.inline_asm_elementwise("mov.u32 $0, %smid;", "=r", [], tl.int32, True, 1)`},
	{body: `tl.inline_asm_elementwise("prmt.b32 $0, $2, 0, 64; prmt.b32 $1, $2, 0, 98;", "=r,=r,r", [x], tl.bfloat16, True, 4)`},
	{body: `llvm.inline_asm(None, [p], "st.u32 [$0], 0;", "l", **options)`},
	{body: `llvm.inline_asm(t, [*a], "mad.lo.u32 $0, $1, $2, $3;", "=r,r,r,r")`},
	{body: mlir(`"cp.async.wait_group $0; ld.u32 $1, [$2 + $3]; @$4 exit;"`, "letters")},
	{body: mlir(`"add.u32 $0, $0, $1;"`, `"=r,r," + tie`)},
	{body: mlir(`f"add.u32 $0, ${i}, $1{j}; neg.s32 $0, ${{{k}}}; exit;"`, `"=r,r"`)},
	{body: mlir(`"neg.TYPE $0, $1; not.b32 $0, $0;".replace("TYPE", t)`, `"=r,r"`)},
	{body: mlir(`Template("neg.$t $$0, $$1; not.b32 $$0, $$0;").substitute(t=t)`, `"=r,r"`)},
	{body: mlir(`"v_rcp_f32 $0, $1" if hip else "rcp.rn.f32 $0, $1;"`, `"=f,f"`)},
	{body: lines(`if a:`, `  t = "not.b32 $0, $1;"`, `else:`, `  t = "add.u64 $0, $1, $2;"`, `if a:`, `  `+mlir("t", `"=r,r"`), `else:`, `  `+mlir("t", `"=l,l,l"`))},
	{body: lines(`t = "not.b32 $0, $1;"`, `c = "=r,r"`, `if a:`, `  t = "not.b64 $0, $1;"`, `  c = "=l,l"`, mlir("t", "c"))},
	{body: lines(`t = "not.b32 $0, $1;"`, `if a:`, `  t += "add.u32 $0, $0, $2;"`, mlir("t", `"=&r,r,r"`))},
	{body: `inline_ptx("cp.async.wait_group {$r0}; mov.b64 {{$w0}, {$rw1}}, {$r1};", read_only_args=a, **rest)`},
	{body: lines(`k = 'void f() { asm("neg.TYPE %0, %0; not.b32 %0, %0;" : "+r"(r)); }'`, `def g(): return k.replace("TYPE", t)`)},
	{body: `k = 'void f() { asm("vote.any.pred %0, %0;" : "+$letter"(r)); }'`},
	{body: `m = """` + moduleHead + `.entry k() { $L: bra $L; }"""`},
}

func TestPythonErrors(t *testing.T)   { runHostCases(t, python.Scan, diag.Error, pythonErrors) }
func TestPythonWarnings(t *testing.T) { runHostCases(t, python.Scan, diag.Warning, pythonWarnings) }
func TestCorrectPython(t *testing.T)  { runHostCases(t, python.Scan, diag.Error, pythonCorrect) }

func TestPythonThatIsLeftAlone(t *testing.T) {
	const wrong = `"neg.s33 $0, $1;"`
	requireLeftAlone(t, python.Scan,
		"# "+mlir(wrong, `"=r,r"`),
		"def f():\n  '''"+mlir(wrong, `"=r,r"`)+`asm("neg.s33 %0, %0;" : "+r"(r));'''`,
		mlir(`"v_rcp_f32 $0, $9"`, `"=v,v"`),
		`tl.inline_asm_elementwise("ADD.s64 $0, $1, $2", "=l,l,l", [a, b], t, True, 1)`,
		`builder.asm(t, "addl $$4, $0", "={eax},0,~{flags}", [], False)`,
		`"x".join(`+wrong+`) + inline_asm`,
	)
	for _, rebinding := range []string{
		"def f(t):\n  ", "def f(*, t=1): ", "for i, t in pairs:\n  ", "with a as t:\n  ", "t, u = a\n", "u = t = a\n", "t *= 2\n",
		"if (t := a): ", "f = lambda t: ", "from a import t\n", "def g():\n  global t\n  t = a\n", "if a: t = b\n", "if a:\n  t = mend(t)\n",
	} {
		requireLeftAlone(t, python.Scan, "t = "+wrong+"\n"+rebinding+mlir("t", `"=r,r"`))
	}
	requireLeftAlone(t, python.Scan, "class C:\n  t = "+wrong+"\n  def f(self):\n    "+mlir("t", `"=r,r"`))
}

func TestNamesCannotMultiplyTheWork(t *testing.T) {
	text := `T = "` + strings.Repeat("exit;", 2000) + "\"\n" + strings.Repeat(mlir("T", `""`), 2000)
	total := 0
	for _, site := range python.Scan(text, nil, 0).Sites {
		total += site.Read()[0].Template.Len()
	}
	if total < 10_000 || total > 10*len(text) {
		t.Errorf("%d bytes of source make %d of templates", len(text), total)
	}
}
