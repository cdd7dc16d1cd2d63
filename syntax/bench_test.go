package syntax_test

import (
	"testing"

	"github.com/ptx-lsp/ptx-lsp/internal/testenv"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

func BenchmarkTokens(b *testing.B) {
	text := testenv.LargeModule(10e6)
	b.SetBytes(int64(len(text)))
	for b.Loop() {
		for token := range syntax.Tokens(text) {
			if token.Kind == syntax.Bad {
				b.Fatal(token)
			}
		}
	}
}

func BenchmarkParse(b *testing.B) {
	text := testenv.LargeModule(10e6)
	b.SetBytes(int64(len(text)))
	b.ReportAllocs()
	for b.Loop() {
		syntax.Parse(text)
	}
}

func BenchmarkEdit(b *testing.B) {
	file := syntax.Parse(testenv.LargeModule(10e6))
	at := file.LineStart(file.NumLines() / 2)
	for b.Loop() {
		file.Edit(at, at, "a")
	}
}
