package check

import (
	"strconv"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

func (c *checker) label(s syntax.Node) {
	switch {
	case c.scope.Outermost().Kind() == index.SectionScope:
		c.require(sectionLabelGate, s.Span(), "a label in a section")
	case !c.inBody && !c.outsideBody(s):
		return
	}
	c.declared(s.Child(syntax.Name))
}

func (c *checker) branchTargets(s sem.Directive) {
	for name, count := range s.Targets() {
		if count.Exists() {
			c.branchTargetRange(name, count)
		} else if symbol, ok := c.resolve(name); ok && (symbol.Space() != "" || sem.IsFunction(symbol)) {
			c.errorf(badDirective, name.Span(), "a branch target is a label, but %s is %s", name.Text(), describe(symbol)).declaredAt(symbol)
		}
	}
}

// branchTargetRange checks L<3>, which stands for L0, L1 and L2.
func (c *checker) branchTargetRange(stem, written syntax.Node) {
	count, _ := c.count(written)
	for n := range int(count) {
		name := stem.Text() + strconv.Itoa(n)
		c.uses.addName(name)
		if _, ok := c.scope.Lookup(name, stem.Span().Start); !ok {
			if !c.options.Fragment {
				c.errorf(diag.UndeclaredName, stem.Span(), "%s is not declared", name)
			}
			return
		}
	}
}

func (c *checker) callTargets(s sem.Directive) {
	for name, count := range s.Targets() {
		if count.Exists() {
			continue
		}
		if symbol, ok := c.resolve(name); ok && !sem.IsFunction(symbol) {
			c.errorf(badDirective, name.Span(), "a call target is a function, but %s is %s", name.Text(), describe(symbol)).declaredAt(symbol)
		}
	}
}
