package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/ptx-lsp/ptx-lsp/internal/files"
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

func displayName(path string) string {
	if path == stdinPath {
		return "<stdin>"
	}
	return path
}
