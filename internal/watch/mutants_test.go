package watch_test

import (
	"cmp"
	"encoding/json"
	"flag"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/check"
	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/launch"
	"github.com/ptx-lsp/ptx-lsp/internal/machine"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
	"github.com/ptx-lsp/ptx-lsp/internal/testenv"
	"github.com/ptx-lsp/ptx-lsp/internal/watch"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// A recordedRun is a case of testdata/runs.
type recordedRun struct {
	Kernel               string
	Grid, Block, Cluster []int64
	Shared               int64
	Args                 []launch.Argument
	folder               string
}

func extentOf(lengths []int64) (e sem.Extent) {
	if lengths != nil {
		e = sem.Extent{1, 1, 1}
		copy(e[:], lengths)
	}
	return e
}

// run returns nil for a text that does not assemble, or does not suit the launch.
func (c recordedRun) run(t *testing.T, text string) *machine.Result {
	t.Helper()
	ix := index.Build(syntax.Parse(text))
	if found, _ := check.Run(ix, check.Options{}).Findings(check.Query{Limit: 1}); len(found) > 0 && found[0].Severity == diag.Error {
		return nil
	}
	module := sem.NewModule(ix, sem.Options{})
	for kernel := range module.Functions() {
		if !kernel.IsKernel() || !strings.Contains(kernel.Name(), c.Kernel) {
			continue
		}
		program, err := machine.Load(t.Context(), module, kernel)
		if err != nil {
			return &machine.Result{Incomplete: err}
		}
		r := launch.Request{Grid: extentOf(c.Grid), Block: extentOf(c.Block), Cluster: extentOf(c.Cluster), Shared: c.Shared, Arguments: c.Args}
		binding, err := r.Bind(module, kernel, func(path string) (fs.File, error) { return os.Open(filepath.Join(c.folder, path)) })
		if cmp.Or(err, r.Complete(module, kernel, program.StaticShared)) != nil {
			return nil
		}
		memory := machine.NewMemory(program)
		stated := machine.Launch{Grid: r.Grid, Block: r.Block, Cluster: r.Cluster, Shared: r.Shared, Arguments: binding.Allocate(memory)}
		return watch.Run(t.Context(), program, memory, stated, machine.Options{Output: io.Discard, Workers: 2, MaxSteps: 100_000})
	}
	return nil
}

var mutants = flag.Uint64("mutants", 5, "how many mutants of each kernel to run")

func TestMutantsEndWithAVerdict(t *testing.T) {
	paths, _ := filepath.Glob("../../testdata/runs/*/case.json") // The pattern is valid.
	faulty := 0
	for _, path := range paths {
		c := recordedRun{folder: filepath.Dir(path)}
		if err := json.Unmarshal([]byte(testenv.Read(t, path)), &c); err != nil {
			t.Fatal(err)
		}
		original := testenv.Read(t, filepath.Join(c.folder, "kernel.ptx"))
		for seed := range *mutants {
			text := testenv.Mutant(original, seed)
			result := c.run(t, text)
			if result == nil {
				continue
			}
			if result.Incomplete != nil && strings.HasPrefix(result.Incomplete.Error(), "internal error") {
				t.Errorf("%s, seed %d: %v", c.folder, seed, result.Incomplete)
			}
			for _, f := range result.Faults {
				if faulty++; f.Span.Start >= f.Span.End || f.Span.End > len(text) || strings.Contains(f.Message, "%!") {
					t.Errorf("%s, seed %d: %+v", c.folder, seed, f.Finding)
				}
			}
		}
	}
	if faulty == 0 {
		t.Error("no mutant has a fault")
	}
}
