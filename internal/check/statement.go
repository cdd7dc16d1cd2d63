package check

import (
	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

func (c *checker) syntaxError(s syntax.Node) {
	err := s.Err()
	r := c.errorf(diag.Code(err.Code), err.Span, "%s", err.Message)
	if err.Fix != nil {
		r.certainFix("Repair", *err.Fix)
	}
}

func describe(symbol index.Symbol) string { return "a " + symbol.Kind().String() }

func (c *checker) require(isa.Gate, syntax.Span, string) bool { return true }
func (c *checker) header()                                    {}
func (c *checker) allowedOutsideBody(syntax.Node) bool        { return true }
func (c *checker) label(syntax.Node)                          {}
func (c *checker) variable(syntax.Node)                       {}
func (c *checker) functionHeader(syntax.Node)                 {}
func (c *checker) directive(syntax.Node)                      {}
func (c *checker) brace(syntax.Node)                          {}
func (c *checker) call(syntax.Node)                           {}
