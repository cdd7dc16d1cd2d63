package report

import (
	"slices"

	"github.com/ptx-lsp/ptx-lsp/internal/baseline"
	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/position"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// A File is the findings of one file, ready to write. It does not hold on to
// the file's text.
type File struct {
	path     string
	findings []finding
	omitted  int
}

type finding struct {
	remark
	code     diag.Code
	severity diag.Severity
	notes    []remark
	fixes    []string
	key      baseline.Key
}

// A remark is a message about a place.
type remark struct {
	path       string
	start, end place
	message    string
	excerpt    excerpt
}

// A place counts lines and characters from 1. A tab is one character.
type place struct{ line, column int }

// Locate places findings in the text of the file at path. Omitted is the number
// of further findings that are not shown.
func Locate(path string, text *syntax.File, findings []diag.Finding, omitted int) File {
	places := placesIn(text, findings)
	remarkOn := func(span syntax.Span, message string) remark {
		return remark{path, places[span.Start], places[span.End], Printable(message), excerptOf(text, span)}
	}
	file := File{path: path, omitted: omitted}
	for _, f := range findings {
		located := finding{remark: remarkOn(f.Span, f.Message), code: f.Code, severity: f.Severity, key: baseline.KeyOf(text, f)}
		for _, note := range f.Notes {
			if note.File == nil {
				located.notes = append(located.notes, remarkOn(note.Span, note.Message))
			} else {
				elsewhere := Locate(note.File.Path, note.File.Text, []diag.Finding{{Span: note.Span, Message: note.Message}}, 0)
				located.notes = append(located.notes, elsewhere.findings[0].remark)
			}
		}
		for _, fix := range f.Fixes {
			located.fixes = append(located.fixes, Printable(fix.Title))
		}
		file.findings = append(file.findings, located)
	}
	return file
}

// placesIn converts the offsets of the findings in order, so that many findings
// on one very long line cost no more than one.
func placesIn(text *syntax.File, findings []diag.Finding) map[int]place {
	var offsets []int
	for _, f := range findings {
		offsets = append(offsets, f.Span.Start, f.Span.End)
		for _, note := range f.Notes {
			if note.File == nil {
				offsets = append(offsets, note.Span.Start, note.Span.End)
			}
		}
	}
	slices.Sort(offsets)

	places := make(map[int]place, len(offsets))
	converter := position.NewConverter(text, position.Characters)
	for _, offset := range offsets {
		line, column := converter.Position(offset)
		places[offset] = place{line + 1, column + 1}
	}
	return places
}
