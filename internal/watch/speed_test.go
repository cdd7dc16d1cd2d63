package watch_test

import (
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/launch"
	"github.com/ptx-lsp/ptx-lsp/internal/machine"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
	"github.com/ptx-lsp/ptx-lsp/internal/testenv"
	"github.com/ptx-lsp/ptx-lsp/internal/watch"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// BenchmarkRun is for profiling the kernels that tools/run-speed times beside plain C.
func BenchmarkRun(b *testing.B) {
	const tile = " --arg tensormap:f16[512x512]=random:box=128x64:swizzle=128"
	for name, flags := range map[string]string{
		"matmul":  "--grid 16,16 --block 16,16 --arg f32[65536]=random --arg f32[65536]=random --arg f32[65536] --arg 256",
		"stencil": "--grid 1024 --block 256 --arg u32[262144]=random --arg u32[1024] --arg 64",
		"gemm":    "--grid 4,4 --block 384 --shared 98352" + tile + tile + " --arg f32[262144] --arg 512 --arg 512 --arg 8",
	} {
		b.Run(name, func(b *testing.B) {
			module := sem.NewModule(index.Build(syntax.Parse(testenv.Read(b, "../../testdata/runs-speed/"+name+"/kernel.ptx"))), sem.Options{})
			kernel, _ := module.Function(name)
			program, err := machine.Load(b.Context(), module, kernel)
			var r launch.Request
			if err != nil || r.Flags().Parse(strings.Fields(flags)) != nil {
				b.Fatal(err)
			}
			for b.Loop() {
				binding, err := r.Bind(module, kernel, os.DirFS(".").Open)
				if err != nil {
					b.Fatal(err)
				}
				memory := machine.NewMemory(program)
				result := watch.Run(b.Context(), program, memory, machine.Launch{Grid: r.Grid, Block: r.Block, Shared: r.Shared, Arguments: binding.Allocate(memory)},
					machine.Options{Workers: runtime.GOMAXPROCS(0)})
				if result.Faults != nil || result.Incomplete != nil {
					b.Fatal(result.Faults, result.Incomplete)
				}
				b.ReportMetric(float64(result.Steps), "steps")
			}
		})
	}
}
