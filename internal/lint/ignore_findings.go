package lint

import (
	"slices"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/check"
	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/inline/python"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

const (
	badIgnore    diag.Code = "bad-ignore"
	unusedIgnore diag.Code = "unused-ignore"
)

func (all *ignores) badIgnores() []diag.Finding {
	var findings []diag.Finding
	for _, i := range all.mistakes {
		finding := diag.Finding{Code: badIgnore, Severity: diag.Warning, Span: i.span(), Message: i.mistake}
		if len(i.meant) > 0 {
			finding.Message += "; did you mean " + strings.Join(i.meant, " or ") + "?"
		}
		for _, word := range i.meant {
			finding.Fixes = append(finding.Fixes, diag.Fix{Title: "Change to " + word, Edits: []syntax.Edit{diag.Replace(i.span(), word)}})
		}
		findings = append(findings, finding)
	}
	return findings
}

// unusedIgnores returns a hint for each code in a comment that silences neither
// one of found, which have no levels yet, nor a finding of the checker. It is
// silent in a text with an error, which may hide what a comment is there for.
func (s *Source) unusedIgnores(found []diag.Finding, ranAll bool) []diag.Finding {
	all := s.ignores()
	if len(all.lines)+len(all.whole) == 0 {
		return nil
	}
	used, broken := map[int]bool{}, false
	note := func(code diag.Code, severity diag.Severity, offset int) diag.Severity {
		if i := all.silencer(code, offset); i != nil {
			used[i.at] = true
		} else if severity == diag.Error {
			broken = true
		}
		return 0
	}
	leveled(slices.Concat(found, all.badIgnores()), note)
	if s.language == PTX {
		s.checked(check.Query{Level: note})
	} else {
		s.Asm().Findings(check.Query{Level: note})
	}
	var hints []diag.Finding
	for _, i := range slices.Concat(all.whole, all.lines) {
		if code := diag.Code(i.word); !broken && !used[i.at] && s.seeks(code, ranAll) {
			hints = append(hints, diag.Finding{Code: unusedIgnore, Severity: diag.Hint, Span: i.span(), Message: "there is no " + i.word + " here to silence", Faded: true})
		}
	}
	return hints
}

// seeks reports whether the findings of a code are known when unused ignores are sought.
// Those that take the toolkit are not, and the hints themselves come too late.
func (s *Source) seeks(code diag.Code, ranAll bool) bool {
	entry, _ := diag.Explain(code)
	if s.language != PTX {
		return slices.Contains([]string{"inline-asm.md", "instructions.md", "names.md", "syntax.md"}, entry.Page)
	}
	if !ranAll && slices.Contains([]string{"hazards.md", "runs.md", "performance.md"}, entry.Page) {
		return false // A run makes findings of all these.
	}
	return entry.Page != "tools.md" && code != unusedIgnore
}

// IgnoreFix returns the fix that silences a finding with a comment. Python has none for a line that it continues.
func (s *Source) IgnoreFix(finding diag.Finding) (_ diag.Fix, ok bool) {
	line, _ := s.file.Position(finding.Span.Start)
	code, continued := strings.CutSuffix(s.file.Line(line), `\`)
	end := s.file.LineStart(line) + len(strings.TrimRight(code, " \t"))
	comment := commentMarker + " " + ignoreLine + " " + string(finding.Code)
	switch {
	case s.language == Python && !python.InString(s.file.Text(), end):
		comment, ok = "  # "+comment, !continued
	case continued: // In a macro, a line comment would swallow the next line.
		comment, ok = " /* "+comment+" */", true
	default:
		comment, ok = " // "+comment, true
	}
	return diag.Fix{Title: "Ignore " + string(finding.Code) + " on this line", Edits: []syntax.Edit{diag.Insert(end, comment)}}, ok
}
