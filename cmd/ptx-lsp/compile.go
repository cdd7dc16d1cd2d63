package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/ptx-lsp/ptx-lsp/internal/compdb"
	"github.com/ptx-lsp/ptx-lsp/internal/compiled"
	"github.com/ptx-lsp/ptx-lsp/internal/config"
	"github.com/ptx-lsp/ptx-lsp/internal/files"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/lint"
	"github.com/ptx-lsp/ptx-lsp/internal/toolchain"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

const compileUsage = "if FILE is CUDA C++, compile it with the nvcc on PATH"

// A compiler holds the flags that let a command use the CUDA toolkit.
type compiler struct {
	enabled   bool
	target    isa.Target
	nvccFlags []string
	timeout   time.Duration
}

// addFlags leaves out --arch if the command has its own.
func (c *compiler) addFlags(flags *pflag.FlagSet, usage string) {
	flags.BoolVar(&c.enabled, "compile", false, usage)
	if flags.Lookup("arch") == nil {
		flags.Func("arch", "with --compile, compile CUDA for `TARGET`, such as sm_90a", into(&c.target, config.ParseTarget))
	}
	pass := func(flag string) func(string) error {
		return func(value string) error {
			c.nvccFlags = append(c.nvccFlags, flag, value)
			return nil
		}
	}
	flags.FuncP("include-path", "I", "with --compile, search `DIR` for headers", pass("-I"))
	flags.FuncP("define-macro", "D", "with --compile, define `NAME[=VALUE]`", pass("-D"))
	flags.Func("nvcc-flags", "with --compile, add `FLAGS` to those of compile_commands.json", func(line string) error {
		words, err := compdb.Split(line)
		c.nvccFlags = append(c.nvccFlags, words...)
		return err
	})
	flags.DurationVar(&c.timeout, "compile-timeout", toolchain.CompileTimeout, "stop a program of the toolkit after `TIME`")
}

func (c *compiler) checkUsage() error {
	switch {
	case !c.enabled && (c.nvccFlags != nil || c.target != 0):
		return errors.New("flags for the compiler need --compile")
	case c.timeout <= 0:
		return errors.New("--compile-timeout must be more than 0")
	}
	return nil
}

func (c *compiler) tools() toolchain.Options {
	return toolchain.Options{Timeout: c.timeout, TimeoutName: "--compile-timeout", Cache: toolchain.UserCache()}
}

// compile takes a path as the user gave it. Its error names that.
func (c *compiler) compile(command *cobra.Command, path string, target isa.Target, settings config.Config) (*compiled.Unit, error) {
	workingDir, err := os.Getwd()
	if err != nil {
		return nil, err
	}
	absolute, _ := filepath.Abs(path) // It fails only as Getwd does.
	unit, err := compiled.Compile(command.Context(), absolute, compiled.Options{
		Tools: c.tools(), Flags: compdb.Flags{Words: c.nvccFlags, Folder: workingDir}, Target: target, Config: settings,
	})
	if err != nil && !errors.Is(err, toolchain.ErrMissing) { // That is the same for each file, and so said once.
		err = fmt.Errorf("%s: %w", path, err)
	}
	return unit, err
}

// An input is the PTX that a command about one file works on.
type input struct {
	*syntax.File
	name  string
	tools toolchain.Options
	unit  *compiled.Unit // nil if the file is PTX
}

// load reads PTX, or with --compile makes it from CUDA.
func (c *compiler) load(command *cobra.Command, path string) (input, error) {
	if err := c.checkUsage(); err != nil {
		return input{}, err
	}
	file, err := parseSource(command, path)
	switch {
	case err != nil:
		return input{}, err
	case !c.enabled && files.HasExtension(path, ".cu", ".cuh"):
		return input{}, fmt.Errorf("%s is CUDA C++; add --compile to have nvcc turn it into PTX", path)
	case !c.enabled || lint.LanguageOf(path) != lint.CPP:
		if c.nvccFlags != nil || c.target != 0 {
			return input{}, fmt.Errorf("%s is not CUDA C++, so it takes no flags for nvcc", displayName(path))
		}
		return input{file, displayName(path), c.tools(), nil}, nil
	}
	absolute, _ := filepath.Abs(path)
	settings, err := new(config.Finder).For(absolute)
	if err != nil {
		return input{}, err
	}
	defer showProgress("compiling", -1, func() int64 { return 0 })()
	unit, err := c.compile(command, path, c.target, settings)
	if err != nil {
		return input{}, err
	}
	return input{unit.PTX.File(), unit.PTXPath, unit.Tools, unit}, nil
}
