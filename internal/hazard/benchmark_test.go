package hazard

import (
	"path/filepath"
	"testing"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/testenv"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

func BenchmarkFindings(b *testing.B) {
	for _, name := range []string{"many.ptx", "one.ptx"} {
		b.Run(name, func(b *testing.B) {
			ix := index.Build(syntax.Parse(testenv.Read(b, filepath.Join(testenv.Dir(b, "PTX_LARGE"), name))))
			b.ReportAllocs()
			for b.Loop() {
				if _, err := Findings(b.Context(), ix); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
