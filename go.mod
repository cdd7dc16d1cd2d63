module github.com/ptx-lsp/ptx-lsp

go 1.26.0

require (
	github.com/agnivade/levenshtein v1.2.1
	github.com/moby/sys/atomicwriter v0.1.0
	golang.org/x/sync v0.25.0
)

require (
	github.com/moby/sys/sequential v0.6.0 // indirect
	golang.org/x/sys v0.51.0 // indirect
)
