package check

import (
	"cmp"
	"fmt"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/phrase"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

const conflictingDeclaration diag.Code = "conflicting-declaration"

// declared checks the name in a declaration against the others of its scope.
func (c *checker) declared(name syntax.Node) {
	text, at := name.Text(), name.Span()
	c.uses.addName(text)
	symbol, ok := c.Index.DeclaredAt(at.Start)
	switch {
	case text == "function_name" || text == "inlined_at":
		c.errorf(badDeclaration, at, "%s is a keyword of .loc, and cannot be a name", text)
	case !ok || c.scope.Damaged() && symbol.Scope() != c.Index.Module():
	case symbol.Scope() == c.Index.Module() && isa.LookupSpecial(text) != nil:
		c.errorf(diag.DuplicateName, at, "%s is a special register", text)
	default:
		if earlier, found := precedent(symbol); found {
			c.redeclared(earlier, symbol)
		} else {
			c.clashWithRange(symbol)
		}
	}
}

// precedent returns the earlier declaration that a symbol must agree with:
// the definition if that came before, or else the first.
func precedent(symbol index.Symbol) (earlier index.Symbol, found bool) {
	const mostPrototypes = 64 // Keeps a flood of repeats linear.
	seen := 0
	for other := range symbol.Declarations() {
		if seen++; other == symbol || seen > mostPrototypes {
			break
		}
		if isDefinition(other) {
			return other, true
		}
		if !found {
			earlier, found = other, true
		}
	}
	return earlier, found
}

func isDefinition(symbol index.Symbol) bool {
	if sem.IsFunction(symbol) {
		return symbol.Declaration().HasBody()
	}
	return linkageOf(symbol) != ".extern"
}

func linkageOf(symbol index.Symbol) string {
	return sem.Declaration{Node: symbol.Declaration()}.Linkage()
}

// clashWithRange reports %r1 beside %r<4>. A label of that name is allowed.
func (c *checker) clashWithRange(symbol index.Symbol) {
	stem, number, isMember := index.SplitMember(symbol.Name())
	if _, isRange := symbol.Range(); !isMember || isRange || symbol.Space() == "" {
		return
	}
	other, ok := symbol.Scope().DeclaredRange(stem)
	if !ok || other.Broken() {
		return
	}
	count, _ := other.Range()
	if number >= count {
		return
	}
	// ptxas compares a range with the lowest number declared before it, and takes 0 for none.
	c.uses.addName(stem + "0")
	precedes := func(single index.Symbol) bool { return single.Span().Start < other.Span().Start }
	report := c.errorf
	if zero, ok := symbol.Scope().Declared(stem + "0"); precedes(symbol) && (ok && precedes(zero) || symbol.Name()[len(stem)] == '0') {
		report = c.warnf
	}
	report(diag.DuplicateName, symbol.Span(), "%s is also declared by %s<%d>", symbol.Name(), stem, count).Note(other.Span(), "the range is here")
}

func (c *checker) redeclared(earlier, symbol index.Symbol) {
	var difference string
	switch {
	case earlier.Broken():
		return
	case sem.IsFunction(earlier) && sem.IsFunction(symbol) && !isDefinition(earlier):
		difference = functionDifference(earlier, symbol)
	case earlier.Kind() == index.Variable && symbol.Kind() == index.Variable && (!isDefinition(earlier) || !isDefinition(symbol)):
		difference = variableDifference(earlier, symbol)
	default:
		c.errorf(diag.DuplicateName, symbol.Span(), "%s is already declared, as %s", symbol.Name(), describe(earlier)).Note(earlier.Span(), "first declared here")
		return
	}
	if difference != "" {
		c.errorf(conflictingDeclaration, symbol.Span(), "%s differs from its earlier declaration: %s", symbol.Name(), difference).Note(earlier.Span(), "first declared here")
	}
}

func variableDifference(earlier, symbol index.Symbol) string {
	was, is := sem.ShapeOf(earlier), sem.ShapeOf(symbol)
	switch {
	case linkageOf(symbol) == "":
		return "an .extern variable must be defined as .visible, .weak or .common"
	case was.Type != is.Type || was.Vector != is.Vector || was.Rank != is.Rank || was.Elements != is.Elements && was.Elements != 0 && is.Elements != 0:
		return fmt.Sprintf("it is %s here and %s there", is, was)
	default:
		return ""
	}
}

func functionDifference(earlier, symbol index.Symbol) string {
	was, is := linkageOf(earlier), linkageOf(symbol)
	switch {
	case earlier.Kind() != symbol.Kind():
		return fmt.Sprintf("it is a %s here and a %s there", symbol.Kind(), earlier.Kind())
	case was != is && was == "":
		return "it is " + is + " only here"
	case was != is && (is != "" || was == ".extern"):
		return "it is " + was + " only there"
	default:
		return signatureDifference(earlier, symbol)
	}
}

// signatureDifference words the first way in which the header here differs from the one there.
func signatureDifference(earlier, symbol index.Symbol) string {
	there, here := sem.Signature{Node: earlier.Declaration()}, sem.Signature{Node: symbol.Declaration()}
	if difference := cmp.Or(listDifference(there.Results(), here.Results(), "result"), listDifference(there.Parameters(), here.Parameters(), "parameter")); difference != "" {
		return difference
	}
	if there.Attribute(".noreturn").Exists() != here.Attribute(".noreturn").Exists() {
		return "only one of them is .noreturn"
	}
	return ""
}

func listDifference(there, here sem.Parameters, noun string) string {
	if there.Len() != here.Len() {
		return fmt.Sprintf("it has %s here and %d there", phrase.Counted(here.Len(), noun), there.Len())
	}
	number := 0
	for other, parameter := range here.PairedWith(there.Node) {
		number++
		if old, now := (sem.Declaration{Node: other}).Parameter().Shape, parameter.Shape; old != now && old.Type != isa.NoType && now.Type != isa.NoType {
			return fmt.Sprintf("%s %d is %s here and %s there", noun, number, contrast(now, old), contrast(old, now))
		}
	}
	return ""
}

// contrast words a shape with just enough to tell it from another.
func contrast(s, other sem.Shape) string {
	switch {
	case s.String() != other.String():
		return s.String()
	case s.Space != other.Space:
		return "in " + s.Space
	default:
		return fmt.Sprintf("aligned to %d bytes", s.Align)
	}
}
