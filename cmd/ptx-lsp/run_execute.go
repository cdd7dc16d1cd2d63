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

// placed starts an error of the machine with its file and line, in the source if it was compiled.
func (j *job) placed(err error) error {
	limit, ok := errors.AsType[*machine.Limit](err)
	if !ok || limit.At.End == 0 {
		return err
	}
	if j.unit != nil {
		if origin, known := j.unit.Origin(limit.At.Start); known {
			return fmt.Errorf("%s:%d: %w", shortPath(origin.Path), origin.Number+1, err)
		}
	}
	line, _ := j.Position(limit.At.Start)
	return fmt.Errorf("%s:%d: %w", j.name, line+1, err)
}

// findings lets settings and comments silence a fault, unless the run did not finish.
func (j *job) findings(o outcome) (located []report.File, count int) {
	var findings []diag.Finding
	for _, fault := range o.Faults {
		shown, _ := j.source.Defer([]diag.Finding{fault.Finding}, lint.Query{}).Findings()
		if len(shown) > 0 && (j.unit == nil || !j.unit.Ignores(fault.Finding)) {
			findings = append(findings, shown...)
		} else if !o.finished {
			findings = append(findings, fault.Finding)
		}
	}
	return j.locate(findings, 0)
}

// locate shows findings on the lines that the user wrote, where several may become one.
func (j *job) locate(findings []diag.Finding, omitted int) (located []report.File, count int) {
	if j.unit != nil {
		for _, file := range j.unit.Place(findings) {
			located = append(located, report.Locate(shortPath(file.Path), file.Source.File(), withShortPaths(file.Findings), 0))
			count += len(file.Findings)
		}
	}
	if located != nil {
		return located, count
	}
	j.source.NoteOrigins(findings)
	return []report.File{report.Locate(j.name, j.File, findings, omitted)}, len(findings)
}

func (j *job) write(located []report.File) error {
	return writeFindings(j.command, j.format, located...)
}
