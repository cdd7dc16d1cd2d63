package main

import (
	"errors"
	"fmt"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/ptx-lsp/ptx-lsp/internal/launch"
	"github.com/ptx-lsp/ptx-lsp/internal/machine"
	"github.com/ptx-lsp/ptx-lsp/internal/mangled"
	"github.com/ptx-lsp/ptx-lsp/internal/phrase"
	"github.com/ptx-lsp/ptx-lsp/internal/report"
	"github.com/ptx-lsp/ptx-lsp/internal/watch"
)

func newRunCommand() *cobra.Command {
	r := &runCommand{launcher: launcher{format: report.Text}}
	command := &cobra.Command{
		Use:   "run [flags] FILE [KERNEL]",
		Short: "Execute a kernel on the CPU, and report its races, hangs and bad accesses",
		Long: `Execute a kernel on the CPU, and report its races, hangs and bad accesses.

KERNEL is a name, or a part of one that no other has. A file with one kernel needs none.
A comment "` + launch.CommentOpening + ` FLAGS" above the kernel gives the defaults.

` + valueUsage + `

Exits with 0 for a clean run, 1 for a fault in the kernel or a failed --compare,
and 2 if the kernel could not be run to its end.`,
		Example: `  ptx-lsp run scale.ptx --block 64 --arg 'f32[64]=ramp' --arg 2.5 --print 0
  ptx-lsp run gemm.ptx gemm --grid 4,4 --block 384 --shared 98304 \
    --arg tensormap:a.npy:box=128x64:swizzle=128 --arg b.npy --arg 'f32[262144]' --arg 512 --save 2=c.npy`,
		Args: needFileAndKernel,
		RunE: interruptible(r.run),
	}
	flags := command.Flags()
	flags.SortFlags = false
	r.addFlags(flags)
	r.outputs.addFlags(flags)
	r.tracer.addFlags(flags)
	r.compiler.addFlags(flags, compileUsage)
	flags.Func("format", formatUsage, into(&r.format, report.ParseFormat))
	return command
}

const valueUsage = `There is one --arg for each parameter, in order. A VALUE is one of:
  7, 1.5, u16:48             a number, of the parameter's type or of the one given
  FILE.npy                   a buffer that holds an array from NumPy
  f32[64x32]                 a buffer of zeros; add =1.5, =ramp, =random or =unset
  tensormap:A.npy:box=64x64  a tensor map of a buffer; add :swizzle=128
  {V,V,...}                  a struct`

type runCommand struct {
	launcher
	outputs outputs
	tracer  tracer
}

func (r *runCommand) run(command *cobra.Command, args []string) error {
	j, err := r.load(command, args)
	if err != nil {
		return err
	}
	if err := j.bind(); err != nil {
		return err
	}
	if err := r.outputs.prepare(j.binding); err != nil {
		return err
	}
	// A program that reads the findings must get nothing else.
	out := command.OutOrStdout()
	if r.format != report.Text {
		out = command.ErrOrStderr()
	}
	printed := report.NewPlainWriter(out)
	options := machine.Options{Output: printed, Workers: runtime.GOMAXPROCS(0)}
	if options.Observers, err = r.tracer.observers(j, printed); err != nil {
		return err
	}
	result := j.execute(watch.Run, options)
	printErr := printed.Close()
	if err := command.Context().Err(); err != nil {
		return err
	}

	located, faults := j.findings(result)
	troubles := []error{printErr, r.outputs.print(out), j.write(located), result.Incomplete}
	clean := faults == 0 && result.Incomplete == nil
	differs := clean && r.outputs.compare(out)
	if clean || r.outputs.saveAlways {
		troubles = append(troubles, r.outputs.save())
	}
	trouble := errors.Join(troubles...)
	switch {
	case trouble != nil:
		printError(command.ErrOrStderr(), trouble)
	case r.format == report.Text:
		fmt.Fprintln(command.ErrOrStderr(), j.closingLine(faults, differs))
	}
	if !clean && !r.outputs.saveAlways && len(r.outputs.saves) > 0 {
		printError(command.ErrOrStderr(), errors.New("nothing was saved; --save-always saves after a run like this"))
	}
	switch {
	case faults > 0, differs:
		return exitFindings
	case trouble != nil:
		return exitTrouble
	}
	return nil
}

func (j *job) closingLine(faults int, differs bool) string {
	switch {
	case differs:
		return j.title() + ": no faults, but the results differ"
	case faults == 0:
		return j.title() + ": no faults"
	}
	return j.title() + ": " + phrase.Counted(faults, "fault")
}

func (j *job) kernelName() string { return report.Printable(mangled.Own(j.program.Kernel.Name())) }

func (j *job) title() string {
	return fmt.Sprintf("%s, %s of %s", j.kernelName(),
		phrase.Counted(j.request.Grid.Size(), "block"), phrase.Counted(j.request.Block.Size(), "thread"))
}
