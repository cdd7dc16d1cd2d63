package main

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync/atomic"

	"github.com/spf13/cobra"

	"github.com/ptx-lsp/ptx-lsp/internal/compiled"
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
	search
	format       report.Format
	mildest      diag.Severity // zero if not given
	noRun        bool
	denyWarnings bool
	fix          bool
	inlineAsm    isa.Platform
	stdinName    string
	baseline     baselineFile
	arch         []isa.Target
	compiler     compiler

	named    []string
	compiled []compiled.File
}

// A verdict is what came of one file.
type verdict struct {
	findings report.File
	tally    tally
	fixes    int
	isPTX    bool
	// A file is still checked, with the defaults, when its settings are bad.
	configErr, err error
}

func (b *batch) run(command *cobra.Command, args []string) error {
	// The collector waits until the heap has doubled, and counts this, which is never touched.
	// Most files are then done before it starts.
	defer runtime.KeepAlive(make([]byte, 128<<20))
	if b.named = args; len(args) == 0 {
		b.named = []string{stdinPath}
	}
	if b.baseline.path != "" {
		if err := b.baseline.load(b.named); err != nil {
			return err
		}
	}
	paths, searchErr := b.find(command.Context(), b.named, b.mayHoldPTX)
	if len(paths) == 0 && searchErr == nil && !b.forceExclude {
		printError(command.ErrOrStderr(), errors.New("found no .ptx file to check, and no source that could hold PTX"))
	}
	troubles := []error{searchErr}
	if b.compiler.enabled {
		troubles = append(troubles, b.compileAll(command, paths)...)
	}
	verdicts := make([]verdict, len(paths))
	var done atomic.Int64
	stop := showProgress("files", int64(len(paths)), done.Load)
	parallel.For(len(paths), func(i int) {
		if command.Context().Err() == nil {
			verdicts[i] = b.check(command, paths[i])
			done.Add(1)
		}
	})
	stop()
	if err := command.Context().Err(); err != nil {
		return err
	}
	return b.conclude(command, paths, append(verdicts, b.headerVerdicts(paths)...), troubles)
}

func (b *batch) conclude(command *cobra.Command, paths []string, verdicts []verdict, troubles []error) error {
	var total tally
	stderr, found := command.ErrOrStderr(), make([]report.File, len(verdicts))
	for i, v := range verdicts {
		found[i] = v.findings
		total.add(v.tally)
		troubles = append(troubles, v.configErr, v.err)
		if v.fixes > 0 {
			fmt.Fprintf(stderr, "%s: %d fixed\n", report.Printable(paths[i]), v.fixes)
		}
	}
	if b.inlineAsm.Target != 0 && slices.ContainsFunc(verdicts, func(v verdict) bool { return v.isPTX }) {
		printError(stderr, errors.New("--target does not apply to a PTX file, which has its own .target; --arch checks that a GPU can load it"))
	}
	trouble := joinDistinct(append(troubles, writeFindings(command, b.format, found...)))
	if b.baseline.writing && trouble == nil {
		trouble = files.Write(b.baseline.path, b.baseline.entries.Write)
	} else if b.baseline.writing {
		return errors.Join(trouble, errors.New("so the baseline was not written"))
	}
	if trouble != nil {
		printError(stderr, trouble)
	}
	if b.format == report.Text && total.files > 0 {
		fmt.Fprintln(stderr, total.line(b.foldsHints()))
	}
	switch {
	case trouble != nil:
		return exitTrouble
	case total.bySeverity[diag.Error] > 0, total.bySeverity[diag.Warning] > 0 && b.denyWarnings:
		return exitFindings
	}
	return nil
}

// joinDistinct says once what holds for many files, such as bad settings or a missing compiler.
func joinDistinct(troubles []error) error {
	said := map[string]bool{}
	return errors.Join(slices.DeleteFunc(troubles, func(err error) bool {
		if err == nil || said[err.Error()] {
			return true
		}
		said[err.Error()] = true
		return false
	})...)
}

func writeFindings(command *cobra.Command, format report.Format, found ...report.File) error {
	options := report.Options{Format: format, Color: wantsColor(), ToolVersion: command.Root().Version}
	return report.Write(command.OutOrStdout(), command.ErrOrStderr(), found, options)
}

func (b *batch) foldsHints() bool { return b.format == report.Text && b.mildest == 0 }

func (b *batch) check(command *cobra.Command, path string) (v verdict) {
	name := path
	if path == stdinPath {
		name = cmp.Or(b.stdinName, displayName(path))
	}
	defer func() {
		if cause := recover(); cause != nil {
			v.err = fmt.Errorf("%s: checking failed, which is a bug in ptx-lsp: %v", name, cause)
		}
	}()
	text, err := readSource(command, path)
	if isStray(path, text, err) && !slices.Contains(b.named, path) {
		return verdict{}
	}
	if err != nil {
		return verdict{err: err}
	}
	settings, configErr := b.settings(name)
	settings.InlineAsm.Target = cmp.Or(b.inlineAsm.Target, settings.InlineAsm.Target)
	settings.InlineAsm.Version = cmp.Or(b.inlineAsm.Version, settings.InlineAsm.Version)
	source := lint.NewSource(syntax.Parse(text), b.languageOf(name, settings), settings)
	v.configErr, v.isPTX = configErr, source.Language() == lint.PTX
	if b.fix && configErr == nil {
		source, v.fixes, v.err = b.applyFixes(command, path, source)
	}

	fromToolkit, toolkitErr := b.toolkitFindings(command, name, source, b.query())
	findings, omitted, err := source.FindingsOn(command.Context(), b.arch, b.query(), fromToolkit)
	v.err = cmp.Or(v.err, toolkitErr, err)
	b.present(&v, name, source.File(), findings, omitted)
	return v
}

func (b *batch) query() lint.Query {
	query := lint.Query{Mildest: b.mildest, NoRun: b.noRun}
	if b.baseline.path != "" {
		query.Limit = maxBaselined
	}
	return query
}

// present chooses the findings to show, and counts them.
func (b *batch) present(v *verdict, name string, text *syntax.File, findings []diag.Finding, omitted int) {
	v.tally.files = 1
	if b.baseline.path != "" {
		if omitted > 0 {
			v.err = cmp.Or(v.err, fmt.Errorf("%s: a baseline takes at most %d findings of a file; exclude it", name, maxBaselined))
		}
		fresh := b.baseline.sift(name, text, findings)
		v.tally.known, findings = len(findings)-len(fresh), fresh[:min(len(fresh), lint.MaxFindings)]
		omitted += len(fresh) - len(findings)
	}
	v.tally.count(findings, omitted)
	if b.foldsHints() {
		findings, omitted = slices.DeleteFunc(findings, func(f diag.Finding) bool { return f.Severity == diag.Hint }), v.tally.omitted
	}
	v.findings = report.Locate(name, text, findings, omitted)
}

// applyFixes returns the source as it is on disk afterwards.
func (b *batch) applyFixes(command *cobra.Command, path string, source *lint.Source) (*lint.Source, int, error) {
	fixed, fixes, err := source.Fixed(command.Context(), b.mildest)
	if err == nil && fixes > 0 {
		err = rewrite(path, source.Language(), source.File().Text(), fixed.File().Text())
	}
	if err != nil {
		return source, 0, err
	}
	return fixed, fixes, nil
}
