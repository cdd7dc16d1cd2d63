package check

import (
	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

const badGuard diag.Code = "bad-guard"

// guard checks the first child of an instruction, if that is a Guard.
func (c *checker) guard(guard syntax.Node) {
	if guard.Kind() != syntax.Guard {
		return
	}
	name := guard.First()
	if m := c.meaningOf(name); m.kind == register && m.typ == isa.Pred {
		return
	}
	symbol, declared := c.lookup(name)
	if declared {
		if symbol.Type() != ".pred" && !symbol.Broken() {
			c.errorf(badGuard, name.Span(), "a guard must be a .pred register, but %s is %s", name.Text(), describe(symbol)).declaredAt(symbol)
		}
		return
	}
	switch special := isa.LookupSpecial(name.Text()); {
	case special == nil:
		c.undeclared(name, isa.Pred)
	case special.Type != isa.Pred:
		c.errorf(badGuard, name.Span(), "a guard must be a predicate, which %s is not", name.Text())
	default:
		c.require(special.Gate, name.Span(), name.Text())
	}
}
