package server

import (
	"context"
	"errors"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"
)

// applyFixCommand serves clients that take commands as code actions, but no edits.
const applyFixCommand = "ptx.applyFix"

type fixArgument struct {
	URI     uri.URI                 `json:"uri"`
	Version int32                   `json:"version"`
	Edit    *protocol.WorkspaceEdit `json:"edit"`
}

// asCommands gives nothing to a client that would not apply the edits.
func (s *server) asCommands(doc *snapshot, actions []protocol.CodeAction) (commands []protocol.Command) {
	if !s.client.appliesEdits {
		return nil
	}
	for _, action := range actions {
		argument := rawJSON(fixArgument{doc.uri, doc.version, action.Edit})
		commands = append(commands, protocol.Command{Title: action.Title, Command: applyFixCommand, Arguments: []protocol.LSPAny{argument}})
	}
	return commands
}

func (s *server) executeCommand(ctx context.Context, params *protocol.ExecuteCommandParams) (any, error) {
	switch hasArgument := len(params.Arguments) == 1; {
	case hasArgument && params.Command == applyFixCommand:
		return nil, s.applyFix(ctx, params.Arguments[0])
	case hasArgument && params.Command == openCompiledCommand:
		return nil, s.openCompiled(ctx, params.Arguments[0])
	}
	return nil, jsonrpc2.Errorf(jsonrpc2.InvalidParams, "the commands are %s and %s, each with one argument", applyFixCommand, openCompiledCommand)
}

func (s *server) applyFix(ctx context.Context, argument protocol.LSPAny) error {
	fix, err := decode[fixArgument](argument)
	if err != nil {
		return err
	}
	if doc := s.openSnapshot(fix.URI); doc == nil || doc.version != fix.Version || fix.Edit == nil {
		return errors.New("the text has changed since this fix was offered")
	}
	_, err = s.conn.Call(ctx, protocol.MethodWorkspaceApplyEdit, &protocol.ApplyWorkspaceEditParams{Edit: *fix.Edit}, nil)
	return err
}
