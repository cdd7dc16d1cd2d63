package main

import (
	"errors"
	"os"
	"slices"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/ptx-lsp/ptx-lsp/internal/config"
	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/report"
)

func newCheckCommand() *cobra.Command {
	batch := &batch{format: report.Text, mildest: diag.Hint}
	command := &cobra.Command{
		Use:   "check [flags] PATH...",
		Short: "Report the mistakes in PTX files and in the asm statements of CUDA C++",
		Long: `Report the mistakes in PTX files and in the asm statements of CUDA C++.

A PATH is a file, - for standard input, or a directory. A directory is searched
for .ptx, .cu and .cuh files, and for those that ptx-lsp.toml includes.

Exits with 0 if there are no errors, 1 if there are, and 2 if something could
not be checked.`,
		Example: `  ptx-lsp check kernel.ptx
  ptx-lsp check --format github --deny-warnings .
  ptx-lsp check --target sm_90a include/mma.hpp`,
		Args: func(_ *cobra.Command, paths []string) error {
			if len(paths) == 0 {
				return errors.New("name a file or a directory to check, or - for standard input")
			}
			if batch.fix && slices.Contains(paths, stdinPath) {
				return errors.New("--fix rewrites files, so it cannot take standard input")
			}
			return nil
		},
		RunE: batch.run,
	}
	flags := command.Flags()
	flags.Func("format", "write findings in `FORMAT`: text (default), json, sarif or github", into(&batch.format, report.ParseFormat))
	flags.Func("severity", "leave out findings milder than `LEVEL`: error, warning, info or hint (default)", into(&batch.mildest, config.ParseSeverity))
	flags.BoolVar(&batch.denyWarnings, "deny-warnings", false, "exit with 1 for warnings too")
	flags.BoolVar(&batch.fix, "fix", false, "apply the fixes that have only one possible outcome, and report what is left")
	flags.Func("target", "check asm statements for `TARGET`, such as sm_90a", into(&batch.inlineAsm.Target, config.ParseTarget))
	flags.Func("ptx-version", "check asm statements for PTX `VERSION`, such as 8.5", into(&batch.inlineAsm.Version, config.ParseVersion))
	return command
}

// into makes the setter of a flag from the parser of its value.
func into[T any](value *T, parse func(string) (T, error)) func(string) error {
	return func(text string) (err error) {
		*value, err = parse(text)
		return err
	}
}

// wantsColor follows https://no-color.org.
func wantsColor() bool {
	return term.IsTerminal(int(os.Stdout.Fd())) && os.Getenv("NO_COLOR") == "" && os.Getenv("TERM") != "dumb"
}
