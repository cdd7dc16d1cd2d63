package main

import (
	"bufio"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/ptx-lsp/ptx-lsp/internal/files"
	"github.com/ptx-lsp/ptx-lsp/internal/lint"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// stdinPath is the path that stands for standard input.
const stdinPath = "-"

// readSource reads a file that the user named, or standard input.
func readSource(command *cobra.Command, path string) (string, error) {
	if path == stdinPath {
		return files.ReadStream(displayName(path), command.InOrStdin())
	}
	return files.Read(path)
}

// parseSource is readSource for a command that has nothing to say about a file
// that is not text.
func parseSource(command *cobra.Command, path string) (*syntax.File, error) {
	text, err := readSource(command, path)
	if err != nil {
		return nil, err
	}
	if err := files.RequireText(text); err != nil {
		return nil, fmt.Errorf("%s: %w", displayName(path), err)
	}
	return syntax.Parse(text), nil
}

// rewrite gives a file a new text, unless it may be some other kind of file.
func rewrite(path string, language lint.Language, old, text string) error {
	if !lint.Recognisable(path, old, language) {
		return fmt.Errorf("%s: this does not look like PTX, so it was not rewritten", path)
	}
	return files.Replace(path, old, text)
}

// describeSource prints what could be read of a file, and then fails if it has a syntax error.
// Describe may ignore the errors of out, which keeps the first.
func describeSource(command *cobra.Command, path string, describe func(out *bufio.Writer, file *syntax.File) error) error {
	file, err := parseSource(command, path)
	if err != nil {
		return err
	}
	return input{File: file, name: displayName(path)}.describe(command, describe)
}

func (in input) describe(command *cobra.Command, describe func(out *bufio.Writer, file *syntax.File) error) error {
	out := bufio.NewWriter(command.OutOrStdout())
	if err := describe(out, in.File); err != nil {
		return err
	}
	if err := out.Flush(); err != nil {
		return err
	}
	return reportSyntaxErrors(command.ErrOrStderr(), in.name, in.File)
}

func reportSyntaxErrors(stderr io.Writer, name string, file *syntax.File) error {
	for statement := range file.Statements() {
		if err := statement.Err(); err != nil {
			line, _ := file.Position(err.Span.Start)
			printError(stderr, fmt.Errorf("%s:%d: %w (ptx-lsp check lists all errors)", name, line+1, err))
			return exitFindings
		}
	}
	return nil
}

func displayName(path string) string {
	if path == stdinPath {
		return "<stdin>"
	}
	return path
}
