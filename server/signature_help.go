package server

import (
	"context"

	"go.lsp.dev/protocol"

	"github.com/ptx-lsp/ptx-lsp/internal/ide"
)

var signatureHelpOptions = &protocol.SignatureHelpOptions{TriggerCharacters: []string{" ", ",", "("}, RetriggerCharacters: []string{";", ")"}}

func (s *server) signatureHelp(_ context.Context, doc *snapshot, params *protocol.SignatureHelpParams) (*protocol.SignatureHelp, error) {
	at := doc.place(params.Position)
	help, ok := at.Signatures(at.offset)
	if !ok {
		return nil, nil
	}
	return s.toSignatureHelp(help), nil
}

func (s *server) toSignatureHelp(help ide.SignatureHelp) *protocol.SignatureHelp {
	markdown := s.client.signatureMarkdown
	converted := &protocol.SignatureHelp{
		ActiveSignature: new(uint32(help.ActiveSignature)),
		ActiveParameter: protocol.NewNullable(uint32(help.ActiveParameter)),
	}
	for _, signature := range help.Signatures {
		information := protocol.SignatureInformation{Label: signature.Label, Documentation: documentation(signature.Doc, markdown)}
		for _, parameter := range signature.Parameters {
			information.Parameters = append(information.Parameters, protocol.ParameterInformation{
				Label: s.parameterLabel(signature, parameter), Documentation: documentation(parameter.Doc, markdown),
			})
		}
		converted.Signatures = append(converted.Signatures, information)
	}
	return converted
}

// parameterLabel prefers offsets: a client that searches "add.s32 d, a, b" for "a" finds the wrong one.
func (s *server) parameterLabel(signature ide.Signature, parameter ide.Parameter) protocol.ParameterInformationLabel {
	span := parameter.Span
	if !s.client.parameterOffsets {
		return protocol.String(signature.Label[span.Start:span.End])
	}
	unit := s.positionUnit()
	return protocol.ParameterInformationLabelTuple{uint32(unit.Count(signature.Label[:span.Start])), uint32(unit.Count(signature.Label[:span.End]))}
}
