package server

import (
	"go.lsp.dev/protocol"

	"github.com/ptx-lsp/ptx-lsp/internal/position"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// A mapper converts between the offsets of one file and the positions that the
// client counts in. It is quickest in source order. Use it on one goroutine.
type mapper struct{ converter *position.Converter }

func (s *server) mapperOf(file *syntax.File) mapper {
	return mapper{position.NewConverter(file, s.positionUnit())}
}

func (s *server) positionUnit() position.Unit {
	if s.client.utf8Positions {
		return position.Bytes
	}
	return position.UTF16
}

func (m mapper) offset(at protocol.Position) int {
	return m.converter.Offset(int(at.Line), int(at.Character))
}

// span converts a range. A reversed one gives an empty span.
func (m mapper) span(r protocol.Range) syntax.Span {
	start := m.offset(r.Start)
	return syntax.Span{Start: start, End: max(start, m.offset(r.End))}
}

func (m mapper) position(offset int) protocol.Position {
	line, column := m.converter.Position(offset)
	return protocol.Position{Line: uint32(line), Character: uint32(column)}
}

func (m mapper) rangeOf(span syntax.Span) protocol.Range {
	return protocol.Range{Start: m.position(span.Start), End: m.position(span.End)}
}

func (m mapper) textEdits(edits []syntax.Edit) []protocol.TextEdit {
	converted := make([]protocol.TextEdit, len(edits))
	for i, edit := range edits {
		converted[i] = protocol.TextEdit{Range: m.rangeOf(edit.Span), NewText: edit.Text}
	}
	return converted
}
