package inline

import (
	"slices"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/inline/cxx"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// resultKey is all that a result depends on, besides the options.
type resultKey struct {
	source    string
	reach     reach
	inherited string // declarations of the registers that earlier statements leave to it
}

// A result is what one statement shows by itself. Its spans count from the keyword,
// so that it holds wherever the statement moves.
type result struct {
	resultKey
	text         string // the template, or its last #if alternative
	isBroken     bool
	verdict      verdict
	isOneWord    bool // like the name in: int f() asm("name");
	hasCode      bool
	isPartial    bool
	setsCarry    bool
	mayMove      bool   // it is not volatile
	sharedOffset string // the C++ output that cvta.to.shared writes, if any
	scopeEffect
	candidates []*candidate
}

func (r *result) fill(options Options) {
	var analyses []*analysis
	for _, v := range r.variants() {
		f := r.fragmentOf(v, options)
		r.verdict = max(r.verdict, recognise(f.bare, f.hasForeignOperand()))
		r.text, r.isBroken = f.text, hasSyntaxErrors(f.bare)
		r.isOneWord = v.Colons == 0 && !strings.ContainsAny(f.text, "; \t\n")
		analyses = append(analyses, &analysis{fragment: f, result: r, branches: v.Branches})
	}
	if r.verdict < ptxOnDevice {
		return
	}
	for _, a := range analyses {
		a.hasAlternatives = len(analyses) > 1
		a.run()
	}
	r.candidates = agreed(analyses)
}

// variants returns the #if alternatives that some target may compile.
func (k resultKey) variants() []cxx.Variant {
	return slices.DeleteFunc(cxx.Variants(k.source), func(v cxx.Variant) bool {
		return k.reach.and(reachOf(v.Condition)).possible == 0
	})
}

func (k resultKey) fragmentOf(v cxx.Variant, options Options) *fragment {
	k.reach = k.reach.and(reachOf(v.Condition))
	return newFragment(k, v.Statement, options)
}

// An analysis checks one #if alternative of a statement.
type analysis struct {
	*fragment
	result          *result
	branches        []int
	hasAlternatives bool
	candidates      []*candidate
}

func (a *analysis) run() {
	if len(a.literals) == 0 || a.literals[len(a.literals)-1].Inside.End == a.statement.LastEnd {
		return // There is no string, or the last one is still open.
	}
	a.checkOperandList()
	a.checkReferences()
	a.checkPercents()
	if !a.hasStatements() {
		return
	}
	a.result.hasCode = true
	a.result.isPartial = a.result.isPartial || len(a.holes) > 0
	a.checkPTX()
	a.checkScopes()
	if a.hasErrors() {
		return // What the statement is meant to do is unclear.
	}
	a.checkUnusedOperands()
	instructions, complete := a.instructions()
	a.checkVolatile(instructions)
	a.checkMemory(instructions)
	if complete {
		a.checkCarry(instructions)
		a.checkOutputs(instructions)
		a.checkHazards()
	}
}

func (a *analysis) hasStatements() bool {
	for range a.bare.Statements() {
		return true
	}
	return false
}

func (a *analysis) hasErrors() bool {
	return slices.ContainsFunc(a.candidates, func(c *candidate) bool { return c.Severity == diag.Error && c.confirm == nil })
}

// agreed keeps the candidates that all alternatives have, or all that take some one branch.
// Two #if groups may depend on each other in a way that we cannot see, and so a finding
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
					return slices.Contains(other.branches, branch) && !slices.ContainsFunc(other.candidates, c.sameAs)
				})
			}
			everywhere := !slices.ContainsFunc(analyses, func(other *analysis) bool { return !slices.ContainsFunc(other.candidates, c.sameAs) })
			if (everywhere || !c.needsAllAlternatives && slices.ContainsFunc(a.branches, holdsIn)) && !slices.ContainsFunc(kept, c.sameAs) {
				kept = append(kept, c.uncertain()) // A fix for one alternative may break another.
			}
		}
	}
	return kept
}

func shift(span syntax.Span, by int) syntax.Span {
	return syntax.Span{Start: span.Start + by, End: span.End + by}
}
