package server

import (
	"context"
	"slices"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/lint"
)

func (s *server) codeActions(ctx context.Context, doc *snapshot, params *protocol.CodeActionParams) (any, error) {
	wants := func(kind protocol.CodeActionKind) bool {
		only := params.Context.Only
		return len(only) == 0 || slices.Contains(only, kind) || slices.Contains(only, protocol.CodeActionKindEmpty)
	}
	var actions []protocol.CodeAction
	var views []protocol.Command
	if wants(protocol.CodeActionKindQuickFix) {
		actions = s.quickFixes(doc, params)
	}
	if wants(protocol.CodeActionKindRefactor) {
		actions = append(actions, s.launchActions(ctx, doc, doc.offset(params.Range.Start))...)
	}
	if wants(protocol.CodeActionKindSource) {
		views = s.viewCommands(doc, params.Range.Start)
	}
	if !s.client.codeActionLiterals {
		return append(s.asCommands(doc, actions), views...), nil
	}
	for _, command := range views {
		actions = append(actions, protocol.CodeAction{Title: command.Title, Kind: new(protocol.CodeActionKindSource), Command: command})
	}
	return actions, nil
}

// quickFixes offers the fixes of the findings that the range touches, and after
// them the comments that silence those which are not errors.
func (s *server) quickFixes(doc *snapshot, params *protocol.CodeActionParams) []protocol.CodeAction {
	asked := doc.span(params.Range)
	// Some editors send the cursor alone, with the diagnostics of its whole line.
	for _, shown := range params.Context.Diagnostics {
		span := doc.span(shown.Range)
		asked.Start, asked.End = min(asked.Start, span.Start), max(asked.End, span.Start)
	}
	findings, _ := doc.findings(lint.Query{Near: asked.Start, Touching: &asked})

	var repairs, silencers []protocol.CodeAction
	for i, diagnostic := range s.toDiagnostics(doc, findings) {
		for _, fix := range findings[i].Fixes {
			repairs = append(repairs, quickFix(doc, diagnostic, fix))
		}
		if findings[i].Severity != diag.Error || doc.Config().Levels[findings[i].Code] == diag.Error {
			if fix, ok := doc.IgnoreFix(findings[i]); ok {
				silencers = append(silencers, quickFix(doc, diagnostic, fix))
			}
		}
	}
	return append(repairs, silencers...)
}

func quickFix(doc *snapshot, diagnostic protocol.Diagnostic, fix diag.Fix) protocol.CodeAction {
	action := protocol.CodeAction{
		Title:       fix.Title,
		Kind:        new(protocol.CodeActionKindQuickFix),
		Diagnostics: []protocol.Diagnostic{diagnostic},
		Edit:        &protocol.WorkspaceEdit{Changes: map[uri.URI][]protocol.TextEdit{doc.uri: doc.textEdits(fix.Edits)}},
	}
	if fix.Certain {
		action.IsPreferred = new(true)
	}
	return action
}
