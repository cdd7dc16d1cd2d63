// Package ide answers an editor's questions about one version of a PTX text,
// whole or half-typed. It works in byte offsets, knows nothing of LSP, and
// never touches the disk.
package ide

import (
	"context"
	"slices"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/lineinfo"
	"github.com/ptx-lsp/ptx-lsp/internal/parallel"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// A Document is a text with its surroundings. It holds no state of its own, so
// it is cheap to make and safe for concurrent use.
type Document struct {
	Index    *index.Index
	Platform isa.Platform

	// Fragment says that the text is a piece of a function's body.
	Fragment bool

	// SourceLine returns the line that a .loc points at, or an error to show
	// in its place. If it is nil, hovers show no source.
	SourceLine func(lineinfo.Position) (string, error)

	module *sem.Module
}

// NewDocument returns the Document for a whole module.
func NewDocument(ix *index.Index) Document { return Of(sem.NewModule(ix, sem.Options{})) }

// Of returns the Document for a module whose surroundings the caller knows.
func Of(module *sem.Module) Document {
	return Document{Index: module.Index, Platform: module.Platform, module: module}
}

func (d Document) file() *syntax.File { return d.Index.File() }

func (d Document) whole() syntax.Span { return d.file().Span() }

func (d Document) reader() *sem.Reader { return sem.NewReader(d.module) }

// lineOf returns the line of an offset as people count it.
func (d Document) lineOf(offset int) int {
	line, _ := d.file().Position(offset)
	return line + 1
}

// gather joins what find returns for each chunk that span touches. The chunks
// are searched in parallel, and the result is in the order of the text.
func gather[T any](ctx context.Context, file *syntax.File, span syntax.Span, find func(syntax.Chunk) []T) ([]T, error) {
	first := file.ChunkAt(span.Start)
	found := make([][]T, file.ChunkAt(span.End)-first+1)
	parallel.For(len(found), func(i int) {
		if ctx.Err() == nil {
			found[i] = find(file.Chunk(first + i))
		}
	})
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return slices.Concat(found...), nil
}

// A search finds things in the statements that overlap span and contain needle.
type search[T any] struct {
	span   syntax.Span
	needle string
	visit  func(found []T, statement syntax.Node) []T
}

func (q search[T]) in(ctx context.Context, file *syntax.File) ([]T, error) {
	return gather(ctx, file, q.span, func(chunk syntax.Chunk) (found []T) {
		if !strings.Contains(chunk.Text(), q.needle) {
			return nil
		}
		for s := chunk.First(); s.Exists(); s = s.Next() {
			if overlap(s.Span(), q.span) && strings.Contains(s.Text(), q.needle) {
				found = q.visit(found, s)
			}
		}
		return found
	})
}

func overlap(a, b syntax.Span) bool { return a.Start < b.End && b.Start < a.End }
