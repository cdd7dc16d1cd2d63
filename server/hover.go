package server

import (
	"context"
	"path/filepath"

	"go.lsp.dev/protocol"

	"github.com/ptx-lsp/ptx-lsp/internal/ide"
	"github.com/ptx-lsp/ptx-lsp/internal/lint"
	"github.com/ptx-lsp/ptx-lsp/internal/workspace"
)

func (s *server) sourcesOf(doc *snapshot) workspace.Sources {
	sources := workspace.Sources{Map: s.settings().SourceMap}
	if doc.path != "" {
		sources.Folder = filepath.Dir(doc.path)
	}
	return sources
}

func (s *server) hover(ctx context.Context, doc *snapshot, params *protocol.HoverParams) (*protocol.Hover, error) {
	hover, ok := s.hoverAt(ctx, doc, params.Position)
	if !ok {
		return nil, ctx.Err()
	}
	if picture := hover.Picture; picture != nil && s.client.showsPictures {
		hover.Text = ide.Paragraphs(hover.Text, pictureLink(doc, params.Position, layoutPicture, picture.Title))
	} else if picture != nil {
		hover.Text = ide.Paragraphs(hover.Text, picture.Sketch)
	}
	return &protocol.Hover{Contents: markup(hover.Text, s.client.hoverMarkdown), Range: new(doc.rangeOf(hover.Span))}, nil
}

func (s *server) hoverAt(ctx context.Context, doc *snapshot, position protocol.Position) (ide.Hover, bool) {
	if doc.Language() != lint.PTX {
		return doc.Asm().Hover(doc.offset(position))
	}
	at := doc.place(position)
	at.SourceLine = s.sourcesOf(doc).Line
	hover, _ := at.Hover(at.offset)
	hover = s.withRun(ctx, at, hover)
	return hover, hover.Text.Plain != "" && ctx.Err() == nil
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
