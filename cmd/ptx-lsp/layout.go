package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ptx-lsp/ptx-lsp/internal/insight"
	"github.com/ptx-lsp/ptx-lsp/internal/layout"
)

func newLayoutCommand() *cobra.Command {
	var (
		operand string
		swizzle layout.Swizzle
	)
	format := "text"
	command := &cobra.Command{
		Use:   "layout {INSTRUCTION | --swizzle BYTES}",
		Short: "Show which thread and register hold each element of a matrix, or what a swizzle does",
		Example: "  ptx-lsp layout mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 --operand a\n" +
			"  ptx-lsp layout ldmatrix.sync.aligned.m8n8.x4.trans.b16 --format svg > ldmatrix.svg\n" +
			"  ptx-lsp layout --swizzle 128",
		Args: cobra.MaximumNArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			out := command.OutOrStdout()
			if command.Flags().Changed("swizzle") == (len(args) == 1) || len(args) == 1 && swizzle != (layout.Swizzle{}) {
				return errors.New("give either an instruction with its modifiers, or --swizzle (see ptx-lsp layout --help)")
			}
			if len(args) == 0 {
				if err := swizzle.Check(); err != nil {
					return err
				}
				return writeLayout(out, format, []insight.Grid{insight.SwizzleGrid(swizzle)}, insight.Pieces(swizzle))
			}
			fragments, err := insight.Fragments(args[0], operand)
			if err != nil {
				return err
			}
			var grids []insight.Grid
			var elements []insight.Element
			for _, f := range fragments {
				grids, elements = append(grids, insight.FragmentGrids(&f)...), append(elements, insight.Elements(&f)...)
			}
			return writeLayout(out, format, grids, elements)
		},
	}
	flags := command.Flags()
	flags.StringVar(&operand, "operand", "", "show only the operand `NAME`: a, b, c, d, r, metadata, scaleA or scaleB")
	flags.IntVar(&swizzle.Bytes, "swizzle", 0, "show the swizzle of tensor copies that spans `BYTES`: 32, 64, 96 or 128")
	flags.IntVar(&swizzle.Atom, "atom", 0, "the `BYTES` that the swizzle keeps together: 16 (default), 32 or 64")
	flags.BoolVar(&swizzle.Flip, "flip", false, "with --atom 32, also swap 8-byte halves in every other line")
	flags.Func("format", "write in `FORMAT`: text (default), json or svg", oneOf(&format, "text", "json", "svg"))
	command.MarkFlagsMutuallyExclusive("operand", "swizzle")
	return command
}

// oneOf returns the setter of a flag that takes one of some words.
func oneOf(chosen *string, words ...string) func(string) error {
	return func(word string) error {
		if !slices.Contains(words, word) {
			return fmt.Errorf("choose one of %s", strings.Join(words, ", "))
		}
		*chosen = word
		return nil
	}
}

func writeLayout[T any](out io.Writer, format string, grids []insight.Grid, entries []T) error {
	var text string
	switch format {
	case "svg":
		text = insight.SVG(grids)
	case "json":
		list, _ := json.Marshal(entries) // Names and numbers always encode.
		text = strings.ReplaceAll(string(list), "},{", "},\n {") + "\n"
	default:
		text = insight.Text(grids)
	}
	_, err := io.WriteString(out, text)
	return err
}
