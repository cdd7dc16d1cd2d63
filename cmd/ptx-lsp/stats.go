package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/report"
	"github.com/ptx-lsp/ptx-lsp/internal/summary"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

func newStatsCommand() *cobra.Command {
	var asJSON bool
	command := &cobra.Command{
		Use:   "stats [--json] FILE",
		Short: "Print the registers, memory and instructions of each function",
		Long: `Print the registers, memory and instructions of each kernel and function, without
those that it calls. FILE may be - for standard input.

Live registers are an estimate before allocation; ptxas -v gives the real number.

Exits with 1 if a statement has a syntax error; what could be read is still printed.`,
		Args: cobra.ExactArgs(1),
		RunE: func(command *cobra.Command, args []string) error {
			return describeSource(command, args[0], func(out *bufio.Writer, file *syntax.File) error {
				var stats []*summary.Stats
				for _, module := range file.Modules() {
					ix := index.Build(module)
					described, err := summary.Describe(command.Context(), ix, slices.Collect(ix.Functions())...)
					if err != nil {
						return err
					}
					stats = append(stats, described...)
					if !asJSON {
						if module != file {
							line, _ := file.Position(module.Chunk(0).First().Span().Start)
							fmt.Fprintf(out, "\n== module on line %d: %s\n", line+1, oneLine(ix.Directive(".target")))
						}
						writeStats(out, described)
					}
				}
				if asJSON {
					writeJSONStats(out, file, stats)
				}
				return nil
			})
		},
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print an array with one object for each function")
	return command
}

func writeStats(out io.Writer, stats []*summary.Stats) {
	for i, s := range stats {
		if i > 0 {
			fmt.Fprintln(out)
		}
		fmt.Fprintf(out, "%s %s\n", s.Function.Kind(), report.Printable(s.Function.Name()))
		row := func(name, format string, args ...any) {
			fmt.Fprintf(out, "  %-17s%s\n", name, fmt.Sprintf(format, args...))
		}
		if s.Incomplete {
			row("incomplete", "statements with errors are left out")
		}
		if s.Live == nil {
			row("live registers", "unknown: the function is too tangled")
		} else {
			row("live registers", "%d at the peak, an estimate before allocation", s.Live.Registers)
			row("live predicates", "%d", s.Live.Predicates)
		}
		if s.DynamicShared {
			row("shared bytes", "%d + dynamic", s.SharedBytes)
		} else {
			row("shared bytes", "%d", s.SharedBytes)
		}
		row("local bytes", "%d", s.LocalBytes)
		row("parameter bytes", "%d", s.ParameterBytes)
		row("instructions", "%d", s.Instructions)
		for line := range slices.Chunk(s.Mix, 5) {
			var counts []string
			for _, op := range line {
				counts = append(counts, fmt.Sprintf("%d %s", op.Count, op.Name))
			}
			row("", "%s", strings.Join(counts, ", "))
		}
	}
}

// jsonStats is a promise to scripts: fields may be added, but none changes.
type jsonStats struct {
	Name               string         `json:"name"`
	Kind               string         `json:"kind"`
	Line               int            `json:"line"`
	Incomplete         bool           `json:"incomplete"`
	PeakLiveRegisters  *int           `json:"peakLiveRegisters"`
	PeakLivePredicates *int           `json:"peakLivePredicates"`
	SharedBytes        int64          `json:"sharedBytes"`
	DynamicShared      bool           `json:"dynamicShared"`
	LocalBytes         int64          `json:"localBytes"`
	ParameterBytes     int64          `json:"parameterBytes"`
	Instructions       int            `json:"instructions"`
	InstructionMix     map[string]int `json:"instructionMix"`
}

func writeJSONStats(out io.Writer, file *syntax.File, stats []*summary.Stats) {
	entries := make([]jsonStats, len(stats))
	for i, s := range stats {
		line, _ := file.Position(s.Function.Span().Start)
		entries[i] = jsonStats{
			Name: s.Function.Name(), Kind: s.Function.Kind().String(), Line: line + 1, Incomplete: s.Incomplete,
			SharedBytes: s.SharedBytes, DynamicShared: s.DynamicShared, LocalBytes: s.LocalBytes, ParameterBytes: s.ParameterBytes,
			Instructions: s.Instructions, InstructionMix: map[string]int{},
		}
		if s.Live != nil {
			entries[i].PeakLiveRegisters, entries[i].PeakLivePredicates = &s.Live.Registers, &s.Live.Predicates
		}
		for _, op := range s.Mix {
			entries[i].InstructionMix[op.Name] = op.Count
		}
	}
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", "  ")
	_ = encoder.Encode(entries) // Only writing can fail, which the caller finds out.
}
