package server

import "go.lsp.dev/protocol"

// capabilities announces what methods.go serves.
func (s *server) capabilities() protocol.ServerCapabilities {
	encoding := protocol.PositionEncodingKindUTF16
	if s.client.utf8Positions {
		encoding = protocol.PositionEncodingKindUTF8
	}
	return protocol.ServerCapabilities{
		PositionEncoding: encoding,
		TextDocumentSync: &protocol.TextDocumentSyncOptions{
			OpenClose: new(true),
			Change:    new(protocol.TextDocumentSyncKindIncremental),
			Save:      protocol.Boolean(true),
		},

		CodeActionProvider: &protocol.CodeActionOptions{CodeActionKinds: []protocol.CodeActionKind{protocol.CodeActionKindQuickFix}},

		DocumentFormattingProvider:      protocol.Boolean(!s.client.registersFormatting),
		DocumentRangeFormattingProvider: protocol.Boolean(!s.client.registersFormatting),
	}
}
