package flow

import (
	"fmt"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/phrase"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// reportKey is what one finding is about. There is no second for the same key.
type reportKey struct {
	code    diag.Code
	subject any
}

// stretch is the subject of a finding that stands for all its kind on one variable in one block.
type stretch struct {
	block    blockID
	variable variableID
}

// maxFindings is as many as one function shows; wording more would only cost time.
const maxFindings = 500

// report is a finding that is being worded. The zero report swallows everything.
type report struct{ finding *diag.Finding }

// first reports whether this is the first finding of its code about a subject, such as a register.
func (f *function) first(code diag.Code, subject any) bool {
	if f.reported == nil {
		f.reported = map[reportKey]bool{}
	}
	key := reportKey{code, subject}
	seen := f.reported[key]
	f.reported[key] = true
	return !seen
}

func (f *function) warn(code diag.Code, span syntax.Span, format string, args ...any) report {
	// Past the budget, the answers that a check got were not to be trusted.
	if f.exhausted() || len(f.findings) >= maxFindings || !f.first(code, span) {
		return report{}
	}
	f.findings = append(f.findings, diag.Finding{Code: code, Severity: diag.Warning, Span: span, Message: fmt.Sprintf(format, args...)})
	return report{&f.findings[len(f.findings)-1]}
}

func (f *function) fade(code diag.Code, span syntax.Span, format string, args ...any) {
	if r := f.warn(code, span, format, args...); r.finding != nil {
		r.finding.Severity, r.finding.Faded = diag.Hint, true
	}
}

func (r report) note(span syntax.Span, format string, args ...any) report {
	if r.finding != nil {
		r.finding.Notes = append(r.finding.Notes, diag.Note{Span: span, Message: fmt.Sprintf(format, args...)})
	}
	return r
}

func (r report) fix(title string, edits ...syntax.Edit) report {
	if r.finding != nil {
		r.finding.Fixes = append(r.finding.Fixes, diag.Fix{Title: title, Edits: edits})
	}
	return r
}

// insertBefore offers to add statements before an instruction.
func (f *function) insertBefore(r report, at instrID, statements ...string) {
	if r.finding == nil {
		return
	}
	title, edit := "Insert", diag.Insert(int(f.instructions[at].start), "")
	for _, statement := range statements {
		title += " " + statement
		edit.Text += diag.InsertLine(f.ix.File(), edit.Span.Start, statement).Text
	}
	r.fix(title, edit)
}

// statement returns an instruction as it is written. The implied ret is the closing brace.
func (f *function) statement(at instrID) syntax.Node {
	start := int(f.instructions[at].start)
	for s := range f.ix.File().StatementsIn(syntax.Span{Start: start, End: start + 1}) {
		return s
	}
	return syntax.Node{}
}

// opcodeSpan stands for a whole instruction, which can be many lines long.
func (f *function) opcodeSpan(at instrID) syntax.Span {
	s := f.statement(at)
	if s.Kind() != syntax.Instruction {
		return s.Span()
	}
	return s.Child(syntax.Opcode).Span()
}

func (f *function) slotNode(at instrID, slot uint8) syntax.Node {
	if slot == guardSlot {
		return f.statement(at).Child(syntax.Guard)
	}
	n := f.statement(at).Child(syntax.Opcode).Next()
	for ; slot > 0 && n.Exists(); slot-- {
		n = n.Next()
	}
	return n
}

// operandSpan returns the name of a register, or else the operand as it is written.
func (f *function) operandSpan(at instrID, o *operand) syntax.Span {
	whole := f.slotNode(at, o.slot)
	if !whole.Exists() {
		return f.opcodeSpan(at)
	}
	if o.kind == registerOperand {
		name := f.registerName(o.register())
		for n := range whole.Walk() {
			if n.Kind() == syntax.Name && n.Text() == name {
				return n.Span()
			}
		}
	}
	return whole.Span()
}

func (f *function) addressSpan(a access) syntax.Span { return f.slotNode(a.at, a.slot).Span() }

func countBytes(n int64) string { return phrase.Counted(n, "byte") }
