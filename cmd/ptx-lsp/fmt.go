package main

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/ptx-lsp/ptx-lsp/internal/files"
	"github.com/ptx-lsp/ptx-lsp/internal/format"
	"github.com/ptx-lsp/ptx-lsp/internal/lint"
	"github.com/ptx-lsp/ptx-lsp/internal/report"
)

func newFmtCommand() *cobra.Command {
	var f formatter
	command := &cobra.Command{
		Use:   "fmt [-w | --check] PATH...",
		Short: "Lay out PTX files in one style, close to that of nvcc",
		Long: `Lay out PTX files in one style, close to that of nvcc, and print the result.

A PATH is a file, - for standard input, or a directory to search for .ptx files.
Only spaces and tabs change. Statements with a syntax error stay as they are.

Exits with 1 if --check lists a file, and 2 if a file could not be formatted.`,
		Args: func(_ *cobra.Command, paths []string) error {
			if len(paths) == 0 {
				return errors.New("name a file or a directory to format, or - for standard input")
			}
			if f.write && slices.Contains(paths, stdinPath) {
				return errors.New("-w rewrites files, so it cannot take standard input")
			}
			return nil
		},
		RunE: interruptible(f.run),
	}
	command.Flags().BoolVarP(&f.write, "write", "w", false, "rewrite the files that change")
	command.Flags().BoolVar(&f.check, "check", false, "only list the files that would change")
	f.addFlags(command.Flags())
	command.MarkFlagsMutuallyExclusive("write", "check")
	return command
}

// A formatter is one run of fmt.
type formatter struct {
	search
	write, check bool
}

func (f *formatter) run(command *cobra.Command, args []string) error {
	paths, searchErr := f.find(command.Context(), args, func(path string) bool { return files.HasExtension(path, ".ptx") })
	if len(paths) == 0 && searchErr == nil && !f.forceExclude {
		printError(command.ErrOrStderr(), errors.New("found no .ptx file to format"))
	}
	troubles, anyChanged := []error{searchErr}, false
	for _, path := range paths {
		changed, err := f.formatFile(command, path)
		if anyChanged = anyChanged || changed; !slices.Contains(troubles, err) {
			troubles = append(troubles, err)
		}
	}
	if err := errors.Join(troubles...); err != nil {
		return err
	}
	if f.check && anyChanged {
		return exitFindings
	}
	return nil
}

func (f *formatter) formatFile(command *cobra.Command, path string) (changed bool, err error) {
	if lint.LanguageOf(path) != lint.PTX {
		return false, fmt.Errorf("%s: by its extension this is not PTX, and only PTX is formatted", path)
	}
	// Bad settings may have meant to exclude the file.
	if _, err := f.settings(path); err != nil && f.write {
		return false, err
	}
	file, err := parseSource(command, path)
	if err != nil {
		return false, err
	}
	text, err := format.Text(command.Context(), file)
	if err != nil {
		return false, err
	}
	changed = text != file.Text()
	switch {
	case !f.write && !f.check:
		_, err = io.WriteString(command.OutOrStdout(), text)
	case changed && f.write:
		err = rewrite(path, lint.PTX, file.Text(), text)
	case changed:
		_, err = fmt.Fprintln(command.OutOrStdout(), report.Printable(displayName(path)))
	}
	return changed, err
}
