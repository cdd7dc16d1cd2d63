package compiled

import (
	"slices"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/lineinfo"
	"github.com/ptx-lsp/ptx-lsp/internal/toolchain"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// A Line is a line of a source, from 0.
type Line struct {
	Path   string
	Number int
}

// A LineMap ties the instructions of PTX to the lines of source that they came
// from, through every inlined call. It counts lines from 0, and is immutable.
type LineMap struct {
	sources map[int][]Line
	ptx     map[string]map[int][]int
}

// MapLines reads the line info of modules that lie in one text.
func MapLines(modules []*index.Index) *LineMap {
	m := &LineMap{map[int][]Line{}, map[string]map[int][]int{}}
	clean := map[string]string{}
	for _, module := range modules {
		table := lineinfo.Of(module)
		for body := range module.Functions() {
			var origin []Line
			for statement := range module.File().StatementsIn(body.Span()) {
				if statement.Keyword() == ".loc" {
					origin = nil
					for _, frame := range table.At(statement.Span().Start) {
						if _, known := clean[frame.File]; !known {
							clean[frame.File] = toolchain.Clean(frame.File)
						}
						if frame.Line > 0 {
							origin = append(origin, Line{clean[frame.File], frame.Line - 1})
						}
					}
				} else if statement.Kind() == syntax.Instruction {
					line, _ := module.File().Position(statement.Span().Start)
					m.add(line, origin)
				}
			}
		}
	}
	return m
}

func (m *LineMap) add(ptxLine int, origin []Line) {
	m.sources[ptxLine] = origin
	for _, line := range origin {
		if m.ptx[line.Path] == nil {
			m.ptx[line.Path] = map[int][]int{}
		}
		if known := m.ptx[line.Path][line.Number]; !slices.Contains(known[max(0, len(known)-1):], ptxLine) {
			m.ptx[line.Path][line.Number] = append(known, ptxLine)
		}
	}
}

// Sources returns the lines that a line of PTX came from, innermost first.
func (m *LineMap) Sources(ptxLine int) []Line { return m.sources[ptxLine] }

// PTX returns the lines of PTX that a line of source gave, in order.
func (m *LineMap) PTX(line Line) []int { return m.linesOf(line.Path)[line.Number] }

// Nearest returns the first line of PTX for the line of source nearest to one, or 0.
func (m *LineMap) Nearest(line Line) int {
	// Of two equally near, the later wins: the cursor is often on a function's name.
	distance := func(number int) int { return max(2*(number-line.Number), 2*(line.Number-number)+1) }
	best, first := -1, 0
	for number, ptx := range m.linesOf(line.Path) {
		if best < 0 || distance(number) < distance(best) {
			best, first = number, ptx[0]
		}
	}
	return first
}

func (m *LineMap) linesOf(path string) map[int][]int {
	if lines, ok := m.ptx[path]; ok {
		return lines
	}
	for known, lines := range m.ptx {
		if sameFile(known, path) {
			return lines
		}
	}
	return nil
}
