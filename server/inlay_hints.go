package server

import (
	"context"

	"go.lsp.dev/protocol"

	"github.com/ptx-lsp/ptx-lsp/internal/ide"
)

func (s *server) inlayHints(ctx context.Context, doc *snapshot, params *protocol.InlayHintParams) ([]protocol.InlayHint, error) {
	span := doc.span(params.Range)
	hints, err := fromModules(doc, func(module ide.Document) ([]ide.Hint, error) { return module.Hints(ctx, span, s.hintKinds()) })
	return toInlayHints(doc, hints), err
}

func (s *server) hintKinds() ide.HintKinds {
	wanted := s.settings().InlayHints
	return ide.HintKinds{FloatValues: wanted.FloatValues, DemangledNames: wanted.DemangledNames, SourcePositions: wanted.SourcePositions}
}

func toInlayHints(doc *snapshot, hints []ide.Hint) []protocol.InlayHint {
	converted, padded := make([]protocol.InlayHint, len(hints)), new(true)
	for i, hint := range hints {
		converted[i] = protocol.InlayHint{Position: doc.position(hint.Offset), Label: protocol.String(hint.Label), PaddingLeft: padded}
	}
	return converted
}
