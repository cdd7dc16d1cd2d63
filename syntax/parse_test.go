package syntax_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// tree writes a node as Kind(children), and a leaf as its text.
func tree(n syntax.Node) string {
	if !n.First().Exists() {
		return n.Text()
	}
	var children []string
	for child := range n.Children() {
		children = append(children, tree(child))
	}
	return fmt.Sprintf("%s%s(%s)", n.Kind(), n.Operator(), strings.Join(children, " "))
}

func TestShapes(t *testing.T) {
	for text, want := range map[string]string{
		"@!p add .u32 a, b+4, -1;":                                 "Instruction(Guard!(p) add .u32 a Binary+(b 4) Unary-(1))",
		"ld.shared::cta.v2.u32 {a,_}, [s+-4];":                     "Instruction(ld.shared::cta.v2.u32 Vector(a _) Address(Binary+(s Unary-(4))))",
		"setp.lt.s32 p|q, %tid.x, a[i+1];":                         "Instruction(setp.lt.s32 Pair(p q) Selector(%tid .x) Element(a Binary+(i 1)))",
		"tex.2d.v4.f32.f32 {a,b}|p, [t, s, {x,y}];":                "Instruction(tex.2d.v4.f32.f32 Pair(Vector(a b) p) Address(t s Vector(x y)))",
		"vmad d.h0, -a.b1, !p;":                                    "Instruction(vmad Selector(d .h0) Unary-(Selector(a .b1)) Unary!(p))",
		"call (r), f, (a, 1), proto;":                              "Instruction(call List(r) f List(a 1) proto)",
		"mov.b32 r, 1+2*(3<<4)?5:(.s64)6;":                         "Instruction(mov.b32 r Conditional(Binary+(1 Binary*(2 Group(Binary<<(3 4)))) 5 Cast(.s64 6)))",
		"ld.const[2].u32 r, [x];":                                  "Instruction(ld.const[2].u32 r Address(x))",
		"add: { bra add; }":                                        "Label(add) { Instruction(bra add) }",
		".loc 1 2 3 ret;":                                          "Directive(.loc 1 2 3) Instruction(ret)",
		".loc 1\n2\n3, function_name f+4, inlined_at 1 5 6":        "Directive(.loc 1 2 3 function_name Binary+(f 4) inlined_at 1 5 6)",
		".version 9.4 .target sm_90a, debug":                       "Directive(.version 9.4) Directive(.target sm_90a debug)",
		`.file 1 "a\", 2, 3`:                                       `Directive(.file 1 "a\" 2 3)`,
		"# 1 \"a.ptx\"\nret; /* ; */":                              "Instruction(ret)",
		"@@DWARF .byte 1; 2\r\n":                                   "Directive(@@DWARF .byte 1; 2)",
		".reg.b32 %r<4>, x;":                                       "Variable(.reg .b32 Declarator(%r Count(4)) Declarator(x))",
		".global .u8 a[][1] = {{0xFF(generic(v)+4)}};":             "Variable(.global .u8 Declarator(a [] Dimension(1) Initializer(Vector(Vector(Apply(0xFF Binary+(Apply(generic v) 4)))))))",
		".global .texref t = {width = 4};":                         "Variable(.global .texref Declarator(t Initializer(Vector(Field(width 4)))))",
		".global .attribute(.unified(1,2)) .u8 v;":                 "Variable(.global Directive(.attribute Directive(.unified 1 2)) .u8 Declarator(v))",
		".weak .func (.reg .b32 r) f() .noreturn;":                 "Function(.weak .func Results(Variable(.reg .b32 Declarator(r))) f () Directive(.noreturn))",
		".entry k(.param .u64 .ptr .align 8 p) .maxntid 1, 2 {":    "Function(.entry k Parameters(Variable(.param .u64 .ptr Directive(.align 8) Declarator(p))) Directive(.maxntid 1 2)) {",
		"p: .callprototype _ (.param .b8 _[]);":                    "Label(p) Directive(.callprototype _ Parameters(Variable(.param .b8 Declarator(_ []))))",
		".section .debug_x { .b8 1, -2 .b32 a-b .b64 .debug_y+4 }": "Directive(.section .debug_x) { Directive(.b8 1 Unary-(2)) Directive(.b32 Binary-(a b)) Directive(.b64 Binary+(.debug_y 4)) }",
		".nv_intermediate_source_section { .code_block { .sourceFileName: 2 .source_begin a;\n} .source_end } }": "Directive(.nv_intermediate_source_section .code_block .sourceFileName 2 .source_begin a;\n} .source_end)",
	} {
		var statements []string
		for s := range syntax.Parse(text).Statements() {
			if s.Broken() {
				t.Errorf("%s: %v", text, s.Err())
			}
			statements = append(statements, tree(s))
		}
		if got := strings.Join(statements, " "); got != want {
			t.Errorf("%s\n got %s\nwant %s", text, got, want)
		}
	}
}

// Each text has one mistake, whose token is between « and ».
func TestOneMistakeGivesOneError(t *testing.T) {
	for marked, message := range map[string]string{
		"mov.u32 a, «1»\nmov.u32 b, 2;":                                      `missing ";"`,
		"mov.u32 a, «b» // why\n\n.reg .b32 c;":                              `missing ";"`,
		"«ret»\n.reg .b32 c;":                                                `missing ";"`,
		"«ret»\n.loc 1 2 3\nexit;":                                           `missing ";"`,
		"«ret»\nL:\nexit;":                                                   `missing ";"`,
		"{ bra «L» }":                                                        `missing ";"`,
		"«add»\nadd.s32 a, b, c;":                                            `missing ";"`,
		".reg .b32 %r<4«>»\n.reg .b32 x;":                                    `missing ";"`,
		"add.s32 a«,»\nadd.s32 a, b, c;":                                     `expected an operand after ","`,
		"add«.»\nret;":                                                       "expected a modifier",
		"add.s32 a «b», c;":                                                  `expected "," or ";", found "b"`,
		"add.s32 a, b,«;»":                                                   "expected an operand",
		"ld.u32 a, [«b»\nret;":                                               `missing "]"`,
		"ld.u32 a, [b«-»4];":                                                 `"+-"`,
		"ld.u32 a, [b+«c»];":                                                 "expected a constant",
		"{ mov.b64 d, a, b«}»; }":                                            `found "}"`,
		"{ mov.b64 d, {a, b«;» }":                                            `expected "}"`,
		"mma {a, b«}»\n{c, d},\n{e, f};":                                     `missing ","`,
		"call (r),\nf,\n(\n«a»\nb,\nc\n);":                                   `missing ","`,
		".entry k(\n.param .u64 «a»\n.param .u64 b\n)\n{\n}":                 `missing ","`,
		".entry k(\n.param .u64 a,\n«)»\n{\n}":                               "expected a parameter",
		".entry k(\n.param .u64 «1a»,\n.param .u64 b\n)\n{\n}":               "cannot start with a digit",
		".entry k(\n.param .u64 «a»\n{\nret;\n}":                             `missing ")"`,
		".entry k(«)»\n.reg .b32 a;\n}":                                      `missing "{"`,
		".entry k() «.maxnreq» 4\n{\n}":                                      "unknown directive",
		".visible .entyr k«(»\n.param .u64 a,\n.param .u64 b\n)\n{\nret;\n}": `found "("`,
		"«.versoin» 8.0\n.target sm_80":                                      "unknown directive",
		".version «8»\n.target sm_80":                                        "expected a version",
		".loc 1 «2»\nret;":                                                   "expected a column",
		"ld.u32 a, «;» [b];":                                                 "expected an operand",
		".entry «k»\n.param .u64 a,\n.param .u64 b)\n{\n}":                   `missing "("`,
		"ret;«;»":                                          "stray",
		"mov.f32 a, «1.0f»;":                               "write 1.0",
		"mov.u64 a, «42ull»;":                              "write 42U",
		"mov.u32 a, «08»;":                                 "octal",
		"mov.f32 a, -«0f3F800000»;":                        "no sign",
		"«\uFEFF».version 8.0":                             "byte order mark",
		"ret;\n«\x00»":                                     "NUL",
		"mov.u32«\u00a0»a, 1;":                             "looks like a space",
		"«#include» <a.h>\nret;":                           "no preprocessor",
		"ret; «/*» exit;\nexit;":                           "never closed",
		".pragma «\"a;»\nret;":                             "no closing quote",
		"mov.u32 a, " + strings.Repeat("(", 256) + "«(»1;": "nested",
	} {
		start, end := strings.Index(marked, "«"), strings.Index(marked, "»")-len("«")
		text := strings.NewReplacer("«", "", "»", "").Replace(marked)
		var errors []*syntax.Error
		for s := range syntax.Parse(text).Statements() {
			if s.Broken() {
				errors = append(errors, s.Err())
			}
		}
		if len(errors) != 1 || errors[0].Span != (syntax.Span{Start: start, End: end}) || !strings.Contains(errors[0].Message, message) {
			t.Errorf("%q: want %s", marked, message)
			for _, err := range errors {
				t.Logf("  got %s at %q", err.Message, text[err.Span.Start:err.Span.End])
			}
		}
	}
}

func TestNeighbouringMistakesStayApart(t *testing.T) {
	count := 0
	for s := range syntax.Parse("mov.u32 a, 1\nmov.u32 b, 2\nmov.u32 c, 3\n").Statements() {
		if s.Broken() && s.Err().Code == "missing-semicolon" {
			count++
		}
	}
	if count != 3 {
		t.Errorf("got %d missing semicolons, want 3", count)
	}
}

func TestConstants(t *testing.T) {
	for text, want := range map[string]string{
		"0x1F + 017 + 0b11 + WARP_SZ": "81", "1 + 2 * 3 << 1": "14", "-7 / 2": "-3", "-8 >> 1": "-4",
		"(.u64)-1 >> 63": "1", "-1 < 0": "1", "-1 < 0U": "0", "2 <= 2 && 3 != 3 || !0": "1", "0 ? 1 : 2": "2",
		"7 % 4 ^ 1 | 8 & 12": "10", "18446744073709551616": "0", "1.5e1 / 2.": "7.5", "0f3FC00000": "1.5",
		"-0d3FF8000000000000": "-1.5", "1.0 < 2.0": "1",
		"1 / 0": "division by zero", "1.0 / 0.0": "division by zero", "1 + 2.0": "a constant cannot mix an integer and a float",
		"!1.0": "! takes integers, not floats", "99999999999999999999": "this integer does not fit in 64 bits",
		"1e-310": "this number is outside the range of a 64-bit float", "(.s32)1": "a constant can be cast only to .s64 or .u64",
	} {
		value, err := syntax.Parse("mov " + text + ";").StatementAt(0).First().Next().Constant()
		got := fmt.Sprint(value.Int)
		if err != nil {
			got = err.Message
		} else if value.IsFloat {
			got = fmt.Sprint(value.Float)
		}
		if got != want {
			t.Errorf("%s = %s, want %s", text, got, want)
		}
	}
}

func TestLines(t *testing.T) {
	const text = "a;\r\nbb;\n\rc;\n"
	for _, size := range []int{1, len(text)} {
		file := syntax.ParseInChunks(text, size)
		var lines []string
		for line := range file.NumLines() {
			lines = append(lines, fmt.Sprint(file.LineStart(line), ":", file.Line(line)))
			if got, column := file.Position(file.LineStart(line)); got != line || column != 0 {
				t.Errorf("line %d starts at %d:%d", line, got, column)
			}
		}
		if got, want := strings.Join(lines, " "), "0:a; 4:bb; 8: 9:c; 12:"; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
