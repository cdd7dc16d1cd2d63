package main

import (
	"bufio"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/ptx-lsp/ptx-lsp/internal/summary"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

func newCfgCommand() *cobra.Command {
	var c compiler
	command := &cobra.Command{
		Use:   "cfg [flags] FILE FUNCTION",
		Short: "Print the control-flow graph of a function as DOT",
		Long: `Print the control-flow graph of a kernel or function in the DOT language of Graphviz,
with its loops and the live registers of each block. FILE may be - for standard input.
FUNCTION is a name, or a part of one that no other has. Of several modules with that
name, as cuobjdump prints them, the first is drawn.

Exits with 1 if a statement has a syntax error; what could be read is still printed.`,
		Example: "  ptx-lsp cfg gemm.ptx tile | dot -Tsvg > tile.svg",
		Args:    cobra.ExactArgs(2),
		RunE: interruptible(func(command *cobra.Command, args []string) error {
			in, err := c.load(command, args[0])
			if err != nil {
				return err
			}
			return in.describe(command, func(out *bufio.Writer, file *syntax.File) error {
				ix, body, err := findBody(file, args[1])
				if err != nil {
					return fmt.Errorf("%s: %w", displayName(args[0]), err)
				}
				drawing, err := summary.Draw(command.Context(), ix, body)
				if err != nil {
					return err
				}
				_, err = out.WriteString(drawing.DOT)
				return err
			})
		}),
	}
	c.addFlags(command.Flags(), compileUsage)
	return command
}
