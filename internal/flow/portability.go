package flow

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/parallel"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

const (
	nonASCIIComment   diag.Code = "non-ascii-comment"
	missingSourceFile diag.Code = "missing-source-file"
)

// location is the first .loc of a function that names a file with no .file.
type location struct {
	file int64
	span syntax.Span
}

func (l *lowering) location(loc syntax.Node) {
	number := loc.Child(syntax.Integer)
	if file, ok := integerOf(number); ok && !l.sourceFiles[file] {
		if l.sourceFiles[file] = true; !l.ix.SourceFile(file).Exists() {
			l.f.locations = append(l.f.locations, location{file, number.Span()})
		}
	}
}

func missingSourceFiles(locations []location) []diag.Finding {
	var findings []diag.Finding
	reported := map[int64]bool{}
	for _, loc := range locations {
		if !reported[loc.file] {
			reported[loc.file] = true
			findings = append(findings, diag.Finding{
				Code: missingSourceFile, Severity: diag.Warning, Span: loc.span,
				Message: fmt.Sprintf("no .file has the number %d, so debuggers and profilers cannot show the source of this code", loc.file),
			})
		}
	}
	return findings
}

// nonASCIIComments reports the first such character of each comment.
func nonASCIIComments(file *syntax.File) []diag.Finding {
	byChunk := make([][]diag.Finding, file.NumChunks())
	parallel.For(len(byChunk), func(i int) {
		chunk := file.Chunk(i)
		if isASCII(chunk.Text()) {
			return
		}
		for token := range syntax.Tokens(chunk.Text()) {
			if token.Kind == syntax.Comment && !isASCII(token.Text) && len(byChunk[i]) < maxFindings {
				byChunk[i] = append(byChunk[i], reportComment(token.Text, chunk.Span().Start+token.Span.Start))
			}
		}
	})
	return slices.Concat(byChunk...)
}

func reportComment(comment string, offset int) diag.Finding {
	at := strings.IndexFunc(comment, func(r rune) bool { return r >= utf8.RuneSelf })
	_, size := utf8.DecodeRuneInString(comment[at:])
	return diag.Finding{
		Code: nonASCIIComment, Severity: diag.Warning, Span: syntax.Span{Start: offset + at, End: offset + at + size},
		Message: fmt.Sprintf("this comment holds %+q, and ptxas 12.9 rejects a module with any character outside ASCII", comment[at:at+size]),
	}
}

// isASCII looks at eight bytes at once, since it sees the whole file.
func isASCII(text string) bool {
	var all uint64
	for ; len(text) >= 8; text = text[8:] {
		all |= uint64(text[0]) | uint64(text[1])<<8 | uint64(text[2])<<16 | uint64(text[3])<<24 |
			uint64(text[4])<<32 | uint64(text[5])<<40 | uint64(text[6])<<48 | uint64(text[7])<<56
	}
	for i := range len(text) {
		all |= uint64(text[i])
	}
	return all&0x8080808080808080 == 0
}
