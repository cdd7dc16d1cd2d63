package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"

	"github.com/spf13/cobra"

	"github.com/ptx-lsp/ptx-lsp/internal/compdb"
	"github.com/ptx-lsp/ptx-lsp/internal/compiled"
	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/lint"
	"github.com/ptx-lsp/ptx-lsp/internal/parallel"
	"github.com/ptx-lsp/ptx-lsp/internal/toolchain"
)

// compileAll keeps what the compiler shows in each file for the check of that
// file. It comes first, since one file's compile can find something in another.
func (b *batch) compileAll(command *cobra.Command, paths []string) (troubles []error) {
	targets := b.arch
	if targets == nil {
		targets = []isa.Target{b.inlineAsm.Target}
	}
	found, troubles := make([][]compiled.File, len(paths)*len(targets)), make([]error, len(paths)*len(targets))
	var done atomic.Int64
	defer showProgress("compiles", int64(len(found)), done.Load)()
	parallel.For(len(found), func(i int) {
		found[i], troubles[i] = b.compileOne(command, paths[i/len(targets)], targets[i%len(targets)])
		done.Add(1)
	})
	b.compiled = compiled.Merge(slices.Concat(found...))
	return troubles
}

func (b *batch) compileOne(command *cobra.Command, path string, target isa.Target) ([]compiled.File, error) {
	// The check of the file reports bad settings, and that it is missing.
	settings, _ := b.settings(path)
	if _, err := os.Stat(path); err != nil || b.languageOf(path, settings) != lint.CPP || command.Context().Err() != nil {
		return nil, nil
	}
	unit, err := b.compiler.compile(command, path, target, settings)
	if errors.Is(err, compdb.ErrNotCUDA) && !slices.Contains(b.named, path) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	if !unit.HasCodeOf(b.absolute(path)) && slices.Contains(b.named, path) {
		printError(command.ErrOrStderr(), fmt.Errorf("%s gave no device code to check; a template needs an instance, and an inline function a caller", path))
	}
	found, err := unit.Findings(command.Context(), b.noRun)
	if err != nil && !errors.Is(err, toolchain.ErrMissing) {
		err = fmt.Errorf("%s: %w", path, err)
	}
	return found, err
}

// toolkitFindings returns what --compile adds to the findings of a file.
func (b *batch) toolkitFindings(command *cobra.Command, name string, source *lint.Source, query lint.Query) (*lint.Deferred, error) {
	if b.compiler.enabled && source.Language() == lint.PTX {
		assembled, _, err := source.Assemble(command.Context(), b.compiler.tools())
		if err != nil && !errors.Is(err, toolchain.ErrMissing) {
			err = fmt.Errorf("%s: %w", name, err)
		}
		findings, _ := assembled.Findings()
		return source.Defer(findings, query), err
	}
	for _, file := range b.compiled {
		if file.Path == b.absolute(name) {
			return file.Source.Defer(withShortPaths(file.Findings), query), nil
		}
	}
	return nil, nil
}

// headerVerdicts presents the compiler's findings in files that are not checked themselves.
func (b *batch) headerVerdicts(checked []string) (verdicts []verdict) {
	for _, file := range b.compiled {
		if slices.ContainsFunc(checked, func(path string) bool { return b.absolute(path) == file.Path }) {
			continue
		}
		if findings, omitted := file.Source.Defer(withShortPaths(file.Findings), b.query()).Findings(); len(findings) > 0 {
			var v verdict
			b.present(&v, shortPath(file.Path), file.Source.File(), findings, omitted)
			verdicts = append(verdicts, v)
		}
	}
	return verdicts
}

func withShortPaths(findings []diag.Finding) []diag.Finding {
	for _, finding := range findings {
		for i, note := range finding.Notes {
			if note.File != nil {
				finding.Notes[i].File = &diag.File{Path: shortPath(note.File.Path), Text: note.File.Text}
			}
		}
	}
	return findings
}

func shortPath(path string) string {
	workingDir, _ := os.Getwd() // Without one, Rel fails.
	if relative, err := filepath.Rel(workingDir, path); err == nil && filepath.IsLocal(relative) {
		return relative
	}
	return path
}
