package check

import (
	"slices"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/phrase"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// mark is a finding without its words.
type mark struct {
	code      diag.Code
	key       uint64 // see atMost
	needs     uint64 // if not zero, the mark is void if an earlier chunk has a .loc at this position
	statement int32  // its start, or headerStatement
	at        int32  // the start of the finding
	ordinal   int32  // among the findings of the statement
	severity  diag.Severity
	times     uint8 // see atMost; 0 for no limit
}

// repeats counts the marks that say the same in one function, or between two.
type repeats struct {
	function index.Scope
	counts   map[uint64]uint8
}

// admit must see the marks in the order of the text.
func (r *repeats) admit(scope index.Scope, m *mark) bool {
	if function := scope.Outermost(); function != r.function {
		r.function, r.counts = function, map[uint64]uint8{}
	}
	const mostKeys = 10_000 // Far more than are ever shown.
	count := r.counts[m.key]
	if count < m.times && (count > 0 || len(r.counts) < mostKeys) {
		r.counts[m.key] = count + 1
	}
	return count < m.times
}

// mostMarks is far more than a chunk of ordinary size can have.
const mostMarks = 50_000

// headerStatement marks the findings about the module as a whole.
const headerStatement = -1

// report is the finding just made, which is nil unless the checker is wording.
type report struct {
	*diag.Finding
	c      *checker
	marked bool
}

func (c *checker) errorf(code diag.Code, at syntax.Span, format string, args ...any) report {
	if c.FromTheFuture && !certainInAnyVersion[code] {
		return report{c: c}
	}
	return c.reportf(diag.Error, code, at, format, args...)
}

func (c *checker) warnf(code diag.Code, at syntax.Span, format string, args ...any) report {
	return c.reportf(diag.Warning, code, at, format, args...)
}

func (c *checker) reportf(severity diag.Severity, code diag.Code, at syntax.Span, format string, args ...any) report {
	c.reported++
	if c.wording {
		for i, arg := range args {
			if text, ok := arg.(string); ok && format != "%s" {
				args[i] = clip(text)
			}
		}
		return report{Finding: c.findings.Add(severity, code, at, format, args...), c: c}
	}
	if len(c.marks) == mostMarks {
		c.unmarked++
		return report{c: c}
	}
	statement := headerStatement
	if c.statement.Exists() {
		statement = c.statement.Span().Start
	}
	c.marks = append(c.marks, mark{
		code: code, severity: severity, statement: int32(statement), at: int32(at.Start), ordinal: int32(c.reported - 1),
	})
	return report{c: c, marked: true}
}

// clip keeps a huge name from making a huge message.
func clip(text string) string { return phrase.Clip(text, 400, "...") }

// once hides the finding if an earlier one in the function has the same code and key.
func (r report) once(key string) report { return r.atMost(1, key) }

// atMost hides the finding if so many earlier ones in the function have the same code and key.
func (r report) atMost(times uint8, key string) report {
	if !r.marked {
		return r
	}
	c, last := r.c, len(r.c.marks)-1
	m := &c.marks[last]
	m.key, m.times = keyOf(key)^keyOf(string(m.code))<<1, times
	// Dropping the surplus within a chunk at once keeps a flood cheap.
	if !c.repeats.admit(c.scope, m) {
		c.marks = c.marks[:last]
	}
	return r
}

func (r report) declaredAt(symbol index.Symbol) report {
	r.Note(symbol.Span(), "declared here")
	return r
}

// offer adds a fix, which `check --fix` applies if it is certain.
func (r report) offer(certain bool, title string, edits ...syntax.Edit) {
	if certain {
		r.CertainFix(title, edits...)
	} else {
		r.Fix(title, edits...)
	}
}

func (c *checker) relativeMarks() []mark {
	base := int32(c.base)
	for i := range c.marks {
		m := &c.marks[i]
		if m.at -= base; m.statement != headerStatement {
			m.statement -= base
		}
	}
	return slices.Clone(c.marks)
}
