package main

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/ptx-lsp/ptx-lsp/internal/config"
	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/launch"
	"github.com/ptx-lsp/ptx-lsp/internal/lint"
	"github.com/ptx-lsp/ptx-lsp/internal/machine"
	"github.com/ptx-lsp/ptx-lsp/internal/mangled"
	"github.com/ptx-lsp/ptx-lsp/internal/report"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
)

// A launcher holds the flags that run and profile share.
type launcher struct {
	request  launch.Request
	timeout  time.Duration
	format   report.Format
	compiler compiler
}

func (l *launcher) addFlags(flags *pflag.FlagSet) {
	flags.AddFlagSet(l.request.Flags())
	flags.DurationVar(&l.timeout, "timeout", 10*time.Minute, "stop the kernel after `TIME`, such as 30s; 0 never does")
}

func needFileAndKernel(command *cobra.Command, args []string) error {
	if len(args) < 1 || len(args) > 2 {
		return fmt.Errorf("give a file and the name of a kernel in it; each value needs its own --arg (see %s --help)", command.CommandPath())
	}
	return nil
}

// A job is one kernel, with its launch.
type job struct {
	*launcher
	input
	command *cobra.Command
	args    []string
	source  *lint.Source
	program *machine.Program
	folder  string // of the files that the arguments name
	binding *launch.Binding
	// isStated says that a flag or a comment gives some of the launch.
	isStated bool
}

// load decodes the kernel, and fills in what the flags leave to its launch comment.
func (l *launcher) load(command *cobra.Command, args []string) (*job, error) {
	if l.timeout < 0 {
		return nil, errors.New("--timeout cannot be negative")
	}
	in, err := l.compiler.load(command, args[0])
	if err != nil {
		return nil, err
	}
	absolute, _ := filepath.Abs(args[0]) // It fails only if there is no working directory.
	settings, err := new(config.Finder).For(absolute)
	if err != nil {
		return nil, err
	}
	j := &job{launcher: l, input: in, command: command, args: args, source: lint.NewSource(in.File, lint.PTX, settings)}
	if err := j.requireValid(); err != nil {
		return nil, err
	}
	module, kernel, err := j.findKernel()
	if err != nil {
		return nil, fmt.Errorf("%s: %w", displayName(args[0]), err)
	}
	if j.program, err = machine.Load(command.Context(), module, kernel); err != nil {
		return nil, j.placed(err)
	}
	comment := launch.CommentOf(module, kernel)
	j.isStated = comment != nil || j.request.String() != ""
	if err := j.takeDefaults(comment); err != nil {
		return nil, err
	}
	return j, j.request.Complete(module, kernel, j.program.StaticShared)
}

// requireValid refuses what no driver would load. It takes no settings, which can make an error of anything.
func (j *job) requireValid() error {
	const shown = 10
	found, omitted := lint.NewSource(j.File, lint.PTX, config.Config{}).Findings(lint.Query{Mildest: diag.Error, Limit: shown})
	if len(found) == 0 {
		return nil
	}
	located, _ := j.locate(found, omitted)
	return errors.Join(j.write(located), fmt.Errorf("%s does not assemble, so nothing was run", displayName(j.args[0])))
}

func (j *job) findKernel() (*sem.Module, sem.Function, error) {
	names := slices.Clone(j.args[1:])
	for _, ix := range j.source.Modules() {
		for f := range sem.NewModule(ix, sem.Options{}).Functions() {
			if len(j.args) == 1 && f.IsKernel() && f.HasBody() && !slices.Contains(names, f.Name()) {
				names = append(names, f.Name())
			}
		}
	}
	switch {
	case len(names) == 0:
		return nil, sem.Function{}, errors.New("there is no kernel, which is an .entry with a body")
	case len(names) > 1:
		return nil, sem.Function{}, fmt.Errorf("name one of the %d kernels, such as %s or %s", len(names), mangled.Display(names[0]), mangled.Display(names[1]))
	}
	ix, body, err := findBody(j.File, names[0])
	if err != nil {
		return nil, sem.Function{}, err
	}
	symbol, _ := body.Function()
	module := sem.NewModule(ix, sem.Options{})
	kernel := module.FunctionOf(symbol)
	if !kernel.IsKernel() {
		err = fmt.Errorf("%s is a .func, and only an .entry can be launched", mangled.Display(symbol.Name()))
	}
	return module, kernel, err
}

// takeDefaults takes the arguments of a comment all or none, since its files lie beside the source.
func (j *job) takeDefaults(comment *launch.Comment) error {
	r := &j.request
	switch {
	case comment == nil:
		return nil
	case comment.Mistake != nil:
		return j.placed(&machine.Limit{At: comment.Mistake.Span, Message: "in the launch comment: " + comment.Mistake.Message})
	case r.Arguments == nil:
		r.Arguments, j.folder = comment.Arguments, filepath.Dir(j.args[0])
	}
	if !r.StatesShared {
		r.Shared, r.StatesShared = comment.Shared, comment.StatesShared
	}
	r.Grid, r.Block, r.Cluster = cmp.Or(r.Grid, comment.Grid), cmp.Or(r.Block, comment.Block), cmp.Or(r.Cluster, comment.Cluster)
	return nil
}

// lacks says what the launch leaves out that a run needs, or returns "".
func (j *job) lacks() string {
	var lacking []string
	if j.request.Block.Size() == 0 {
		lacking = append(lacking, "--block")
	}
	for i, parameter := range slices.Collect(j.program.Kernel.Parameters()) {
		if i >= len(j.request.Arguments) || j.request.Arguments[i] == launch.LeftOut {
			lacking = append(lacking, fmt.Sprintf("--arg for %s (%s)", report.Printable(parameter.Symbol.Name()), parameter.Shape))
		}
	}
	return strings.Join(lacking, "\n  ")
}

// maxBlocks is the most that a grid has along x.
const maxBlocks = 1<<31 - 1

// bind reads the arguments, and the files that they name.
func (j *job) bind() (err error) {
	if lacking := j.lacks(); lacking != "" {
		words := []string{j.command.CommandPath()}
		if j.compiler.enabled {
			words = append(words, "--compile")
		}
		for _, arg := range j.args {
			words = append(words, launch.Quote(arg))
		}
		fmt.Fprintf(j.command.ErrOrStderr(), "ptx-lsp: the launch lacks\n  %s\nFill in the capitals of this command:\n  %s\n",
			lacking, report.Printable(strings.Join(append(words, j.request.Template(j.program)), " ")))
		return exitTrouble
	}
	j.request.Grid = cmp.Or(j.request.Grid, j.request.Cluster, sem.Extent{1, 1, 1})
	if j.request.Grid.Size() > maxBlocks {
		return fmt.Errorf("--grid %s is too large: a run on the CPU takes at most %d blocks", launch.FormatExtent(j.request.Grid), maxBlocks)
	}
	j.binding, err = j.request.Bind(j.program.Module, j.program.Kernel, func(path string) (fs.File, error) {
		if !filepath.IsAbs(path) {
			path = filepath.Join(j.folder, path)
		}
		return os.Open(path)
	})
	if err == nil {
		for _, doubt := range j.binding.Doubts(j.program) {
			printError(j.command.ErrOrStderr(), errors.New("note: "+doubt))
		}
	}
	return err
}
