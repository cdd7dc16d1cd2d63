package launch

import (
	"regexp"
	"strings"
)

var (
	plainWord = regexp.MustCompile(`^[\w./:=@+,-]+$`)
	// A word is made of quoted pieces and others. Backslashes stay, for the paths of Windows.
	shellWord   = regexp.MustCompile(`(?:'[^']*'|"[^"]*"|\S)+`)
	quotedPiece = regexp.MustCompile(`'[^']*'|"[^"]*"`)
)

// Quote returns text as one word of a POSIX shell, or of a launch comment.
func Quote(text string) string {
	if plainWord.MatchString(text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'"'"'`) + "'"
}

func unquote(word string) string {
	return quotedPiece.ReplaceAllStringFunc(word, func(piece string) string { return piece[1 : len(piece)-1] })
}
