package server

import (
	"slices"

	"go.lsp.dev/protocol"
)

// clientFeatures is what the server needs to know of the client's capabilities.
type clientFeatures struct {
	utf8Positions bool

	relatedInformation bool
	fadedDiagnostics   bool

	hoverMarkdown       bool
	signatureMarkdown   bool
	completionMarkdown  bool
	parameterOffsets    bool
	allCompletionKinds  bool
	snippets            bool
	hierarchicalSymbols bool
	definitionLinks     bool
	preparesRename      bool
	labelTokens         bool
	foldLimit           int // zero if there is none

	codeActionLiterals bool
	appliesEdits       bool
	showsCompiled      bool
	showsDocuments     bool
	showsGraph         bool
	showsPictures      bool
	runsKernels        bool

	progress        bool
	watchesFiles    bool
	refreshesLenses bool
	refreshesInlays bool

	registersFormatting bool
}

func featuresOf(capabilities *protocol.ClientCapabilities) clientFeatures {
	document, workspace := orZero(capabilities.TextDocument), orZero(capabilities.Workspace)
	diagnostics := orZero(document.PublishDiagnostics)
	completionItem := orZero(orZero(document.Completion).CompletionItem)
	signatures := orZero(orZero(document.SignatureHelp).SignatureInformation)
	return clientFeatures{
		utf8Positions: slices.Contains(orZero(capabilities.General).PositionEncodings, protocol.PositionEncodingKindUTF8),

		relatedInformation: orZero(diagnostics.RelatedInformation),
		fadedDiagnostics:   slices.Contains(diagnostics.TagSupport.ValueSet, protocol.DiagnosticTagUnnecessary),

		hoverMarkdown:       prefersMarkdown(orZero(document.Hover).ContentFormat),
		signatureMarkdown:   prefersMarkdown(signatures.DocumentationFormat),
		completionMarkdown:  prefersMarkdown(completionItem.DocumentationFormat),
		parameterOffsets:    orZero(orZero(signatures.ParameterInformation).LabelOffsetSupport),
		allCompletionKinds:  orZero(orZero(document.Completion).CompletionItemKind).ValueSet != nil,
		snippets:            orZero(completionItem.SnippetSupport),
		hierarchicalSymbols: orZero(orZero(document.DocumentSymbol).HierarchicalDocumentSymbolSupport),
		definitionLinks:     orZero(orZero(document.Definition).LinkSupport),
		preparesRename:      orZero(orZero(document.Rename).PrepareSupport),
		labelTokens:         slices.Contains(document.SemanticTokens.TokenTypes, "label"),
		foldLimit:           int(orZero(orZero(document.FoldingRange).RangeLimit)),

		codeActionLiterals: orZero(document.CodeAction).CodeActionLiteralSupport.CodeActionKind.ValueSet != nil,
		appliesEdits:       orZero(workspace.ApplyEdit),
		showsCompiled:      slices.Contains(commandsOf(capabilities), showPtxCommand),
		showsDocuments:     orZero(orZero(capabilities.Window).ShowDocument).Support,
		showsGraph:         slices.Contains(commandsOf(capabilities), showGraphCommand),
		showsPictures:      slices.Contains(commandsOf(capabilities), showPictureCommand),
		runsKernels:        slices.Contains(commandsOf(capabilities), runKernelCommand),

		progress:        orZero(orZero(capabilities.Window).WorkDoneProgress),
		watchesFiles:    orZero(orZero(workspace.DidChangeWatchedFiles).DynamicRegistration),
		refreshesLenses: orZero(orZero(workspace.CodeLens).RefreshSupport),
		refreshesInlays: orZero(orZero(workspace.InlayHint).RefreshSupport),

		registersFormatting: orZero(orZero(document.Formatting).DynamicRegistration) && orZero(orZero(document.RangeFormatting).DynamicRegistration),
	}
}

// commandsOf returns the client's own commands. LSP has no capability for those, so this follows rust-analyzer.
func commandsOf(capabilities *protocol.ClientCapabilities) []string {
	experimental, _ := decode[struct {
		Commands struct {
			Commands []string `json:"commands"`
		} `json:"commands"`
	}](capabilities.Experimental) // What is experimental may have any shape.
	return orZero(experimental).Commands.Commands
}

// prefersMarkdown reads a list of formats, which is in order of preference.
func prefersMarkdown(formats []protocol.MarkupKind) bool {
	return len(formats) > 0 && formats[0] == protocol.MarkupKindMarkdown
}

// orZero reads an optional capability.
func orZero[T any](optional *T) (value T) {
	if optional != nil {
		value = *optional
	}
	return value
}
