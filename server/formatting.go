package server

import (
	"context"

	"go.lsp.dev/protocol"

	"github.com/ptx-lsp/ptx-lsp/internal/format"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// The client's tab options are ignored, so that a file formatted in any editor passes fmt --check.

func (s *server) formatDocument(ctx context.Context, doc *snapshot, _ *protocol.DocumentFormattingParams) ([]protocol.TextEdit, error) {
	edits, err := format.Edits(ctx, doc.File(), syntax.Span{End: doc.File().Len()})
	return doc.textEdits(edits), err
}

func (s *server) formatRange(ctx context.Context, doc *snapshot, params *protocol.DocumentRangeFormattingParams) ([]protocol.TextEdit, error) {
	edits, err := format.Edits(ctx, doc.File(), doc.span(params.Range))
	return doc.textEdits(edits), err
}

// registerFormatting offers formatting for PTX alone. A capability would cover C++ files too, and
// make us a rival of their real formatter; only clients that cannot register get one.
func (s *server) registerFormatting() {
	if !s.client.registersFormatting {
		return
	}
	onlyPTX := protocol.LSPAny(`{"documentSelector": [{"language": "ptx"}]}`)
	s.ask(protocol.MethodClientRegisterCapability, &protocol.RegistrationParams{Registrations: []protocol.Registration{
		{ID: "formatting", Method: protocol.MethodTextDocumentFormatting, RegisterOptions: onlyPTX},
		{ID: "range-formatting", Method: protocol.MethodTextDocumentRangeFormatting, RegisterOptions: onlyPTX},
	}})
}
