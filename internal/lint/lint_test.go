package lint

import (
	"slices"
	"strings"
	"testing"

	"github.com/ptx-lsp/ptx-lsp/internal/config"
	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

const moduleStart = ".version 8.6\n.target sm_90a\n.address_size 64\n"

func kernelWith(statements string) string {
	return moduleStart + ".entry k()\n{\n.reg .b32 %r<4>;\n" + statements + "\n}\n"
}

func ptxSource(text string) *Source { return NewSource(syntax.Parse(text), PTX, config.Config{}) }

// underlined returns the text of each finding that is not about a comment.
func underlined(s *Source, deferred ...*Deferred) []string {
	findings, _ := s.Findings(Query{Mildest: diag.Warning}, deferred...)
	var texts []string
	for _, f := range findings {
		if f.Code != badIgnore {
			texts = append(texts, s.file.Slice(f.Span))
		}
	}
	return texts
}

func TestIgnoreCommentsSilenceOneLine(t *testing.T) {
	for statements, want := range map[string]string{
		"bra a; // ptx-lsp: ignore undeclared-name\nbra b;":                                "b",
		"bra a; //ptx-lsp:ignore syntax-error, undeclared-name because\r\nbra b;":          "b",
		"/* ptx-lsp: ignore undeclared-name */ bra a;\nbra b;":                             "b",
		"bra a; // note // ptx-lsp: ignore x // ptx-lsp: ignore undeclared-name\nbra b;":   "b",
		"bra a;\r\n\t// ptx-lsp: ignore undeclared-name\r\nbra b;\r\nbra c;":               "a c",
		"// ptx-lsp: ignore undeclared-name\nbra a; // ptx-lsp: ignore syntax-error\nret;": "",
		"// ptx-lsp: ignore undeclared-name\n\nbra a;":                                     "a",
		"bra a; // ptx-lsp: ignore undeclared":                                             "a",
		"bra a; // ptx-lsp: ignore\nbra b; // undeclared-name":                             "a b",
	} {
		if got := strings.Join(underlined(ptxSource(kernelWith(statements))), " "); got != want {
			t.Errorf("%q leaves %q, want %q", statements, got, want)
		}
	}
}

func TestIgnoreFix(t *testing.T) {
	for _, c := range []struct {
		language   Language
		text, want string // no fix if want is empty
	}{
		{PTX, "x;  \r\n", "x; // ptx-lsp: ignore some-code  \r\n"},
		{CPP, "x; \\\nnext", "x; /* ptx-lsp: ignore some-code */ \\\nnext"},
		{Python, "f('x;')\n", "f('x;')  # ptx-lsp: ignore some-code\n"},
		{Python, "f('''x;\n''')", "f('''x; // ptx-lsp: ignore some-code\n''')"},
		{Python, "a = 'x;' \\\n'y;'", ""},
	} {
		fix, ok := NewSource(syntax.Parse(c.text), c.language, config.Config{}).IgnoreFix(diag.Finding{Code: "some-code"})
		if got := diag.Apply(c.text, fix.Edits); ok != (c.want != "") || ok && got != c.want {
			t.Errorf("%q became %q", c.text, got)
		}
	}
}

func TestDeferredFindingsMoveWithUneditedFunctions(t *testing.T) {
	filler := strings.Repeat("nanosleep.u32 1;\n", 1000) // Some chunks' worth.
	text := moduleStart + ".global .b32 shared;\n.entry a() { exit;\n" + filler + "}\n.entry b() {\n" + filler + "trap; }\n"
	spanOf := func(part string) syntax.Span {
		start := strings.Index(text, part)
		return syntax.Span{Start: start, End: start + len(part)}
	}
	source := ptxSource(text)
	deferred := &Deferred{file: source.file, findings: []diag.Finding{
		{Severity: diag.Warning, Span: spanOf("exit")},
		{
			Severity: diag.Warning, Span: spanOf("trap"), Notes: []diag.Note{{Span: spanOf("shared")}},
			Fixes: []diag.Fix{{Edits: []syntax.Edit{{Span: spanOf("trap")}}}},
		},
	}}
	for _, c := range []struct {
		old, text string
		want      []string
	}{
		{".global", "\n\n.global", []string{"exit", "trap"}},
		{"a()", "first()", []string{"trap"}},
		{"nanosleep.u32 1;", "", []string{"trap"}},
		{"b()", "second()", []string{"exit"}},
		{"shared", "s", []string{"exit"}},
	} {
		edited := source.Edited(source.file.Edit(spanOf(c.old).Start, spanOf(c.old).End, c.text))
		if got := underlined(edited, deferred); !slices.Equal(got, c.want) {
			t.Errorf("changing %q leaves %q, want %q", c.old, got, c.want)
		}
		for _, f := range deferred.CarriedTo(edited).findings {
			if f.Notes != nil && (edited.file.Slice(f.Notes[0].Span) != "shared" || f.Fixes[0].Edits[0].Span != f.Span) {
				t.Errorf("changing %q gave %+v", c.old, f)
			}
		}
	}
}

func TestFixesThatMeetAreAppliedInTurn(t *testing.T) {
	fixed, applied, err := ptxSource(kernelWith("mov.f32 %r1, 1.0f\nbra far;")).Fixed(t.Context(), diag.Error)
	if want := kernelWith("mov.f32 %r1, 1.0;\nbra far;"); err != nil || applied != 2 || fixed.file.Text() != want {
		t.Errorf("%d fixes, %v, gave:\n%s", applied, err, fixed.file.Text())
	}

	certain := func(edits ...syntax.Edit) diag.Finding {
		return diag.Finding{Fixes: []diag.Fix{{Edits: []syntax.Edit{diag.Insert(0, "doubtful")}}, {Edits: edits, Certain: true}}}
	}
	edits, fixes := certainEdits([]diag.Finding{
		certain(diag.Insert(4, "a"), diag.Insert(4, "b")),
		certain(diag.Insert(0, "c"), diag.Insert(4, "d")),
		certain(diag.Replace(syntax.Span{Start: 1, End: 2}, "e")),
	})
	if got := diag.Apply("01234", edits); got != "0e23ab4" || fixes != 2 {
		t.Errorf("%d fixes gave %q", fixes, got)
	}
}

func TestLanguageOf(t *testing.T) {
	for path, want := range map[string]Language{"a.CU": CPP, "harness.impl": CPP, "a.ptx": PTX, "a.s": PTX} {
		if got := LanguageOf(path); got != want {
			t.Errorf("%s: got %v, want %v", path, got, want)
		}
	}
}
