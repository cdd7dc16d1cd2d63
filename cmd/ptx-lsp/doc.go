package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/ptx-lsp/ptx-lsp/internal/ide"
)

func newDocCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "doc [TOPIC]",
		Short: "Describe an instruction, directive, type, special register or target",
		Long: "Describe an instruction, directive, type, special register or target, as hovering over it does.\n" +
			"An instruction may have any of its modifiers. With no topic, list the instructions.",
		Example: "  ptx-lsp doc mma.sync\n  ptx-lsp doc cvt.rn.f16x2.f32\n  ptx-lsp doc .maxntid\n  ptx-lsp doc sm_90a",
		Args:    cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			text, err := documentation(args)
			if err == nil {
				_, err = fmt.Fprintln(command.OutOrStdout(), text.Plain)
			}
			return err
		},
	}
}

func documentation(args []string) (ide.Text, error) {
	if len(args) == 0 {
		return ide.Topics(), nil
	}
	return ide.Explain(args[0])
}
