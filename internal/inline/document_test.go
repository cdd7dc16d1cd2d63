package inline

import (
	"context"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/ide"
	"github.com/ptx-lsp/ptx-lsp/internal/inline/cxx"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

func allCases() []string {
	var texts []string
	for _, c := range slices.Concat(errorCases, correctCases, warningCases) {
		text, _ := unmark(inFunction(c.body))
		texts = append(texts, text)
	}
	return texts
}

func TestUpdateEqualsCheck(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	cases := allCases()
	for range 60 {
		var text string
		for range 6 {
			text += cases[random.IntN(len(cases))]
		}
		d := (&Document{scan: cxx.Scan, sectionSize: 1 + random.IntN(200)}).Update(syntax.Parse(text))
		for range 10 {
			donor := cases[random.IntN(len(cases))][len(functionHead):]
			at, from := random.IntN(len(text)), random.IntN(len(donor))
			typed := []string{"/*", "*/", "\n#if 0\n", "\n#endif\n", donor[from:min(len(donor), from+random.IntN(8))]}[min(4, random.IntN(16))]
			text = text[:at] + typed + text[min(len(text), at+random.IntN(4)):]
			d = d.Update(syntax.Parse(text))
			requireInside(t, text, d.all())
			if !d.IsFinished() && random.IntN(2) == 0 {
				continue // The next key comes first.
			}
			if got, want := d.Finish(t.Context()).all(), checkCPP(text, Options{}).all(); !reflect.DeepEqual(got, want) {
				t.Fatalf("%s\nupdated: %q\nfresh: %q", text, render(text, got), render(text, want))
			}
		}
	}
}

func TestAnOpenCommentIsFollowedToItsEndLater(t *testing.T) {
	const functions = 40
	text := strings.ReplaceAll(header(functions), "add.u32", "addd.u32")
	stopped, stop := context.WithCancel(t.Context())
	stop()
	d := (&Document{scan: cxx.Scan, sectionSize: 1}).Update(syntax.Parse(text)).Update(syntax.Parse("/*" + text))
	if n := len(d.all()); d.IsFinished() || n == 0 || n >= functions || d.Finish(stopped) != nil {
		t.Errorf("at first there are %d findings, and finished is %t", n, d.IsFinished())
	}
	if found := d.Finish(t.Context()).all(); len(found) > 0 {
		t.Errorf("the comment has %d findings", len(found))
	}
	if d = d.Update(syntax.Parse("/* a" + text)); len(d.all()) > 0 {
		t.Errorf("a key in the comment shows %d findings", len(d.all()))
	}
	if found := d.Update(syntax.Parse("/* a */" + text)).Finish(t.Context()).all(); len(found) != functions {
		t.Errorf("after the comment there are %d findings", len(found))
	}
}

func TestUpdateChecksOnlyTheEditedStatement(t *testing.T) {
	before := checkCPP(header(3), Options{})
	after := before.Update(syntax.Parse("// moved\n" + strings.Replace(header(3), "%1, 1;", "%1, 7;", 1)))
	for i, wantReused := range []bool{true, false, true} {
		if reused := before.sections[0].sites[i].result == after.sections[0].sites[i].result; reused != wantReused {
			t.Errorf("statement %d: reused is %t", i, reused)
		}
	}
}

func TestCoverage(t *testing.T) {
	text := inFunction(`asm("not.b32 %0, %0;" : "+r"(r)); asm("not." T " %0, %0;" : "+r"(r)); asm(""); asm("s_nop 0");`)
	if got, want := checkCPP(text, Options{}).Coverage(), (Coverage{Full: 1, Partly: 1, Not: 2}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func requireInside(t *testing.T, text string, findings []diag.Finding) {
	t.Helper()
	for _, f := range findings {
		if f.Span.Start < 0 || f.Span.Start > f.Span.End || f.Span.End > len(text) {
			t.Fatalf("%s\n%+v lies outside", text, f)
		}
		isShown := func(ours string) bool { return strings.Contains(f.Message, ours) && !strings.Contains(text, ours[1:]) }
		if slices.ContainsFunc([]string{unknownText, "%operand"}, isShown) || strings.Contains(f.Message, functionName) && !strings.Contains(text, "$") {
			t.Fatalf("%s\n%q shows a placeholder", text, f.Message)
		}
		for _, fix := range f.Fixes {
			if diag.Apply(text, fix.Edits) == text {
				t.Fatalf("%s\n%+v changes nothing", text, fix)
			}
		}
	}
}

func FuzzCheck(f *testing.F) {
	for _, text := range allCases() {
		f.Add(text[len(functionHead):], uint(16))
	}
	f.Fuzz(func(t *testing.T, body string, cursor uint) {
		text := "__device__ void f(int *p) {" + body
		d := checkCPP(text, Options{})
		requireInside(t, text, d.all())
		askEverything(t, d, len(text)-int(cursor%uint(len(text))))
		if _, err := d.Hints(t.Context(), syntax.Span{End: len(text)}, HintKinds{ide.HintKinds{FloatValues: true}, true}); err != nil {
			t.Fatal(err)
		}
	})
}

// header returns a text with that many different statements.
func header(statements int) string {
	var text strings.Builder
	for i := range statements {
		text.WriteString(inFunction(fmt.Sprintf("#if __CUDA_ARCH__ >= 800\nasm(\"add.u32 %%0, %%1, %d;\" : \"=r\"(r) : \"r\"(x));\n#endif", i)))
	}
	return text.String()
}

func BenchmarkKeystroke(b *testing.B) {
	text := header(2000)
	versions := []*syntax.File{syntax.Parse(strings.Replace(text, "%1, 1;", "%1, 1 ;", 1)), syntax.Parse(text)}
	d := checkCPP(text, Options{})
	for i := 0; b.Loop(); i++ {
		d = d.Update(versions[i%2])
		d.all()
	}
}
