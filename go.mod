module github.com/ptx-lsp/ptx-lsp

go 1.26.0

require (
	github.com/moby/sys/atomicwriter v0.1.0
	go.lsp.dev/jsonrpc2 v1.0.1
	go.lsp.dev/protocol v1.0.1
	golang.org/x/sync v0.25.0
)

require (
	github.com/go-json-experiment/json v0.0.0-20260623181947-01eb4420fa68 // indirect
	github.com/moby/sys/sequential v0.6.0 // indirect
	go.lsp.dev/uri v1.0.1 // indirect
	golang.org/x/sys v0.51.0 // indirect
)
