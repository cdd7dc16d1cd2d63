package main

import (
	"bufio"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/spell"
	"github.com/ptx-lsp/ptx-lsp/internal/summary"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

func newCfgCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "cfg FILE FUNCTION",
		Short: "Print the control-flow graph of a function as DOT",
		Long: `Print the control-flow graph of a kernel or function in the DOT language of Graphviz,
with its loops and the live registers of each block. FILE may be - for standard input.
FUNCTION is a name, or a part of one that no other has. Of several modules with that
name, as cuobjdump prints them, the first is drawn.

Exits with 1 if a statement has a syntax error; what could be read is still printed.`,
		Example: "  ptx-lsp cfg gemm.ptx tile | dot -Tsvg > tile.svg",
		Args:    cobra.ExactArgs(2),
		RunE: func(command *cobra.Command, args []string) error {
			return describeSource(command, args[0], func(out *bufio.Writer, file *syntax.File) error {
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
		},
	}
}

// findBody accepts a part of a name, since mangled ones are too long to type.
func findBody(file *syntax.File, wanted string) (*index.Index, index.Scope, error) {
	var all, partial []string
	var module *index.Index
	var found index.Scope
	for _, text := range file.Modules() {
		ix := index.Build(text)
		for body := range ix.Functions() {
			function, ok := body.Function()
			if !ok || !body.Brace().Exists() {
				continue
			}
			name := function.Name()
			if name == wanted {
				return ix, body, nil
			}
			if all = append(all, name); strings.Contains(name, wanted) && (partial == nil || partial[0] != name) {
				partial, module, found = append(partial, name), ix, body
			}
		}
	}
	switch len(partial) {
	case 1:
		return module, found, nil
	case 0:
		if nearest := spell.Nearest(wanted, slices.Values(all)); len(nearest) > 0 {
			return nil, found, fmt.Errorf("no function %q is defined; did you mean %s?", wanted, nearest[0])
		}
		return nil, found, fmt.Errorf("no function %q is defined (ptx-lsp parse lists them)", wanted)
	default:
		return nil, found, fmt.Errorf("%q is a part of %d names, such as %s and %s", wanted, len(partial), partial[0], partial[1])
	}
}
