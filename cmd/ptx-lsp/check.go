package main

import (
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ptx-lsp/ptx-lsp/internal/config"
	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/report"
)

func newCheckCommand() *cobra.Command {
	b := &batch{format: report.Text}
	command := &cobra.Command{
		Use:   "check [flags] PATH...",
		Short: "Report the mistakes in PTX files, and in the PTX inside other source files",
		Long: `Report the mistakes in PTX files, and in the PTX inside other source files.

A PATH is a file, - for standard input, or a directory. A directory is searched
for .ptx files and for the sources and headers that can hold asm statements.

Exits with 0 if there are no errors, 1 if there are, and 2 if something could
not be checked.`,
		Example: `  ptx-lsp check kernel.ptx
  ptx-lsp check --target sm_90a include/mma.hpp
  ptx-lsp check --arch sm_80 --arch sm_120 src
  ptx-lsp check --compile --arch sm_90a gemm.cu
  ptx-lsp check --gitignore --exclude third_party --write-baseline ptx-baseline.json .
  ptx-lsp check --format github --deny-warnings --baseline ptx-baseline.json .`,
		Args: b.checkUsage,
		RunE: interruptible(b.run),
	}
	flags := command.Flags()
	flags.Func("format", formatUsage, into(&b.format, report.ParseFormat))
	flags.Func("severity", "leave out findings milder than `LEVEL`: error, warning, info or hint; without it, text only counts hints", into(&b.mildest, config.ParseSeverity))
	flags.BoolVar(&b.denyWarnings, "deny-warnings", false, "exit with 1 for warnings too")
	flags.BoolVar(&b.noRun, "no-run", false, "leave out the dry run, which executes one block of each kernel")
	flags.BoolVar(&b.fix, "fix", false, "apply the fixes that keep the meaning or are certainly what was meant, and report what is left")
	flags.Func("target", "check asm statements for `TARGET`, such as sm_90a", into(&b.inlineAsm.Target, config.ParseTarget))
	flags.Func("ptx-version", "check asm statements for PTX `VERSION`, such as 8.5", into(&b.inlineAsm.Version, config.ParseVersion))
	flags.Func("arch", "check asm statements, compile CUDA, and require PTX files to load, for each of `TARGETS`, such as sm_80,sm_90a", b.addArch)
	b.compiler.addFlags(flags, "also compile CUDA C++ with the nvcc on PATH and check the result, and run ptxas")
	flags.StringVar(&b.stdinName, "stdin-filename", "", "read standard input as if it were the file `NAME`")
	b.addFlags(flags)
	flags.StringVar(&b.baseline.path, "baseline", "", "report only the findings that `FILE` does not list")
	flags.Func("write-baseline", "list the present findings in `FILE`, and exit with 0", func(path string) error {
		b.baseline.path, b.baseline.writing = path, true
		return nil
	})
	command.MarkFlagsMutuallyExclusive("baseline", "write-baseline")
	return command
}

const formatUsage = "write findings in `FORMAT`: text (default), json, sarif or github"

func (b *batch) checkUsage(_ *cobra.Command, paths []string) error {
	switch takesStdin := slices.Contains(paths, stdinPath); {
	case len(paths) == 0 && b.stdinName == "":
		return errors.New("name a file or a directory to check, or - for standard input")
	case len(paths) > 0 && b.stdinName != "" && !takesStdin:
		return errors.New("--stdin-filename names standard input, so give - as a path")
	case b.fix && (takesStdin || b.stdinName != ""):
		return errors.New("--fix rewrites files, so it cannot take standard input")
	case b.compiler.enabled && b.fix:
		return errors.New("--fix rewrites what --compile reads, so run one after the other")
	case b.compiler.enabled && b.stdinName != "":
		return errors.New("--compile reads files from disk, so it cannot take --stdin-filename")
	case b.arch != nil && b.inlineAsm.Target != 0:
		return errors.New("--arch takes the place of --target, so give only one")
	case b.denyWarnings && b.mildest == diag.Error:
		return errors.New("--deny-warnings needs the warnings that --severity error leaves out")
	case b.baseline.writing && b.baseline.path == "":
		return errors.New("--write-baseline needs the name of a file")
	}
	return b.compiler.checkUsage()
}

func (b *batch) addArch(list string) error {
	for name := range strings.SplitSeq(list, ",") {
		target, err := config.ParseTarget(name)
		if err != nil {
			return err
		}
		if !slices.Contains(b.arch, target) {
			b.arch = append(b.arch, target)
		}
	}
	return nil
}

// into makes the setter of a flag from the parser of its value.
func into[T any](value *T, parse func(string) (T, error)) func(string) error {
	return func(text string) (err error) {
		*value, err = parse(text)
		return err
	}
}
