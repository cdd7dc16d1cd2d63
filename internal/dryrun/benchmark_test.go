package dryrun_test

import (
	"slices"
	"testing"
	"time"

	"github.com/ptx-lsp/ptx-lsp/internal/dryrun"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/machine"
	"github.com/ptx-lsp/ptx-lsp/internal/testenv"
)

// BenchmarkCorpus times the kernels of the corpus that synchronise or use shared memory, one at a time.
func BenchmarkCorpus(b *testing.B) {
	synchronises := func(in *machine.Instruction) bool {
		return in.IsWritten() && (in.Protocol != isa.NoProtocol && in.Protocol != isa.WarpProtocol || in.Space().Base() == isa.Shared)
	}
	for name, budget := range map[string]dryrun.Budget{"quick": dryrun.Quick, "deep": dryrun.Deep} {
		b.Run(name, func(b *testing.B) {
			var times []float64
			for b.Loop() {
				for _, path := range testenv.ValidFiles(b) {
					module := moduleOf(testenv.Read(b, path))
					for _, kernel := range dryrun.Kernels(module) {
						start := time.Now()
						if p := dryrun.Kernel(b.Context(), module, kernel, budget).Program; p != nil && slices.ContainsFunc(p.Code, synchronises) {
							times = append(times, time.Since(start).Seconds()*1000)
						}
					}
				}
			}
			slices.Sort(times)
			b.ReportMetric(float64(len(times)/b.N), "kernels")
			b.ReportMetric(times[len(times)/2], "median-ms")
			b.ReportMetric(times[len(times)*95/100], "p95-ms")
			b.ReportMetric(times[len(times)-1], "worst-ms")
		})
	}
}
