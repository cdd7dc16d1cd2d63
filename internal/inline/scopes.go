package inline

import (
	"regexp"
	"slices"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

const unscopedName diag.Code = "asm-unscoped-name"

func (a *analysis) checkScopes() {
	effect := &a.result.scopeEffect
	effect.closes, effect.opens = max(effect.closes, len(a.braces.closing)), max(effect.opens, len(a.braces.opening))
	effect.isOpaque = effect.isOpaque || a.hasMacro
	var exposed []index.Symbol
	for symbol := range a.index.Symbols() {
		at, ok := a.inTemplate(symbol.Span())
		if !ok {
			continue
		}
		if scope := symbol.Scope().Span(); scope.End > a.start+len(a.text) || scope.Start < a.start && symbol.Kind() == index.Label {
			effect.declares = append(effect.declares, declaration{strings.Clone(symbol.Name()), a.toSource(at), registerStatement(symbol)})
		}
		if symbol.Scope().Kind() == index.FunctionScope && clashesWithCopy(symbol) && !overlapsAny(at, a.unique) && len(a.referencesIn(at)) == 0 {
			exposed = append(exposed, symbol)
		}
	}
	if a.hasMacro || a.hasErrors() {
		return
	}
	a.reportUnpaired(a.braces.opening, `no asm statement in this file closes this "{"`, func(s *fileScopes) int { return s.closes })
	a.reportUnpaired(a.braces.closing, `no asm statement in this file opens a block for this "}"`, func(s *fileScopes) int { return s.opens })
	if len(exposed) > 0 {
		a.reportExposed(exposed)
	}
}

func registerStatement(symbol index.Symbol) string {
	if symbol.Space() != ".reg" || symbol.Broken() {
		return ""
	}
	statement := symbol.Declaration()
	head := statement.Text()[:statement.Child(syntax.Declarator).Span().Start-statement.Span().Start]
	return head + symbol.Declarator().Text() + ";\n"
}

func clashesWithCopy(symbol index.Symbol) bool {
	return symbol.Kind() != index.Function && !symbol.Declaration().Attribute(".extern").Exists()
}

func (a *analysis) reportUnpaired(braces []syntax.Span, message string, partners func(*fileScopes) int) {
	if len(braces) == 0 {
		return
	}
	a.report(diag.Error, unbalancedBrace, a.toSource(braces[0]), "%s", message).confirm = func(around *surroundings, _ *diag.Finding) bool {
		return partners(around.scopes) == 0 && !around.scopes.isOpaque && !around.InMacro
	}
}

// reportExposed warns of the names that are declared outside all braces.
func (a *analysis) reportExposed(exposed []index.Symbol) {
	at, _ := a.locate(exposed[0].Span())
	c := a.report(diag.Warning, unscopedName, at,
		"%s is declared outside { }, so it is a duplicate as soon as this statement is inlined or unrolled twice", clip(exposed[0].Name(), 40))
	var names []string
	for i, symbol := range exposed {
		if names = append(names, strings.Clone(symbol.Name())); i > 0 {
			at, _ := a.locate(symbol.Span())
			c.note(at, "so is "+clip(symbol.Name(), 40))
		}
	}
	if edits, ok := a.enclosingBraces(); ok {
		// Not certain: a statement in another file may use the name.
		c.fix("Enclose the template in braces", edits...)
	}
	isForOthers := !slices.ContainsFunc(slices.Collect(a.statements()), func(s syntax.Node) bool { return s.Kind() == syntax.Instruction })
	c.confirm = func(around *surroundings, f *diag.Finding) bool {
		isShared := around.scopes.isOpaque || isForOthers || slices.ContainsFunc(names, func(name string) bool { return around.scopes.borrowed[name] })
		if isShared {
			f.Fixes = nil // Braces would hide it from its other users.
		}
		return around.scopes.depths[len(around.earlier)] == 0 && (!isShared || !around.Function.IsKernel())
	}
}

func (a *analysis) enclosingBraces() ([]syntax.Edit, bool) {
	if a.hasAlternatives || len(a.braces.opening)+len(a.braces.closing) > 0 {
		return nil, false
	}
	all := slices.Collect(a.statements())
	return a.toSourceEdits([]syntax.Edit{diag.Insert(all[0].Span().Start, "{ "), diag.Insert(all[len(all)-1].Span().End, " }")})
}

// compilerRegister matches the names that nvcc declares in the function around a template.
var compilerRegister = regexp.MustCompile(`^%(p|rs|r|rd|rq|f|fd)\d+$`)

// deferUndeclared lets the rest of the file decide about a name that the template does not declare.
// Even if no statement here declares it, one in another file may, so it is an error only
// where it is the misspelling of a name in sight.
func (a *analysis) deferUndeclared(c *candidate, found diag.Finding) {
	file := a.index.File()
	name := strings.Clone(file.Slice(found.Span))
	a.result.borrows, a.result.isPartial = append(a.result.borrows, name), true
	c.uncertain()
	isMisspelt := slices.ContainsFunc(found.Fixes, func(fix diag.Fix) bool { return fix.Edits[0].Span == found.Span })
	isSibling := slices.ContainsFunc(found.Fixes, func(fix diag.Fix) bool { return areSiblings(name, fix.Edits[0].Text) })
	const shortestTellingName = 5 // Shorter names resemble each other by chance.
	switch isGlobal := !strings.HasPrefix(name, "%") && mayBeGlobal(file.Path(found.Span.Start)); {
	case isGlobal && (!isMisspelt || len(name) < shortestTellingName):
		c.confirm = func(*surroundings, *diag.Finding) bool { return false }
		return
	case isGlobal, isSibling, isMisspelt && compilerRegister.MatchString(name):
		c.Severity = diag.Warning
	case !isMisspelt && len(found.Notes) == 0:
		c.Severity, c.Message = diag.Warning, clip(name, 40)+" is declared neither here nor by another asm statement of this file"
	}
	c.confirm = func(around *surroundings, _ *diag.Finding) bool {
		scopes := around.scopes
		return !scopes.declares(name) && !scopes.isOpaque && !around.InMacro
	}
}

// areSiblings reports whether two names are of one series, as acc_a and acc_b are.
func areSiblings(a, b string) bool {
	stemA, stemB := a[:strings.LastIndexByte(a, '_')+1], b[:strings.LastIndexByte(b, '_')+1]
	return stemA != "" && stemA == stemB && len(a) == len(b) && len(a) == len(stemA)+1
}

// mayBeGlobal reports whether the name at the end of path stands where one of a C++ variable
// or function can: in an address, a call, or as the source of an instruction that takes addresses.
func mayBeGlobal(path []syntax.Node) bool {
	if len(path) < 2 || path[0].Kind() != syntax.Instruction {
		return true
	}
	opcode, operand := path[0].Child(syntax.Opcode), path[1]
	switch stem, _, _ := strings.Cut(opcode.Text(), "."); stem {
	case "call":
		return operand.Kind() != syntax.Guard
	case "mov", "cvta", "mapa", "getctarank", "isspacep":
		return operand.Span().Start > opcode.Next().Span().Start
	}
	return operand.Kind() == syntax.Address || operand.Kind() == syntax.Element
}
