package index_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// In each text, the use after ^ resolves to the declaration after *, or to nothing.
func TestLookup(t *testing.T) {
	for _, marked := range []string{
		".entry k() { .reg .b32 *%r<4>; mov.b32 ^%r3, 0; }",
		".entry k() { .reg .b32 *%r<4>; mov.b32 ^%r003, 0; }",
		".entry k() { .reg .b32 %r<4>; mov.b32 ^%r4, 0; }",
		".entry k() { .reg .b32 %r<4>; mov.b32 ^%r, 0; }",
		".entry k() { .reg .b32 q1<4>; mov.b32 ^q12, 0; }",
		".entry k() { .reg .b32 *%r<9>; { .reg .b64 %r<2>; mov.b32 ^%r5, 0; } }",
		".entry k() { .reg .b32 %r<9>; { .reg .b64 *%r5; mov.b64 ^%r5, 0; } }",
		".entry k() { .reg .b32 *r; { mov.b32 ^r, 0; .reg .b64 r; } }",
		".entry k() { { .reg .b32 r; } mov.b32 ^r, 0; }",
		".entry k() { { bra ^L; } *L: }",
		".entry k() { bra ^L; { L: } }",
		".entry k() { L: { bra ^L; *L: } }",
		".entry k() { .reg .b32 *r; { bra ^r; r: } }",
		".entry k() { L: } .entry j() { bra ^L; }",
		".entry k(.param .u32 *n) { ld.param.u32 r, [^n]; }",
		".func (.reg .b32 *out) f() { mov.b32 ^out, 0; }",
		".func f(.reg .b32 a); .entry k() { mov.b32 ^a, 0; }",
		".func *f() { call ^f; }",
		".func *f(); .func f() {} .entry k() { call ^f; }",
		".entry k() { call ^f; } .func f() {}",
		".entry k() { { .func *f(); } call ^f; }",
		".section .debug_str { L: } .entry k() { bra ^L; }",
		// Broken text.
		".entry k() { .reg .b32 *%r<\n mov.b32 ^%r9, 0; }",
		".entry k(.param .u32 a\n.param .u32 *b) { ld.param.u32 r, [^b]; }",
		".entry k() { .reg .b32 r;\n.global .u32 *g;\n.entry j() { ld.u32 r, [^g]; }",
		".entry k() { .reg .b32 r;\n.entry j() { mov.b32 ^r, 0; }",
		".entry k() { .reg .b32 *r; }\n mov.b32 ^r, 0; }",
		".entry k()\n.reg .b32 *r; { mov.b32 ^r, 0; } }",
		".entry k(.param .u32 *n); { ld.param.u32 r, [^n]; }",
		".entry k() {} .global .u32 *g; } .entry j() { ld.u32 r, [^g]; }",
	} {
		text := strings.NewReplacer("^", " ", "*", " ").Replace(marked)
		use, want := strings.Index(marked, "^")+1, strings.Index(marked, "*")+1
		got := 0
		if symbol, ok := index.Build(syntax.Parse(text)).Resolve(regexp.MustCompile(`[%\w]+`).FindString(text[use:]), use); ok {
			got = symbol.Span().Start
		}
		if got != want {
			t.Errorf("%s: resolves to offset %d, want %d", marked, got, want)
		}
	}
}

func TestSymbols(t *testing.T) {
	const text = ".extern .global .v2 .f32 g[]; .visible .global .v2 .f32 g[3][2]; .func (.reg .b32 o) f(.param .u64 .ptr .global p) { t: .callprototype _; }"
	x := index.Build(syntax.Parse(text))
	var got []string
	for symbol := range x.Symbols() {
		if found, _ := x.DeclaredAt(symbol.Span().Start); found != symbol {
			t.Errorf("%s is not declared at its own span", symbol.Name())
		}
		definition, _ := symbol.Definition()
		got = append(got, fmt.Sprintf("%s %s %s%s x%d @%d", symbol.Kind(), symbol.Name(), symbol.Space(), symbol.Type(), symbol.Vector(), definition.Span().Start))
	}
	want := []string{
		"variable g .global.f32 x2 @56", "variable g .global.f32 x2 @56", "function f  x0 @85",
		"return parameter o .reg.b32 x1 @82", "parameter p .param.u64 x1 @112", "call prototype t  x0 @117",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func TestSymbolsWithPrefix(t *testing.T) {
	const text = `.global .u32 a, %g; .entry k(.param .u32 p) { .reg .b32 %r<2>, r; L: { .reg .b32 %in; } .reg .b32 %s; M: } .func %f(); .func g();`
	x := index.Build(syntax.Parse(text))
	body := x.ScopeAt(strings.Index(text, "L:"))
	for _, c := range []struct {
		scope        index.Scope
		prefix, want string
	}{
		{x.Module(), "%", "%g %f"}, {x.Module(), "g", "g"},
		{body, "%", "%r %s"}, {body, "%s", "%s"}, {body, "", "p %r r L %s M"},
	} {
		var names []string
		for symbol := range c.scope.SymbolsWithPrefix(c.prefix) {
			names = append(names, symbol.Name())
		}
		if got := strings.Join(names, " "); got != c.want {
			t.Errorf("with %q: got %s, want %s", c.prefix, got, c.want)
		}
	}
}

func TestChanges(t *testing.T) {
	const text = ".entry k() {\n.reg .b32 a;\nmov.b32 a, 1;\nret;\n}\n"
	before := index.Build(syntax.Parse(text))
	for inserted, want := range map[string]string{
		"exit;": "[] false", "L:": "[L] false", ".reg .b32 %r<4>, b;": "[%r b] false", "{ }": "[] true", ".target sm_80 ": "[] true",
	} {
		at := strings.Index(text, "ret")
		if got := fmt.Sprint(before.Update(before.File().Edit(at, at, inserted)).Changes(before)); got != want {
			t.Errorf("inserting %s: got %s, want %s", inserted, got, want)
		}
	}
}
