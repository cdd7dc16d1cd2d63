package server

import (
	"context"
	"slices"

	"go.lsp.dev/protocol"
)

func (s *server) selectionRanges(ctx context.Context, doc *snapshot, params *protocol.SelectionRangeParams) ([]*protocol.SelectionRange, error) {
	selections := make([]*protocol.SelectionRange, len(params.Positions))
	for i, position := range params.Positions {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		at := doc.place(position)
		for _, span := range slices.Backward(at.Selections(at.offset)) {
			selections[i] = &protocol.SelectionRange{Range: doc.rangeOf(span), Parent: selections[i]}
		}
	}
	return selections, nil
}
