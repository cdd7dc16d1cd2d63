package server

import "go.lsp.dev/protocol"

// requests has one row for each request beyond initialize and shutdown. The
// wrapper says what it is about: onPTX an open PTX document, onDocument an open
// document of PTX or C++, onServer no document. See also capabilities.go.
var requests = map[string]requestHandler{
	protocol.MethodTextDocumentCodeAction: onDocument((*server).codeActions),

	protocol.MethodTextDocumentFormatting:      onPTX((*server).formatDocument),
	protocol.MethodTextDocumentRangeFormatting: onPTX((*server).formatRange),
}

var notifications = map[string]notificationHandler{
	protocol.MethodInitialized:                     onNotification((*server).initialized),
	protocol.MethodCancelRequest:                   onNotification((*server).cancelRequest),
	protocol.MethodWindowWorkDoneProgressCancel:    onNotification((*server).cancelProgress),
	protocol.MethodWorkspaceDidChangeConfiguration: onNotification((*server).didChangeConfiguration),
	protocol.MethodWorkspaceDidChangeWatchedFiles:  onNotification((*server).didChangeWatchedFiles),
	protocol.MethodTextDocumentDidOpen:             onNotification((*server).didOpen),
	protocol.MethodTextDocumentDidChange:           onNotification((*server).didChange),
	protocol.MethodTextDocumentDidSave:             onNotification((*server).didSave),
	protocol.MethodTextDocumentDidClose:            onNotification((*server).didClose),
}
