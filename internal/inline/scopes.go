package inline

import (
	"regexp"
	"slices"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

const unscopedName diag.Code = "asm-unscoped-name"

func (a *analysis) checkScopes() {
	effect := &a.result.scopeEffect
	effect.unpaired = blocks{max(effect.unpaired.closes, len(a.braces.closing)), max(effect.unpaired.opens, len(a.braces.opening))}
	effect.hasHoles, effect.isOpaque = effect.hasHoles || a.Template.HasHoles(), effect.isOpaque || a.mayHideDeclarations()
	var exposed []index.Symbol
	for symbol := range a.index.Symbols() {
		at, ok := a.inTemplate(symbol.Span())
		if !ok {
			continue
		}
		if scope := symbol.Scope().Span(); scope.End > a.start+len(a.text) || scope.Start < a.start && symbol.Kind() == index.Label {
			effect.declares = append(effect.declares, declaration{strings.Clone(symbol.Name()), a.ptx.Source(at), registerStatement(symbol)})
		}
		if symbol.Scope().Kind() == index.FunctionScope && clashesWithCopy(symbol) && !overlapsAny(at, a.unique) && len(a.referencesIn(at)) == 0 {
			exposed = append(exposed, symbol)
		}
	}
	if a.Template.HasHoles() || a.hasErrors() {
		return
	}
	a.reportUnpaired(a.braces.opening, `no asm statement in this file closes this "{"`, func(s *fileScopes) bool { return s.closesBlock })
	a.reportUnpaired(a.braces.closing, `no asm statement in this file opens a block for this "}"`, func(s *fileScopes) bool { return s.opensBlock })
	if len(exposed) > 0 {
		a.reportExposed(exposed)
	}
}

// mayHideDeclarations reports whether a hole stands where it could declare a name for other sites,
// or open a block: outside the template's own braces, and in no instruction.
func (a *analysis) mayHideDeclarations() bool {
	if !a.Template.HasHoles() {
		return false
	}
	return len(a.braces.opening)+len(a.braces.closing) > 0 || slices.ContainsFunc(a.holes, func(hole syntax.Span) bool {
		stem, _, _ := strings.Cut(a.bare.StatementAt(hole.Start).Child(syntax.Opcode).Text(), ".")
		return vocabularies()[stem] == nil && a.index.ScopeAt(a.start+hole.Start).Kind() == index.FunctionScope
	})
}

func registerStatement(symbol index.Symbol) string {
	if symbol.Space() != ".reg" || symbol.Broken() {
		return ""
	}
	var head strings.Builder
	for word := range sem.VariableOf(symbol).Declaration.Words() {
		head.WriteString(word.Text() + " ")
	}
	return head.String() + symbol.Declarator().Text() + ";\n"
}

func clashesWithCopy(symbol index.Symbol) bool {
	return symbol.Kind() != index.Function && sem.Declaration{Node: symbol.Declaration()}.Linkage() != ".extern"
}

func (a *analysis) reportUnpaired(braces []syntax.Span, message string, hasPartner func(*fileScopes) bool) {
	if len(braces) == 0 {
		return
	}
	a.report(diag.Error, diag.UnbalancedBrace, a.ptx.Source(braces[0]), "%s", message).inFile = func(_ *diag.Finding, s *site, file *fileScopes) bool {
		return !hasPartner(file) && !file.isOpaque && !s.InMacro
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
			c.Note(at, "so is %s", clip(symbol.Name(), 40))
		}
	}
	if edits, ok := a.enclosingBraces(); ok {
		// Not certain: a statement in another file may use the name.
		c.Fix("Enclose the template in braces", edits...)
	}
	isForOthers := !slices.ContainsFunc(slices.Collect(a.statements()), func(s syntax.Node) bool { return s.Kind() == syntax.Instruction })
	c.inFile = func(f *diag.Finding, s *site, file *fileScopes) bool {
		isShared := file.hasHoles || isForOthers || slices.ContainsFunc(names, func(name string) bool { return file.borrowed()[name] })
		if isShared {
			f.Fixes = nil // Braces would hide it from its other users.
		}
		return file.before.then(s.blocks).opens == 0 && (!isShared || !s.InKernel)
	}
}

func (a *analysis) enclosingBraces() ([]syntax.Edit, bool) {
	if a.hasAlternatives || len(a.braces.opening)+len(a.braces.closing) > 0 {
		return nil, false
	}
	all := slices.Collect(a.statements())
	return a.toSourceEdits(diag.Insert(all[0].Span().Start, "{ "), diag.Insert(all[len(all)-1].Span().End, " }"))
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
	isMisspelt := isMisspelling(found)
	isSibling := slices.ContainsFunc(found.Fixes, func(fix diag.Fix) bool { return areSiblings(name, fix.Edits[0].Text) })
	const shortestTellingName = 5 // Shorter names resemble each other by chance.
	switch isGlobal := !strings.HasPrefix(name, "%") && a.mayBeGlobal(found.Span.Start); {
	case isGlobal && (!isMisspelt || len(name) < shortestTellingName):
		c.inFile = func(*diag.Finding, *site, *fileScopes) bool { return false }
		return
	case isGlobal, isSibling, isMisspelt && compilerRegister.MatchString(name):
		c.Severity = diag.Warning
	case !isMisspelt && len(found.Notes) == 0:
		c.Severity, c.Message = diag.Warning, clip(a.inWords(name), 40)+" is declared neither here nor by another asm statement of this file"
	}
	c.inFile = func(_ *diag.Finding, s *site, file *fileScopes) bool {
		return !file.isOpaque && !s.InMacro && !file.declared()[name] && !file.declared()[stemOf(name)]
	}
}

func isMisspelling(found diag.Finding) bool {
	return slices.ContainsFunc(found.Fixes, func(fix diag.Fix) bool { return fix.Edits[0].Span == found.Span })
}

// areSiblings reports whether two names are of one series, as acc_a and acc_b are.
func areSiblings(a, b string) bool {
	stemA, stemB := a[:strings.LastIndexByte(a, '_')+1], b[:strings.LastIndexByte(b, '_')+1]
	return stemA != "" && stemA == stemB && len(a) == len(b) && len(a) == len(stemA)+1
}

// mayBeGlobal reports whether the name at an offset stands where one of the host's variables or
// functions can: in an address, a call, or as the source of an instruction that takes addresses.
func (f *fragment) mayBeGlobal(offset int) bool {
	statement := f.index.File().StatementAt(offset)
	if statement.Kind() != syntax.Instruction {
		return true
	}
	in := sem.NewReader(f.module()).Instruction(statement)
	for position, operand := range in.Operands() {
		if !operand.Span().Contains(offset) {
			continue
		}
		switch op := in.Spelling.Op; {
		case op != nil && op.Action == isa.DoCall:
			return true
		case op != nil && takesAddresses.Has(op.Action):
			return position > 0
		}
		return operand.Kind() == sem.AddressOperand || operand.IsElement()
	}
	return false
}

var takesAddresses = isa.SetOf(isa.DoMov, isa.DoToGeneric, isa.DoFromGeneric, isa.DoMapAddress, isa.DoGetRank, isa.DoTestSpace)
