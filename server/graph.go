package server

import (
	"context"

	"go.lsp.dev/protocol"

	"github.com/ptx-lsp/ptx-lsp/internal/mangled"
	"github.com/ptx-lsp/ptx-lsp/internal/summary"
)

const methodControlFlowGraph = "ptx/controlFlowGraph"

type graphParams struct {
	Position protocol.Position `json:"position"`
	// Name, if its function is still there, counts before the position, which edits may have blurred.
	Name string `json:"name"`
}

type graphResult struct {
	Name   string `json:"name"`
	Title  string `json:"title"` // demangled
	DOT    string `json:"dot"`
	Blocks []mark `json:"blocks"` // by their nodes in the DOT
}

// controlFlowGraph draws the function at a position. The result is null outside one.
func (s *server) controlFlowGraph(ctx context.Context, doc *snapshot, params *graphParams) (*graphResult, error) {
	at := doc.place(params.Position)
	body := at.Index.ScopeAt(at.offset).Outermost()
	if function, ok := at.Index.Module().Declared(params.Name); ok {
		function, _ = function.Definition()
		body = function.Body()
	}
	drawing, err := summary.Draw(ctx, at.Index, body)
	if drawing == nil {
		return nil, err
	}
	result := &graphResult{Name: drawing.Name, Title: mangled.Display(drawing.Name), DOT: drawing.DOT, Blocks: make([]mark, len(drawing.Blocks))}
	for i, block := range drawing.Blocks {
		result.Blocks[i] = mark{block.ID, doc.rangeOf(block.Span)}
	}
	return result, nil
}
