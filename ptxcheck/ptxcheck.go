// Package ptxcheck gives a Go program the findings of `ptx-lsp check`, for
// example on PTX that it has just generated. It never opens a file or starts a
// program, so no ptx-lsp.toml applies; ignore comments do.
package ptxcheck

import (
	"context"
	"fmt"

	"github.com/ptx-lsp/ptx-lsp/internal/config"
	"github.com/ptx-lsp/ptx-lsp/internal/files"
	"github.com/ptx-lsp/ptx-lsp/internal/lint"
	"github.com/ptx-lsp/ptx-lsp/internal/position"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// Check returns the findings in a text: the gravest first, then in the order of
// the text, and at most 500. The extension of name says whether the text is PTX
// or a source with asm statements, such as kernel.cu.
//
// Bad PTX is a finding. An error is that of ctx, or refuses a text of more than
// 256 MB. Check is safe for concurrent use.
func Check(ctx context.Context, name, text string) ([]Finding, error) {
	if len(text) > files.MaxSize {
		return nil, fmt.Errorf("%s: %w", name, files.ErrTooLarge)
	}
	file := syntax.Parse(text)
	found, _, err := lint.NewSource(file, lint.LanguageOf(name), config.Config{}).AllFindings(ctx, lint.Query{})
	var findings []Finding
	positions := position.NewConverter(file, position.Characters)
	for _, f := range found {
		line, column := positions.Position(f.Span.Start)
		endLine, endColumn := positions.Position(f.Span.End)
		findings = append(findings, Finding{name, line + 1, column + 1, endLine + 1, endColumn + 1, f.Severity.String(), string(f.Code), f.Message})
	}
	return findings, err
}

// A Finding is one mistake or remark. Lines and columns count from 1, a column
// is one character, and the end is exclusive.
type Finding struct {
	File               string
	Line, Column       int
	EndLine, EndColumn int
	// Severity is "error" for what ptxas rejects, "warning" for a probable bug, "info" or "hint".
	Severity string
	// Code names the kind of finding, and never changes. The message may.
	Code    string
	Message string
}

// String words the finding as a compiler would.
func (f Finding) String() string {
	return fmt.Sprintf("%s:%d:%d: %s: %s [%s]", f.File, f.Line, f.Column, f.Severity, f.Message, f.Code)
}
