package inline

import (
	"testing"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/inline/host"
	"github.com/ptx-lsp/ptx-lsp/internal/inline/rust"
)

var rustErrors = []testCase{
	{`fn f<'a>() { let q = '"'; /* /* " */ */ asm!["ld«.gobal».u32 {}, [{}];", out(reg32) r, in(reg64) p]; }`, badModifier, "", "ld.global"},
	{"core::arch::asm!(\"ne\\x67\\\n   «.s33» {0}, {0};\", inout(reg32) r);", badModifier, "", ""},
	{`asm!(r##"neg«.s33» {0}, {0}; // "#"##, inout(reg32) r);`, badModifier, "", ""},
	{`asm!("exit; // one", concat!("neg", "«.s3", 3», " {0}, {0};"), inout(reg32) r);`, badModifier, "", ""},
	{`asm!("fence.sc«.gl»;");`, badModifier, "", ""},
	{`asm!("add.u32 {0}, {0}, «{x}»;", inout(reg32) r, x = in(reg64) f::<A, B>(1));`, wrongConstraint, "{x}, x = in(reg64)", "x = in(reg32)"},
	{`asm!("add.u32 {}, {}, «{}»;", out(reg32) r, in(reg32) x);`, unknownOperand, "{0} to {1}", ""},
	{`asm!("not.b32 {0}, «{y}»;", out(reg32) r, x = in(reg32) x);`, unknownOperand, "no operand has that name", "{0}, {x};"},
	{`asm!("not.b32 {0}, {0};", inout(reg32) r, «in(reg32) x»);`, unusedOperand, "", ""},
	{`asm!("not.b32 «{0:e}», {0};", inout(reg32) r);`, host.BadTemplate, "modifier", ""},
	{`asm!("«{» .reg .b32 t; not.b32 t, {0}; }", in(reg32) r);`, host.BadTemplate, "twice", `"{{ .reg .b32 t; not.b32 t, {0}; }}"`},
	{`asm!("mov.u32 {}, «%%laneid»;", out(reg32) r);`, host.BadPercent, "", " %laneid"},
	{`asm!("not.b32 {0}, «%0»;", inout(reg32) r);`, host.BadPercent, "", "{0}, {0};"},
	{`asm!("not.b32 {0}, {0};", «inout(reg)» r);`, host.BadConstraint, "reg32", ""},
	{`asm!("not.b32 {0}, {0};", inout(reg32) r, options(«pure», nostack));`, host.BadConstraint, "nomem", ""},
	{`asm!("bar.sync «{}»;", const 0x20);`, "operand-range", "", ""},
	{`let m = "` + moduleHead + `.entry k() { DONE: bra «DOME»; }";`, diag.UndeclaredName, "", ""},
	{`let m = format!("` + moduleHead + `.entry {name}() {{ exit; bar«.synk» 0; }}");`, badModifier, "", "bar.sync"},
}

var rustWarnings = []testCase{
	{`asm!("not.b32 {0}, «{0}tail»;", inout(reg32) r);`, diag.UndeclaredName, "{0}tail is", ""},
	{`asm!("«st.u32» [{}], 0;", in(reg64) p, options(nostack, readonly));`, noMemoryClobber, "readonly", "options(nostack, )"},
	{`asm!("«fence.sc.gpu»;", options(nomem, nostack));`, noMemoryClobber, "nomem", "options(nostack)"},
	{`asm!("mov.u32 {}, «%clock»;", out(reg32) r, options(pure, nomem));`, notVolatile, "pure", "options(nomem)"},
	{`asm!("add.u32 {0}, «{0}», 1;", out(reg32) r);`, unsetOutput, "", "inout(reg32) r"},
	{`asm!("not.b32 «{0}», {1};", "add.u32 {0}, {0}, {1};", lateout(reg32) r, in(reg32) x);`, earlyClobber, "", " out(reg32) r"},
}

var rustCorrect = []testCase{
	{body: `asm!("ld.u32 {}, [{}];", out(reg32) r, in(reg64) p, options(pure, readonly));`},
	{body: `asm!("ld.u32 {}, [{} + {}];", out(reg32) r, sym TABLE, const 4 * N);`},
	{body: `asm!("not.b32 {0}, {0}4;", inout(reg32) r);`},
	{body: `asm!("bar.sync {};", const 015);`},
	{body: `asm!("ld.u32 {}, [{}];", out([<reg $width>]) r, in($class) p);`},
	{body: `asm!(concat!($first, "; not.b64 {}, {};"), in(reg32) x, out(reg64) a, in(reg64) b);`},
	{body: `asm!("add.u32 {}, {}, {p0};", out(reg32) r, $(in(reg32) $x,)* in(reg64) w, #(p~N = in(reg32) N,)*);`},
	{body: `let m = "` + moduleHead + `.entry k() { .reg .TYPE r; add.TYPE r, r, __STEP__; bar.sync COUNT; }";`},
	{body: `let m = r"` + moduleHead + `.entry k() { .reg .ty r; exit; }"; m.replace(".ty", t);`},
}

func TestRustErrors(t *testing.T)   { runHostCases(t, rust.Scan, diag.Error, rustErrors) }
func TestRustWarnings(t *testing.T) { runHostCases(t, rust.Scan, diag.Warning, rustWarnings) }
func TestCorrectRust(t *testing.T)  { runHostCases(t, rust.Scan, diag.Error, rustCorrect) }

func TestRustThatIsLeftAlone(t *testing.T) {
	requireLeftAlone(t, rust.Scan,
		`/// asm!("neg.s33 {0}, {0};", inout(reg32) r);`,
		`#[doc = "`+moduleHead+`.entry k() { bar.synk 0; }"] fn f() {}`,
		`asm!("add {0:e}, 5;", inout(reg) x, out("ecx") _, clobber_abi("C"));`,
		`asm!("fence.i", "fence.tso;"); asm!("vadd.f32 {0}, {0}, {0}", inout(sreg) x); asm!("push {{r4}}");`,
	)
}
