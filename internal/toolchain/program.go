// Package toolchain runs NVIDIA's nvcc, ptxas and nvdisasm, and reads what they report.
//
// It never uses a shell, and never runs a program found relative to the working directory.
// Each program runs in a private folder, which is all that it is told to write to.
package toolchain

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// Options are the user's choices. None may come from a repository unchecked.
type Options struct {
	// Nvcc and Ptxas are absolute paths. A program without one is sought beside those, then on PATH.
	Nvcc, Ptxas string
	// PtxasFlags are added to each run of ptxas.
	PtxasFlags []string
	// Timeout limits each program; zero means one minute. TimeoutName is the setting that raises it.
	Timeout     time.Duration
	TimeoutName string
	Cache       Cache
}

// ErrMissing is the cause when a program is not installed.
var ErrMissing = errors.New("is not on PATH")

// How the user can name a program, for the message that it is missing.
var settingOf = map[string]string{"nvcc": "compile.nvcc", "ptxas": "ptxas.path"}

func (o Options) locate(name string) (string, error) {
	if path := map[string]string{"nvcc": o.Nvcc, "ptxas": o.Ptxas}[name]; path != "" {
		if !filepath.IsAbs(path) {
			return "", fmt.Errorf("%s must be an absolute path, but is %q", settingOf[name], path)
		}
		program, err := exec.LookPath(path)
		if err != nil {
			return "", fmt.Errorf("%s names no program: %w", settingOf[name], err)
		}
		return program, nil
	}
	for _, candidate := range []string{beside(o.Ptxas, name), beside(o.Nvcc, name), name} {
		// LookPath refuses what it finds through a relative entry of PATH.
		if program, err := exec.LookPath(candidate); err == nil {
			return program, nil
		}
	}
	if setting, ok := settingOf[name]; ok {
		return "", fmt.Errorf("%s %w; install the CUDA toolkit, or in an editor set %s", name, ErrMissing, setting)
	}
	return "", fmt.Errorf("%s %w; it is a part of the CUDA toolkit", name, ErrMissing)
}

// beside follows links, since a toolkit is often reached through one to its nvcc alone.
func beside(program, name string) string {
	target, err := filepath.EvalSymlinks(program)
	if err != nil || !filepath.IsAbs(program) {
		return ""
	}
	return filepath.Join(filepath.Dir(target), name)
}

// A scratch is the private folder of one piece of work.
type scratch struct {
	Options
	folder string
}

// inScratch does work in a new folder that holds one file. If ctx ended, the error is ctx.Err().
func inScratch[T any](ctx context.Context, options Options, name, text string, work func(scratch) (T, error)) (none T, _ error) {
	folder, err := os.MkdirTemp("", "ptx-lsp-")
	if err == nil {
		defer os.RemoveAll(folder)
		err = os.WriteFile(filepath.Join(folder, name), []byte(text), 0o600)
	}
	if err != nil {
		return none, fmt.Errorf("cannot make a folder to compile in: %w", err)
	}
	result, err := work(scratch{options, folder})
	if ctx.Err() != nil {
		return none, ctx.Err()
	}
	return result, err
}

// run gives an error only when the program did not come to an exit of its own.
func (s scratch) run(ctx context.Context, program string, arguments ...string) (output string, succeeded bool, err error) {
	timeout := cmp.Or(s.Timeout, time.Minute)
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	command := exec.CommandContext(ctx, program, arguments...)
	command.Dir = s.folder
	// A program that is killed cannot remove its own temporary files.
	command.Env = append(command.Environ(), "TMPDIR="+s.folder, "TEMP="+s.folder, "TMP="+s.folder)
	command.WaitDelay = time.Second // a wrapper script's children may outlive it and hold the pipe
	var printed boundedOutput
	command.Stdout, command.Stderr = &printed, &printed
	err = runAsGroup(command)
	var exit *exec.ExitError
	switch {
	case err == nil, errors.Is(err, exec.ErrWaitDelay):
		return string(printed), true, nil
	case ctx.Err() != nil:
		return "", false, fmt.Errorf("%s did not finish within %v; raise %s to wait longer", filepath.Base(program), timeout, s.TimeoutName)
	case !errors.As(err, &exit):
		return "", false, fmt.Errorf("cannot run %s: %w", filepath.Base(program), err)
	case !exit.Exited():
		return "", false, fmt.Errorf("%s crashed (%w)%s", program, exit, lastWords(string(printed)))
	}
	return string(printed), false, nil
}

// maxOutput holds the SASS of half a million instructions.
const maxOutput = 64 << 20

// A boundedOutput drops what does not fit. To refuse it would kill the program.
type boundedOutput []byte

func (b *boundedOutput) Write(p []byte) (int, error) {
	*b = append(*b, p[:min(len(p), maxOutput-len(*b))]...)
	return len(p), nil
}

// lastWords is the final line of output, ready to end a message.
func lastWords(output string) string {
	output = strings.TrimSpace(output)
	if output == "" {
		return ""
	}
	return fmt.Sprintf(": %.500s", output[strings.LastIndexByte(output, '\n')+1:])
}
