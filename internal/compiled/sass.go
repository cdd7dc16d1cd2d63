package compiled

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/lineinfo"
	"github.com/ptx-lsp/ptx-lsp/internal/mangled"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
	"github.com/ptx-lsp/ptx-lsp/internal/toolchain"
)

// A Listing is SASS as text, with comments that show the PTX it came from.
type Listing struct {
	Text string
	// PTXLines has the line of the PTX for each line of the text, both from 0, or -1.
	PTXLines []int
}

// LinesOf returns the lines of the text for some lines of PTX, which are in order.
func (l *Listing) LinesOf(ptxLines []int) (lines []int) {
	for line, ptxLine := range l.PTXLines {
		if _, found := slices.BinarySearch(ptxLines, ptxLine); found {
			lines = append(lines, line)
		}
	}
	return lines
}

// Nearest returns the first line of the text for a line of PTX, or for the next that has any.
func (l *Listing) Nearest(ptxLine int) (nearest int) {
	best := math.MaxInt
	for line, from := range l.PTXLines {
		if ptxLine <= from && from < best {
			nearest, best = line, from
		}
	}
	return nearest
}

// List gives the SASS of one function of a module, or with no name that of all, in the order in which it runs.
func List(ctx context.Context, module *index.Index, name string, tools toolchain.Options) (*Listing, error) {
	described := sem.NewModule(module, sem.Options{})
	target := described.Platform.Target
	if target == 0 {
		return nil, errors.New("the PTX has no valid .target")
	}
	code, err := toolchain.Disassemble(ctx, module.File().Text(), target.String(), tools)
	if err != nil {
		return nil, err
	}
	if name != "" && code[name] == nil {
		return nil, fmt.Errorf("%s has no SASS of its own; name a kernel that calls it", mangled.Display(name))
	}
	l := &lister{module: module, table: lineinfo.Of(module)}
	for function := range described.Functions() {
		if own := function.Name(); (name == "" || own == name) && function.HasBody() && code[own] != nil {
			l.function(function, code[own])
		}
	}
	return &Listing{l.text.String(), l.ptxLines}, nil
}

type lister struct {
	module   *index.Index
	table    *lineinfo.Table
	text     strings.Builder
	ptxLines []int
}

func (l *lister) add(ptxLine int, format string, args ...any) {
	fmt.Fprintf(&l.text, format+"\n", args...)
	l.ptxLines = append(l.ptxLines, ptxLine)
}

func (l *lister) function(function sem.Function, code []toolchain.SASS) {
	file := l.module.File()
	first, _ := file.Position(file.Span().Start)
	header, _ := file.Position(function.Span().Start)
	if l.ptxLines != nil {
		l.add(-1, "")
	}
	l.add(header, "// %s %s", function.Kind(), mangled.Display(function.Name()))
	shown, origin := -1, ""
	for _, instruction := range code {
		line := first + instruction.Line - 1
		switch {
		case instruction.Address == "":
			l.add(-1, "%s", instruction.Text)
			continue
		case instruction.Line == 0 || line >= file.NumLines():
			line = -1
		case line != shown:
			if frames := l.table.At(file.LineStart(line)); len(frames) > 0 {
				if from := lineinfo.Describe(frames[len(frames)-1:]); from != origin && from != "" {
					origin = from
					l.add(line, "// %s", from)
				}
			}
			l.add(line, "//%7d  %s", line+1, strings.Join(strings.Fields(file.Line(line)), " "))
		}
		shown = line
		l.add(line, "    /*%s*/  %s", instruction.Address, instruction.Text)
	}
}
