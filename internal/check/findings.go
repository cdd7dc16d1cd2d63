package check

import (
	"cmp"
	"context"
	"slices"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// Query chooses among the findings of a [Result]. The zero Query takes all.
type Query struct {
	// Limit is the most to return, or 0 for no limit. Graver findings go
	// first, and then those closest to the offset Near.
	Limit, Near int

	// Hasty takes the result as it stands. Chunks that wait for [Result.Finish] give
	// only those of their earlier findings that still hold.
	Hasty bool

	// Level, if not nil, gives a finding its severity, or 0 to drop it.
	Level func(code diag.Code, severity diag.Severity, offset int) diag.Severity
}

// adviceBudget is how many declarations one query may look at to suggest names.
const adviceBudget = 20_000

// Findings words the findings that q chooses, in the order of the text, and
// counts those that the limit left out.
func (r *Result) Findings(q Query) (findings []diag.Finding, omitted int) {
	if !q.Hasty {
		r.Finish(context.Background())
	}
	marks, omitted := r.chosenMarks(q)
	c := &checker{wording: true, adviceBudget: adviceBudget, result: r, growths: map[index.Symbol]growth{}}
	c.start(r.module)
	for i, m := range marks {
		if i == 0 || m.statement != marks[i-1].statement {
			c.word(m.statement)
		}
		if int(m.ordinal) >= len(c.findings) || c.findings[m.ordinal].Code != m.code {
			if !q.Hasty {
				omitted++ // A rule broke the contract of checker; tests catch that by this count.
			}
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

// chosenMarks returns the marks that q asks for, in the order of the text.
func (r *Result) chosenMarks(q Query) (chosen []mark, omitted int) {
	distance := func(m mark) int { return max(int(m.at)-q.Near, q.Near-int(m.at)) }
	byPriority := func(a, b mark) int {
		if a.severity != b.severity {
			return cmp.Compare(a.severity, b.severity)
		}
		return cmp.Or(distance(a)-distance(b), inTextOrder(a, b))
	}
	trim := func() {
		if q.Limit > 0 && len(chosen) > q.Limit {
			slices.SortFunc(chosen, byPriority)
			chosen, omitted = chosen[:q.Limit], omitted+len(chosen)-q.Limit
		}
	}
	for m := range r.visibleMarks {
		if q.Level != nil {
			m.severity = q.Level(m.code, m.severity, int(m.at))
		}
		if m.severity == 0 {
			continue
		}
		// Trimming on the way keeps a million marks from being held at once.
		if chosen = append(chosen, m); len(chosen) == 4*q.Limit {
			trim()
		}
	}
	trim()
	slices.SortFunc(chosen, inTextOrder)
	for _, chunk := range r.markedChunks {
		omitted += chunk.unmarked
	}
	return chosen, omitted
}

func (r *Result) markedChunks(yield func(int, *chunkResult) bool) {
	for _, chunk := range inOrder(slices.Concat(r.marked, r.stale)) {
		if !yield(chunk, r.latest(chunk)) {
			return
		}
	}
}

// visibleMarks yields the marks that are neither void nor repeats, at file offsets.
func (r *Result) visibleMarks(yield func(mark) bool) {
	ix, seen := r.module.Index, repeats{}
	for i, chunk := range r.markedChunks {
		for _, m := range chunk.marks {
			if m.needs != 0 && r.hasPosition(i, m.needs) {
				continue
			}
			base := int32(ix.File().Chunk(i).Span().Start)
			if m.at += base; m.statement != headerStatement {
				m.statement += base
			}
			if (m.times == 0 || seen.admit(ix.ScopeAt(int(m.statement)), &m)) && !yield(m) {
				return
			}
		}
	}
}

// word checks one statement again, and leaves its findings in c.findings.
func (c *checker) word(start int32) {
	c.findings, c.statement = nil, syntax.Node{}
	if start == headerStatement {
		c.header()
		return
	}
	file := c.Index.File()
	s := file.StatementAt(int(start))
	if before := file.StatementBefore(int(start)); file.ChunkAt(before.Span().Start) == file.ChunkAt(int(start)) {
		c.statement = before
	}
	c.enter(s)
	c.check(s)
}
