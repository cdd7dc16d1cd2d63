package main

import (
	"os"
	"os/signal"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"github.com/ptx-lsp/ptx-lsp/internal/files"
)

type runner = func(command *cobra.Command, args []string) error

// interruptible makes Ctrl-C cancel the context of a command, and end it with no file half written.
func interruptible(run runner) runner {
	// A command gets this long to stop its children. One that waits for input never would.
	const grace = 500 * time.Millisecond
	return func(command *cobra.Command, args []string) error {
		ctx, stop := signal.NotifyContext(command.Context(), os.Interrupt, syscall.SIGTERM)
		defer stop()
		command.SetContext(ctx)
		done := make(chan error, 1)
		go func() { done <- run(command, args) }()
		select {
		case err := <-done:
			if ctx.Err() == nil {
				return err
			}
		case <-ctx.Done():
			select {
			case <-done:
			case <-time.After(grace):
			}
		}
		files.StopWriting()
		return exitInterrupted
	}
}
