// Command ptx-lsp is a language server and a checker for NVIDIA PTX.
package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ptx-lsp/ptx-lsp/internal/report"
)

// version is set by the release script, with -ldflags "-X main.version=...".
var version string

// An exitStatus is returned by a command that has said all it has to say.
type exitStatus int

const (
	// exitFindings means that the command worked and found something wrong.
	exitFindings exitStatus = 1
	// exitTrouble means that the command could not do all its work.
	exitTrouble exitStatus = 2
	// exitInterrupted is what shells give for Ctrl-C.
	exitInterrupted exitStatus = 130
)

func (s exitStatus) Error() string { return fmt.Sprint("exit status ", int(s)) }

func main() {
	err := newRootCommand().Execute()
	if err == nil {
		return
	}
	status, reported := errors.AsType[exitStatus](err)
	if !reported {
		printError(os.Stderr, err)
		status = exitTrouble
	}
	os.Exit(int(status))
}

func newRootCommand() *cobra.Command {
	root := newServeCommand()
	root.Version = versionOrBuild()
	root.SilenceErrors, root.SilenceUsage = true, true
	root.SetFlagErrorFunc(func(command *cobra.Command, err error) error {
		return fmt.Errorf("%w (see %s --help)", err, command.CommandPath())
	})
	root.AddCommand(
		newCfgCommand(),
		newCheckCommand(),
		newDecodeCommand(),
		newDocCommand(),
		newExplainCommand(),
		newFmtCommand(),
		newLayoutCommand(),
		newOccupancyCommand(),
		newParseCommand(),
		newProfileCommand(),
		newRunCommand(),
		newSassCommand(),
		newStatsCommand(),
	)
	return root
}

func versionOrBuild() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return info.Main.Version
	}
	return version
}

// printError writes each line of an error, or of several joined ones.
func printError(stderr io.Writer, err error) {
	for line := range strings.SplitSeq(strings.TrimSpace(err.Error()), "\n") {
		fmt.Fprintln(stderr, "ptx-lsp:", report.Printable(line))
	}
}
