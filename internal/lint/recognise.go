package lint

import (
	"regexp"

	"github.com/ptx-lsp/ptx-lsp/internal/files"
)

var (
	// moduleOpening allows what tools leave before a module: a byte order mark and colour codes.
	moduleOpening = regexp.MustCompile(`^(?s:\s|\x{FEFF}|\x1b\[[\d;]*\w|//[^\n]*\n|/\*.*?\*/)*\.(version\s+\d|target\s+sm_)`)
	// ptxLine is a directive that can start a statement, or an instruction with a modifier.
	ptxLine = regexp.MustCompile(`(?m)^\W*?(\.(version|target|visible|extern|entry|func|reg|global|shared|const)\b|(@\S+\s+)?[a-z]\w*(\.[\w:]+)+\s.*;)`)
)

// Recognisable reports whether a file surely is in the language that it is read
// as, and so may be rewritten. Any file is read as PTX if nothing else fits, and
// other programs use the extension .ptx too.
func Recognisable(path, text string, language Language) bool {
	return language != PTX || moduleOpening.MatchString(text) || files.HasExtension(path, ".ptx") && ptxLine.MatchString(text)
}
