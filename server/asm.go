package server

import (
	"context"

	"go.lsp.dev/protocol"

	"github.com/ptx-lsp/ptx-lsp/internal/inline"
)

// The handlers in this file serve documents in a host language. Outside PTX their
// result is null, which leaves the rest of the file to the host's own server.

func (s *server) asmCompletion(_ context.Context, doc *snapshot, params *protocol.CompletionParams) (any, error) {
	completions, ok := doc.Asm().Complete(doc.offset(params.Position))
	if !ok {
		return nil, nil
	}
	return s.toCompletionList(doc, completions), nil
}

func (s *server) asmSignatureHelp(_ context.Context, doc *snapshot, params *protocol.SignatureHelpParams) (any, error) {
	help, ok := doc.Asm().Signatures(doc.offset(params.Position))
	if !ok {
		return nil, nil
	}
	return s.toSignatureHelp(help), nil
}

func (s *server) asmDefinition(_ context.Context, doc *snapshot, params *protocol.DefinitionParams) (any, error) {
	link, ok := doc.Asm().Definition(doc.offset(params.Position))
	if !ok {
		return nil, nil
	}
	return s.toDefinitions(toLocationLink(doc, link)), nil
}

func (s *server) asmHighlights(ctx context.Context, doc *snapshot, params *protocol.DocumentHighlightParams) (any, error) {
	highlights, err := doc.Asm().Highlights(ctx, doc.offset(params.Position))
	if len(highlights) == 0 {
		return nil, err
	}
	return toHighlights(doc, highlights), err
}

func (s *server) asmInlayHints(ctx context.Context, doc *snapshot, params *protocol.InlayHintParams) (any, error) {
	kinds := inline.HintKinds{HintKinds: s.hintKinds(), Operands: s.settings().InlayHints.AsmOperands}
	hints, err := doc.Asm().Hints(ctx, doc.span(params.Range), kinds)
	if len(hints) == 0 {
		return nil, err
	}
	return toInlayHints(doc, hints), err
}
