package syntax_test

import (
	"testing"

	"github.com/ptx-lsp/ptx-lsp/internal/testenv"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

func TestCorpusParses(t *testing.T) {
	for _, path := range testenv.ValidFiles(t) {
		text := testenv.Read(t, path)
		file := syntax.Parse(text)
		if file.Text() != text {
			t.Errorf("%s: the text is not kept", path)
		}
		for statement := range file.Statements() {
			if err := statement.Err(); err != nil {
				line, _ := file.Position(err.Span.Start)
				t.Errorf("%s:%d: %v", path, line+1, err)
				break
			}
		}
	}
}
