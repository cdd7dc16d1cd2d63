package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/ptx-lsp/ptx-lsp/internal/cost"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/lineinfo"
	"github.com/ptx-lsp/ptx-lsp/internal/machine"
	"github.com/ptx-lsp/ptx-lsp/internal/phrase"
	"github.com/ptx-lsp/ptx-lsp/internal/report"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

func lineOf(file *syntax.File, in *machine.Instruction) int {
	line, _ := file.Position(in.Span().Start)
	return line + 1
}

func writeJSONProfile(out io.Writer, file *syntax.File, counter *cost.Counter) error {
	type entry struct {
		Line       int    `json:"line"`
		Opcode     string `json:"opcode"`
		Executions int64  `json:"executions"`
		Lanes      int64  `json:"lanes"`
		Requests   int64  `json:"requests,omitempty"`
		Wavefronts int64  `json:"wavefronts,omitempty"`
		Sectors    int64  `json:"sectors,omitempty"`
		Ideal      int64  `json:"ideal,omitempty"`
		Advice     string `json:"advice,omitempty"`
	}
	advice := map[*cost.Access]string{}
	for _, waste := range counter.Wastes() {
		advice[waste.Accesses[0]] = waste.Message
	}
	entries := []entry{}
	for _, line := range writtenLines(counter) {
		e := entry{Line: lineOf(file, line.In), Opcode: line.In.View.Opcode.Text(), Executions: line.Executions, Lanes: line.Lanes}
		if line.Accesses == nil {
			entries = append(entries, e)
		}
		for _, a := range line.Accesses {
			if e.Requests, e.Wavefronts, e.Sectors, e.Ideal, e.Advice = a.Requests, 0, a.Cost, a.Ideal, advice[a]; a.Space == isa.Shared {
				e.Wavefronts, e.Sectors = a.Cost, 0
			}
			entries = append(entries, e)
		}
	}
	encoder := json.NewEncoder(out)
	encoder.SetIndent("", "  ")
	return encoder.Encode(entries)
}

// writtenLines returns the instructions in the order of the text.
func writtenLines(counter *cost.Counter) []cost.Line {
	lines := slices.DeleteFunc(slices.Clone(counter.Lines), func(l cost.Line) bool { return !l.In.IsWritten() })
	slices.SortFunc(lines, func(a, b cost.Line) int { return a.In.Span().Start - b.In.Span().Start })
	return lines
}

// A profileWriter writes the text of a profile. It leaves errors to out, which keeps the first.
type profileWriter struct {
	out     io.Writer
	file    *syntax.File
	origins *lineinfo.Table
	all     bool
}

func writeProfile(out io.Writer, j *job, counter *cost.Counter, all bool) {
	w := profileWriter{out, j.File, lineinfo.Of(j.program.Module.Index), all}
	accesses := counter.Accesses()
	w.table("line\trequests\tcost\t\tideal\t  instruction", len(accesses), func(i int) string {
		a := accesses[i]
		return fmt.Sprintf("%d\t%d\t%d\t%ss\t%d\t  %s", lineOf(w.file, a.In), a.Requests, a.Cost, a.Unit(), a.Ideal, w.describe(a.In))
	})
	const drawn = 3
	for i, waste := range counter.Wastes() {
		first := waste.Accesses[0]
		fmt.Fprintf(out, "\nline %d", lineOf(w.file, first.In))
		if more := len(waste.Accesses) - 1; more > 0 {
			fmt.Fprintf(out, " and %d more", more)
		}
		if fmt.Fprintf(out, ": %s\n", report.Printable(waste.Message)); i < drawn || all {
			fmt.Fprint(out, first.Draw(false))
		}
	}
	runs := alike(writtenLines(counter))
	w.table("lines\tinstructions\texecutions\tlanes\t  from", len(runs), func(i int) string {
		first, last := runs[i][0], runs[i][len(runs[i])-1]
		lines := fmt.Sprint(lineOf(w.file, first.In))
		if len(runs[i]) > 1 {
			lines += fmt.Sprint("-", lineOf(w.file, last.In))
		}
		return fmt.Sprintf("%s\t%d\t%d\t%.3g\t  %s", lines, len(runs[i]), first.Executions, float64(first.Lanes)/float64(max(first.Executions, 1)), w.describe(first.In))
	})
}

// alike groups neighbouring instructions with the same counts, and puts the groups that took the most steps first.
func alike(lines []cost.Line) (runs [][]cost.Line) {
	for start, end := 0, 1; start < len(lines); end++ {
		if first := lines[start]; end == len(lines) || lines[end].Executions != first.Executions || lines[end].Lanes != first.Lanes {
			runs, start = append(runs, lines[start:end]), end
		}
	}
	slices.SortStableFunc(runs, func(a, b []cost.Line) int {
		return cmp.Compare(int64(len(b))*b[0].Executions, int64(len(a))*a[0].Executions)
	})
	return runs
}

func (w profileWriter) table(heading string, rows int, row func(i int) string) {
	const worst = 12
	if rows == 0 {
		return
	}
	table := tabwriter.NewWriter(w.out, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintf(table, "\n%s\n", heading)
	for i := range rows {
		if i == worst && !w.all {
			fmt.Fprintf(table, "  ... and %s, which --all shows\n", phrase.Counted(rows-i, "more row"))
			break
		}
		fmt.Fprintln(table, row(i))
	}
	_ = table.Flush()
}

// describe gives an instruction on one short line, with its place in the source if it was compiled.
func (w profileWriter) describe(in *machine.Instruction) string {
	text := phrase.Clip(strings.Join(strings.Fields(in.View.Statement.Text()), " "), 60, "...")
	if frames := w.origins.Near(in.Span().Start); len(frames) > 0 {
		text += "  // " + frames[0].String()
	}
	return report.Printable(text)
}
