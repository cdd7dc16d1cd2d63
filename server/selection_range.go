package server

import (
	"context"
	"slices"

	"go.lsp.dev/protocol"
)

func (s *server) selectionRanges(ctx context.Context, doc *snapshot, params *protocol.SelectionRangeParams) ([]*protocol.SelectionRange, error) {
	features, selections := doc.ide(), make([]*protocol.SelectionRange, len(params.Positions))
	for i, at := range params.Positions {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		for _, span := range slices.Backward(features.Selections(doc.offset(at))) {
			selections[i] = &protocol.SelectionRange{Range: doc.rangeOf(span), Parent: selections[i]}
		}
	}
	return selections, nil
}
