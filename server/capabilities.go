package server

import "go.lsp.dev/protocol"

// capabilities announces what methods.go serves.
func (s *server) capabilities() protocol.ServerCapabilities {
	encoding := protocol.PositionEncodingKindUTF16
	if s.client.utf8Positions {
		encoding = protocol.PositionEncodingKindUTF8
	}
	capabilities := protocol.ServerCapabilities{
		PositionEncoding: encoding,
		TextDocumentSync: &protocol.TextDocumentSyncOptions{
			OpenClose: new(true),
			Change:    new(protocol.TextDocumentSyncKindIncremental),
			Save:      protocol.Boolean(true),
		},

		CodeActionProvider: &protocol.CodeActionOptions{CodeActionKinds: []protocol.CodeActionKind{protocol.CodeActionKindQuickFix, protocol.CodeActionKindRefactor, protocol.CodeActionKindSource}},
		CodeLensProvider:   &protocol.CodeLensOptions{ResolveProvider: new(true)},

		HoverProvider:             protocol.Boolean(true),
		CompletionProvider:        completionOptions,
		SignatureHelpProvider:     signatureHelpOptions,
		DefinitionProvider:        protocol.Boolean(true),
		ReferencesProvider:        protocol.Boolean(true),
		DocumentHighlightProvider: protocol.Boolean(true),
		RenameProvider:            s.renameProvider(),
		DocumentSymbolProvider:    protocol.Boolean(true),
		FoldingRangeProvider:      protocol.Boolean(true),
		SelectionRangeProvider:    protocol.Boolean(true),
		SemanticTokensProvider:    s.semanticTokensOptions(),
		InlayHintProvider:         protocol.Boolean(true),
		CallHierarchyProvider:     protocol.Boolean(true),
		WorkspaceSymbolProvider:   protocol.Boolean(true),
		Workspace: &protocol.WorkspaceOptions{
			WorkspaceFolders: &protocol.WorkspaceFoldersServerCapabilities{Supported: new(true), ChangeNotifications: protocol.Boolean(true)},
		},

		DocumentFormattingProvider:      protocol.Boolean(!s.client.registersFormatting),
		DocumentRangeFormattingProvider: protocol.Boolean(!s.client.registersFormatting),
	}
	if !s.client.showsCompiled {
		capabilities.ExecuteCommandProvider.Commands = []string{openCompiledCommand}
	}
	if !s.client.codeActionLiterals {
		// LSP allows options only for a client that takes literals.
		capabilities.CodeActionProvider = protocol.Boolean(s.client.appliesEdits)
		capabilities.ExecuteCommandProvider.Commands = append(capabilities.ExecuteCommandProvider.Commands, applyFixCommand)
	}
	return capabilities
}
