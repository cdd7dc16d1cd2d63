package check

import (
	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
)

// module is what every statement of a file is checked against.
type module struct {
	*sem.Module
	options Options
	settings
}

// settings describe the file as a whole, beyond its header.
type settings struct {
	headerless    bool // there is neither .version nor .target
	endsInComment bool // which may hide any number of braces
	versionLeads  bool // .version is the first statement
}

// certainInAnyVersion are the errors that a later PTX will not make legal.
var certainInAnyVersion = map[diag.Code]bool{
	"missing-semicolon": true, "bad-character": true, "unclosed-comment": true, "unbalanced-brace": true, "too-deep": true,
	diag.UndeclaredName: true, diag.RegisterOutOfRange: true, diag.DuplicateName: true,
}

func readModule(ix *index.Index, options Options) *module {
	view := sem.NewModule(ix, sem.Options{Version: options.Version, Target: options.Target, UnknownConstants: options.UnknownConstants})
	m := &module{Module: view, options: options}
	version, target := ix.Directive(".version"), ix.Directive(".target")
	m.headerless = !version.Exists() && !target.Exists()
	if err := ix.File().StatementBefore(ix.File().Len()).Err(); err != nil {
		m.endsInComment = err.Code == "unclosed-comment"
	}
	m.versionLeads = version.Exists() && version == m.firstStatement()
	return m
}
