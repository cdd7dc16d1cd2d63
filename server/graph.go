package server

import (
	"context"

	"go.lsp.dev/protocol"

	"github.com/ptx-lsp/ptx-lsp/internal/flow"
)

const methodControlFlowGraph = "ptx/controlFlowGraph"

type graphResult struct {
	Name   string       `json:"name"`
	DOT    string       `json:"dot"`
	Blocks []graphBlock `json:"blocks"`
}

type graphBlock struct {
	ID    string         `json:"id"` // of its node in the DOT
	Range protocol.Range `json:"range"`
}

// controlFlowGraph draws the function at a position. The result is null outside one.
func (s *server) controlFlowGraph(ctx context.Context, doc *snapshot, params *protocol.TextDocumentPositionParams) (*graphResult, error) {
	drawing, err := flow.Draw(ctx, doc.Index(), doc.Index().ScopeAt(doc.offset(params.Position)).Outermost())
	if drawing == nil {
		return nil, err
	}
	result := &graphResult{Name: drawing.Name, DOT: drawing.DOT, Blocks: make([]graphBlock, len(drawing.Blocks))}
	for i, block := range drawing.Blocks {
		result.Blocks[i] = graphBlock{block.ID, doc.rangeOf(block.Span)}
	}
	return result, nil
}
