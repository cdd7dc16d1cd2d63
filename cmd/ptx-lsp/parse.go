package main

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/report"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

func newParseCommand() *cobra.Command {
	var asTree, asJSON bool
	command := &cobra.Command{
		Use:   "parse [--tree | --json] FILE",
		Short: "Print a summary of a module, or its syntax tree",
		Long: `Print a summary of a module, or its syntax tree. FILE may be - for standard input.

Exits with 1 if a statement has a syntax error; what could be read is still printed.`,
		Args: cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			return describeSource(command, args[0], func(out *bufio.Writer, file *syntax.File) error {
				switch {
				case asTree:
					writeTree(out, file)
				case asJSON:
					writeJSONTree(out, file)
				default:
					for i, module := range file.Modules() {
						if i > 0 {
							fmt.Fprintln(out)
						}
						writeSummary(out, index.Build(module))
					}
				}
				return nil
			})
		},
	}
	command.Flags().BoolVar(&asTree, "tree", false, "print the whole tree, one node a line")
	command.Flags().BoolVar(&asJSON, "json", false, "print the whole tree as JSON")
	command.MarkFlagsMutuallyExclusive("tree", "json")
	return command
}

func writeSummary(out io.Writer, ix *index.Index) {
	for _, keyword := range []string{".version", ".target", ".address_size"} {
		value := strings.TrimPrefix(oneLine(ix.Directive(keyword)), keyword)
		if value == "" {
			value = " (none)"
		}
		fmt.Fprintf(out, "%s:%s\n", strings.ReplaceAll(keyword[1:], "_", " "), value)
	}
	listed := map[index.Kind][]string{}
	for symbol := range ix.Module().Symbols() {
		// A prototype is listed only if it has no definition.
		if definition, _ := symbol.Definition(); definition == symbol {
			listed[symbol.Kind()] = append(listed[symbol.Kind()], summarize(symbol))
		}
	}
	for _, kind := range []index.Kind{index.Kernel, index.Function, index.Variable} {
		fmt.Fprintf(out, "%ss: %d\n", kind, len(listed[kind]))
		for _, line := range listed[kind] {
			fmt.Fprintf(out, "  %s\n", line)
		}
	}
}

func summarize(symbol index.Symbol) string {
	if symbol.Kind() == index.Variable {
		summary := symbol.Name()
		for _, length := range symbol.Dimensions() {
			summary += strings.Replace(fmt.Sprintf("[%d]", length), "[0]", "[]", 1)
		}
		if count, isRange := symbol.Range(); isRange {
			summary += fmt.Sprintf("<%d>", count)
		}
		summary += "  " + symbol.Space()
		if symbol.Vector() > 1 {
			summary += fmt.Sprintf(" .v%d", symbol.Vector())
		}
		return summary + " " + symbol.Type()
	}
	header := symbol.Declaration()
	summary := fmt.Sprintf("%s  parameters: %d", symbol.Name(), header.Child(syntax.Parameters).NumChildren())
	if !header.HasBody() {
		summary += ", no body"
	}
	return summary
}

func oneLine(n syntax.Node) string {
	return report.Printable(strings.Join(strings.Fields(n.Text()), " "))
}
