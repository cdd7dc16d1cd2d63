package inline

import (
	"slices"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/check"
	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/inline/host"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// badConstant is a code of package syntax, which a placeholder can cause.
const badConstant diag.Code = "bad-constant"

// checkPTX reports what the checker of PTX files finds, in the terms of the site.
func (a *analysis) checkPTX() {
	own := slices.Clone(a.candidates)
	removed := a.removedInstructions()
	findings := slices.DeleteFunc(a.findings(a.platform), func(found diag.Finding) bool {
		return slices.ContainsFunc(removed, func(gone diag.Finding) bool { return overlap(gone.Span, found.Span) })
	})
	findings = append(findings, removed...)
	const refitBytes = 64 << 10 // Each refit costs several checks of the whole template.
	refitsLeft := refitBytes / (len(a.result.source) + 1<<10)
	for _, found := range findings {
		if found.Code == diag.DeprecatedInstruction && a.Reach.Certain.First(isCurrent) == 0 {
			continue // The old form may be kept for old targets alone.
		}
		c := a.translate(found)
		if slices.ContainsFunc(own, func(o *candidate) bool { return o.Severity == diag.Error && overlap(o.Span, c.Span) }) {
			continue
		}
		if found.Code == diag.UndeclaredName {
			a.deferUndeclared(c, found)
		} else if found.Severity == diag.Error && found.Code != diag.OperandRange && refitsLeft > 0 {
			refitsLeft--
			a.blameConstraint(c, found, countErrors(findings))
		}
		a.candidates = append(a.candidates, c)
	}
}

// findings returns what the checker says of the template and no placeholder can have caused.
// The spans are in the function.
func (f *fragment) findings(platform isa.Platform) []diag.Finding {
	findings, _ := check.Run(f.index, f.checkOptions(platform)).Findings(check.Query{})
	doubtful := f.doubtfulSpans()
	return slices.DeleteFunc(findings, func(found diag.Finding) bool {
		at, ok := f.inTemplate(found.Span)
		at.End = max(at.End, at.Start+1)
		switch {
		case !ok || at.Start >= len(f.text) || overlapsAny(at, doubtful):
			return true
		case found.Code == diag.UndeclaredName && overlapsAny(at, f.untyped):
			return true
		case found.Code == badConstant:
			return overlapsAny(at, f.constants)
		default:
			return len(f.holes) > 0 && (found.Code == diag.UndeclaredName || found.Code == diag.DuplicateName || found.Code == diag.RegisterOutOfRange)
		}
	})
}

// doubtfulSpans returns the text between the semicolons on either side of each hole, less
// an opcode that is complete before the hole. A hole may hold anything, so the parser's own
// idea of where such a statement ends is worth nothing.
func (f *fragment) doubtfulSpans() []syntax.Span {
	if len(f.holes) == 0 {
		return nil
	}
	var spans []syntax.Span
	start := 0
	closeAt := func(end int) {
		span := syntax.Span{Start: start, End: end}
		if hole, ok := firstOverlap(span, f.holes); ok {
			spans = append(spans, f.lessOpcode(span, hole))
		}
		start = end
	}
	for token := range syntax.Tokens(f.text) {
		if token.Text == ";" {
			closeAt(token.Span.End)
		}
	}
	closeAt(len(f.text) + 1)
	return spans
}

func (f *fragment) lessOpcode(span, firstHole syntax.Span) syntax.Span {
	for s := range f.bare.StatementsIn(span) {
		if opcode := s.Child(syntax.Opcode); opcode.Exists() {
			if end := opcode.Span().End; end < firstHole.Start && strings.TrimSpace(f.text[end:firstHole.Start]) != "" {
				span.Start = max(span.Start, end)
			}
			break
		}
	}
	return span
}

// removedInstructions finds, where no target is configured, what no current one accepts.
func (f *fragment) removedInstructions() (findings []diag.Finding) {
	target := f.Reach.Certain.First(isCurrent)
	if f.options.Target != 0 || f.options.Version != 0 || target == 0 {
		return nil
	}
	for s := range f.statements() {
		accepts := func(t isa.Target) bool {
			return isCurrent(t) && !isBarred(s, isa.Platform{Version: isa.NewestVersion, Target: t})
		}
		if s.Kind() != syntax.Instruction || host.EveryTarget.First(accepts) != 0 {
			continue
		}
		for _, found := range f.findings(isa.Platform{Version: isa.NewestProbedVersion, Target: target}) {
			if overlap(found.Span, s.Child(syntax.Opcode).Span()) {
				findings = append(findings, found)
			}
		}
	}
	return findings
}

// translate moves a finding from the function to the source.
func (f *fragment) translate(found diag.Finding) *candidate {
	at, _ := f.locate(found.Span)
	c := &candidate{Finding: diag.Finding{Code: found.Code, Severity: found.Severity, Span: at, Message: f.reword(found.Message), Faded: found.Faded}}
	for _, note := range found.Notes {
		if number, isOperand := f.declarations[note.Span.Start]; isOperand {
			note.Message = f.registerName(number) + " is bound here"
		}
		if at, ok := f.locate(note.Span); ok {
			c.Note(at, "%s", f.inWords(note.Message))
		}
	}
	for _, fix := range found.Fixes {
		if edits, ok := f.toSourceEdits(fix.Edits...); ok {
			c.Fixes = append(c.Fixes, diag.Fix{Title: f.inWords(fix.Title), Edits: edits, Certain: fix.Certain})
		}
	}
	return c
}

// asideFromModule rewords the gates, since a host's file has no .target or .version to speak of.
var asideFromModule = strings.NewReplacer(
	"this module targets", "this file is compiled for",
	"this module is PTX", "this file is compiled to PTX",
)

// reword shows the constraint and expression of the operand that a message starts with.
func (f *fragment) reword(message string) string {
	if f.IsModule {
		return message
	}
	message = asideFromModule.Replace(message)
	rest, isName := strings.CutPrefix(message, f.Register)
	number, digits := host.LeadingNumber(rest, 10, len(rest))
	if isName && digits > 0 && number < len(f.Operands) && strings.HasPrefix(rest[digits:], " ") {
		return f.describe(number) + f.inWords(rest[digits:])
	}
	return f.inWords(message)
}

func countErrors(findings []diag.Finding) int {
	count := 0
	for _, found := range findings {
		if found.Severity == diag.Error {
			count++
		}
	}
	return count
}
