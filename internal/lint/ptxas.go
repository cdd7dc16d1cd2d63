package lint

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
	"github.com/ptx-lsp/ptx-lsp/internal/toolchain"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

const fromPtxas diag.Code = "ptxas"

// Assemble runs the real ptxas on a text in PTX. It returns what ptxas finds
// that Findings does not, and its result for each of [Source.Modules]. An error
// is that of ctx, or is worded for the user.
func (s *Source) Assemble(ctx context.Context, options toolchain.Options) (*Deferred, []toolchain.Result, error) {
	ours, _ := s.Findings(Query{Mildest: diag.Warning})
	var fresh []diag.Finding
	results := make([]toolchain.Result, len(s.modules))
	for i, module := range s.Modules() {
		target := sem.NewModule(module, sem.Options{}).Platform.Target
		if target == 0 || s.requireText() != nil {
			continue // Findings tells the user why.
		}
		result, err := toolchain.Assemble(ctx, module.File().Text(), target.String(), options)
		if err != nil {
			return nil, nil, err
		}
		spills, err := spillFindings(ctx, module, target, result, options)
		if err != nil {
			return nil, nil, err
		}
		results[i], fresh = *result, slices.Concat(fresh, s.newToUs(module, result.Findings, ours), spills)
	}
	return s.Defer(fresh, Query{}), results, nil
}

func (s *Source) newToUs(module *index.Index, reported []toolchain.Finding, ours []diag.Finding) (fresh []diag.Finding) {
	for _, r := range reported {
		theirs := diag.Finding{Code: fromPtxas, Severity: diag.Warning, Span: spanOfLine(module, r.Line), Message: r.Message}
		if r.IsError {
			theirs.Severity = diag.Error
		}
		if r.Line == 0 {
			theirs.Span = cmp.Or(subjectOf(module, r.Message), theirs.Span)
		}
		// ptxas blames a syntax error on the next token, and some errors on no line.
		misplaced := r.Line == 0 || strings.Contains(r.Message, "Parsing error")
		// It names one line of a statement, wherever in it the mistake is.
		statements := s.statementsAround(theirs.Span)
		if !slices.ContainsFunc(ours, func(f diag.Finding) bool {
			return f.Severity <= theirs.Severity && (misplaced && r.IsError && touches(f.Span, module.File().Span()) || touches(f.Span, statements))
		}) {
			fresh = append(fresh, theirs)
		}
	}
	return fresh
}

// withoutEchoes drops a warning of ptxas where the analysis, which runs beside it, has one too.
func (s *Source) withoutEchoes(findings []diag.Finding) []diag.Finding {
	if !slices.ContainsFunc(findings, func(f diag.Finding) bool { return f.Code == fromPtxas }) {
		return findings
	}
	return slices.DeleteFunc(slices.Clone(findings), func(theirs diag.Finding) bool {
		if theirs.Code != fromPtxas || theirs.Severity != diag.Warning {
			return false
		}
		statements := s.statementsAround(theirs.Span)
		return slices.ContainsFunc(findings, func(ours diag.Finding) bool {
			return ours.Code != fromPtxas && ours.Severity <= diag.Warning && touches(ours.Span, statements)
		})
	})
}

var (
	namedFunction    = regexp.MustCompile(`(?i)function '([^']+)'`)
	namedInstruction = regexp.MustCompile(`\b(wgmma\.\w+|setmaxnreg)\b`)
)

// subjectOf finds the function, or the first of the instructions, that a message with no line names.
func subjectOf(module *index.Index, message string) (subject syntax.Span) {
	within := module.File().Span()
	if name := namedFunction.FindStringSubmatch(message); name != nil {
		if function, ok := sem.NewModule(module, sem.Options{}).Function(name[1]); ok && function.HasBody() {
			subject, within = function.Span(), function.Body().Span()
		}
	}
	if opcode := namedInstruction.FindString(message); opcode != "" {
		for statement := range module.File().StatementsIn(within) {
			if written := statement.Child(syntax.Opcode); strings.HasPrefix(written.Text(), opcode) {
				return written.Span()
			}
		}
	}
	return subject
}

// spanOfLine returns a line of a module, counted from 1, without the space around
// it. Line 0, which stands for the module, gives the .target directive.
func spanOfLine(module *index.Index, line int) syntax.Span {
	if line == 0 {
		return module.Directive(".target").Span()
	}
	file := module.File()
	first, _ := file.Position(file.Span().Start)
	line = min(first+line, file.NumLines()) - 1
	text := strings.TrimRight(file.Line(line), " \t")
	end := file.LineStart(line) + len(text)
	return syntax.Span{Start: end - len(strings.TrimLeft(text, " \t")), End: end}
}
