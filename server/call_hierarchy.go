package server

import (
	"context"
	"sync"

	"go.lsp.dev/protocol"
	"go.uber.org/zap"

	"github.com/ptx-lsp/ptx-lsp/internal/ide"
)

func (s *server) prepareCallHierarchy(_ context.Context, doc *snapshot, params *protocol.CallHierarchyPrepareParams) (any, error) {
	function, ok := doc.ide().FunctionAt(doc.offset(params.Position))
	if !ok {
		return nil, nil
	}
	return []protocol.CallHierarchyItem{doc.module().callItem(function)}, nil
}

// callItem carries the function's own name, by which it is found again after edits.
func (m module) callItem(function ide.Entry) protocol.CallHierarchyItem {
	return protocol.CallHierarchyItem{
		Name: function.Display, Kind: protocol.SymbolKindFunction, Detail: detailOf(function), Data: rawJSON(function.Name),
		URI: m.uri, Range: m.rangeOf(function.Whole), SelectionRange: m.rangeOf(function.NameSpan),
	}
}

// functionOf returns where the name of an item's function stands now, or false if it is gone.
func (s *server) functionOf(item protocol.CallHierarchyItem) (m module, offset int, ok bool) {
	m, err := s.moduleAt(item.URI)
	if err != nil {
		s.log.Info("no call hierarchy", zap.Error(err))
		return m, 0, false
	}
	var name string
	if protocol.Unmarshal(item.Data, &name) != nil || name == "" {
		return m, m.offset(item.SelectionRange.Start), true
	}
	symbol, ok := m.Index.Module().Declared(name)
	if !ok {
		return m, 0, false
	}
	return m, symbol.Span().Start, true
}

func (s *server) incomingCalls(ctx context.Context, params *protocol.CallHierarchyIncomingCallsParams) ([]protocol.CallHierarchyIncomingCall, error) {
	here, offset, ok := s.functionOf(params.Item)
	if !ok {
		return nil, nil
	}
	var incoming []protocol.CallHierarchyIncomingCall
	err := s.visitLinked(ctx, here, offset, func(m module, offset int) error {
		calls, err := m.Callers(ctx, offset)
		for _, call := range calls {
			incoming = append(incoming, protocol.CallHierarchyIncomingCall{From: m.callItem(call.Function), FromRanges: m.sitesOf(call)})
		}
		return err
	})
	return incoming, err
}

func (s *server) outgoingCalls(ctx context.Context, params *protocol.CallHierarchyOutgoingCallsParams) ([]protocol.CallHierarchyOutgoingCall, error) {
	here, offset, ok := s.functionOf(params.Item)
	if !ok {
		return nil, nil
	}
	calls, err := here.Callees(ctx, offset)
	all := sync.OnceValue(func() modules {
		all, _ := s.modules(ctx)
		return all
	})
	var outgoing []protocol.CallHierarchyOutgoingCall
	for _, call := range calls {
		outgoing = append(outgoing, protocol.CallHierarchyOutgoingCall{To: here.calleeItem(call.Function, all), FromRanges: here.sitesOf(call)})
	}
	return outgoing, err
}

// calleeItem follows an .extern to its body, so that the tree goes on in the other module.
func (m module) calleeItem(callee ide.Entry, all func() modules) protocol.CallHierarchyItem {
	item := m.callItem(callee)
	if linkage, linked := m.LinkageAt(callee.NameSpan.Start); linked && !linkage.Defined {
		if definers, _ := all().sharing(linkage.Name, m.key); definers != nil {
			at := all().locationOf(definers[0])
			item.URI, item.Range, item.SelectionRange, item.Detail = at.URI, at.Range, at.Range, new(nameOf(string(at.URI)))
		}
	}
	return item
}

func (m module) sitesOf(call ide.Call) []protocol.Range {
	ranges := make([]protocol.Range, len(call.Sites))
	for i, site := range call.Sites {
		ranges[i] = m.rangeOf(site)
	}
	return ranges
}
