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
