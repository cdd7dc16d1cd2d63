package format

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/ptx-lsp/ptx-lsp/syntax"
)

var cases = []struct{ name, input, want string }{
	{"operands", "{\n  add.s32 \ta ,b,  1 ;  \n}", "{\n\tadd.s32             a, b, 1;\n}"},
	{"guard", "@ ! p  bra L;", "@!p bra             L;"},
	{"long opcode", "mbarrier.init.shared.b64   [ b + -8 ],1;", "mbarrier.init.shared.b64 [b+-8], 1;"},
	{"vector", "mov.b64 { a,b } , c;", "mov.b64             {a, b}, c;"},
	{"declarations", ".global  .b8 t[ 2 ]={1,2};\n{\n.reg .b32 r<4>;\n}", ".global .b8 t[2] = {1, 2};\n{\n\t.reg .b32           r<4>;\n}"},
	{"labels and blocks", "{\n  A:\n{\nB:\nret;\n}\n}", "{\nA:\n\t{\n\tB:\n\t\tret;\n\t}\n}"},
	{"one line", "{L:add.s32  a,a,1;ret;}", "{ L: add.s32 a, a, 1; ret; }"},
	{"header", " .entry k(\n.param .u64 a ,\n    .param .u32 n\n  )\n  .maxntid 1,2\n  {\n}", ".entry k(\n\t.param .u64 a,\n\t.param .u32 n\n)\n.maxntid 1, 2\n{\n}"},
	{"continued operands", "mov.b64 c,\n{a,\nb};", "mov.b64             c,\n                    {a,\n                     b};"},
	{"continued values", ".const .b8 t[2] =\n  {\n1,\n2\n  };", ".const .b8 t[2] =\n{\n\t1,\n\t2\n};"},
	{"comments", "{  // a\n// b\n  // c  \nret;// d\n}", "{ // a\n// b\n\t// c  \n\tret;" + strings.Repeat(" ", 44) + "// d\n}"},
	{"margin comment", strings.Repeat(" ", 30) + "// more", strings.Repeat(" ", 48) + "// more"},
	{"long comment", "{\n  /* a\n   * b */\n}", "{\n  /* a\n   * b */\n}"},
	{"line endings", "{ \r\n \r\nret;\n}\r\n", "{\r\n\r\n\tret;\n}\r\n"},
	{"lone CR", "ret; \r ret;\r \n", "ret; \r ret;\r \n"},
	{"broken statement", "{\n  add.s32  a ,, \n b , c ;  // x\nret;\n}", "{\n  add.s32  a ,, \n b , c ;  // x\n\tret;\n}"},
	{"missing brace", ".func f()\n{\nret;\n.func g()\n{\nret;\n}", ".func f()\n{\n\tret;\n.func g()\n{\n\tret;\n}"},
	{"strings", ".file  1  \"a ,  b\"", ".file 1 \"a ,  b\""},
	{"empty", "", ""},
}

func TestStyle(t *testing.T) {
	for _, c := range cases {
		if got := formatSafely(t, c.input); got != c.want {
			t.Errorf("%s:\n got %q\nwant %q", c.name, got, c.want)
		}
	}
}

func TestRangeGetsSmallEditsOfItsLines(t *testing.T) {
	const text = "{\n ret;\n ret ;\n ret;\n}"
	want := []syntax.Edit{{Span: syntax.Span{Start: 8, End: 9}, Text: "\t"}, {Span: syntax.Span{Start: 12, End: 13}}}
	for _, span := range []syntax.Span{{Start: 10, End: 10}, {Start: 8, End: 15}} {
		if got, _ := Edits(t.Context(), syntax.Parse(text), span, 0); !slices.Equal(got, want) {
			t.Errorf("%v: got %+v, want %+v", span, got, want)
		}
	}
}

const untidyBlock = "{\n  add.s32 %r1,%r2,%r3; // sum\nL:\n  ld.global.u32 %r1, [%rd1 + 4];\n}\n"

func TestLargeFileGetsFewEditsToTheSameEffect(t *testing.T) {
	const copies = 10_000
	file := syntax.Parse("{\n" + strings.Repeat(untidyBlock, copies))
	edits, _ := Edits(t.Context(), file, syntax.Span{End: file.Len()}, 0)
	if len(edits) > file.NumChunks() {
		t.Errorf("%d edits for %d chunks", len(edits), file.NumChunks())
	}
	block := strings.TrimPrefix(formatSafely(t, "{\n"+untidyBlock), "{\n")
	if formatSafely(t, file.Text()) != "{\n"+strings.Repeat(block, copies) {
		t.Error("the blocks of a large file differ from one formatted alone")
	}
}

func TestDeepNestingStaysLinear(t *testing.T) {
	const depth = 10_000
	if got := len(formatSafely(t, strings.Repeat("{\n", depth))); got > depth*(maxIndent+2) {
		t.Errorf("%d braces gave %d bytes", depth, got)
	}
}

func TestCancellation(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Text(ctx, syntax.Parse(untidyBlock)); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want cancellation", err)
	}
}

func FuzzFormat(f *testing.F) {
	for _, c := range cases {
		f.Add(c.input)
	}
	f.Add("# 1 \"a.cu\" ret;\n@@DWARF .byte 1 \n.section .debug_info { .b8 1 , -2 .b32 a + 1 }")
	f.Add("mov.u32 a, (1 / /* c */ 2) ? - 1 : ! 0; call (r) , f , ( a );")
	f.Fuzz(func(t *testing.T, text string) { formatSafely(t, text) })
}

func BenchmarkText(b *testing.B) {
	file := syntax.Parse(strings.Repeat(untidyBlock, 10<<20/len(untidyBlock)))
	b.SetBytes(int64(file.Len()))
	for b.Loop() {
		_, _ = Text(b.Context(), file)
	}
}

// formatSafely formats text, and fails unless that keeps every promise of the package.
func formatSafely(t *testing.T, text string) string {
	t.Helper()
	before := syntax.Parse(text)
	formatted, _ := Text(t.Context(), before)
	after := syntax.Parse(formatted)
	unblank := strings.NewReplacer(" ", "", "\t", "").Replace
	if unblank(text) != unblank(formatted) || before.NumLines() != after.NumLines() {
		t.Errorf("more than spaces and tabs changed:\n%.500q\n%.500q", text, formatted)
	}
	if !slices.Equal(meaning(before), meaning(after)) {
		t.Errorf("the tokens or statements changed:\n%.500q\n%.500q", text, formatted)
	}
	if again, _ := Text(t.Context(), after); again != formatted {
		t.Errorf("a second run changed more:\n%.500q\n%.500q", formatted, again)
	}
	return formatted
}

// meaning lists a file's tokens, then the shapes of its statements, with broken ones in full.
func meaning(file *syntax.File) []string {
	var parts []string
	for token := range syntax.Tokens(file.Text()) {
		parts = append(parts, token.Text)
	}
	for statement := range file.Statements() {
		if statement.Broken() {
			parts = append(parts, fmt.Sprint("broken: ", statement.Text()))
			continue
		}
		for node := range statement.Walk() {
			parts = append(parts, node.Kind().String())
		}
	}
	return parts
}
