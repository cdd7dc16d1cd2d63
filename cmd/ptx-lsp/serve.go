package main

import (
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/spf13/cobra"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"github.com/ptx-lsp/ptx-lsp/internal/parallel"
	"github.com/ptx-lsp/ptx-lsp/server"
)

// newServeCommand makes the root command, since editors run it with no arguments.
func newServeCommand() *cobra.Command {
	var logFile string
	command := &cobra.Command{
		Use:   "ptx-lsp",
		Short: "A language server and checker for NVIDIA PTX",
		Long: `A language server and checker for NVIDIA PTX.

With no command, ptx-lsp speaks the Language Server Protocol on standard input
and output. That is how an editor runs it.`,
		RunE: func(command *cobra.Command, _ []string) error { return serve(command, logFile) },
	}
	command.Flags().Bool("stdio", true, "speak LSP on standard input and output, as is the default")
	command.Flags().StringVar(&logFile, "log-file", "", "append the server's log to `FILE`, not to standard error")
	return command
}

func serve(command *cobra.Command, logFile string) error {
	logTo := os.Stderr
	if logFile != "" {
		file, err := os.OpenFile(logFile, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
		if err != nil {
			return fmt.Errorf("--log-file: %w", err)
		}
		defer file.Close()
		logTo = file
	}
	encoder := zapcore.NewConsoleEncoder(zap.NewDevelopmentEncoderConfig())
	log := zap.New(zapcore.NewCore(encoder, zapcore.Lock(logTo), zap.InfoLevel))

	// Syntax trees hold few pointers, so collecting often costs little time and
	// saves much memory.
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(50)
	}

	// A key must not wait for the analysis, nor for the collector that it keeps busy.
	parallel.Reserve(2)

	// The server must outlive a signal or a closed pipe long enough to stop ptxas.
	signal.Ignore(syscall.SIGPIPE)
	ctx, stop := signal.NotifyContext(command.Context(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	if err := server.Serve(ctx, os.Stdin, os.Stdout, server.Options{Version: command.Version, Log: log}); err != nil {
		log.Warn("stopped", zap.Error(err))
		return exitStatus(1) // As LSP prescribes.
	}
	return nil
}
