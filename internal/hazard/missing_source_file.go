package hazard

import (
	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/ir"
)

const missingSourceFile diag.Code = "missing-source-file"

// missingSourceFiles reports the first .loc for each number that no .file has.
func missingSourceFiles(locations []ir.FileReference) (findings diag.List) {
	reported := map[int64]bool{}
	for _, loc := range locations {
		if !reported[loc.Number] {
			reported[loc.Number] = true
			findings.Add(diag.Warning, missingSourceFile, loc.Span, "no .file has the number %d, so debuggers and profilers cannot show the source of this code", loc.Number)
		}
	}
	return findings
}
