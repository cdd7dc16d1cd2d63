package server

import (
	"context"
	"fmt"
	"slices"

	"go.lsp.dev/protocol"

	"github.com/ptx-lsp/ptx-lsp/internal/ide"
)

var completionOptions = &protocol.CompletionOptions{TriggerCharacters: []string{".", "%", "$", "@", "!", ":", "["}, ResolveProvider: new(true)}

func (s *server) completion(_ context.Context, doc *snapshot, params *protocol.CompletionParams) (*protocol.CompletionList, error) {
	at := doc.place(params.Position)
	return s.toCompletionList(doc, at.Complete(at.offset)), nil
}

var completionKinds = [...]protocol.CompletionItemKind{
	ide.OpcodeItem:    protocol.CompletionItemKindOperator,
	ide.ModifierItem:  protocol.CompletionItemKindProperty,
	ide.TypeItem:      protocol.CompletionItemKindTypeParameter,
	ide.DirectiveItem: protocol.CompletionItemKindKeyword,
	ide.RegisterItem:  protocol.CompletionItemKindVariable,
	ide.VariableItem:  protocol.CompletionItemKindField,
	ide.SpecialItem:   protocol.CompletionItemKindConstant,
	ide.FunctionItem:  protocol.CompletionItemKindFunction,
	ide.LabelItem:     protocol.CompletionItemKindReference,
	ide.ValueItem:     protocol.CompletionItemKindValue,
	ide.SnippetItem:   protocol.CompletionItemKindSnippet,
}

// firstCompletionKinds stand in for the kinds that a client must declare.
var firstCompletionKinds = map[protocol.CompletionItemKind]protocol.CompletionItemKind{
	protocol.CompletionItemKindOperator:      protocol.CompletionItemKindKeyword,
	protocol.CompletionItemKindTypeParameter: protocol.CompletionItemKindClass,
	protocol.CompletionItemKindConstant:      protocol.CompletionItemKindValue,
}

// resolvable is data that says nothing. Eglot resolves no item without any.
var resolvable = protocol.LSPAny("1")

// toCompletionList gives every item an edit, because editors disagree on whether %, $, . and :: belong to a word.
func (s *server) toCompletionList(doc *snapshot, completions ide.Completions) *protocol.CompletionList {
	s.offered.Store(&completions.Items)
	replaced := doc.rangeOf(completions.Span)
	list := &protocol.CompletionList{IsIncomplete: completions.Incomplete, Items: make([]protocol.CompletionItem, len(completions.Items))}
	for i, item := range completions.Items {
		edit := &protocol.TextEdit{Range: replaced, NewText: item.Label}
		converted := protocol.CompletionItem{
			Label: item.Label, Kind: completionKinds[item.Kind], TextEdit: edit, SortText: protocol.NewOptional(fmt.Sprintf("%04d", i)),
		}
		if first, isLater := firstCompletionKinds[converted.Kind]; isLater && !s.client.allCompletionKinds {
			converted.Kind = first
		}
		if item.Doc != nil {
			converted.Data = resolvable
		}
		if item.Detail != "" {
			converted.Detail = protocol.NewOptional(item.Detail)
		}
		if item.Snippet != "" && s.client.snippets {
			edit.NewText, converted.InsertTextFormat = item.Snippet, protocol.InsertTextFormatSnippet
		} else if item.Insert != "" {
			edit.NewText = item.Insert
		}
		list.Items[i] = converted
	}
	return list
}

// resolveCompletion adds the documentation to an item of the latest list. Any other item stays as it is.
func (s *server) resolveCompletion(_ context.Context, item *protocol.CompletionItem) (*protocol.CompletionItem, error) {
	offered := orZero(s.offered.Load())
	if i := slices.IndexFunc(offered, func(o ide.Item) bool { return o.Label == item.Label }); i >= 0 && offered[i].Doc != nil {
		item.Documentation = documentation(offered[i].Doc(), s.client.completionMarkdown)
	}
	return item, nil
}
