package server

import (
	"context"
	"path/filepath"

	"go.lsp.dev/protocol"

	"github.com/ptx-lsp/ptx-lsp/internal/ide"
	"github.com/ptx-lsp/ptx-lsp/internal/workspace"
)

func (s *server) sourcesOf(doc *snapshot) workspace.Sources {
	sources := workspace.Sources{Map: s.settings().SourceMap}
	if doc.path != "" {
		sources.Folder = filepath.Dir(doc.path)
	}
	return sources
}

func (s *server) hover(_ context.Context, doc *snapshot, params *protocol.HoverParams) (*protocol.Hover, error) {
	at := doc.place(params.Position)
	at.SourceLine = s.sourcesOf(doc).Line
	hover, ok := at.Hover(at.offset)
	if !ok {
		return nil, nil
	}
	return s.toHover(doc, hover), nil
}

func (s *server) toHover(doc *snapshot, hover ide.Hover) *protocol.Hover {
	return &protocol.Hover{Contents: markup(hover.Text, s.client.hoverMarkdown), Range: new(doc.rangeOf(hover.Span))}
}

func markup(text ide.Text, markdown bool) *protocol.MarkupContent {
	if markdown {
		return &protocol.MarkupContent{Kind: protocol.MarkupKindMarkdown, Value: text.Markdown}
	}
	return &protocol.MarkupContent{Kind: protocol.MarkupKindPlainText, Value: text.Plain}
}

// documentation is markup for the fields that take plain text as a string, and may be left out.
func documentation(text ide.Text, markdown bool) protocol.InlayHintTooltip {
	switch {
	case text.Plain == "":
		return nil
	case markdown:
		return markup(text, true)
	default:
		return protocol.String(text.Plain)
	}
}
