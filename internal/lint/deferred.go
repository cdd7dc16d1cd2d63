package lint

import (
	"cmp"
	"context"
	"slices"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/dryrun"
	"github.com/ptx-lsp/ptx-lsp/internal/hazard"
	"github.com/ptx-lsp/ptx-lsp/internal/launch"
	"github.com/ptx-lsp/ptx-lsp/internal/limits"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// Deferred holds findings that take too long to find again at each keystroke.
// They have their final levels. It is immutable. A nil *Deferred holds none.
type Deferred struct {
	file     *syntax.File // what the spans refer to
	findings []diag.Finding
	omitted  int
}

// IsEmpty reports whether d holds no findings.
func (d *Deferred) IsEmpty() bool { return d == nil || len(d.findings) == 0 }

// Findings returns what d holds, and how many more were past the limit.
func (d *Deferred) Findings() (findings []diag.Finding, omitted int) {
	if d == nil {
		return nil, 0
	}
	return slices.Clone(d.findings), d.omitted
}

// Analyze follows values and control flow, for the mistakes that ptxas lets
// through. It does no work if the query can take none of those.
func (s *Source) Analyze(ctx context.Context, query Query) (*Deferred, error) {
	if s.language != PTX || !s.wantsHazards(query) || s.requireText() != nil {
		return nil, ctx.Err()
	}
	var findings []diag.Finding
	for _, module := range s.Modules() {
		found, err := hazard.Findings(ctx, module)
		if err != nil {
			return nil, err
		}
		view := sem.NewModule(module, sem.Options{})
		exceeded, err := limits.Findings(ctx, view)
		if err != nil {
			return nil, err
		}
		findings = slices.Concat(findings, found, exceeded, launch.CheckComments(view))
		if !query.NoRun {
			findings = append(findings, dryrun.Module(ctx, view, found)...)
		}
		if err := ctx.Err(); err != nil {
			return nil, err
		}
	}
	return s.Defer(append(findings, s.unusedIgnores(findings)...), query), nil
}

// Defer applies levels and ignore comments to findings that were made elsewhere, as through a compiler.
func (s *Source) Defer(findings []diag.Finding, query Query) *Deferred {
	query.Limit = cmp.Or(query.Limit, MaxFindings)
	d := &Deferred{file: s.file}
	d.findings, d.omitted = query.choose(leveled(findings, s.leveler(query)))
	return d
}

// wantsHazards is false if only errors are wanted, unless the settings make a hazard one.
func (s *Source) wantsHazards(query Query) bool {
	for code, level := range s.config.Levels {
		if entry, _ := diag.Explain(code); level == diag.Error && (entry.Page == hazard.CataloguePage || entry.Page == dryrun.CataloguePage || entry.Page == limits.CataloguePage || code.Group() == diag.Performance || code == unusedIgnore) {
			return true
		}
	}
	return query.Mildest != diag.Error
}

// CarriedTo returns the findings that still hold in another version of the
// text, at their places there: those of the functions that were not edited.
func (d *Deferred) CarriedTo(s *Source) *Deferred {
	if d.IsEmpty() {
		return nil
	}
	if d.file == s.file {
		return d
	}
	change := changeBetween(d.file, s.file)
	if change.before == change.after && change.before.Start == change.before.End { // The same text, read twice.
		return &Deferred{s.file, d.findings, d.omitted}
	}
	edited := s.editedRegion(change.after)
	carried := &Deferred{s.file, make([]diag.Finding, 0, len(d.findings)), d.omitted}
	for _, finding := range d.findings {
		if moved, ok := change.move(finding); ok && !touches(moved.Span, edited) {
			carried.findings = append(carried.findings, moved)
		}
	}
	return carried
}

// editedRegion widens a change to whole functions, or outside them to whole lines.
func (s *Source) editedRegion(changed syntax.Span) syntax.Span {
	around := func(offset int) syntax.Span {
		if s.language != PTX {
			return lineAround(s.file, offset)
		}
		if scope := s.ModuleAt(offset).ScopeAt(offset).Outermost(); scope.Kind() == index.FunctionScope {
			return scope.Span()
		}
		return lineAround(s.file, offset)
	}
	return syntax.Span{Start: around(changed.Start).Start, End: around(changed.End).End}
}

func touches(a, b syntax.Span) bool { return a.Start <= b.End && b.Start <= a.End }

// A change is the one replacement that turns a text into another.
type change struct{ before, after syntax.Span }

func changeBetween(old, edited *syntax.File) change {
	leading, trailing := edited.SharedChunks(old)
	differing := func(file *syntax.File) syntax.Span {
		return syntax.Span{Start: chunkStart(file, leading), End: chunkStart(file, file.NumChunks()-trailing)}
	}
	c := change{differing(old), differing(edited)}
	a, b := old.Slice(c.before), edited.Slice(c.after)
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
		c.before.Start++
		c.after.Start++
	}
	for a != "" && b != "" && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
		c.before.End--
		c.after.End--
	}
	return c
}

// move returns a finding as it lies after the change, unless the change touches
// any of its spans.
func (c change) move(finding diag.Finding) (_ diag.Finding, ok bool) {
	ok = true
	shift := func(span *syntax.Span) {
		if touches(*span, c.before) {
			ok = false
		} else if span.Start > c.before.End {
			span.Start += c.after.End - c.before.End
			span.End += c.after.End - c.before.End
		}
	}
	shift(&finding.Span)
	finding.Notes, finding.Fixes = slices.Clone(finding.Notes), slices.Clone(finding.Fixes)
	for i := range finding.Notes {
		if finding.Notes[i].File == nil {
			shift(&finding.Notes[i].Span)
		}
	}
	for i := range finding.Fixes {
		fix := &finding.Fixes[i]
		fix.Edits = slices.Clone(fix.Edits)
		for j := range fix.Edits {
			shift(&fix.Edits[j].Span)
		}
	}
	return finding, ok
}
