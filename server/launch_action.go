package server

import (
	"context"
	"strings"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/launch"
	"github.com/ptx-lsp/ptx-lsp/internal/lint"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// launchActions offers, in the header of a kernel that has no launch comment, to write one from the dry run.
func (s *server) launchActions(ctx context.Context, doc *snapshot, offset int) []protocol.CodeAction {
	if doc.Language() != lint.PTX {
		return nil
	}
	body := doc.ModuleAt(offset).ScopeAt(offset).Outermost()
	if brace := body.Brace(); !brace.Exists() || offset > brace.Span().End {
		return nil
	}
	result := s.resultAt(ctx, doc, offset)
	if result == nil || result.Stated || !result.Kernel.Body().Span().Contains(offset) {
		return nil
	}
	file, shape := doc.File(), result.Report().Shape.String()
	line, _ := file.Position(body.Span().Start)
	comment := diag.Insert(body.Span().Start, launch.CommentOpening+" "+shape+diag.LineBreak(file))
	if before := file.Slice(syntax.Span{Start: file.LineStart(line), End: body.Span().Start}); strings.TrimSpace(before) != "" {
		comment.Text = diag.LineBreak(file) + comment.Text
	} else {
		comment.Text += before
	}
	return []protocol.CodeAction{{
		Title: "State the launch in a comment: " + shape,
		Kind:  new(protocol.CodeActionKindRefactor),
		Edit:  &protocol.WorkspaceEdit{Changes: map[uri.URI][]protocol.TextEdit{doc.uri: doc.textEdits([]syntax.Edit{comment})}},
	}}
}
