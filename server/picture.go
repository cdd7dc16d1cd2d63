package server

import (
	"context"
	"fmt"
	"net/url"
	"strings"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"

	"github.com/ptx-lsp/ptx-lsp/internal/ide"
	"github.com/ptx-lsp/ptx-lsp/internal/insight"
)

const methodPicture = "ptx/picture"

// showPictureCommand is the client's, like showGraphCommand. It takes a URI, a
// position and a kind, and asks for that picture again after each edit.
const showPictureCommand = "ptx.showPicture"

const (
	layoutPicture   = "layout"
	timelinePicture = "timeline"
)

// painters draws each kind of picture, or returns nil where the position has none.
// The client keeps one panel for each kind, and needs to know nothing else of it.
var painters = map[string]func(*server, context.Context, *snapshot, protocol.Position) (*picture, error){
	layoutPicture:   (*server).paintLayout,
	timelinePicture: (*server).paintTimeline,
}

type pictureParams struct {
	Position protocol.Position `json:"position"`
	Kind     string            `json:"picture"`
}

// A picture is an SVG with a viewBox, in which styles and scripts have no effect. Its ink is
// currentColor. Pointing at an element shows its <title>, and outlines those of its data-group.
// A click on one with data-mark selects the range of that mark. One with data-focus is scrolled to.
type picture struct {
	Title string `json:"title"`
	SVG   string `json:"svg"`
	Marks []mark `json:"marks"`
}

type mark struct {
	ID    string         `json:"id"`
	Range protocol.Range `json:"range"`
}

func (s *server) picture(ctx context.Context, doc *snapshot, params *pictureParams) (*picture, error) {
	paint, known := painters[params.Kind]
	if !known {
		return nil, jsonrpc2.Errorf(jsonrpc2.InvalidParams, "there is no picture of the kind %.100q", params.Kind)
	}
	return paint(s, ctx, doc, params.Position)
}

func (s *server) paintLayout(ctx context.Context, doc *snapshot, position protocol.Position) (*picture, error) {
	hover, _ := s.hoverAt(ctx, doc, position)
	if hover.Picture == nil {
		return nil, nil
	}
	return &picture{Title: "Layout: " + hover.Picture.Title, SVG: insight.SVG(hover.Picture.Grids())}, nil
}

// pictureLink returns Markdown that opens a picture, in a client that has showPictureCommand.
func pictureLink(doc *snapshot, position protocol.Position, kind, title string) ide.Text {
	// VS Code decodes the query more than once, so JSON escapes what would change again.
	arguments := url.QueryEscape(strings.NewReplacer("%", `\u0025`, " ", `\u0020`).Replace(string(rawJSON([]any{doc.uri, position, kind}))))
	text := ide.Prose("Show " + title)
	return ide.Text{Markdown: fmt.Sprintf("[%s](command:%s?%s)", text.Markdown, showPictureCommand, arguments), Plain: text.Plain}
}
