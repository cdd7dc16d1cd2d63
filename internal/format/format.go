// Package format lays PTX out in one style, close to that of nvcc.
//
// It changes only spaces and tabs between tokens. It never joins or splits lines, so line numbers
// and line endings stay, and it never touches a comment's text or a statement with a syntax error.
package format

import (
	"context"
	"slices"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/parallel"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// fineEditsLimit is the most bytes that get one edit for each gap. Small edits keep an editor's
// cursor and marks in place, but it takes seconds to apply a hundred thousand of them.
const fineEditsLimit = 256 << 10

// Text returns the formatted text of a file. The only error is that of ctx.
func Text(ctx context.Context, file *syntax.File) (string, error) {
	whole := syntax.Span{End: file.Len()}
	edits, err := Edits(ctx, file, whole, 0)
	if err != nil {
		return "", err
	}
	return apply(file, whole, edits), nil
}

// Edits returns, in order, the edits that format the lines which span overlaps. One level of
// indentation is so many spaces, or a tab if that is 0. The only error is that of ctx.
func Edits(ctx context.Context, file *syntax.File, span syntax.Span, spaces int) (edits []syntax.Edit, _ error) {
	span, indent := wholeLines(file, span), newIndent(spaces)
	for _, module := range file.Modules() {
		edits = append(edits, moduleEdits(ctx, module, span, indent)...)
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return edits, nil
}

func moduleEdits(ctx context.Context, file *syntax.File, span syntax.Span, indent indent) []syntax.Edit {
	first, last := file.ChunkAt(span.Start), file.ChunkAt(span.End)
	depths := depthsOfChunks(file, last)
	perChunk := make([][]syntax.Edit, last-first+1)
	parallel.For(len(perChunk), func(i int) {
		if ctx.Err() != nil {
			return
		}
		edits := slices.DeleteFunc(layOut(file.Chunk(first+i), depths[first+i], indent), func(e syntax.Edit) bool {
			return e.Span.Start < span.Start || e.Span.Start >= span.End
		})
		if span.End-span.Start > fineEditsLimit && len(edits) > 1 {
			covered := syntax.Span{Start: edits[0].Span.Start, End: edits[len(edits)-1].Span.End}
			edits = []syntax.Edit{{Span: covered, Text: apply(file, covered, edits)}}
		}
		perChunk[i] = edits
	})
	return slices.Concat(perChunk...)
}

// wholeLines leaves out a last line of which span has nothing, as when lines are selected.
func wholeLines(file *syntax.File, span syntax.Span) syntax.Span {
	first, _ := file.Position(span.Start)
	last, _ := file.Position(max(span.Start, span.End-1))
	return syntax.Span{Start: file.LineStart(first), End: file.LineStart(last + 1)}
}

// depthsOfChunks counts the open blocks at the start of each chunk up to last. That is all the
// context a chunk needs, so the result does not depend on where the file was cut.
func depthsOfChunks(file *syntax.File, last int) []int {
	depths := make([]int, last+1)
	for i := range last {
		depth := depths[i]
		for statement := file.Chunk(i).First(); statement.Exists(); statement = statement.Next() {
			_, depth = nesting(statement, depth)
		}
		depths[i+1] = depth
	}
	return depths
}

// nesting gives the indentation of a statement inside depth blocks, and the depth after it.
func nesting(statement syntax.Node, depth int) (indent, after int) {
	outer := max(0, depth-1)
	switch kind := statement.Kind(); {
	case kind == syntax.BlockOpen:
		return depth, depth + 1
	case kind == syntax.BlockClose:
		return outer, outer
	case kind == syntax.Label:
		return outer, depth
	case kind == syntax.Function, kind == syntax.Directive && statement.Keyword() == ".section":
		return 0, 0 // keeps a missing "}" from indenting the rest of the file
	default:
		return depth, depth
	}
}

// apply returns the text of span with the edits made, which must be in order and inside it.
func apply(file *syntax.File, span syntax.Span, edits []syntax.Edit) string {
	source := file.Slice(span)
	var text strings.Builder
	text.Grow(len(source) + len(source)/2)
	done := 0
	for _, edit := range edits {
		text.WriteString(source[done : edit.Span.Start-span.Start])
		text.WriteString(edit.Text)
		done = edit.Span.End - span.Start
	}
	text.WriteString(source[done:])
	return text.String()
}
