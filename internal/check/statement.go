package check

import (
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

func (c *checker) require(isa.Gate, syntax.Span, string) bool { return true }
