package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/lint"
	"github.com/ptx-lsp/ptx-lsp/internal/machine"
	"github.com/ptx-lsp/ptx-lsp/internal/phrase"
	"github.com/ptx-lsp/ptx-lsp/internal/report"
)

// An executor is [watch.Run], or a run that looks for no races.
type executor = func(context.Context, *machine.Program, *machine.Memory, machine.Launch, machine.Options) *machine.Result

// An outcome is the result of a run. Its Incomplete is worded for the user.
type outcome struct {
	*machine.Result
	finished bool // every block has ended
}

// execute runs a job that is bound.
func (j *job) execute(run executor, options machine.Options) outcome {
	ctx := j.command.Context()
	if j.timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, j.timeout)
		defer cancel()
	}
	r, memory := &j.request, machine.NewMemory(j.program)
	launch := machine.Launch{Grid: r.Grid, Block: r.Block, Cluster: r.Cluster, Shared: r.Shared, Arguments: j.binding.Allocate(memory)}
	var ended atomic.Int64
	options.Progress = func(blocks int64) { ended.Add(blocks) }
	stop := showProgress("blocks", r.Grid.Size(), ended.Load)
	result := run(ctx, j.program, memory, launch, options)
	stop()
	if errors.Is(result.Incomplete, context.DeadlineExceeded) {
		busiest := j.program.Code[slices.Index(result.Executed, slices.Max(result.Executed))]
		result.Incomplete = &machine.Limit{At: busiest.Span(), Message: fmt.Sprintf("stopped by --timeout %s, after %d of %s; no line ran more often than this",
			j.timeout, ended.Load(), phrase.Counted(r.Grid.Size(), "block"))}
	}
	result.Incomplete = j.placed(result.Incomplete)
	return outcome{result, ended.Load() == r.Grid.Size()}
}

// placed starts an error of the machine with its file and line.
func (j *job) placed(err error) error {
	if limit, ok := errors.AsType[*machine.Limit](err); ok && limit.At.End > 0 {
		line, _ := j.Position(limit.At.Start)
		return fmt.Errorf("%s:%d: %w", j.name, line+1, err)
	}
	return err
}

// findings lets settings and comments silence a fault, unless the run did not finish.
func (j *job) findings(o outcome) (findings []diag.Finding) {
	for _, fault := range o.Faults {
		if shown, _ := j.source.Defer([]diag.Finding{fault.Finding}, lint.Query{}).Findings(); len(shown) > 0 {
			findings = append(findings, shown...)
		} else if !o.finished {
			findings = append(findings, fault.Finding)
		}
	}
	return findings
}

func (j *job) write(findings []diag.Finding) error {
	j.source.NoteOrigins(findings)
	return writeFindings(j.command, j.format, report.Locate(j.name, j.File, findings, 0))
}
