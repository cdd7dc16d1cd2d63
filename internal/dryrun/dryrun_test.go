package dryrun_test

import (
	"context"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/check"
	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/dryrun"
	"github.com/ptx-lsp/ptx-lsp/internal/machine"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
	"github.com/ptx-lsp/ptx-lsp/internal/testenv"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

func moduleOf(text string) *sem.Module {
	return sem.NewModule(index.Build(syntax.Parse(text)), sem.Options{})
}

func runFirst(ctx context.Context, text string, budget dryrun.Budget) *dryrun.Result {
	module := moduleOf(text)
	return dryrun.Kernel(ctx, module, dryrun.Kernels(module)[0], budget)
}

// In testdata, a line that ends in "// want CODE" draws that fault, and no other line draws any.
// "; fix: TITLE" after it names the fix, and "// report: TEXT" in a kernel is a part of its report.
var (
	wanted       = regexp.MustCompile(`// want (.*)`)
	wantedReport = regexp.MustCompile(`// report: (.*)`)
)

func TestCases(t *testing.T) {
	paths, _ := filepath.Glob("testdata/*.ptx")
	if len(paths) == 0 {
		t.Fatal("no cases")
	}
	for _, path := range paths {
		module := moduleOf(testenv.Read(t, path))
		file := module.Index.File()
		if errors := errorsIn(module); len(errors) > 0 {
			t.Fatalf("%s: %v", path, errors)
		}
		kernels := dryrun.Kernels(module)
		for i, kernel := range kernels {
			t.Run(filepath.Base(path)+"/"+kernel.Name(), func(t *testing.T) {
				first, _ := file.Position(kernel.Span().Start)
				last, _ := file.Position(len(file.Text()))
				if i+1 < len(kernels) {
					last, _ = file.Position(kernels[i+1].Span().Start)
				}
				result, got := dryrun.Kernel(t.Context(), module, kernel, dryrun.Deep), map[int]string{}
				for _, f := range result.Faults {
					line, _ := file.Position(f.Span.Start)
					got[line+1] += string(f.Code)
					for _, fix := range f.Fixes {
						got[line+1] += "; fix: " + fix.Title
					}
				}
				want, report := map[int]string{}, result.Report().Describe(file)
				for line := first; line < last; line++ {
					if match := wanted.FindStringSubmatch(file.Line(line)); match != nil {
						want[line+1] = match[1]
					}
					if match := wantedReport.FindStringSubmatch(file.Line(line)); match != nil && !strings.Contains(report, match[1]) {
						t.Errorf("the report %q lacks %q", report, match[1])
					}
				}
				if !reflect.DeepEqual(got, want) {
					t.Errorf("got %v, want %v: %v", got, want, result.Faults)
				}
			})
		}
	}
}

func errorsIn(module *sem.Module) []diag.Finding {
	findings, _ := check.Run(module.Index, check.Options{}).Findings(check.Query{})
	return slices.DeleteFunc(findings, func(f diag.Finding) bool { return f.Severity != diag.Error })
}

const header = ".version 8.6\n.target sm_90a\n.address_size 64\n"

const longLoop = header + `.entry k() .reqntid 32 {
	.reg .pred more;
	.reg .u32 i;
	mov.u32 i, 0;
again:
	add.u32 i, i, 1;
	setp.lt.u32 more, i, 100000;
	@more bra again;
}`

func TestARunOutOfStepsIsUnfinishedAndNoHang(t *testing.T) {
	quick, deep := runFirst(t.Context(), longLoop, dryrun.Quick), runFirst(t.Context(), longLoop, dryrun.Deep)
	if !quick.Cut || quick.Stop == nil || len(quick.Faults) > 0 {
		t.Errorf("the quick run gives %+v", quick.Report())
	}
	if deep.Cut || deep.Stop != nil || deep.Reached != deep.Total {
		t.Errorf("the deep run gives %+v", deep.Report())
	}
}

func TestAnEndedContextStopsIt(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if result := runFirst(ctx, longLoop, dryrun.Deep); result.Stop == nil {
		t.Error("it ran to its end")
	}
}

func TestAKernelPastTheLimitIsRefused(t *testing.T) {
	text := header + ".entry k() {\n" + strings.Repeat("bar.sync 0;\n", 200_000) + "}"
	if result := runFirst(t.Context(), text, dryrun.Deep); result.Stop == nil || !strings.Contains(result.Stop.Reason, "2 MB") {
		t.Errorf("got %+v", result.Report())
	}
}

func TestALaunchCommentOpensNoFile(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := os.WriteFile("data.npy", []byte("no array"), 0o600); err != nil {
		t.Fatal(err)
	}
	result := runFirst(t.Context(), header+`// ptx-lsp: launch --block 1 --arg data.npy
.entry k(.param .u64 data) {
	.reg .u64 p;
	ld.param.u64 p, [data];
	st.u64 [p+4096], p;
}`, dryrun.Deep)
	if result.Stop != nil || !result.Stated {
		t.Errorf("got %+v", result.Report())
	}
}

func TestAReplayShowsTheSameFaultEveryTime(t *testing.T) {
	result := runFirst(t.Context(), testenv.Read(t, "../../examples/hang.ptx"), dryrun.Deep)
	for range 3 {
		var again []*machine.Fault
		result.Replay(t.Context(), machine.Hooks{Fault: func(f *machine.Fault) { again = append(again, f) }})
		if len(again) != 1 || !again[0].IsSameAs(result.Faults[0]) {
			t.Fatalf("got %v", again)
		}
	}
}
