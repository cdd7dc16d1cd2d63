package dryrun_test

import (
	"flag"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/dryrun"
	"github.com/ptx-lsp/ptx-lsp/internal/hazard"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
	"github.com/ptx-lsp/ptx-lsp/internal/testenv"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

var (
	mutants   = flag.Uint64("mutants", 2, "how many mutants of each file to run")
	originals = flag.String("originals", "../../testdata/runs/*/kernel.ptx", "the pattern of those files")
)

// Some mutants do not assemble, which the dry run must survive too.
func TestMutantsEndWithAVerdict(t *testing.T) {
	const budget = dryrun.Quick / 10
	paths, err := filepath.Glob(*originals)
	if len(paths) == 0 {
		t.Fatalf("no file matches %s: %v", *originals, err)
	}
	for _, path := range paths {
		original := testenv.Read(t, path)
		for seed := range *mutants {
			t.Run(fmt.Sprint(filepath.Base(filepath.Dir(path)), "/", filepath.Base(path), "/", seed), func(t *testing.T) {
				text := testenv.Mutant(original, seed)
				ix := index.Build(syntax.Parse(text))
				static, _ := hazard.Findings(t.Context(), ix) // It fails only when cancelled.
				module := sem.NewModule(ix, sem.Options{})
				for _, kernel := range dryrun.Kernels(module) {
					result := dryrun.Kernel(t.Context(), module, kernel, budget)
					if result.Stop != nil && strings.HasPrefix(result.Stop.Reason, "internal error") {
						t.Error(result.Stop.Reason)
					}
					for _, f := range result.Beyond(static) {
						if !f.Code.IsKnown() || f.Span.Start >= f.Span.End || f.Span.End > len(text) || strings.Contains(f.Message, "%!") {
							t.Errorf("%+v", f)
						}
					}
				}
			})
		}
	}
}

func TestWhatCannotRunIsNamed(t *testing.T) {
	for kernel, reason := range map[string]string{
		"() { @nowhere ret; }":                                         "has a mistake",
		"() { L: @L ret; }":                                            "has a mistake",
		"() { .reg .b32 x; @x ret; }":                                  "has a mistake",
		"() { .reg .b3 x; add.u32 x, x, 1; }":                          "has a mistake",
		"() { .reg .b32 x; .shared .b8 s[; ld.shared.u32 x, [s]; }":    "has a mistake",
		"(.param .u32 n, .param .u32 n) { ret; }":                      "has a mistake",
		"(.local .u32 n) { ret; }":                                     "has a mistake",
		"() { .shared .align 0x80000000 .b8 s; st.shared.u8 [s], 1; }": "is aligned to more",
	} {
		module := sem.NewModule(index.Build(syntax.Parse(".version 8.0\n.target sm_80\n.entry k"+kernel)), sem.Options{})
		if stop := dryrun.Kernel(t.Context(), module, dryrun.Kernels(module)[0], dryrun.Quick).Stop; stop == nil || !strings.Contains(stop.Reason, reason) {
			t.Errorf("%s: got %+v", kernel, stop)
		}
	}
}
