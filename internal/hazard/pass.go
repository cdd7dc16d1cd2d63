package hazard

import (
	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/facts"
	"github.com/ptx-lsp/ptx-lsp/internal/ir"
	"github.com/ptx-lsp/ptx-lsp/internal/mangled"
	"github.com/ptx-lsp/ptx-lsp/internal/phrase"
	"github.com/ptx-lsp/ptx-lsp/internal/sample"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// A pass is what a rule is given: one function with its facts, and the way to report.
type pass struct {
	*facts.Facts
	samples *sample.Set
	starts  []ir.InstrID // for a rule that names their kind: all that are reachable, or a part of them

	visits   visits
	findings diag.List
	reported map[reportKey]bool
	faulty   map[*ir.Operand]bool // the addresses that a rule has objected to
}

func newPass(f *facts.Facts) *pass {
	return &pass{Facts: f, samples: sample.NewSet(f), reported: map[reportKey]bool{}, faulty: map[*ir.Operand]bool{}}
}

// maxFindings is as many as one function shows; wording more would only cost time.
const maxFindings = 500

// report adds a finding. It returns nil if that is not wanted, which the methods of a finding accept.
func (p *pass) report(severity diag.Severity, code diag.Code, span syntax.Span, format string, args ...any) *diag.Finding {
	// Past the budget, the answers that a rule got were not to be trusted.
	if p.Exhausted() || len(p.findings) >= maxFindings || !p.isFirst(code, span) {
		return nil
	}
	return p.findings.Add(severity, code, span, format, args...)
}

func (p *pass) warn(code diag.Code, span syntax.Span, format string, args ...any) *diag.Finding {
	return p.report(diag.Warning, code, span, format, args...)
}

// reportKey is what one finding is about. There is no second for the same key.
type reportKey struct {
	code    diag.Code
	subject any
}

// variableInBlock is the subject of a finding that stands for all its kind there.
type variableInBlock struct {
	block    ir.BlockID
	variable ir.VariableID
}

// isFirst reports whether this is the first finding of its code about a subject, such as a register.
func (p *pass) isFirst(code diag.Code, subject any) bool {
	key := reportKey{code, subject}
	seen := p.reported[key]
	p.reported[key] = true
	return !seen
}

// insertBefore offers to add statements before an instruction.
func (p *pass) insertBefore(f *diag.Finding, at ir.InstrID, statements ...string) {
	if f == nil {
		return
	}
	title, edit := "Insert", diag.Insert(p.Start(at), "")
	for _, statement := range statements {
		title += " " + statement
		edit.Text += diag.InsertLine(p.File(), edit.Span.Start, statement).Text
	}
	f.Fix(title, edit)
}

func (p *pass) addressSpan(a facts.Access) syntax.Span { return p.InSlot(a.At, a.Slot).Span() }

// variableName names the variable that an access lies in. A mangled name would fill the screen.
func (p *pass) variableName(a facts.Access) string {
	return mangled.Own(p.Variables[a.Address.Variable].Symbol.Name())
}

func countBytes(n int64) string { return phrase.Counted(n, "byte") }
