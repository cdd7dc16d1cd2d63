module github.com/ptx-lsp/ptx-lsp

go 1.26
