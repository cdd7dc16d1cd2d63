package check

import (
	"cmp"
	"slices"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// Query chooses among the findings of a [Result]. The zero Query takes all.
type Query struct {
	// Limit is the most to return, or 0 for no limit. Graver findings go
	// first, and then those closest to the offset Near.
	Limit, Near int

	// Level, if not nil, gives a finding its severity, or 0 to drop it.
	Level func(code diag.Code, severity diag.Severity, offset int) diag.Severity
}

// adviceBudget is how many declarations one query may look at to suggest names.
const adviceBudget = 20_000

// Findings words the findings that q chooses, in the order of the text, and
// counts those that the limit left out.
func (r *Result) Findings(q Query) (findings []diag.Finding, omitted int) {
	marks := r.visibleMarks(q)
	if q.Limit > 0 && len(marks) > q.Limit {
		distance := func(m mark) int { return max(int(m.at)-q.Near, q.Near-int(m.at)) }
		slices.SortFunc(marks, func(a, b mark) int {
			return cmp.Or(cmp.Compare(a.severity, b.severity), distance(a)-distance(b), inTextOrder(a, b))
		})
		marks, omitted = marks[:q.Limit], len(marks)-q.Limit
		slices.SortFunc(marks, inTextOrder)
	}
	c := &checker{module: r.module, wording: true, adviceBudget: adviceBudget}
	for i, m := range marks {
		if i == 0 || m.statement != marks[i-1].statement {
			c.word(m.statement)
		}
		if int(m.ordinal) >= len(c.findings) {
			omitted++ // A rule broke the contract of checker; tests catch that by this count.
			continue
		}
		finding := c.findings[m.ordinal]
		finding.Severity = m.severity
		findings = append(findings, finding)
	}
	diag.Sort(findings)
	return findings, omitted
}

func inTextOrder(a, b mark) int {
	return cmp.Or(cmp.Compare(a.statement, b.statement), cmp.Compare(a.ordinal, b.ordinal))
}

// visibleMarks returns the marks that are neither repeats nor dropped, at file offsets.
func (r *Result) visibleMarks(q Query) []mark {
	var (
		ix      = r.module.ix
		visible []mark
		seen    = repeats{}
	)
	for i, chunk := range r.chunks {
		for _, m := range chunk.marks {
			if m.needs != 0 && hasPosition(r.chunks[:i], m.needs) {
				continue
			}
			base := int32(ix.File().Chunk(i).Span().Start)
			if m.at += base; m.statement != headerStatement {
				m.statement += base
			}
			if m.times != 0 && !seen.admit(ix.ScopeAt(int(m.statement)), &m) {
				continue
			}
			if q.Level != nil {
				m.severity = q.Level(m.code, m.severity, int(m.at))
			}
			if m.severity != 0 {
				visible = append(visible, m)
			}
		}
	}
	return visible
}

// word checks one statement again, and leaves its findings in c.findings.
func (c *checker) word(start int32) {
	c.findings, c.statement = nil, syntax.Node{}
	if start == headerStatement {
		c.header()
		return
	}
	file := c.ix.File()
	s := file.StatementAt(int(start))
	if before := file.StatementBefore(int(start)); file.ChunkAt(before.Span().Start) == file.ChunkAt(int(start)) {
		c.statement = before
	}
	c.enter(s)
	c.check(s)
}
