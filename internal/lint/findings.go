package lint

import (
	"cmp"
	"slices"

	"github.com/ptx-lsp/ptx-lsp/internal/check"
	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/phrase"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// MaxFindings is how many findings of one text are shown.
const MaxFindings = 500

// A Query chooses findings.
type Query struct {
	// Mildest is the last severity to take. Zero takes all.
	Mildest diag.Severity
	// Limit is the most to return; zero means MaxFindings. Graver findings go
	// first, and then those closest to the offset Near.
	Limit, Near int
	// Touching, if not nil, leaves out the findings that lie elsewhere.
	Touching *syntax.Span
	// Hasty does not wait for what [Source.CheckNear] left to [Source.Finish].
	Hasty bool
	// NoRun leaves out the dry run.
	NoRun bool
}

// Findings returns what is quick to find, which includes all that ptxas would
// reject, together with deferred findings of this or another version. They come
// gravest first, then in the order of the text. Omitted counts those past the limit.
func (s *Source) Findings(query Query, deferred ...*Deferred) (findings []diag.Finding, omitted int) {
	query.Limit = cmp.Or(query.Limit, MaxFindings)
	level := s.leveler(query)
	switch err := s.requireText(); {
	case err != nil:
		findings = leveled([]diag.Finding{s.notText(err)}, level)
	case s.language == PTX:
		findings, omitted = s.checkFindings(query, level)
		for i := range findings {
			findings[i] = brief(findings[i])
		}
		findings = append(findings, leveled(s.ignores().badIgnores(), level)...)
	default:
		findings, omitted = s.asmFindings(query, level)
	}
	for _, d := range deferred {
		if d = d.CarriedTo(s); d != nil {
			findings, omitted = append(findings, d.findings...), omitted+d.omitted
		}
	}
	findings = s.withoutEchoes(findings)
	if query.Touching != nil {
		findings = slices.DeleteFunc(findings, func(f diag.Finding) bool { return !touches(f.Span, *query.Touching) })
	}
	findings, more := query.choose(findings)
	s.NoteOrigins(findings)
	return findings, omitted + more
}

// brief keeps a huge name in the text from making a huge finding.
func brief(finding diag.Finding) diag.Finding {
	clip := func(text string) string { return phrase.Clip(text, 1000, "...") }
	finding.Message, finding.Notes, finding.Fixes = clip(finding.Message), slices.Clone(finding.Notes), slices.Clone(finding.Fixes)
	for i := range finding.Notes {
		finding.Notes[i].Message = clip(finding.Notes[i].Message)
	}
	for i := range finding.Fixes {
		finding.Fixes[i].Title = clip(finding.Fixes[i].Title)
	}
	return finding
}

// checkFindings drops what it can before the checker words it, which leaves the
// checker's whole budget for suggestions to the findings that are asked for.
func (s *Source) checkFindings(query Query, level leveler) (findings []diag.Finding, omitted int) {
	starts := syntax.Span{End: s.file.Len()}
	if query.Touching != nil {
		starts = s.statementsAround(*query.Touching)
	}
	return s.checked(check.Query{Limit: query.Limit, Near: query.Near, Hasty: query.Hasty,
		Level: func(code diag.Code, severity diag.Severity, offset int) diag.Severity {
			if !starts.Contains(offset) {
				return 0
			}
			return level(code, severity, offset)
		}})
}

func (s *Source) asmFindings(query Query, level leveler) (findings []diag.Finding, omitted int) {
	if query.Touching != nil {
		query.Near = query.Touching.Start
	}
	asm, ofIgnores := s.asm(), s.ignores().badIgnores()
	if !query.Hasty || asm.IsFinished() {
		asm, ofIgnores = s.Asm(), append(ofIgnores, s.unusedIgnores(nil, false)...)
	}
	findings, omitted = asm.Findings(check.Query{Limit: query.Limit, Near: query.Near, Level: level})
	for i := range findings {
		findings[i] = brief(findings[i])
	}
	return append(findings, leveled(ofIgnores, level)...), omitted
}

// statementsAround widens a span to the statements that it touches.
func (s *Source) statementsAround(span syntax.Span) syntax.Span {
	for statement := range s.file.StatementsIn(syntax.Span{Start: span.Start - 1, End: span.End}) {
		span.Start, span.End = min(span.Start, statement.Span().Start), max(span.End, statement.Span().End)
	}
	return span
}

func (s *Source) notText(cause error) diag.Finding {
	if s.language != PTX { // A compiler may well accept it.
		return diag.Finding{Code: "not-ptx", Severity: diag.Warning, Message: "this file is UTF-16 or binary, so its asm statements are not checked; save it as UTF-8"}
	}
	return diag.Finding{Code: "not-ptx", Severity: diag.Error, Message: cause.Error()}
}

// A leveler returns the severity that a finding is shown with, or 0 to drop it.
type leveler = func(code diag.Code, severity diag.Severity, offset int) diag.Severity

func (s *Source) leveler(query Query) leveler {
	ignores := s.ignores()
	return func(code diag.Code, severity diag.Severity, offset int) diag.Severity {
		if configured, ok := s.config.Levels[code]; ok {
			severity = configured
		}
		if severity > cmp.Or(query.Mildest, diag.Hint) || ignores.silencer(code, offset) != nil {
			return 0
		}
		return severity
	}
}

func leveled(findings []diag.Finding, level leveler) []diag.Finding {
	var kept []diag.Finding
	for _, f := range findings {
		if f.Severity = level(f.Code, f.Severity, f.Span.Start); f.Severity != 0 {
			kept = append(kept, brief(f))
		}
	}
	return kept
}

func (q Query) choose(findings []diag.Finding) (chosen []diag.Finding, omitted int) {
	sortBy := func(distance func(offset int) int) {
		slices.SortStableFunc(findings, func(a, b diag.Finding) int {
			return cmp.Or(cmp.Compare(a.Severity, b.Severity), distance(a.Span.Start)-distance(b.Span.Start))
		})
	}
	if omitted = max(0, len(findings)-q.Limit); omitted > 0 {
		sortBy(func(offset int) int { return max(offset-q.Near, q.Near-offset) })
		findings = slices.Clone(findings[:q.Limit])
	}
	sortBy(func(offset int) int { return offset })
	return findings, omitted
}
