package main

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync/atomic"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/lint"
	"github.com/ptx-lsp/ptx-lsp/internal/machine"
	"github.com/ptx-lsp/ptx-lsp/internal/phrase"
	"github.com/ptx-lsp/ptx-lsp/internal/report"
	"github.com/ptx-lsp/ptx-lsp/internal/watch"
)

// execute runs a job that is bound. The Incomplete of its result is worded for the user.
func (j *job) execute(options machine.Options) *machine.Result {
	ctx := j.command.Context()
	if j.timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, j.timeout)
		defer cancel()
	}
	r, memory := &j.request, machine.NewMemory(j.program)
	launch := machine.Launch{Grid: r.Grid, Block: r.Block, Cluster: r.Cluster, Shared: r.Shared, Arguments: j.binding.Allocate(memory)}
	var ended atomic.Int64
	options.Workers, options.Progress = runtime.GOMAXPROCS(0), func(blocks int64) { ended.Add(blocks) }
	stop := showProgress("blocks", r.Grid.Size(), ended.Load)
	result := watch.Run(ctx, j.program, memory, launch, options)
	stop()
	if errors.Is(result.Incomplete, context.DeadlineExceeded) {
		busiest := j.program.Code[slices.Index(result.Executed, slices.Max(result.Executed))]
		result.Incomplete = &machine.Limit{At: busiest.Span(), Message: fmt.Sprintf("stopped by --timeout %s, after %d of %s; no line ran more often than this",
			j.timeout, ended.Load(), phrase.Counted(r.Grid.Size(), "block"))}
	}
	result.Incomplete = j.placed(result.Incomplete)
	return result
}

// placed starts an error of the machine with its file and line.
func (j *job) placed(err error) error {
	if limit, ok := errors.AsType[*machine.Limit](err); ok && limit.At.End > 0 {
		line, _ := j.Position(limit.At.Start)
		return fmt.Errorf("%s:%d: %w", j.name, line+1, err)
	}
	return err
}

// findings lets settings and comments silence a race. Other faults end threads, so a run that has one is never clean.
func (j *job) findings(faults []*machine.Fault) (findings []diag.Finding) {
	for _, fault := range faults {
		if shown, _ := j.source.Defer([]diag.Finding{fault.Finding}, lint.Query{}).Findings(); len(shown) > 0 {
			findings = append(findings, shown...)
		} else if !watch.IsRace(fault.Code) {
			findings = append(findings, fault.Finding)
		}
	}
	return findings
}

func (j *job) write(findings []diag.Finding) error {
	j.source.NoteOrigins(findings)
	return writeFindings(j.command, j.format, report.Locate(j.name, j.File, findings, 0))
}
