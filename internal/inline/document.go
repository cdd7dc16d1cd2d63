// Package inline checks the PTX in the asm statements of CUDA C++, and assists inside them.
//
// Each template is expanded as nvcc would, and set in a small PTX function that declares its
// operands, so that the packages for PTX files serve unchanged. That function never shows in a
// result. What depends on a macro or on another file goes unchecked and is never guessed.
package inline

import (
	"slices"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/inline/cxx"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/parallel"
)

// Options say what the C++ is compiled for. Zero is unknown, and raises no error.
type Options struct {
	Version isa.Version
	Target  isa.Target
}

// Document is one checked version of a C or C++ text. All offsets are in that text.
// It is immutable, and safe for concurrent use.
type Document struct {
	text       string
	options    Options
	statements []statement // those that may be PTX, in order
	scopes     *fileScopes
	results    map[resultKey]*result
}

// A statement is a result in one of the places that it holds for.
type statement struct {
	cxx.Site
	*result
	isSilent bool // it may be for the host, or holds a part of an instruction, so only its braces and names count, in favour of others
}

// Check finds and checks the asm statements of text.
func Check(text string, options Options) *Document {
	return (&Document{options: options}).Update(text)
}

// Update checks another version of d's text, and looks only at the statements that d
// has not seen. The outcome is that of [Check].
func (d *Document) Update(text string) *Document {
	sites := cxx.Scan(text)
	next := &Document{text: text, options: d.options, results: make(map[resultKey]*result, len(sites))}
	cache := resultCache{earlier: d.results, current: next.results}
	reaches := map[*cxx.Condition]reach{}
	for _, site := range sites {
		if _, ok := reaches[site.Condition]; !ok {
			reaches[site.Condition] = reachOf(site.Condition)
		}
		key := resultKey{source: site.In(text), reach: reaches[site.Condition]}
		next.statements = append(next.statements, statement{Site: site, result: cache.get(key)})
	}
	cache.fill(d.options)
	next.statements = slices.DeleteFunc(next.statements, statement.isForeign)
	for i, s := range next.statements {
		next.statements[i].isSilent = s.verdict != ptx && !isForDevice(s.Site)
	}
	silenceSplitInstructions(next.statements)

	// A statement that uses the registers of an earlier one is checked again with those.
	next.scopes = readScopes(next.statements)
	for i, s := range next.statements {
		if key := s.resultKey; len(s.borrows) > 0 {
			key.inherited = next.scopes.declarationsFor(s)
			next.statements[i].result = cache.get(key)
		}
	}
	cache.fill(d.options)
	return next
}

// resultCache hands out results, and carries over those that are asked for again.
type resultCache struct {
	earlier, current map[resultKey]*result
	unfilled         []*result
}

func (c *resultCache) get(key resultKey) *result {
	r := c.earlier[key]
	if r == nil {
		r = c.current[key]
	}
	if r == nil {
		key.source = strings.Clone(key.source) // A result outlives this version of the text.
		r = &result{resultKey: key}
		c.unfilled = append(c.unfilled, r)
	}
	c.current[r.resultKey] = r
	return r
}

func (c *resultCache) fill(options Options) {
	parallel.For(len(c.unfilled), func(i int) { c.unfilled[i].fill(options) })
	c.unfilled = nil
}

func (s statement) isForeign() bool { return s.verdict == foreign || s.MayBeName && s.isOneWord }

// Findings returns all findings, in the order of the text.
func (d *Document) Findings() []diag.Finding {
	var findings []diag.Finding
	around := surroundings{scopes: d.scopes, pointersHoldOffsets: slices.ContainsFunc(d.statements, statement.makesOffsetPointer)}
	for i, s := range d.statements {
		if s.isSilent {
			continue
		}
		around.statement, around.earlier = s, d.statements[:i]
		for _, c := range s.candidates {
			if finding := shifted(c.Finding, s.Start); c.confirm == nil || c.confirm(&around, &finding) {
				findings = append(findings, finding)
			}
		}
	}
	diag.Sort(findings)
	return findings
}

// surroundings are what a candidate may ask about the place of its statement.
type surroundings struct {
	statement
	earlier []statement
	scopes  *fileScopes

	pointersHoldOffsets bool // the file keeps offsets in shared memory in C++ pointers
}

// shifted returns a deep copy of f, moved by an offset.
func shifted(f diag.Finding, by int) diag.Finding {
	f.Span = shift(f.Span, by)
	f.Notes, f.Fixes = slices.Clone(f.Notes), slices.Clone(f.Fixes)
	for i := range f.Notes {
		f.Notes[i].Span = shift(f.Notes[i].Span, by)
	}
	for i := range f.Fixes {
		edits := slices.Clone(f.Fixes[i].Edits)
		for j := range edits {
			edits[j].Span = shift(edits[j].Span, by)
		}
		f.Fixes[i].Edits = edits
	}
	return f
}

// Coverage counts the asm statements of a text by how much of each was checked.
type Coverage struct {
	Full   int // every instruction, in every #if alternative
	Partly int // some text or declaration is out of sight
	Not    int // empty, not PTX, never compiled, or with too many alternatives
}

// Coverage says how much of the text's assembly the findings speak for.
func (d *Document) Coverage() Coverage {
	c := Coverage{Not: len(cxx.Scan(d.text))}
	for _, s := range d.statements {
		switch {
		case !s.hasCode || s.isSilent:
			continue
		case s.isPartial:
			c.Partly++
		default:
			c.Full++
		}
		c.Not--
	}
	return c
}
