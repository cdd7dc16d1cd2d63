package main

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/check"
	"github.com/ptx-lsp/ptx-lsp/internal/dryrun"
	"github.com/ptx-lsp/ptx-lsp/internal/parallel"
	"github.com/ptx-lsp/ptx-lsp/internal/report"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
	"github.com/ptx-lsp/ptx-lsp/internal/summary"
	"github.com/ptx-lsp/ptx-lsp/internal/toolchain"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

func newStatsCommand() *cobra.Command {
	var asJSON, noRun bool
	var c compiler
	command := &cobra.Command{
		Use:   "stats [flags] FILE",
		Short: "Print the registers, memory and instructions of each function",
		Long: `Print the registers, memory, occupancy, lowest version and target, and instructions
of each kernel and function, without those that it calls. FILE may be - for standard input.

Live registers are an estimate before allocation; --compile runs ptxas for the real
number, and for the stack and spills. For a kernel, "dry run" says with which launch
one block of it was executed, how much of it that reached, and why it stopped.

Exits with 1 if a statement has a syntax error; what could be read is still printed.`,
		Args: cobra.ExactArgs(1),
		RunE: interruptible(func(command *cobra.Command, args []string) error {
			in, err := c.load(command, args[0])
			if err != nil {
				return err
			}
			return in.describe(command, func(out *bufio.Writer, file *syntax.File) error {
				var stats []functionStats
				for _, module := range file.Modules() {
					ix := index.Build(module)
					described, err := summary.Describe(command.Context(), ix, slices.Collect(ix.Functions())...)
					if err != nil {
						return err
					}
					if c.enabled {
						if err := addUsage(command.Context(), ix, described, in.tools); err != nil {
							return err
						}
					}
					figures := withDryRuns(command.Context(), ix, described, !noRun)
					if err := command.Context().Err(); err != nil {
						return err
					}
					stats = append(stats, figures...)
					if !asJSON {
						if module != file {
							line, _ := file.Position(module.Chunk(0).First().Span().Start)
							fmt.Fprintf(out, "\n== module on line %d: %s\n", line+1, oneLine(ix.Directive(".target")))
						}
						writeStats(out, file, figures)
					}
				}
				if asJSON {
					writeJSONStats(out, file, stats)
				}
				return nil
			})
		}),
	}
	c.addFlags(command.Flags(), "add the figures of ptxas; "+compileUsage)
	command.Flags().BoolVar(&asJSON, "json", false, "print an array with one object for each function")
	command.Flags().BoolVar(&noRun, "no-run", false, "leave out the dry run of each kernel")
	return command
}

type functionStats struct {
	*summary.Stats
	run *dryrun.Report // nil unless it is a kernel that was run
}

func withDryRuns(ctx context.Context, ix *index.Index, described []*summary.Stats, run bool) []functionStats {
	module, stats := sem.NewModule(ix, sem.Options{}), make([]functionStats, len(described))
	parallel.For(len(stats), func(i int) {
		stats[i].Stats = described[i]
		if f := module.FunctionOf(described[i].Function); run && f.IsKernel() {
			stats[i].run = new(dryrun.Kernel(ctx, module, f, dryrun.Deep).Report())
		}
	})
	return stats
}

func addUsage(ctx context.Context, module *index.Index, stats []*summary.Stats, tools toolchain.Options) error {
	result, err := toolchain.Assemble(ctx, module.File().Text(), sem.NewModule(module, sem.Options{}).Platform.Target.String(), tools)
	if err != nil {
		return err
	}
	for _, s := range stats {
		if usage, ok := result.Functions[s.Function.Name()]; ok {
			s.Assembled = &usage
		}
	}
	return result.Err()
}

func writeStats(out io.Writer, file *syntax.File, stats []functionStats) {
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
		if usage := s.Assembled; usage != nil {
			if usage.Registers > 0 {
				row("registers", "%d", usage.Registers)
			}
			row("stack bytes", "%d", usage.StackBytes)
			row("spilled bytes", "%d stored, %d loaded", usage.SpillStoreBytes, usage.SpillLoadBytes)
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
		if o := s.Occupancy(); o != nil {
			row("occupancy", "%s", o.Fill())
			row("", "%s", strings.TrimSuffix(o.Limit()+"; "+o.Gain(), "; "))
			row("", "%s", o.Basis())
		}
		if lowest, ok := s.Lowest(); ok {
			row("lowest version", "%s%s", lowest.Version, causeOf(file, lowest.ForVersion))
			row("lowest target", "%s%s", lowest.Target, causeOf(file, lowest.ForTarget))
		}
		if s.run != nil {
			row("dry run", "%s", report.Printable(s.run.Describe(file)))
		}
		row("instructions", "%d", s.Instructions)
		for line := range slices.Chunk(s.Mix, 4) {
			var counts []string
			for _, op := range line {
				counts = append(counts, fmt.Sprintf("%d %s", op.Count, op.Kind))
			}
			row("", "%s", strings.Join(counts, ", "))
		}
	}
}

// A cause is what decides the lowest version or target.
type cause struct {
	What string `json:"what"`
	Line int    `json:"line"`
}

func causeOf(file *syntax.File, need check.Need) *cause {
	if need.What == "" {
		return nil
	}
	line, _ := file.Position(need.At.Start)
	return &cause{need.What, line + 1}
}

func (c *cause) String() string {
	if c == nil {
		return ""
	}
	return fmt.Sprintf(", for %s on line %d", report.Printable(c.What), c.Line)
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
	*toolchain.Usage

	MemoryMix        []jsonAccess       `json:"memoryMix"`
	Occupancy        *summary.Occupancy `json:"occupancy"`
	LowestVersion    string             `json:"lowestVersion,omitempty"`
	LowestVersionFor *cause             `json:"lowestVersionFor,omitempty"`
	LowestTarget     string             `json:"lowestTarget,omitempty"`
	LowestTargetFor  *cause             `json:"lowestTargetFor,omitempty"`
	DryRun           *jsonDryRun        `json:"dryRun,omitempty"`
}

type jsonDryRun struct {
	Launch       string `json:"launch"`
	Guessed      bool   `json:"guessed"`
	Reached      int    `json:"reached"`
	Instructions int    `json:"instructions"`
	Faults       int    `json:"faults"`
	Finished     bool   `json:"finished"`
	StopReason   string `json:"stopReason,omitempty"`
	StopLine     int    `json:"stopLine,omitempty"`
}

func dryRunOf(file *syntax.File, r *dryrun.Report) *jsonDryRun {
	if r == nil {
		return nil
	}
	run := &jsonDryRun{r.Shape.String(), r.Guessed, r.Reached, r.Total, r.Faults, r.Stop.Reason == "", r.Stop.Reason, 0}
	if r.Stop.At != (syntax.Span{}) {
		line, _ := file.Position(r.Stop.At.Start)
		run.StopLine = line + 1
	}
	return run
}

type jsonAccess struct {
	Instruction string `json:"instruction"`
	Space       string `json:"space"`
	Source      string `json:"source,omitempty"`
	Bytes       int64  `json:"bytes,omitempty"`
	Count       int    `json:"count"`
}

func writeJSONStats(out io.Writer, file *syntax.File, stats []functionStats) {
	entries := make([]jsonStats, len(stats))
	for i, s := range stats {
		line, _ := file.Position(s.Function.Span().Start)
		entries[i] = jsonStats{
			Name: s.Function.Name(), Kind: s.Function.Kind().String(), Line: line + 1, Incomplete: s.Incomplete,
			SharedBytes: s.SharedBytes, DynamicShared: s.DynamicShared, LocalBytes: s.LocalBytes, ParameterBytes: s.ParameterBytes,
			Instructions: s.Instructions, InstructionMix: map[string]int{}, MemoryMix: []jsonAccess{}, Occupancy: s.Occupancy(),
			Usage: s.Assembled, DryRun: dryRunOf(file, s.run),
		}
		if s.Live != nil {
			entries[i].PeakLiveRegisters, entries[i].PeakLivePredicates = &s.Live.Registers, &s.Live.Predicates
		}
		for _, op := range s.Mix {
			entries[i].InstructionMix[op.Name] += op.Count
			if op.Space != "" {
				entries[i].MemoryMix = append(entries[i].MemoryMix, jsonAccess{op.Name, op.Space, op.Source, op.Bytes, op.Count})
			}
		}
		if lowest, ok := s.Lowest(); ok {
			entries[i].LowestVersion, entries[i].LowestVersionFor = lowest.Version.String(), causeOf(file, lowest.ForVersion)
			entries[i].LowestTarget, entries[i].LowestTargetFor = lowest.Target.String(), causeOf(file, lowest.ForTarget)
		}
	}
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", "  ")
	_ = encoder.Encode(entries) // Only writing can fail, which the caller finds out.
}
