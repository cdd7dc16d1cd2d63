package inline

import (
	"context"
	"slices"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/inline/host"
	"github.com/ptx-lsp/ptx-lsp/internal/ir"
)

// resultKey is all that a result depends on, besides the options.
type resultKey struct {
	source    string
	reach     host.Reach
	inherited string // declarations of the registers that earlier sites leave to it
}

// A result is what one site shows by itself. Its spans count from the start of the site,
// so that it holds wherever that moves.
type result struct {
	resultKey
	text         string // the template, or its last alternative
	isBroken     bool
	verdict      verdict
	isOneWord    bool // like the name in: int f() asm("name");
	hasCode      bool
	isPartial    bool
	setsCarry    bool
	mayMove      bool   // it is not volatile
	sharedOffset string // the output that cvta.to.shared writes, if any
	scopeEffect
	candidates []*candidate
}

func (r *result) fill(alternatives []host.Statement, options Options) {
	var analyses []*analysis
	for _, statement := range alternatives {
		a := &analysis{fragment: newFragment(statement, r.resultKey, options), result: r, hasAlternatives: len(alternatives) > 1}
		verdict := ptx
		if !a.IsModule {
			verdict = recognise(a.bare, a.ForeignTrait)
		}
		if verdict != foreign { // One alternative may be for each vendor.
			analyses = append(analyses, a)
		}
		if r.verdict = max(r.verdict, verdict); a.IsModule {
			continue
		}
		r.text, r.isBroken, r.isOneWord = a.text, hasSyntaxErrors(a.bare), a.OneWord
	}
	if r.verdict < ptxOnDevice {
		return
	}
	for _, a := range analyses {
		a.run()
	}
	r.candidates = agreed(analyses)
}

// An analysis checks one alternative of a site.
type analysis struct {
	*fragment
	result          *result
	hasAlternatives bool
	candidates      []*candidate
}

func (a *analysis) run() {
	if a.OpenString || len(a.ptx.Literals()) == 0 {
		a.result.isPartial = true
		return
	}
	if a.IsModule {
		a.checkModule()
		return
	}
	if a.Check != nil {
		for _, found := range a.Check(a) {
			a.candidates = append(a.candidates, &candidate{Finding: found})
		}
	}
	a.checkReferences()
	if !a.HasStatements() || a.Unreadable {
		return
	}
	a.result.hasCode = true
	a.result.isPartial = a.result.isPartial || len(a.holes)+len(a.untyped) > 0
	a.checkPTX()
	a.checkScopes()
	if !a.hasErrors() { // Otherwise it is unclear what the statement is meant to do.
		a.checkBehaviour()
	}
}

func (a *analysis) checkBehaviour() {
	a.checkUnusedOperands()
	module := a.module()
	instructions, complete := a.instructions(module)
	a.checkPromises(instructions)
	a.checkMemory(instructions)
	if !complete {
		return
	}
	a.checkCarry(instructions)
	if function := ir.Lower(context.Background(), module, a.index.ScopeAt(a.start).Outermost()); function != nil && function.Link() {
		a.checkOutputs(function)
		a.checkHazards(function)
	}
}

// HasStatements is part of [host.PTX].
func (a *analysis) HasStatements() bool {
	for range a.bare.Statements() {
		return true
	}
	return false
}

// InComment is part of [host.PTX].
func (a *analysis) InComment(offset int) bool { return a.inComment(a.offsetOf(offset)) }

// IsDeclared is part of [host.PTX].
func (a *analysis) IsDeclared(name string, offset int) bool {
	_, ok := a.index.Resolve(name, a.start+a.offsetOf(offset))
	return ok
}

func (a *analysis) hasErrors() bool {
	return slices.ContainsFunc(a.candidates, func(c *candidate) bool { return c.Severity == diag.Error && c.inFile == nil })
}

// agreed keeps the candidates that all alternatives have, or all that take some one branch.
// Two conditions may depend on each other in a way that we cannot see, and so a finding
// that needs a particular pair of branches may be about code that is never compiled.
func agreed(analyses []*analysis) []*candidate {
	if len(analyses) == 1 {
		return analyses[0].candidates
	}
	var kept []*candidate
	for _, a := range analyses {
		for _, c := range a.candidates {
			holdsIn := func(branch int) bool {
				return !slices.ContainsFunc(analyses, func(other *analysis) bool {
					return slices.Contains(other.Branches, branch) && !slices.ContainsFunc(other.candidates, c.sameAs)
				})
			}
			everywhere := !slices.ContainsFunc(analyses, func(other *analysis) bool { return !slices.ContainsFunc(other.candidates, c.sameAs) })
			if (everywhere || !c.needsAllAlternatives && slices.ContainsFunc(a.Branches, holdsIn)) && !slices.ContainsFunc(kept, c.sameAs) {
				kept = append(kept, c.uncertain()) // A fix for one alternative may break another.
			}
		}
	}
	return kept
}
