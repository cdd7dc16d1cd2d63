package main

import (
	"fmt"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/isa"
)

// preludeParts declare a name of every kind. A part is left out where ptxas would refuse it.
var preludeParts = []struct {
	gate isa.Gate
	text string
}{
	{isa.MustGate("2.3"), ".address_size 64"},
	{text: `.global .align 16 .b8 gbuf[256];
.global .align 4 .u32 gvar;
.const .align 16 .b8 cbuf[256];
.shared .align 128 .b8 sbuf[1024];
.shared .align 8 .b64 mbar;
.func fn0 { ret; }`},
	{isa.MustGate("1.5"), ".global .texref tex0;\n.global .surfref surf0;"},
	{isa.MustGate("2.0 sm_20"), `.func (.param .b32 fn1_ret) fn1(.param .b32 fn1_arg) { ret; }
.func (.reg .b32 fn2_ret) fn2(.reg .b32 fn2_a, .reg .f32 fn2_b) { ret; }`},
	{isa.MustGate("1.4"), ".entry kern(.param .u64 kptr, .param .u32 kint, .param .align 16 .b8 kbuf[128]) {"},
	{isa.MustGate("<1.4"), ".entry kern { .param .u64 kptr; .param .u32 kint; .param .align 16 .b8 kbuf[128];"},
	{text: `.reg .pred %p<8>;
.reg .b8 %rb<16>; .reg .b16 %rs<16>; .reg .b32 %r<160>; .reg .b64 %rd<16>;
.reg .u8 %ub<16>; .reg .u16 %us<16>; .reg .u32 %u<160>; .reg .u64 %ud<16>;
.reg .s8 %sb<16>; .reg .s16 %ss<16>; .reg .s32 %s<160>; .reg .s64 %sd<16>;
.reg .f16 %h<16>; .reg .f32 %f<160>; .reg .f64 %fd<32>;
.reg .v2 .b32 %vr; .reg .v4 .f32 %vf;
.local .align 16 .b8 lbuf[256];`},
	{isa.MustGate("4.2 sm_53"), ".reg .f16x2 %hx<16>;"},
	{isa.MustGate("8.3 sm_70"), ".reg .b128 %rq<16>;"},
	{isa.MustGate("2.0 sm_20"), ".param .b32 arg0; .param .b32 ret0;"},
	{text: "L0:"},
	{isa.MustGate("6.0 sm_30"), "jumps: .branchtargets L0, L1;"},
}

const postlude = "\nL1:\nret;\n}\n"

// prelude returns the start of a module, up to the line where a statement goes.
func prelude(p isa.Platform) string {
	var text strings.Builder
	fmt.Fprintf(&text, ".version %s\n.target %s\n", p.Version, p.Target)
	for _, part := range preludeParts {
		if part.gate.Allows(p) {
			text.WriteString(part.text + "\n")
		}
	}
	return text.String()
}

// registerStems names the prelude's range of each type.
var registerStems = map[isa.Type]string{
	isa.Pred: "%p",
	isa.B8:   "%rb", isa.B16: "%rs", isa.B32: "%r", isa.B64: "%rd", isa.B128: "%rq",
	isa.U8: "%ub", isa.U16: "%us", isa.U32: "%u", isa.U64: "%ud",
	isa.S8: "%sb", isa.S16: "%ss", isa.S32: "%s", isa.S64: "%sd",
	isa.F16: "%h", isa.F16x2: "%hx", isa.F32: "%f", isa.F64: "%fd",
}

// variableIn names a variable of the prelude in each state space.
var variableIn = map[string]string{"global": "gbuf", "shared": "sbuf", "local": "lbuf", "const": "cbuf", "param": "kbuf"}
