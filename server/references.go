package server

import (
	"context"

	"go.lsp.dev/protocol"

	"github.com/ptx-lsp/ptx-lsp/internal/ide"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
)

func (s *server) references(ctx context.Context, doc *snapshot, params *protocol.ReferenceParams) ([]protocol.Location, error) {
	var locations []protocol.Location
	err := s.visitLinked(doc.place(params.Position), s.knownModules(ctx), func(at place) error {
		references, err := at.References(ctx, at.offset)
		for _, reference := range references {
			if !reference.Declares || params.Context.IncludeDeclaration {
				locations = append(locations, protocol.Location{URI: at.doc.uri, Range: at.doc.rangeOf(reference.Span)})
			}
		}
		return err
	})
	return locations, err
}

func (s *server) documentHighlights(ctx context.Context, doc *snapshot, params *protocol.DocumentHighlightParams) ([]protocol.DocumentHighlight, error) {
	at := doc.place(params.Position)
	highlights, err := at.Highlights(ctx, at.offset)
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
