package check

import (
	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

func (c *checker) alias(s sem.Directive) {
	aliasName, targetName := s.Argument(0), s.Argument(1)
	alias, aliasOK := c.aliased(aliasName)
	target, targetOK := c.aliased(targetName)
	if !aliasOK || !targetOK {
		return
	}
	definition, defined := alias.Definition()
	switch linkage := linkageOf(target); {
	case alias == target:
		c.errorf(badDirective, targetName.Span(), "a function cannot be an alias of itself")
	case defined && definition.Span().Start < s.Span().Start:
		c.errorf(conflictingDeclaration, aliasName.Span(), "%s has a body of its own, so it cannot be an alias", alias.Name()).declaredAt(definition)
	case linkage == ".weak" || linkage == ".extern":
		c.errorf(badDirective, targetName.Span(), "%s is %s, so it cannot have an alias", target.Name(), linkage).declaredAt(target)
	default:
		if difference := signatureDifference(target, alias); difference != "" {
			c.errorf(conflictingDeclaration, aliasName.Span(), "%s differs from %s: %s", alias.Name(), target.Name(), difference).declaredAt(alias).declaredAt(target)
		}
	}
	if first := c.Alias(aliasName.Text()); first != s {
		c.errorf(diag.DuplicateName, aliasName.Span(), "%s is already an alias", alias.Name()).Note(first.Span(), "first made one here")
	}
}

func (c *checker) aliased(name syntax.Node) (index.Symbol, bool) {
	symbol, ok := c.resolve(name)
	if ok && symbol.Kind() != index.Function {
		c.errorf(badDirective, name.Span(), ".alias takes two .func functions, but %s is %s", name.Text(), describe(symbol)).declaredAt(symbol)
		return symbol, false
	}
	return symbol, ok && !symbol.Broken()
}
