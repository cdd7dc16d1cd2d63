package hazard

import (
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/facts"
	"github.com/ptx-lsp/ptx-lsp/internal/ir"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
	"github.com/ptx-lsp/ptx-lsp/internal/summary"
	"github.com/ptx-lsp/ptx-lsp/internal/testenv"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

func kernelWith(body string) string { return fmt.Sprintf(kernelTemplate, "sm_90a", "", "", body+"\n") }

func TestAFunctionWithErrorsDrawsNothing(t *testing.T) {
	const other = ".entry other() { .reg .b64 at; st.u32 [at], 0; }\n"
	for _, broken := range []string{"mvo.u32 x, 1;", "mov.u32 x 1;", "mov.u32 x;", "mov.u32 xx, 1;", "mov.u33 x, 1;", "bra nowhere;", "bra x;", "L: L:", "{"} {
		text := kernelWith(broken+"\nst.global.u32 [g], x;") + other
		if got := findingsOf(t, text, diag.Warning); len(got) != 1 || text[got[0].Span.Start:got[0].Span.End] != "at" {
			t.Errorf("%s: got %v, want only the finding of the other kernel", broken, got)
		}
	}
}

func TestHints(t *testing.T) {
	const text = `.entry k(.param .u32 spare) {
		.reg .b32 used, idle, r<4>;
		.local .b32 slot;
		{ .reg .b32 temp_param_reg; }
	$L__tmp0:
	TOP: mov.u32 used, 0;
		bra END;
		add.u32 used, used, 1;
		exit;
	END: trap;
		ret;
	}`
	var got []string
	for _, f := range findingsOf(t, text, diag.Hint) {
		if got = append(got, strings.Join(strings.Fields(text[f.Span.Start:f.Span.End]), " ")); !f.Faded {
			t.Errorf("%v is not faded", f)
		}
	}
	if want := []string{"idle", "slot", "TOP", "add.u32 used, used, 1; exit;"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestCancellation(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	ix := index.Build(syntax.Parse(kernelWith("st.global.u32 [g], x;")))
	body := slices.Collect(ix.Functions())[0]
	_, ofFindings := Findings(ctx, ix)
	_, ofDescribe := summary.Describe(ctx, ix, body)
	_, ofDraw := summary.Draw(ctx, ix, body)
	for _, err := range []error{ofFindings, ofDescribe, ofDraw} {
		if !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
	}
}

// exercise runs every entry point, and checks that what they return lies in the text.
func exercise(t *testing.T, text string) {
	ix := index.Build(syntax.Parse(text))
	findings, err := Findings(t.Context(), ix)
	var spans []syntax.Span
	for _, f := range findings {
		spans = append(spans, f.Span)
		for _, note := range f.Notes {
			spans = append(spans, note.Span)
		}
	}
	for body := range ix.Functions() {
		_, failure := summary.Describe(t.Context(), ix, body)
		err = errors.Join(err, failure)
		if drawing, _ := summary.Draw(t.Context(), ix, body); drawing != nil {
			for _, block := range drawing.Blocks {
				spans = append(spans, block.Span)
			}
		}
	}
	if err != nil || slices.ContainsFunc(spans, func(s syntax.Span) bool { return s.Start < 0 || s.Start > s.End || s.End > len(text) }) {
		t.Fatalf("got %v, %v for\n%s", spans, err, text)
	}
}

func TestAnyEditIsSurvived(t *testing.T) {
	cases := readCases(t)
	testenv.Property(t, func(r *rapid.T) {
		text := rapid.SampledFrom(cases).Draw(r, "case").wrong
		for range rapid.IntRange(1, 3).Draw(r, "edits") {
			start, end, inserted := testenv.Edit(r, text)
			text = text[:start] + inserted + text[end:]
		}
		exercise(t, text)
		exercise(t, testenv.RandomKernel(r))
	})
}

func FuzzFindings(f *testing.F) {
	for _, c := range readCases(f) {
		f.Add(c.wrong)
	}
	f.Fuzz(exercise)
}

func repeated(count int, format string) string {
	var text strings.Builder
	for i := range count {
		text.WriteString(strings.ReplaceAll(format, "#", fmt.Sprint(i)))
	}
	return text.String()
}

func TestLargeFunctionsAreAnalysedToTheEnd(t *testing.T) {
	const n = 5000
	for name, body := range map[string]string{
		"early exits":    repeated(n, "setp.eq.u32 p, t, #; @p bra END;\n") + "END:",
		"loops in a row": repeated(n, "mov.u32 i, 0; L#: add.u32 i, i, 1; setp.lt.u32 p, i, n; @p bra L#;\n"),
		"diamonds":       "mov.u32 y, 0;" + repeated(n, "setp.eq.u32 p, n, #; @p bra J#; add.u32 y, y, 1; J#: st.global.u32 [g], y;\n"),
		"shared memory":  "mov.u32 a, s; mad.lo.u32 a, t, 4, a;" + repeated(n, "st.shared.u32 [a], t; ld.shared.u32 y, [a];\n"),
		"a huge range":   ".reg .b32 v<2000000000>; mov.u32 v1999999999, 0;",
	} {
		text := kernelWith(body + "\nst.global.u32 [g], x;")
		if got := findingsOf(t, text, diag.Warning); len(got) != 1 || got[0].Code != diag.UnsetRegister {
			t.Errorf("%s: got %v", name, got)
		}
	}
}

func TestRacesAreFoundInEveryPartOfALargeFunction(t *testing.T) {
	const races = 10
	race := "st.shared.u32 [a], t;\nld.shared.u32 x, [a+4];\nbar.sync 0;\n" + strings.Repeat("add.u32 x, x, 1;\n", 15_000)
	body := "mov.u32 a, s;\nmad.lo.u32 a, t, 4, a;\n"
	for i := range races {
		body += fmt.Sprintf("%sbra L%d;\nL%[2]d:\n", race, i)
	}
	if got := findingsOf(t, kernelWith(body), diag.Warning); len(got) != races {
		t.Errorf("got %d findings, want %d", len(got), races)
	}
}

func TestATangleExhaustsTheBudgetInSilence(t *testing.T) {
	const depth = 3000
	body := "setp.eq.u32 p, n, 0; .reg .b32 v<3000>;" + repeated(depth, "L#: mov.u32 v#, t;\n")
	for i := depth - 1; i >= 0; i-- {
		body += fmt.Sprintf("add.u32 v%d, v%[1]d, 1; @p bra L%[1]d;\n", i)
	}
	text := kernelWith(body + "st.global.u32 [g], x;")
	ix := index.Build(syntax.Parse(text))
	stats, err := summary.Describe(t.Context(), ix, slices.Collect(ix.Functions())...)
	if got := findingsOf(t, text, diag.Warning); len(got) > 0 || err != nil || stats[0].Live != nil {
		t.Errorf("got %v, %v, %v", got, stats, err)
	}
}

func TestASmallBudgetOnlyLosesFindings(t *testing.T) {
	for _, c := range readCases(t) {
		if strings.Contains(c.wrong, string(diag.DivergentCollective)) {
			continue // If that finding is lost, the unset results show in its place, which is true too.
		}
		ix := index.Build(syntax.Parse(c.wrong + strings.ReplaceAll(c.right[strings.Index(c.right, ".visible"):], " k(", " twin(")))
		for body := range ix.Functions() {
			within := func(steps int) []diag.Finding {
				f := ir.Lower(t.Context(), sem.NewModule(ix, sem.Options{}), body)
				if f == nil {
					return nil
				}
				if f.Allow(steps); !f.Link() {
					return nil
				}
				return Check(facts.Of(f))
			}
			all := within(math.MaxInt)
			for steps := 1; steps < 20_000; steps += 1 + steps/5 {
				for _, f := range within(steps) {
					if !slices.ContainsFunc(all, func(full diag.Finding) bool { return full.Code == f.Code && full.Span == f.Span }) {
						t.Fatalf("%s: %d steps give %v", c.name, steps, f)
					}
				}
			}
		}
	}
}

// Type errors do not stop the analysis, so it meets operands of every kind in every place.
func TestMisplacedOperandsAreSurvived(t *testing.T) {
	cases, operand := readCases(t), regexp.MustCompile(`[ @\[{][!a-z0-9%+]+[ ,;\]}]`)
	others := []string{"p", "x", "g", "s", "bars", "k", "buffer", "f0", "%tid.x", "%clock", "%tid", "0", "-1", "1<<62", "1.5", "_", "{x, y}", "[s]", "x+4", "s[1]", "p|q", "!p", "x.b0"}
	testenv.Property(t, func(r *rapid.T) {
		text := rapid.SampledFrom(cases).Draw(r, "case").wrong
		for range rapid.IntRange(1, 3).Draw(r, "edits") {
			body := strings.LastIndex(text, "cvta.to.global.u64 g") + len("cvta.to.global.u64 g")
			at := rapid.SampledFrom(operand.FindAllStringIndex(text[body:], -1)).Draw(r, "operand")
			text = text[:body+at[0]+1] + rapid.SampledFrom(others).Draw(r, "other") + text[body+at[1]-1:]
		}
		exercise(t, text)
	})
}

// The one warning is true: that kernel loads tensor memory without waiting for what it wrote there.
func TestCompilerOutputDrawsNoFalseWarning(t *testing.T) {
	var got []string
	for _, path := range testenv.ValidFiles(t) {
		if filepath.Base(filepath.Dir(path)) == "compiled" {
			for _, f := range findingsOf(t, testenv.Read(t, path), diag.Warning) {
				got = append(got, filepath.Base(path)+" "+string(f.Code))
			}
		}
	}
	if want := []string{"nvcc13_tcgen05_sm100a_plain.ptx missing-wait"}; !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
