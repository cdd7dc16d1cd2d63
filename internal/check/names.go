package check

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
	"github.com/ptx-lsp/ptx-lsp/internal/spell"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// mostRepeats is how often a function is told of one mistake, such as a missing declaration.
const mostRepeats = 10

// lookup resolves a Name of the current statement and records that the chunk
// depends on it. It reports nothing, and knows no special registers.
func (c *checker) lookup(name syntax.Node) (index.Symbol, bool) {
	return c.lookupIn(c.scope, name)
}

func (c *checker) lookupIn(scope index.Scope, name syntax.Node) (index.Symbol, bool) {
	symbol, ok := scope.Lookup(name.Text(), name.Span().Start)
	c.uses.LookedUp(name.Text(), symbol, ok)
	return symbol, ok
}

// resolve is lookup for a name that must be declared.
func (c *checker) resolve(name syntax.Node) (index.Symbol, bool) {
	symbol, ok := c.lookup(name)
	if !ok {
		c.undeclared(name, isa.NoType, isa.Read)
	}
	return symbol, ok
}

// undeclared reports a name that lookup did not find. If its use implies a
// register of some type, a fix declares it.
func (c *checker) undeclared(name syntax.Node, implied isa.Type, access isa.Access) {
	text, at := name.Text(), name.Span()
	stem, _, isMember := index.SplitMember(text)
	switch {
	case c.headerless && !c.inFunction:
		return
	case c.scope.Damaged() && !strings.HasPrefix(text, "%"), c.inFunction && c.function.Broken():
		return // The declaration may be in the part that we could not read.
	case c.FromTheFuture && strings.HasPrefix(text, "%") && !isMember:
		return // It may be a new special register.
	}
	if short, ok := visibleRange(c.scope, stem, at.Start); isMember && ok {
		c.outOfRange(name, access, short)
		return
	}
	r := c.errorf(diag.UndeclaredName, at, "%s is not declared", text)
	if isMember && strings.HasPrefix(text, "%") {
		r.atMost(mostRepeats, stem)
	} else {
		r.atMost(mostRepeats, text)
	}
	if r.Finding != nil && !c.explainHidden(r, name) {
		c.suggestNames(r, name)
		if c.Index.File().Slice(syntax.Span{Start: at.End, End: at.End + 1}) != "." {
			c.offerDeclaration(r, text, implied)
		}
	}
}

// explainHidden points at a declaration that comes too late or lies in another block.
func (c *checker) explainHidden(r report, name syntax.Node) bool {
	text := name.Text()
	stem, _, isMember := index.SplitMember(text)
	for scope, more := c.scope, true; more; scope, more = scope.Parent() {
		later, ok := scope.Declared(text)
		if !ok && isMember {
			later, ok = scope.DeclaredRange(stem)
		}
		if ok {
			r.Append(" yet: a %s must be declared before its use", later.Kind()).Note(later.Span(), "declared later, here")
			return true
		}
	}
	if !c.inBody {
		return false
	}
	for s := range c.scope.Outermost().Statements() {
		if c.adviceBudget--; c.adviceBudget < 0 {
			break
		}
		if s.Kind() != syntax.Label && s.Kind() != syntax.Variable {
			continue
		}
		if other, ok := c.Index.ScopeAt(s.Span().Start).Declared(text); ok {
			r.declaredAt(other).Append(" in this block: the %s of that name is visible only inside its own braces", other.Kind())
			return true
		}
	}
	return false
}

func (c *checker) suggestNames(r report, name syntax.Node) {
	text := name.Text()
	if special, ok := cudaBuiltIns[text]; ok {
		r.Suggest(name.Span(), special)
		return
	}
	_, number, isMember := index.SplitMember(text)
	nearest := spell.Nearest(text, func(yield func(string) bool) {
		for scope, more := c.scope, true; more; scope, more = scope.Parent() {
			for symbol := range scope.Symbols() {
				candidate := symbol.Name()
				if count, isRange := symbol.Range(); isRange {
					if !isMember || number >= count {
						continue
					}
					candidate += strconv.Itoa(number)
				}
				if c.adviceBudget--; c.adviceBudget < 0 || !yield(candidate) {
					return
				}
			}
		}
		for _, special := range isa.SpecialRegisters() {
			if !isMember && !yield(special.Name) {
				return
			}
		}
	})
	r.Suggest(name.Span(), nearest...)
}

func (c *checker) offerDeclaration(r report, name string, implied isa.Type) {
	if implied == isa.NoType || !c.inBody {
		return
	}
	if stem, number, ok := index.SplitMember(name); ok && strings.HasPrefix(name, "%") {
		name = fmt.Sprintf("%s<%d>", stem, number+1)
	}
	declaration := fmt.Sprintf(".reg .%s %s;", strings.TrimPrefix(implied.String(), "."), name)
	body := c.scope.Outermost()
	for s := range c.Index.File().StatementsIn(syntax.Span{Start: body.Brace().Span().End, End: c.statement.Span().End}) {
		if body.Brace().Exists() && !s.Attribute(".reg").Exists() {
			r.Fix("Declare "+declaration, diag.InsertLine(c.Index.File(), s.Span().Start, declaration))
			return
		}
	}
}

// describe says what a symbol is, such as "a .b32 register" or "a label".
func describe(symbol index.Symbol) string {
	switch space := symbol.Space(); space {
	case "":
		return "a " + symbol.Kind().String()
	case ".reg":
		return "a " + sem.ShapeOf(symbol).String() + " register"
	default:
		return "a " + space + " variable"
	}
}
