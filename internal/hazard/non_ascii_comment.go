package hazard

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/parallel"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

const nonASCIIComment diag.Code = "non-ascii-comment"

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
	return *diag.New(diag.Warning, nonASCIIComment, syntax.Span{Start: offset + at, End: offset + at + size},
		"this comment holds %+q, and ptxas 12.9 rejects a module with any character outside ASCII", comment[at:at+size])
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
