package lint

import (
	"slices"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/lineinfo"
)

// NoteOrigins gives each finding in compiled code a note on its .loc, which says
// where in the source that code came from.
func (s *Source) NoteOrigins(findings []diag.Finding) {
	if s.language != PTX {
		return
	}
	tables := map[*index.Index]*lineinfo.Table{}
	for i := range findings {
		finding := &findings[i]
		module := s.ModuleAt(finding.Span.Start)
		if !module.Directive(".file").Exists() {
			continue
		}
		if tables[module] == nil {
			tables[module] = lineinfo.Of(module)
		}
		frames := tables[module].At(finding.Span.Start)
		if origin := lineinfo.Describe(frames); origin != "" && !touches(frames[0].Loc.Span(), finding.Span) {
			finding.Notes = slices.Clip(finding.Notes) // A Deferred shares them.
			finding.Note(frames[0].Loc.Span(), "compiled from %s", origin)
		}
	}
}
