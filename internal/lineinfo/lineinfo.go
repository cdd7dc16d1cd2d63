// Package lineinfo says where in the source a place in PTX was compiled from, by
// the .loc and .file directives. It never opens a source file.
package lineinfo

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/phrase"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// A Position is a place in a file that the PTX was compiled from.
type Position struct {
	File         string // "" if no .file has the number
	Line, Column int    // from 1; zero if unknown
}

// String gives the position without the file's directory: "saxpy.cu:13:3".
func (p Position) String() string {
	text := phrase.Clip(p.File[strings.LastIndexAny(p.File, `/\`)+1:], 200, "…")
	if p.Line > 0 {
		text += fmt.Sprint(":", p.Line)
	}
	if p.Line > 0 && p.Column > 0 {
		text += fmt.Sprint(":", p.Column)
	}
	return text
}

// A Frame is one step of a chain of inlined calls.
type Frame struct {
	Position
	FileNumber int64
	// Loc is the directive for the position. It is missing where inlined_at names one that has none.
	Loc syntax.Node
}

// maxFrames bounds a chain of inlined calls. Those in CUB reach about 20.
const maxFrames = 64

// A Table answers for one module. It reads only the chunks that it is asked
// about, and belongs to one goroutine.
type Table struct {
	module  *index.Index
	locs    map[int][]loc // by chunk
	callers map[int]loc   // by the offset of a .loc
	earlier map[search]loc
	files   map[int64]string
}

type loc struct {
	syntax.Node
	position sem.Position
}

// A search is for the last .loc with a position before the start of a chunk.
type search struct {
	chunk    int
	position sem.Position
}

var anywhere = sem.Position{File: -1}

// Of returns the table of a module.
func Of(module *index.Index) *Table {
	return &Table{module, map[int][]loc{}, map[int]loc{}, map[search]loc{}, map[int64]string{}}
}

// At returns the position of the code at offset, and then that of each call which
// it was inlined at. It returns none if no .loc of its function starts by then.
func (t *Table) At(offset int) (frames []Frame) {
	at := t.last(anywhere, offset+1)
	if !at.Exists() {
		return nil
	}
	for len(frames) < maxFrames {
		frames = append(frames, Frame{t.Resolve(at.position), at.position.File, at.Node})
		read := sem.Directive{Node: at.Node}.Loc()
		if read.Call.Start == 0 {
			break
		}
		// inlined_at names only the next frame. One position recurs with a
		// different caller for each call, and the latest is the one meant.
		start := at.Span().Start
		if _, known := t.callers[start]; !known {
			t.callers[start] = loc{t.last(read.InlinedAt, start).Node, read.InlinedAt}
		}
		at = t.callers[start]
	}
	return frames
}

// Near is At, but takes code on line 0, which the optimiser has moved or merged, for a part of the line before.
func (t *Table) Near(offset int) []Frame {
	frames := t.At(offset)
	for len(frames) > 0 && frames[0].Line == 0 {
		frames = t.At(frames[0].Loc.Span().Start - 1)
	}
	return frames
}

// Resolve looks up the file of a position.
func (t *Table) Resolve(p sem.Position) Position {
	if _, known := t.files[p.File]; !known {
		t.files[p.File] = Path(t.module.SourceFile(p.File))
	}
	return Position{t.files[p.File], int(p.Line), int(p.Column)}
}

// last returns the last .loc for a position that starts before end in the same function.
func (t *Table) last(position sem.Position, end int) (found loc) {
	file, function := t.module.File(), t.module.ScopeAt(end).Outermost()
	if function.Kind() != index.FunctionScope {
		return found
	}
	start := function.Span().Start
	first, last := file.ChunkAt(start), file.ChunkAt(end)
	for chunk := last; ; chunk-- {
		for _, l := range slices.Backward(t.locsOf(chunk)) {
			if (position == anywhere || l.position == position) && start <= l.Span().Start && l.Span().Start < end {
				found = l
				break
			}
		}
		known := found.Exists() || chunk == first
		if !known {
			found, known = t.earlier[search{chunk, position}]
		}
		if known {
			if chunk < last {
				t.earlier[search{last, position}] = found
			}
			return found
		}
	}
}

func (t *Table) locsOf(chunk int) []loc {
	locs, known := t.locs[chunk]
	if !known {
		for s := t.module.File().Chunk(chunk).First(); s.Exists(); s = s.Next() {
			if s.Kind() == syntax.Directive && s.Keyword() == ".loc" {
				locs = append(locs, loc{s, sem.Directive{Node: s}.Loc().Position})
			}
		}
		t.locs[chunk] = locs
	}
	return locs
}

// Describe words a chain for a note: "util.cuh:4:3, inlined at k.cu:7:3". It is
// empty if the chain has no known line.
func Describe(frames []Frame) string {
	var places []string
	for _, frame := range frames {
		if frame.Line > 0 {
			frame.File = cmp.Or(frame.File, fmt.Sprint("file ", frame.FileNumber))
			places = append(places, frame.String())
		}
	}
	return strings.Join(places, ", inlined at ")
}
