package syntax_test

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/ptx-lsp/ptx-lsp/internal/testenv"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

const tour = "../testdata/tour.ptx"

// dump writes all that a caller can see of a file, except where its chunks end.
func dump(file *syntax.File) string {
	var out strings.Builder
	for s := range file.Statements() {
		line, column := file.Position(s.Span().Start)
		fmt.Fprint(&out, line, column, file.LineStart(line), s.HasBody())
		for n := range s.Walk() {
			fmt.Fprint(&out, " ", n.Kind(), n.Operator(), n.Span())
		}
		if err := s.Err(); err != nil {
			fmt.Fprint(&out, err.Code, err.Span, err.Message, err.Fix)
		}
		out.WriteByte('\n')
	}
	for _, module := range file.Modules() {
		fmt.Fprintln(&out, module.Span())
	}
	return out.String()
}

type failer interface{ Fatalf(string, ...any) }

func sameAsOneChunk(t failer, file *syntax.File, text string) {
	if file.Text() != text {
		t.Fatalf("the text is %q, want %q", file.Text(), text)
	}
	if got, want := dump(file), dump(syntax.ParseInChunks(text, len(text)+1)); got != want {
		t.Fatalf("%q\nin chunks:\n%s\nas one:\n%s", text, got, want)
	}
}

func TestEditsEqualFreshParse(t *testing.T) {
	originals := []string{testenv.Read(t, tour), testenv.Read(t, "../testdata/cuobjdump.ptx")}
	testenv.Property(t, func(t *rapid.T) {
		text := rapid.SampledFrom(originals).Draw(t, "text")
		file := syntax.ParseInChunks(text, rapid.SampledFrom([]int{1, 20, 200}).Draw(t, "chunk size"))
		for range 20 {
			start, end, inserted := testenv.Edit(t, text)
			text, file = text[:start]+inserted+text[end:], file.Edit(start, end, inserted)
			sameAsOneChunk(t, file, text)
		}
	})
}

func TestEditKeepsOtherChunks(t *testing.T) {
	file := syntax.Parse(strings.Repeat("add.s32 %r1, %r2, %r3;\n", 10_000))
	edited := file.Edit(100_000, 100_000, "x")
	if leading, trailing := edited.SharedChunks(file); file.NumChunks() < 20 || leading+trailing != file.NumChunks()-1 {
		t.Errorf("%d and %d of %d chunks are shared", leading, trailing, file.NumChunks())
	}
}

func TestChunksComeBackFromAComment(t *testing.T) {
	const line = "add.s32 %r1, %r2, %r3;\n"
	text := strings.Repeat(line, 5000)
	file, at := syntax.Parse(text), 100*len(line)
	open := file.Edit(at, at, "/*").Edit(at+2, at+2, " why ")
	for _, end := range []int{at + 7, 1000 * len(line)} {
		closed := open.Edit(end, end, "*/")
		sameAsOneChunk(t, closed, (text[:at] + "/* why " + text[at:])[:end]+"*/"+text[end-7:])
		if _, trailing := closed.SharedChunks(file); trailing < file.NumChunks()-10 {
			t.Errorf("only %d of %d chunks came back", trailing, file.NumChunks())
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(testenv.Read(f, tour))
	f.Add(".entry k(\n.param .u64 a\n{ mov {a, \n.b8 1\n.b8 \"x;\n/*;\n")
	f.Fuzz(func(t *testing.T, text string) {
		file := syntax.ParseInChunks(text, 1)
		sameAsOneChunk(t, file, text)
		end := 0
		for s := range file.Statements() {
			if s.Span().Start < end || s.Span().Start == s.Span().End {
				t.Fatalf("statement %v is empty or overlaps the one before", s.Span())
			}
			for token := range syntax.Tokens(text[end:s.Span().Start]) {
				if token.Kind != syntax.Comment && file.Modules()[0] == file {
					t.Fatalf("%q is in no statement", token.Text)
				}
			}
			end = s.Span().End
			for n := range s.Walk() {
				if _, err := n.Constant(); n.Span().Start < s.Span().Start || n.Span().End > end || err != nil && err.Message == "" {
					t.Fatalf("%v %v lies outside its statement %v", n.Kind(), n.Span(), s.Span())
				}
			}
		}
	})
}

func FuzzEdit(f *testing.F) {
	f.Add(testenv.Read(f, tour), uint16(120), uint16(2), "/*")
	f.Add(".b8 1\n.b8 2\n.b8 3\n", uint16(6), uint16(3), ",")
	f.Fuzz(func(t *testing.T, text string, at, length uint16, inserted string) {
		start := min(int(at), len(text))
		end := min(start+int(length), len(text))
		sameAsOneChunk(t, syntax.ParseInChunks(text, 1).Edit(start, end, inserted), text[:start]+inserted+text[end:])
	})
}
