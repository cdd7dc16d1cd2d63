package inline

import (
	"cmp"
	"slices"

	"github.com/ptx-lsp/ptx-lsp/internal/check"
	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/inline/host"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// A candidate is a finding as far as its site alone can tell. The functions decide whether it holds
// in a place, and may reword it. They are cached with the result, and so must not capture the analysis.
type candidate struct {
	diag.Finding
	needsAllAlternatives bool

	inFunction func(c *candidate, s, previous *site) bool // previous is nil for the first of a function
	inFile     func(f *diag.Finding, s *site, file *fileScopes) bool
}

type placedCandidate struct {
	*candidate
	site   *site
	offset int // in the section
}

func (a *analysis) report(severity diag.Severity, code diag.Code, at syntax.Span, format string, args ...any) *candidate {
	c := &candidate{Finding: *diag.New(severity, code, at, format, args...)}
	a.candidates = append(a.candidates, c)
	return c
}

func (c *candidate) sameAs(other *candidate) bool {
	return c.Code == other.Code && c.Span == other.Span
}

// uncertain leaves all fixes to the user.
func (c *candidate) uncertain() *candidate {
	for i := range c.Fixes {
		c.Fixes[i].Certain = false
	}
	return c
}

func (s *section) placeCandidates() {
	type place struct {
		code    diag.Code
		span    syntax.Span
		message string
	}
	seen := map[place]bool{} // Two sites may share a template.
	for i, site := range s.sites {
		if site.isSilent {
			continue
		}
		previous := s.previous(i)
		for _, c := range site.candidates {
			if c.inFunction != nil {
				own := *c
				own.Notes, own.Fixes = slices.Clone(c.Notes), slices.Clone(c.Fixes)
				if c = &own; !c.inFunction(c, site, previous) {
					continue
				}
			}
			if at := (place{c.Code, site.inSection(c.Span), c.Message}); !seen[at] {
				seen[at], s.candidates = true, append(s.candidates, placedCandidate{c, site, at.span.Start})
			}
		}
	}
	slices.SortStableFunc(s.candidates, func(a, b placedCandidate) int { return a.offset - b.offset })
}

func (s *section) previous(i int) *site {
	if i == 0 || s.sites[i-1].Function != s.sites[i].Function {
		return nil
	}
	return s.sites[i-1]
}

// A mark is a finding that has not been copied out yet.
type mark struct {
	*diag.Finding
	site     *site
	section  int // its offset
	offset   int
	severity diag.Severity
}

// Findings returns those that the query chooses, in the order of the text, and counts those past its limit.
func (d *Document) Findings(query check.Query) (findings []diag.Finding, omitted int) {
	marks := d.marks(query)
	if query.Limit > 0 && len(marks) > query.Limit {
		omitted, marks = len(marks)-query.Limit, nearest(marks, query)
	}
	for _, m := range marks {
		span := func(span syntax.Span) syntax.Span { return host.Shift(m.site.inSection(span), m.section) }
		f := moved(*m.Finding, span, func(edit syntax.Edit) (syntax.Edit, bool) {
			edit, ok := m.site.editInSection(edit)
			return diag.Replace(host.Shift(edit.Span, m.section), edit.Text), ok
		})
		f.Severity = m.severity
		findings = append(findings, f)
	}
	return findings, omitted
}

func (d *Document) marks(query check.Query) []mark {
	file, count := joinScopes(d.sections), 0
	for _, s := range d.sections {
		count += len(s.candidates)
	}
	marks := make([]mark, 0, count)
	for start, s := range d.placed {
		for _, c := range s.candidates {
			m := mark{&c.Finding, c.site, start, start + c.offset, c.Severity}
			if c.inFile != nil {
				if m.Finding = new(c.Finding); !c.inFile(m.Finding, c.site, file) {
					continue
				}
			}
			if query.Level != nil {
				m.severity = query.Level(m.Code, m.severity, m.offset)
			}
			if m.severity != 0 {
				marks = append(marks, m)
			}
		}
		file.before = file.before.then(s.scopes.blocks)
	}
	return marks
}

// nearest takes the gravest marks, and among equals those closest to query.Near.
// It walks outwards from there, since sorting a large header's hints would take a frame.
func nearest(marks []mark, query check.Query) []mark {
	middle, _ := slices.BinarySearchFunc(marks, query.Near, func(m mark, offset int) int { return cmp.Compare(m.offset, offset) })
	var chosen []int
	for severity := diag.Error; severity <= diag.Hint; severity++ {
		for low, high := middle-1, middle; len(chosen) < query.Limit && (low >= 0 || high < len(marks)); {
			i := high
			if high == len(marks) || low >= 0 && query.Near-marks[low].offset <= marks[high].offset-query.Near {
				i, low = low, low-1
			} else {
				high++
			}
			if marks[i].severity == severity {
				chosen = append(chosen, i)
			}
		}
	}
	slices.Sort(chosen)
	for n, i := range chosen {
		marks[n] = marks[i]
	}
	return marks[:len(chosen)]
}
