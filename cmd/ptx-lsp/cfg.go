package main

import (
	"bufio"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/flow"
	"github.com/ptx-lsp/ptx-lsp/internal/spell"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

func newCfgCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "cfg FILE FUNCTION",
		Short: "Print the control-flow graph of a function as DOT",
		Long: `Print the control-flow graph of a kernel or function in the DOT language of Graphviz,
with its loops and the live registers of each block. FILE may be - for standard input.
FUNCTION is a name, or a part of one that no other has.

Exits with 1 if a statement has a syntax error; what could be read is still printed.`,
		Example: "  ptx-lsp cfg gemm.ptx tile | dot -Tsvg > tile.svg",
		Args:    cobra.ExactArgs(2),
		RunE: func(command *cobra.Command, args []string) error {
			return describeSource(command, args[0], func(out *bufio.Writer, file *syntax.File) error {
				ix := index.Build(file)
				body, err := findBody(ix, args[1])
				if err != nil {
					return fmt.Errorf("%s: %w", displayName(args[0]), err)
				}
				drawing, err := flow.Draw(command.Context(), ix, body)
				if err != nil {
					return err
				}
				_, err = out.WriteString(drawing.DOT)
				return err
			})
		},
	}
}

// findBody accepts a part of a name, since mangled ones are too long to type.
func findBody(ix *index.Index, wanted string) (index.Scope, error) {
	var all, partial []string
	var found index.Scope
	for body := range ix.Functions() {
		function, ok := body.Function()
		if !ok || !body.Brace().Exists() {
			continue
		}
		if function.Name() == wanted {
			return body, nil
		}
		if all = append(all, function.Name()); strings.Contains(function.Name(), wanted) {
			partial, found = append(partial, function.Name()), body
		}
	}
	switch len(partial) {
	case 1:
		return found, nil
	case 0:
		if nearest := spell.Nearest(wanted, slices.Values(all)); len(nearest) > 0 {
			return found, fmt.Errorf("no function %q is defined; did you mean %s?", wanted, nearest[0])
		}
		return found, fmt.Errorf("no function %q is defined (ptx-lsp parse lists them)", wanted)
	default:
		return found, fmt.Errorf("%q is a part of %d names, such as %s and %s", wanted, len(partial), partial[0], partial[1])
	}
}
