// Package lsptest drives the built ptx-lsp binary as its users do: as a command,
// and as a language server over stdio. It never imports the server.
package lsptest

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"testing"
)

var (
	buildDir string
	// Tests change directory, and go build must run inside the module.
	packageDir, _ = os.Getwd()
	build         = sync.OnceValues(buildBinary)
)

// Main runs the tests of a package and then removes the binary built for them.
// Call it from TestMain.
func Main(m *testing.M) {
	m.Run()
	if buildDir != "" {
		os.RemoveAll(buildDir)
	}
}

// Binary returns the path of ptx-lsp, which it builds on the first call.
func Binary(t testing.TB) string {
	t.Helper()
	path, err := build()
	if err != nil {
		t.Fatal(err)
	}
	return path
}

func buildBinary() (path string, err error) {
	if buildDir, err = os.MkdirTemp("", "ptx-lsp-test"); err != nil {
		return "", err
	}
	path = filepath.Join(buildDir, "ptx-lsp.exe") // Windows needs the extension, and no other system minds it.
	command := exec.Command("go", "build", fmt.Sprint("-race=", raceDetectorIsOn()), "-buildvcs=false", "-o", path, "github.com/ptx-lsp/ptx-lsp/cmd/ptx-lsp")
	command.Dir = packageDir
	if output, err := command.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building ptx-lsp: %w\n%s", err, output)
	}
	return path, nil
}

func raceDetectorIsOn() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

// An Outcome is what one run of the command gave.
type Outcome struct {
	Stdout, Stderr string
	ExitCode       int
}

// Run runs ptx-lsp in the current directory with the given standard input.
func Run(t testing.TB, stdin string, args ...string) Outcome {
	t.Helper()
	var stdout, stderr bytes.Buffer
	command := newCommand(t, args...)
	command.Stdin, command.Stdout, command.Stderr = strings.NewReader(stdin), &stdout, &stderr
	if err := command.Run(); err != nil {
		if _, exited := errors.AsType[*exec.ExitError](err); !exited {
			t.Fatal(err)
		}
	}
	return Outcome{stdout.String(), stderr.String(), command.ProcessState.ExitCode()}
}

func newCommand(t testing.TB, args ...string) *exec.Cmd {
	t.Helper()
	command := exec.Command(Binary(t), args...)
	// By default the race detector sleeps for a second at every exit.
	command.Env = append(os.Environ(), "GORACE=atexit_sleep_ms=0")
	return command
}

// WriteFiles writes files, given by relative path, into a new directory and
// returns that.
func WriteFiles(t testing.TB, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, []byte(text), 0o644)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}
