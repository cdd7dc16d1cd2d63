package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/ptx-lsp/ptx-lsp/internal/cost"
	"github.com/ptx-lsp/ptx-lsp/internal/dryrun"
	"github.com/ptx-lsp/ptx-lsp/internal/launch"
	"github.com/ptx-lsp/ptx-lsp/internal/machine"
	"github.com/ptx-lsp/ptx-lsp/internal/phrase"
	"github.com/ptx-lsp/ptx-lsp/internal/report"
)

func newProfileCommand() *cobra.Command {
	p := &profileCommand{launcher: launcher{format: report.Text}}
	command := &cobra.Command{
		Use:   "profile [flags] FILE [KERNEL]",
		Short: "Count the bank conflicts, sectors and executions of each instruction of a kernel",
		Long: `Execute a kernel on the CPU, and count for each instruction how often it ran, with how
many lanes, and what its accesses cost: wavefronts in shared memory, and sectors in
global memory. The costs follow NVIDIA's documented rules, and no time is predicted.

The launch is that of the flags, or else of a comment "` + launch.CommentOpening + ` FLAGS".
If the block or an argument is left out, the dry run guesses it.

` + valueUsage + `

Exits with 1 if a fault stopped the kernel, and with 2 if it could not be run to its end.`,
		Example: "  ptx-lsp profile transpose.ptx --block 32,32 --arg 'f32[1024]' --arg 'f32[1024]'",
		Args:    needFileAndKernel,
		RunE:    interruptible(p.run),
	}
	flags := command.Flags()
	flags.SortFlags = false
	p.addFlags(flags)
	flags.BoolVar(&p.all, "all", false, "in text, show every row, and not just the worst")
	flags.Func("format", "write in `FORMAT`: text (default) or json", oneOf(&p.output, "text", "json"))
	p.compiler.addFlags(flags, compileUsage)
	return command
}

type profileCommand struct {
	launcher
	output string
	all    bool
}

func (p *profileCommand) run(command *cobra.Command, args []string) error {
	// Findings are no part of a profile, so they go to standard error.
	stdout := bufio.NewWriter(command.OutOrStdout())
	command.SetOut(command.ErrOrStderr())
	j, err := p.load(command, args)
	if err != nil {
		return err
	}
	if j.lacks() != "" {
		return p.guess(stdout, j)
	}
	if err := j.bind(); err != nil {
		return err
	}
	counter := cost.NewCounter(j.program, cost.Options{})
	result := j.execute(runUnwatched, machine.Options{Observers: []func() machine.Hooks{counter.Hooks}})
	if err := p.write(stdout, j, j.title(), counter); err != nil {
		return err
	}
	return j.concludeProfile(result)
}

// guess counts in the dry run, which fills in what the launch lacks.
func (p *profileCommand) guess(stdout *bufio.Writer, j *job) error {
	ctx, stated := j.command.Context(), &j.request
	if !j.isStated {
		stated = nil
	}
	result := dryrun.Launched(ctx, j.program.Module, j.program.Kernel, stated, dryrun.Deep)
	if result.Program == nil {
		return j.placed(&machine.Limit{At: result.Stop.At, Message: result.Stop.Reason})
	}
	counter := cost.NewCounter(result.Program, cost.Options{})
	result.Replay(ctx, counter.Hooks())
	summary := result.Report()
	title := fmt.Sprintf("%s, dry run: %s\nOnly the start of the grid ran, with guessed sizes. Accesses at addresses that come from data are left out.",
		j.kernelName(), report.Printable(summary.Describe(j.File)))
	if p.output == "json" {
		fmt.Fprintln(j.command.ErrOrStderr(), title)
	}
	switch err := p.write(stdout, j, title, counter); {
	case err != nil:
		return err
	case summary.Hangs || summary.Breaks:
		return exitFindings
	case result.Stop != nil:
		return errPartialCounts
	}
	return nil
}

var errPartialCounts = errors.New("the kernel did not come to its end, so the counts are of a part of the run")

func (p *profileCommand) write(stdout *bufio.Writer, j *job, title string, counter *cost.Counter) error {
	if err := j.command.Context().Err(); err != nil {
		return err
	}
	if p.output == "json" {
		return cmp.Or(writeJSONProfile(stdout, j.File, counter), stdout.Flush())
	}
	fmt.Fprintln(stdout, title)
	writeProfile(stdout, j, counter, p.all)
	return stdout.Flush()
}

func runUnwatched(ctx context.Context, p *machine.Program, memory *machine.Memory, launch machine.Launch, options machine.Options) *machine.Result {
	return p.Run(ctx, memory, launch, options)
}

func (j *job) concludeProfile(result outcome) error {
	stderr := j.command.ErrOrStderr()
	located, faults := j.findings(result)
	switch {
	case result.Incomplete != nil:
		return errors.Join(result.Incomplete, errPartialCounts)
	case !result.finished:
		printError(stderr, errors.Join(j.write(located), errPartialCounts))
		return exitFindings
	case faults > 0:
		printError(stderr, fmt.Errorf("the kernel has %s, which ptx-lsp run explains", phrase.Counted(faults, "fault")))
	}
	return nil
}
