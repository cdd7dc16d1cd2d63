package main

import (
	"fmt"
	"io"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
)

func newExplainCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "explain [CODE]",
		Short: "Explain a finding's code, with a wrong and a right example",
		Long:  "Explain a finding's code, with a wrong and a right example. With no code, list them all.",
		Args:  cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			if len(args) == 0 {
				return listCodes(command.OutOrStdout())
			}
			entry, known := diag.Explain(diag.Code(args[0]))
			if !known {
				return fmt.Errorf("unknown code %q: ptx-lsp explain lists the codes", args[0])
			}
			_, err := fmt.Fprintf(command.OutOrStdout(), "%s\n\n%s\n", entry.Code, entry.Markdown)
			return err
		},
	}
}

func listCodes(out io.Writer) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, entry := range diag.Catalogue() {
		fmt.Fprintf(table, "%s\t%s\n", entry.Code, entry.Summary)
	}
	return table.Flush()
}
