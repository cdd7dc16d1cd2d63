package server

import (
	"context"

	"go.lsp.dev/protocol"
	"go.uber.org/zap"

	"github.com/ptx-lsp/ptx-lsp/internal/ide"
)

func (s *server) prepareCallHierarchy(_ context.Context, doc *snapshot, params *protocol.CallHierarchyPrepareParams) (any, error) {
	at := doc.place(params.Position)
	function, ok := at.FunctionAt(at.offset)
	if !ok {
		return nil, nil
	}
	return []protocol.CallHierarchyItem{doc.callItem(function)}, nil
}

// callItem carries the function's own name, by which it is found again after edits.
func (doc *snapshot) callItem(function ide.Entry) protocol.CallHierarchyItem {
	return protocol.CallHierarchyItem{
		Name: function.Display, Kind: protocol.SymbolKindFunction, Detail: detailOf(function), Data: rawJSON(function.Name),
		URI: doc.uri, Range: doc.rangeOf(function.Whole), SelectionRange: doc.rangeOf(function.NameSpan),
	}
}

// functionOf returns where the name of an item's function stands now, or false if it is gone.
func (s *server) functionOf(item protocol.CallHierarchyItem) (place, bool) {
	doc, err := s.read(item.URI)
	if err != nil {
		s.log.Info("no call hierarchy", zap.Error(err))
		return place{}, false
	}
	at := doc.place(item.SelectionRange.Start)
	var name string
	if protocol.Unmarshal(item.Data, &name) != nil || name == "" {
		return at, true
	}
	symbol, ok := at.Index.Module().Declared(name)
	if ok {
		at.offset = symbol.Span().Start
	}
	return at, ok
}

func (s *server) incomingCalls(ctx context.Context, params *protocol.CallHierarchyIncomingCallsParams) ([]protocol.CallHierarchyIncomingCall, error) {
	here, ok := s.functionOf(params.Item)
	if !ok {
		return nil, nil
	}
	var incoming []protocol.CallHierarchyIncomingCall
	err := s.visitLinked(here, s.knownModules(ctx), func(at place) error {
		calls, err := at.Callers(ctx, at.offset)
		for _, call := range calls {
			incoming = append(incoming, protocol.CallHierarchyIncomingCall{From: at.doc.callItem(call.Function), FromRanges: at.doc.sitesOf(call)})
		}
		return err
	})
	return incoming, err
}

func (s *server) outgoingCalls(ctx context.Context, params *protocol.CallHierarchyOutgoingCallsParams) ([]protocol.CallHierarchyOutgoingCall, error) {
	here, ok := s.functionOf(params.Item)
	if !ok {
		return nil, nil
	}
	calls, err := here.Callees(ctx, here.offset)
	known := s.knownModules(ctx)
	var outgoing []protocol.CallHierarchyOutgoingCall
	for _, call := range calls {
		// An .extern is followed to its body, so that the tree goes on in the other module.
		item := here.doc.callItem(call.Function)
		if bodies := definitionsElsewhere(place{here.Document, here.doc, call.Function.NameSpan.Start}, known); bodies != nil {
			at := bodies[0]
			item.URI, item.Range, item.SelectionRange, item.Detail = at.URI, at.Range, at.Range, new(nameOf(string(at.URI)))
		}
		outgoing = append(outgoing, protocol.CallHierarchyOutgoingCall{To: item, FromRanges: here.doc.sitesOf(call)})
	}
	return outgoing, err
}

func (doc *snapshot) sitesOf(call ide.Call) []protocol.Range {
	ranges := make([]protocol.Range, len(call.Sites))
	for i, site := range call.Sites {
		ranges[i] = doc.rangeOf(site)
	}
	return ranges
}
