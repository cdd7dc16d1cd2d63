package server

import (
	"context"

	"go.lsp.dev/protocol"

	"github.com/ptx-lsp/ptx-lsp/internal/ide"
)

// symbolKinds are all among those that every client knows.
var symbolKinds = [...]protocol.SymbolKind{
	ide.FunctionEntry: protocol.SymbolKindFunction,
	ide.VariableEntry: protocol.SymbolKindVariable,
	ide.ConstantEntry: protocol.SymbolKindConstant,
	ide.LabelEntry:    protocol.SymbolKindProperty,
	ide.ModuleEntry:   protocol.SymbolKindModule,
	ide.SectionEntry:  protocol.SymbolKindNamespace,
}

func (s *server) documentSymbols(ctx context.Context, doc *snapshot, _ *protocol.DocumentSymbolParams) (any, error) {
	outline, err := fromModules(doc, func(module ide.Document) ([]ide.Entry, error) {
		entries, err := module.Outline(ctx)
		if module.Index.File() != doc.File() {
			entries = []ide.Entry{module.ModuleEntry(entries)}
		}
		return entries, err
	})
	if err != nil {
		return nil, err
	}
	if s.client.hierarchicalSymbols {
		return symbolTree(doc, outline), nil
	}
	return appendFlatSymbols(nil, doc, outline, nil), nil
}

func symbolTree(doc *snapshot, entries []ide.Entry) []protocol.DocumentSymbol {
	var symbols []protocol.DocumentSymbol
	for _, entry := range entries {
		symbol := protocol.DocumentSymbol{Name: entry.Display, Detail: detailOf(entry), Kind: symbolKinds[entry.Kind]}
		// In the order of the text, in which the mapper is quickest.
		symbol.Range.Start = doc.position(entry.Whole.Start)
		symbol.SelectionRange = doc.rangeOf(entry.NameSpan)
		symbol.Children = symbolTree(doc, entry.Children)
		symbol.Range.End = doc.position(entry.Whole.End)
		symbols = append(symbols, symbol)
	}
	return symbols
}

func detailOf(entry ide.Entry) *string {
	if entry.Detail == "" {
		return nil
	}
	return new(entry.Detail)
}

func appendFlatSymbols(symbols []protocol.SymbolInformation, doc *snapshot, entries []ide.Entry, container *string) []protocol.SymbolInformation {
	for _, entry := range entries {
		symbols = append(symbols, protocol.SymbolInformation{
			BaseSymbolInformation: protocol.BaseSymbolInformation{Name: entry.Display, Kind: symbolKinds[entry.Kind], ContainerName: container},
			Location:              protocol.Location{URI: doc.uri, Range: doc.rangeOf(entry.Whole)},
		})
		symbols = appendFlatSymbols(symbols, doc, entry.Children, new(entry.Display))
	}
	return symbols
}

// maxWorkspaceSymbols is more than anyone reads before typing another letter.
const maxWorkspaceSymbols = 200

func (s *server) workspaceSymbols(ctx context.Context, params *protocol.WorkspaceSymbolParams) ([]protocol.SymbolInformation, error) {
	all := s.knownModules(ctx)()
	found, err := all.files.Search(ctx, params.Query, maxWorkspaceSymbols)
	var symbols []protocol.SymbolInformation
	for _, symbol := range all.present(found) {
		base := protocol.BaseSymbolInformation{Name: symbol.Display, Kind: symbolKinds[symbol.Kind]}
		// Editors filter the answer by name once more, so it must hold what was asked for.
		if symbol.Mangled {
			base.Name, base.ContainerName = symbol.Name, new(symbol.Display)
		}
		symbols = append(symbols, protocol.SymbolInformation{BaseSymbolInformation: base, Location: all.locationOf(symbol)})
	}
	return symbols, err
}
