package server

import "go.lsp.dev/protocol"

// requests has one row for each request beyond initialize and shutdown. The
// wrapper says what it is about: onPTX an open PTX document, onDocument an open
// document of PTX or of a host, byLanguage the same with a handler for each, onServer no
// document. See also capabilities.go.
var requests = map[string]requestHandler{
	protocol.MethodTextDocumentCodeAction:  onDocument((*server).codeActions),
	protocol.MethodWorkspaceExecuteCommand: onServer((*server).executeCommand),

	protocol.MethodTextDocumentHover:                onDocument((*server).hover),
	protocol.MethodTextDocumentCompletion:           byLanguage((*server).completion, (*server).asmCompletion),
	protocol.MethodTextDocumentSignatureHelp:        byLanguage((*server).signatureHelp, (*server).asmSignatureHelp),
	protocol.MethodTextDocumentDefinition:           byLanguage((*server).definition, (*server).asmDefinition),
	protocol.MethodTextDocumentReferences:           onPTX((*server).references),
	protocol.MethodTextDocumentDocumentHighlight:    byLanguage((*server).documentHighlights, (*server).asmHighlights),
	protocol.MethodTextDocumentPrepareRename:        onPTX((*server).prepareRename),
	protocol.MethodTextDocumentRename:               onPTX((*server).rename),
	protocol.MethodTextDocumentDocumentSymbol:       onPTX((*server).documentSymbols),
	protocol.MethodTextDocumentFoldingRange:         onPTX((*server).foldingRanges),
	protocol.MethodTextDocumentSelectionRange:       onPTX((*server).selectionRanges),
	protocol.MethodTextDocumentSemanticTokensFull:   onPTX((*server).semanticTokensFull),
	protocol.MethodTextDocumentSemanticTokensRange:  onPTX((*server).semanticTokensRange),
	protocol.MethodTextDocumentInlayHint:            byLanguage((*server).inlayHints, (*server).asmInlayHints),
	protocol.MethodTextDocumentPrepareCallHierarchy: onPTX((*server).prepareCallHierarchy),

	protocol.MethodCompletionItemResolve:      onServer((*server).resolveCompletion),
	protocol.MethodCallHierarchyIncomingCalls: onServer((*server).incomingCalls),
	protocol.MethodCallHierarchyOutgoingCalls: onServer((*server).outgoingCalls),
	protocol.MethodWorkspaceSymbol:            onServer((*server).workspaceSymbols),

	protocol.MethodTextDocumentCodeLens: onPTX((*server).codeLenses),
	protocol.MethodCodeLensResolve:      onServer((*server).resolveCodeLens),
	methodControlFlowGraph:              onPTX((*server).controlFlowGraph),
	methodPicture:                       onDocument((*server).picture),

	methodCompiled:     onServer((*server).compiledLocation),
	methodRelatedLines: onServer((*server).relatedLines),

	protocol.MethodTextDocumentFormatting:      onPTX((*server).formatDocument),
	protocol.MethodTextDocumentRangeFormatting: onPTX((*server).formatRange),
}

var notifications = map[string]notificationHandler{
	protocol.MethodInitialized:                        onNotification((*server).initialized),
	protocol.MethodCancelRequest:                      onNotification((*server).cancelRequest),
	protocol.MethodWindowWorkDoneProgressCancel:       onNotification((*server).cancelProgress),
	protocol.MethodWorkspaceDidChangeConfiguration:    onNotification((*server).didChangeConfiguration),
	protocol.MethodWorkspaceDidChangeWatchedFiles:     onNotification((*server).didChangeWatchedFiles),
	protocol.MethodWorkspaceDidChangeWorkspaceFolders: onNotification((*server).didChangeWorkspaceFolders),
	protocol.MethodTextDocumentDidOpen:                onNotification((*server).didOpen),
	protocol.MethodTextDocumentDidChange:              onNotification((*server).didChange),
	protocol.MethodTextDocumentDidSave:                onNotification((*server).didSave),
	protocol.MethodTextDocumentDidClose:               onNotification((*server).didClose),
}
