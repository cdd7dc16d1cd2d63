package check_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/check"
	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/testenv"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

func run(text string) *check.Result {
	return check.Run(index.Build(syntax.Parse(text)), check.Options{})
}

func edit(r *check.Result, start, end int, text string) *check.Result {
	return r.Update(r.Index().Update(r.Index().File().Edit(start, end, text)))
}

// spread pads each line that ends a statement, so that a chunk holds only a few.
func spread(text string) string {
	return strings.ReplaceAll(text, ";\n", ";\n"+strings.Repeat(" ", 3000))
}

// describeIndex writes the scopes and symbols in a form that two indexes can be compared by.
func describeIndex(x *index.Index) (all []string) {
	for symbol := range x.Symbols() {
		all = append(all, fmt.Sprint(symbol.Name(), symbol.Kind(), symbol.Span(), symbol.Scope().Span(), symbol.Declaration().Span()))
	}
	return all
}

func difference(updated *check.Result) string {
	fresh := run(updated.Index().File().Text())
	got, unworded := updated.Findings(check.Query{})
	if unworded > 0 {
		return "a marked statement had no finding when it was checked again"
	}
	want, _ := fresh.Findings(check.Query{})
	return cmp.Diff(want, got) + cmp.Diff(describeIndex(fresh.Index()), describeIndex(updated.Index()))
}

func TestUpdatesEqualFreshRun(t *testing.T) {
	tour := testenv.Read(t, "../../testdata/tour.ptx")
	testenv.Property(t, func(t *rapid.T) {
		text, r := tour, run(spread(tour))
		for range 8 {
			start, end, inserted := testenv.Edit(t, text)
			r = replaceSpread(r, text, text[:start]+inserted+text[end:])
			text = text[:start] + inserted + text[end:]
			if rapid.Bool().Draw(t, "typing on") {
				r.CheckNear(start)
				r.Findings(check.Query{Hasty: true})
				continue
			}
			if different := difference(r); different != "" {
				t.Fatalf("%s\n%s", text, different)
			}
		}
	})
}

// What follows a header decides whether it is broken, and so whether its body's names are judged.
func TestHeaderIsMendedByTheNextStatement(t *testing.T) {
	text := spread(".version 8.6\n.target sm_80\n.entry k()\nret;\nret;\nret;\nmov.u32 a, b;\n}")
	at := strings.Index(text, "ret")
	if different := difference(edit(run(text), at, at, `.pragma "nounroll";`)); different != "" {
		t.Error(different)
	}
}

// replaceSpread makes the one edit that turns spread(before) into spread(after).
func replaceSpread(r *check.Result, before, after string) *check.Result {
	before, after = spread(before), spread(after)
	start, kept := 0, 0
	for start < min(len(before), len(after)) && before[start] == after[start] {
		start++
	}
	for start+kept < min(len(before), len(after)) && before[len(before)-1-kept] == after[len(after)-1-kept] {
		kept++
	}
	return edit(r, start, len(before)-kept, after[start:len(after)-kept])
}

func TestWhatIsNearComesFirst(t *testing.T) {
	filler := strings.Repeat("mov.u32 %r1, 1;\n", 40_000)
	text := inKernel(".reg .b32 %r<2>;\nold;\nmov.u32 %r0, 0;\n" + filler + "mov.u32 %r0, 1;\n" + filler)
	at := strings.Index(text, "mov.u32 %r0, 1")
	codes := func(r *check.Result) (codes []diag.Code) {
		findings, _ := r.Findings(check.Query{Hasty: true})
		for _, f := range findings {
			codes = append(codes, f.Code)
		}
		return codes
	}
	r := edit(run(text+".entry j() { far; }"), at, at, "{")
	if r.CheckNear(at) {
		t.Error("a brace left nothing for later")
	}
	want := []diag.Code{"unknown-opcode", "unbalanced-brace", "unknown-opcode"}
	if diff := cmp.Diff(want, codes(r)); diff != "" {
		t.Error(diff)
	}
	if r.Finish(t.Context()); !r.CheckNear(at) || difference(r) != "" {
		t.Error("Finish left something")
	}
}

func FuzzUpdate(f *testing.F) {
	tour := testenv.Read(f, "../../testdata/tour.ptx")
	f.Add(uint16(500), uint8(0), ".reg .b64 %r2;\n")
	f.Add(uint16(300), uint8(9), "}")
	f.Fuzz(func(t *testing.T, at uint16, length uint8, inserted string) {
		start := int(at) % len(tour)
		edited := tour[:start] + inserted + tour[min(start+int(length), len(tour)):]
		if different := difference(replaceSpread(run(spread(tour)), tour, edited)); different != "" {
			t.Fatalf("%s\n%s", edited, different)
		}
	})
}

func BenchmarkCheck(b *testing.B) {
	x := index.Build(syntax.Parse(testenv.LargeModule(10e6)))
	b.SetBytes(int64(x.File().Len()))
	b.ReportAllocs()
	for b.Loop() {
		check.Run(x, check.Options{})
	}
}

// BenchmarkEdit types something and takes it out again, each time up to the first findings.
func BenchmarkEdit(b *testing.B) {
	r := run(testenv.LargeModule(10e6))
	at := r.Index().File().LineStart(r.Index().File().NumLines() / 2)
	first := func(r *check.Result) *check.Result {
		r.CheckNear(at)
		r.Findings(check.Query{Limit: 500, Near: at, Hasty: true})
		return r
	}
	for name, typed := range map[string]string{
		"instruction": "add.s32 %r1,\n", "declaration": ".reg .b32 %typed<4>;\n", "open": "{", "close": "}", "comment": "/*",
	} {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				first(edit(first(edit(r, at, at, typed)), at, at+len(typed), ""))
			}
		})
	}
}
