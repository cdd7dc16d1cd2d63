// Package diag defines findings and the catalogue of their codes.
// It never looks for a mistake itself, and knows no output format.
package diag

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// Severity ranks findings. The values are those of LSP.
type Severity uint8

// The severities, gravest first.
const (
	Error   Severity = iota + 1 // ptxas rejects it
	Warning                     // it assembles, and is likely to misbehave
	Info
	Hint
)

func (s Severity) String() string { return [...]string{"off", "error", "warning", "info", "hint"}[s] }

// Code names a kind of finding, such as "unknown-opcode". Users store codes in
// settings and comments, so one is never renamed or removed.
type Code string

// Finding is one thing to tell the user about a text. Spans are byte offsets in it.
type Finding struct {
	Code     Code
	Severity Severity
	Span     syntax.Span
	Message  string // plain text
	Notes    []Note
	Fixes    []Fix
	Faded    bool // the span is unused or unreachable
}

// Note points at another party, such as a declaration.
type Note struct {
	Span    syntax.Span
	Message string
	File    *File // nil for the text of the finding
}

// File is a text on disk, as it was when something was found in it.
type File struct {
	Path string
	Text *syntax.File
}

// Fix is a repair. Its edits do not overlap, and break lines as the text does.
type Fix struct {
	Title   string
	Edits   []syntax.Edit
	Certain bool // it keeps the meaning or is certainly what was meant, so it may be applied unasked
}

// WithSpans returns a copy of f with each span in its own text replaced, always in the same order.
func (f Finding) WithSpans(replace func(syntax.Span) syntax.Span) Finding {
	f.Span, f.Notes, f.Fixes = replace(f.Span), slices.Clone(f.Notes), slices.Clone(f.Fixes)
	for i, note := range f.Notes {
		if note.File == nil {
			f.Notes[i].Span = replace(note.Span)
		}
	}
	for i := range f.Fixes {
		edits := slices.Clone(f.Fixes[i].Edits)
		for j := range edits {
			edits[j].Span = replace(edits[j].Span)
		}
		f.Fixes[i].Edits = edits
	}
	return f
}

// Replace is the edit that puts text in place of span.
func Replace(span syntax.Span, text string) syntax.Edit { return syntax.Edit{Span: span, Text: text} }

// Insert is the edit that adds text at offset.
func Insert(offset int, text string) syntax.Edit {
	return Replace(syntax.Span{Start: offset, End: offset}, text)
}

// InsertLine is the edit that adds a statement before the one at offset, on a
// line of its own with the same indentation if that one has its own line.
func InsertLine(file *syntax.File, offset int, statement string) syntax.Edit {
	_, column := file.Position(offset)
	indent := file.Slice(syntax.Span{Start: offset - column, End: offset})
	if strings.TrimSpace(indent) != "" {
		return Insert(offset, statement+" ")
	}
	return Insert(offset, statement+LineBreak(file)+indent)
}

// LineBreak returns the line ending that file uses.
func LineBreak(file *syntax.File) string {
	if end := file.LineStart(1); file.Slice(syntax.Span{Start: end - 2, End: end}) == "\r\n" {
		return "\r\n"
	}
	return "\n"
}

// Apply returns text with edits made. They must not overlap.
func Apply(text string, edits []syntax.Edit) string {
	var out strings.Builder
	done := 0
	byStart := func(a, b syntax.Edit) int { return cmp.Or(a.Span.Start-b.Span.Start, a.Span.End-b.Span.End) }
	for _, edit := range slices.SortedStableFunc(slices.Values(edits), byStart) {
		out.WriteString(text[done:edit.Span.Start])
		out.WriteString(edit.Text)
		done = edit.Span.End
	}
	out.WriteString(text[done:])
	return out.String()
}

// Sort puts findings in the order of the text.
func Sort(findings []Finding) {
	slices.SortStableFunc(findings, func(a, b Finding) int { return a.Span.Start - b.Span.Start })
}
