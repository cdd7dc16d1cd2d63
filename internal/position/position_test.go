package position

import (
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// TestConverterAgreesWithCountingFromTheLineStart walks and jumps through a file
// of several chunks.
func TestConverterAgreesWithCountingFromTheLineStart(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"ret;\n", "ret;\r\n", "\r ", "\n", "\t", "é", "漢", "😀", "\xe9", "add.s32 %r1, %r2, 3;"}
	var text strings.Builder
	var boundaries []int
	for range 10_000 {
		boundaries = append(boundaries, text.Len())
		text.WriteString(pieces[random.IntN(len(pieces))])
	}
	boundaries = append(boundaries, text.Len())
	file := syntax.Parse(text.String())
	if file.NumChunks() < 3 {
		t.Fatalf("only %d chunks", file.NumChunks())
	}

	for unit, count := range map[Unit]func(string) int{
		Bytes:      func(s string) int { return len(s) },
		UTF16:      func(s string) int { return len(utf16.Encode([]rune(s))) },
		Characters: func(s string) int { return len([]rune(s)) },
	} {
		converter := NewConverter(file, unit)
		for step, i := 0, 0; step < 20_000; step++ {
			if i = min(max(0, i+random.IntN(9)-3), len(boundaries)-1); step%500 == 499 {
				i = random.IntN(len(boundaries))
			}
			offset := boundaries[i]
			wantLine, bytes := file.Position(offset)
			wantColumn := count(text.String()[offset-bytes : offset])
			if line, column := converter.Position(offset); line != wantLine || column != wantColumn {
				t.Fatalf("unit %d: offset %d is at %d:%d, want %d:%d", unit, offset, line, column, wantLine, wantColumn)
			}
			if back := converter.Offset(wantLine, wantColumn); back != offset {
				t.Fatalf("unit %d: %d:%d is at offset %d, want %d", unit, wantLine, wantColumn, back, offset)
			}
		}
	}
}

func TestPositionsOutsideTheTextAreClamped(t *testing.T) {
	converter := NewConverter(syntax.Parse("a😀\r\nb"), UTF16)
	for _, c := range []struct{ line, column, offset int }{{0, 2, 1}, {0, 99, 5}, {1, 99, 8}, {99, 0, 8}} {
		if offset := converter.Offset(c.line, c.column); offset != c.offset {
			t.Errorf("%d:%d is at offset %d, want %d", c.line, c.column, offset, c.offset)
		}
	}
	for _, c := range []struct{ offset, line, column int }{{-1, 0, 0}, {6, 0, 3}, {99, 1, 1}} {
		if line, column := converter.Position(c.offset); line != c.line || column != c.column {
			t.Errorf("offset %d is at %d:%d, want %d:%d", c.offset, line, column, c.line, c.column)
		}
	}
}
