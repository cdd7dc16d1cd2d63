package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/ptx-lsp/ptx-lsp/internal/config"
	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/files"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/lint"
	"github.com/ptx-lsp/ptx-lsp/internal/parallel"
	"github.com/ptx-lsp/ptx-lsp/internal/report"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// A batch is one run of check.
type batch struct {
	format       report.Format
	mildest      diag.Severity
	denyWarnings bool
	fix          bool
	inlineAsm    isa.Platform

	workingDir string
	configs    config.Finder
}

// A verdict is what came of one file.
type verdict struct {
	findings report.File
	fails    bool
	fixes    int
	// A file is still checked, with the defaults, when its settings are bad.
	configErr, err error
}

func (b *batch) run(command *cobra.Command, args []string) (err error) {
	if b.denyWarnings && b.mildest == diag.Error {
		return errors.New("--deny-warnings needs the warnings that --severity error leaves out")
	}
	if b.workingDir, err = os.Getwd(); err != nil {
		return err
	}
	paths, searchErr := files.Find(command.Context(), args, b.wants)
	if len(paths) == 0 && searchErr == nil {
		printError(command.ErrOrStderr(), errors.New("found no .ptx, .cu or .cuh file to check"))
	}
	verdicts := make([]verdict, len(paths))
	parallel.For(len(paths), func(i int) { verdicts[i] = b.check(command, paths[i]) })

	found, troubles := make([]report.File, len(paths)), []error{searchErr}
	for i, v := range verdicts {
		found[i] = v.findings
		for _, trouble := range []error{v.configErr, v.err} {
			if !slices.Contains(troubles, trouble) {
				troubles = append(troubles, trouble)
			}
		}
		if v.fixes > 0 {
			fmt.Fprintf(command.ErrOrStderr(), "%s: %d fixed\n", report.Printable(paths[i]), v.fixes)
		}
	}
	options := report.Options{Format: b.format, Color: wantsColor(), ToolVersion: command.Root().Version}
	troubles = append(troubles, report.Write(command.OutOrStdout(), command.ErrOrStderr(), found, options))
	if err := errors.Join(troubles...); err != nil {
		return err
	}
	if slices.ContainsFunc(verdicts, func(v verdict) bool { return v.fails }) {
		return exitFindings
	}
	return nil
}

// wants chooses among the files of a directory.
func (b *batch) wants(path string) bool {
	if files.HasExtension(path, ".ptx", ".cu", ".cuh") {
		return true
	}
	settings, err := b.configs.For(b.absolute(path))
	// Bad settings may have meant to include the file, so checking it reports them.
	return b.languageOf(path, settings) == lint.CPP && (err != nil || settings.Includes(b.absolute(path)))
}

// languageOf takes an included file with no extension, such as cuda/ptx, for a header.
func (b *batch) languageOf(path string, settings config.Config) lint.Language {
	if path != stdinPath && filepath.Ext(path) == "" && settings.Includes(b.absolute(path)) {
		return lint.CPP
	}
	return lint.LanguageOf(path)
}

func (b *batch) absolute(path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(b.workingDir, path)
}

func (b *batch) check(command *cobra.Command, path string) (v verdict) {
	defer func() {
		if cause := recover(); cause != nil {
			v.err = fmt.Errorf("%s: checking failed, which is a bug in ptx-lsp: %v", displayName(path), cause)
		}
	}()
	text, err := readSource(command, path)
	if err != nil {
		return verdict{err: err}
	}
	settings, configErr := b.configs.For(b.absolute(path))
	settings.InlineAsm.Target = cmp.Or(b.inlineAsm.Target, settings.InlineAsm.Target)
	settings.InlineAsm.Version = cmp.Or(b.inlineAsm.Version, settings.InlineAsm.Version)
	source := lint.NewSource(syntax.Parse(text), b.languageOf(path, settings), settings)
	v.configErr = configErr
	if b.fix && configErr == nil {
		source, v.fixes, v.err = b.applyFixes(command, path, source)
	}

	findings, omitted, err := source.AllFindings(command.Context(), lint.Query{Mildest: b.mildest})
	v.err = cmp.Or(v.err, err)
	v.findings = report.Locate(displayName(path), source.File(), findings, omitted)
	v.fails = slices.ContainsFunc(findings, func(f diag.Finding) bool {
		return f.Severity == diag.Error || f.Severity == diag.Warning && b.denyWarnings
	})
	return v
}

// applyFixes returns the source as it is on disk afterwards.
func (b *batch) applyFixes(command *cobra.Command, path string, source *lint.Source) (*lint.Source, int, error) {
	fixed, fixes, err := source.Fixed(command.Context(), b.mildest)
	if err == nil && fixes > 0 {
		err = files.Replace(path, fixed.File().Text())
	}
	if err != nil {
		return source, 0, err
	}
	return fixed, fixes, nil
}
