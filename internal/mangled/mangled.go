// Package mangled makes the names that C++ and Rust compilers write readable.
package mangled

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/ianlancetaylor/demangle"

	"github.com/ptx-lsp/ptx-lsp/internal/phrase"
)

const (
	// maxMangled bounds the work for one name. Those of Thrust reach a few kilobytes.
	maxMangled = 16 << 10
	// demangledPower bounds the result, which can be exponentially longer, to 2 KB.
	demangledPower = 11
)

// Is reports whether a name looks mangled.
func Is(name string) bool {
	// LLVM names a parameter by its function's name and a suffix, which spoils the mangling.
	return (strings.HasPrefix(name, "_Z") || strings.HasPrefix(name, "_R")) && !strings.HasSuffix(strings.TrimRight(name, "0123456789"), "_param_")
}

// Full returns the C++ or Rust name behind a mangled one, or "".
func Full(name string) string { return demangled(name) }

func demangled(name string, options ...demangle.Option) string {
	if len(name) > maxMangled || !Is(name) {
		return ""
	}
	text, err := demangle.ToString(name, append(options, demangle.MaxLength(demangledPower))...)
	if err == nil {
		return text
	}
	// PTX has no dots in names, so a compiler's numbered copy f.1 is f$1.
	if stem, found := strings.CutSuffix(strings.TrimRight(name, "0123456789"), "$"); found && !strings.Contains(stem, "$") {
		return demangled(stem, options...)
	}
	return ""
}

// Own returns the last part of a name in the source language: tile for the static variable f<int>()::tile.
func Own(name string) string {
	text := demangled(name, demangle.NoTemplateParams, demangle.NoParams)
	return cmp.Or(text[strings.LastIndexByte(text, ':')+1:], name)
}

// Display returns a name as it reads in the source language. One that is
// too long for a list loses its template arguments, and then its parameters.
func Display(name string) string {
	const comfortable = 80
	var text string
	for _, options := range [][]demangle.Option{nil, {demangle.NoTemplateParams}, {demangle.NoTemplateParams, demangle.NoParams}} {
		if text = fileNamespace.ReplaceAllString(demangled(name, options...), ""); len(text) <= comfortable {
			break
		}
	}
	return cmp.Or(phrase.Clip(text, 2*comfortable, "…"), name)
}

// fileNamespace is what nvcc wraps static names in. It would fill the width of a list.
var fileNamespace = regexp.MustCompile(`_INTERNAL_\w+::`)
