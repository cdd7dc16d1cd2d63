// Package toolchain runs NVIDIA's assembler, ptxas, and reads what it reports.
//
// It never uses a shell, never runs a program found relative to the working directory, and never
// shows ptxas the user's own files: it assembles a private copy of the text.
package toolchain

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Options says how to run ptxas.
type Options struct {
	Path    string        // an absolute path; empty means ptxas on PATH
	Timeout time.Duration // zero means one minute
}

// sourceName is the name of the private copy, and so the one in ptxas's messages.
const sourceName = "input.ptx"

// Assemble compiles a module whose .target is target, such as "sm_90a".
//
// Mistakes in the text are findings of the result. An error means that ptxas could not judge the
// text, and is worded for the user; if ctx ended, the error is ctx.Err().
func Assemble(ctx context.Context, text, target string, options Options) (*Result, error) {
	program, err := locate(options.Path)
	if err != nil {
		return nil, err
	}
	folder, err := os.MkdirTemp("", "ptx-lsp-")
	if err != nil {
		return nil, fmt.Errorf("cannot make a folder for ptxas: %w", err)
	}
	defer os.RemoveAll(folder)
	if err := os.WriteFile(filepath.Join(folder, sourceName), []byte(text), 0o600); err != nil {
		return nil, fmt.Errorf("cannot copy the text for ptxas: %w", err)
	}

	timeout := cmp.Or(options.Timeout, time.Minute)
	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	result, err := assembler{program, folder}.assemble(limited, target)
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case limited.Err() != nil:
		return nil, fmt.Errorf("ptxas did not finish within %v; raise ptxas.timeoutSeconds to wait longer", timeout)
	}
	return result, err
}

func locate(path string) (string, error) {
	if path == "" {
		// LookPath refuses what it finds through a relative entry of PATH.
		program, err := exec.LookPath("ptxas")
		if err != nil {
			return "", errors.New("ptxas is not on PATH; install the CUDA toolkit or set ptxas.path")
		}
		return program, nil
	}
	if !filepath.IsAbs(path) {
		return "", fmt.Errorf("ptxas.path must be an absolute path, but is %q", path)
	}
	program, err := exec.LookPath(path)
	if err != nil {
		return "", fmt.Errorf("ptxas.path names no program: %w", err)
	}
	return program, nil
}

// An assembler is a ptxas and the folder that holds its input.
type assembler struct{ program, folder string }

func (a assembler) assemble(ctx context.Context, target string) (*Result, error) {
	help, _, err := a.run(ctx, "--help")
	if err != nil {
		return nil, err
	}
	supported := architecturesIn(help)
	if len(supported) == 0 {
		return nil, fmt.Errorf("%s does not seem to be ptxas: its --help names no GPU", a.program)
	}
	architecture, ok := chooseArchitecture(target, supported)
	if !ok {
		return nil, fmt.Errorf("%s cannot compile for %s; it needs another CUDA release", a.program, target)
	}

	arguments := []string{"--verbose", "--gpu-name", architecture, "--output-file", "output.cubin", sourceName}
	output, succeeded, err := a.run(ctx, arguments...)
	unlinked := err == nil && strings.Contains(output, "Unresolved extern")
	if unlinked {
		// The module is meant for linking. Not the first choice, since it changes register counts.
		output, succeeded, err = a.run(ctx, append(arguments, "--compile-only")...)
	}
	if err != nil {
		return nil, err
	}

	result := parseOutput(output)
	result.Architecture, result.Unlinked = architecture, unlinked
	if !succeeded && !slices.ContainsFunc(result.Findings, func(f Finding) bool { return f.IsError }) {
		return nil, fmt.Errorf("%s failed without naming an error%s", a.program, lastWords(output))
	}
	for _, finding := range result.Findings {
		if reason := ownLimitation(finding); reason != "" {
			return nil, fmt.Errorf("%s %s: %s", a.program, reason, finding.Message)
		}
	}
	return result, nil
}

// run gives an error only when the program did not come to an exit of its own.
func (a assembler) run(ctx context.Context, arguments ...string) (output string, succeeded bool, err error) {
	command := exec.CommandContext(ctx, a.program, arguments...)
	command.Dir = a.folder
	command.WaitDelay = time.Second // a wrapper script's children may outlive it and hold the pipe
	var printed boundedOutput
	command.Stdout, command.Stderr = &printed, &printed
	err = runAsGroup(command)
	var exit *exec.ExitError
	switch {
	case err == nil, errors.Is(err, exec.ErrWaitDelay):
		return string(printed), true, nil
	case !errors.As(err, &exit):
		return "", false, fmt.Errorf("cannot run ptxas: %w", err)
	case !exit.Exited():
		return "", false, fmt.Errorf("%s crashed (%w)%s", a.program, exit, lastWords(string(printed)))
	}
	return string(printed), false, nil
}

// maxOutput holds the figures of tens of thousands of functions.
const maxOutput = 16 << 20

// A boundedOutput drops what does not fit. To refuse it would kill the program.
type boundedOutput []byte

func (b *boundedOutput) Write(p []byte) (int, error) {
	*b = append(*b, p[:min(len(p), maxOutput-len(*b))]...)
	return len(p), nil
}

// ownLimitation says why a finding is no fault of the text, or is empty if it may be.
func ownLimitation(finding Finding) string {
	switch message := finding.Message; {
	case strings.HasPrefix(message, "Unsupported .version"):
		return "is older than this file"
	case strings.Contains(message, "'_optix_"), strings.Contains(message, "'_rt_"):
		return "cannot assemble OptiX programs"
	}
	return ""
}

// lastWords is the final line of output, ready to end a message.
func lastWords(output string) string {
	output = strings.TrimSpace(output)
	if output == "" {
		return ""
	}
	return fmt.Sprintf(": %.200s", output[strings.LastIndexByte(output, '\n')+1:])
}
