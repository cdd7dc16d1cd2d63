package server

import (
	"context"

	"go.lsp.dev/protocol"

	"github.com/ptx-lsp/ptx-lsp/internal/ide"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// semanticTokensOptions has a legend in which a token's kind is its index, and its traits are its bits.
func (s *server) semanticTokensOptions() *protocol.SemanticTokensOptions {
	types := []string{
		ide.FunctionToken: "function", ide.ControlToken: "keyword", ide.ModifierToken: "modifier", ide.TypeToken: "type",
		ide.VariableToken: "variable", ide.ParameterToken: "parameter",
		ide.LabelToken: "enumMember", ide.NumberToken: "number",
	}
	if s.client.labelTokens {
		types[ide.LabelToken] = "label"
	}
	return &protocol.SemanticTokensOptions{
		Legend: protocol.SemanticTokensLegend{TokenTypes: types, TokenModifiers: []string{"declaration", "readonly", "static", "defaultLibrary"}},
		Range:  protocol.Boolean(true),
		Full:   protocol.Boolean(true),
	}
}

func (s *server) semanticTokensFull(ctx context.Context, doc *snapshot, _ *protocol.SemanticTokensParams) (*protocol.SemanticTokens, error) {
	return semanticTokensIn(ctx, doc, syntax.Span{End: doc.File().Len()})
}

func (s *server) semanticTokensRange(ctx context.Context, doc *snapshot, params *protocol.SemanticTokensRangeParams) (*protocol.SemanticTokens, error) {
	return semanticTokensIn(ctx, doc, doc.span(params.Range))
}

func semanticTokensIn(ctx context.Context, doc *snapshot, span syntax.Span) (*protocol.SemanticTokens, error) {
	tokens, err := fromModules(doc, func(module ide.Document) ([]ide.Token, error) { return module.Tokens(ctx, span) })
	if err != nil {
		return nil, err
	}
	return encodeTokens(ctx, doc, tokens)
}

// encodeTokens relies on tokens being ASCII, so that their length is the same in any unit.
func encodeTokens(ctx context.Context, doc *snapshot, tokens []ide.Token) (*protocol.SemanticTokens, error) {
	const numbersPerToken, pollEvery = 5, 1 << 14
	data := make([]uint32, 0, numbersPerToken*len(tokens))
	var previous protocol.Position
	for i, token := range tokens {
		if i%pollEvery == 0 && ctx.Err() != nil {
			return nil, ctx.Err()
		}
		at := doc.position(int(token.Start))
		if at.Line != previous.Line {
			previous.Character = 0
		}
		data = append(data, at.Line-previous.Line, at.Character-previous.Character, token.Length, uint32(token.Kind), uint32(token.Traits))
		previous = at
	}
	return &protocol.SemanticTokens{Data: data}, nil
}
