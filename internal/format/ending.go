package format

import (
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// Ending returns an edit for what editors may ask beyond the style: a line break
// after the last line of text, and no empty lines after that.
func Ending(file *syntax.File, insertBreak, trimBreaks bool) (syntax.Edit, bool) {
	chunk := file.Chunk(file.NumChunks() - 1)
	text := strings.TrimRight(chunk.Text(), " \t\r\n")
	last, _ := file.Position(chunk.Span().Start + len(text) - 1)
	if last == file.NumLines()-1 {
		return diag.Insert(file.Len(), diag.LineBreak(file)), insertBreak && text != ""
	}
	empty := syntax.Span{Start: file.LineStart(last + 1), End: file.Len()}
	return syntax.Edit{Span: empty}, trimBreaks && empty.Start < empty.End && strings.TrimSpace(file.Slice(empty)) == ""
}
