package server

import (
	"context"

	"go.lsp.dev/protocol"

	"github.com/ptx-lsp/ptx-lsp/internal/ide"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
)

func (s *server) references(ctx context.Context, doc *snapshot, params *protocol.ReferenceParams) ([]protocol.Location, error) {
	var locations []protocol.Location
	err := s.visitLinked(ctx, doc.module(), doc.offset(params.Position), func(m module, offset int) error {
		references, err := m.References(ctx, offset)
		for _, reference := range references {
			if !reference.Declares || params.Context.IncludeDeclaration {
				locations = append(locations, protocol.Location{URI: m.uri, Range: m.rangeOf(reference.Span)})
			}
		}
		return err
	})
	return locations, err
}

func (s *server) documentHighlights(ctx context.Context, doc *snapshot, params *protocol.DocumentHighlightParams) ([]protocol.DocumentHighlight, error) {
	highlights, err := doc.ide().Highlights(ctx, doc.offset(params.Position))
	return toHighlights(doc, highlights), err
}

func toHighlights(doc *snapshot, highlights []ide.Highlight) []protocol.DocumentHighlight {
	converted := make([]protocol.DocumentHighlight, len(highlights))
	for i, highlight := range highlights {
		converted[i] = protocol.DocumentHighlight{Range: doc.rangeOf(highlight.Span), Kind: protocol.DocumentHighlightKindText}
		if highlight.Access&isa.Write != 0 {
			converted[i].Kind = protocol.DocumentHighlightKindWrite
		} else if highlight.Access != 0 {
			converted[i].Kind = protocol.DocumentHighlightKindRead
		}
	}
	return converted
}
