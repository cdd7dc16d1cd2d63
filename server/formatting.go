package server

import (
	"context"

	"go.lsp.dev/protocol"

	"github.com/ptx-lsp/ptx-lsp/internal/format"
)

func (s *server) formatDocument(ctx context.Context, doc *snapshot, params *protocol.DocumentFormattingParams) ([]protocol.TextEdit, error) {
	span, options := doc.File().Span(), params.Options
	ending, ends := format.Ending(doc.File(), orZero(options.InsertFinalNewline), orZero(options.TrimFinalNewlines))
	if ends {
		span.End = ending.Span.Start
	}
	edits, err := format.Edits(ctx, doc.File(), span, indentSpaces(options))
	if ends {
		edits = append(edits, ending)
	}
	return doc.textEdits(edits), err
}

func (s *server) formatRange(ctx context.Context, doc *snapshot, params *protocol.DocumentRangeFormattingParams) ([]protocol.TextEdit, error) {
	edits, err := format.Edits(ctx, doc.File(), doc.span(params.Range), indentSpaces(params.Options))
	return doc.textEdits(edits), err
}

func indentSpaces(options protocol.FormattingOptions) int {
	if !options.InsertSpaces {
		return 0
	}
	return int(options.TabSize)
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
