package lint

import (
	"cmp"
	"slices"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/diag"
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

// Defer applies levels and ignore comments to findings that were made elsewhere, as through a compiler.
func (s *Source) Defer(findings []diag.Finding, query Query) *Deferred {
	query.Limit = cmp.Or(query.Limit, MaxFindings)
	d := &Deferred{file: s.file}
	d.findings, d.omitted = query.choose(leveled(findings, s.leveler(query)))
	return d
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
	moved := finding.WithSpans(func(span syntax.Span) syntax.Span {
		if touches(span, c.before) {
			ok = false
		} else if span.Start > c.before.End {
			span.Start += c.after.End - c.before.End
			span.End += c.after.End - c.before.End
		}
		return span
	})
	return moved, ok
}
