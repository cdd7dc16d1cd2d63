package check

import (
	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
)

const badGuard diag.Code = "bad-guard"

func (c *checker) guard(guard sem.Operand) {
	if m := guard.Name(); m.Kind == sem.RegisterOperand && m.Type == isa.Pred {
		return
	}
	name := guard.Base().Node
	symbol, declared := c.lookup(name)
	if declared {
		if symbol.Type() != ".pred" && !symbol.Broken() {
			c.errorf(badGuard, name.Span(), "a guard must be a .pred register, but %s is %s", name.Text(), describe(symbol)).declaredAt(symbol)
		}
		return
	}
	switch special := isa.LookupSpecial(name.Text()); {
	case special == nil:
		c.undeclared(name, isa.Pred, isa.Read)
	case special.Type != isa.Pred:
		c.errorf(badGuard, name.Span(), "a guard must be a predicate, which %s is not", name.Text())
	default:
		c.require(special.Gate, name.Span(), name.Text())
	}
}
