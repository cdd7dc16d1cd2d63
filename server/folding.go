package server

import (
	"context"
	"slices"

	"go.lsp.dev/protocol"

	"github.com/ptx-lsp/ptx-lsp/internal/ide"
)

func (s *server) foldingRanges(ctx context.Context, doc *snapshot, _ *protocol.FoldingRangeParams) ([]protocol.FoldingRange, error) {
	folds, err := fromModules(doc, func(module ide.Document) ([]ide.Fold, error) { return module.Folds(ctx) })
	var byKind [ide.BlockFold + 1][]protocol.FoldingRange
	for _, fold := range folds {
		lines := doc.rangeOf(fold.Span)
		folded := protocol.FoldingRange{StartLine: lines.Start.Line, EndLine: lines.End.Line}
		switch {
		case fold.Kind == ide.CommentFold:
			folded.Kind = protocol.FoldingRangeKindComment
		case fold.Kind != ide.StatementFold && folded.EndLine > 0:
			folded.EndLine-- // The "}" stays in view, with whatever follows it.
		}
		if folded.StartLine < folded.EndLine {
			byKind[fold.Kind] = append(byKind[fold.Kind], folded)
		}
	}
	ranges := slices.Concat(byKind[:]...)
	if limit := s.client.foldLimit; limit > 0 && len(ranges) > limit {
		ranges = ranges[:limit]
	}
	slices.SortStableFunc(ranges, func(a, b protocol.FoldingRange) int { return int(a.StartLine) - int(b.StartLine) })
	return ranges, err
}
