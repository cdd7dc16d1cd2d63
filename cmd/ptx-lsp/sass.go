package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ptx-lsp/ptx-lsp/internal/compiled"
	"github.com/ptx-lsp/ptx-lsp/internal/report"
)

func newSassCommand() *cobra.Command {
	var c compiler
	command := &cobra.Command{
		Use:   "sass [flags] FILE KERNEL",
		Short: "Print the machine code of a kernel under the PTX that it came from",
		Long: `Print the machine code (SASS) of a kernel under the PTX lines that it came from.
It runs ptxas and nvdisasm from PATH. ptxas ties instructions to lines only roughly.

FILE may be - for standard input. KERNEL is a name, or a part of one that no other has.`,
		Example: `  ptx-lsp sass gemm.ptx tile
  ptx-lsp sass --compile --arch sm_90a gemm.cu tile`,
		Args: cobra.ExactArgs(2),
		RunE: interruptible(func(command *cobra.Command, args []string) error {
			in, err := c.load(command, args[0])
			if err != nil {
				return err
			}
			module, body, err := findBody(in.File, args[1])
			if err != nil {
				return fmt.Errorf("%s: %w", displayName(args[0]), err)
			}
			kernel, _ := body.Function()
			listing, err := compiled.List(command.Context(), module, kernel.Name(), in.tools)
			if err != nil {
				return err
			}
			var text strings.Builder
			for line := range strings.Lines(listing.Text) {
				fmt.Fprintln(&text, report.Printable(strings.TrimSuffix(line, "\n")))
			}
			_, err = fmt.Fprint(command.OutOrStdout(), text.String())
			return err
		}),
	}
	c.addFlags(command.Flags(), compileUsage)
	return command
}
