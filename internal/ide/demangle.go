package ide

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/ianlancetaylor/demangle"
)

const (
	// maxMangled bounds the work for one name. Those of Thrust reach a few kilobytes.
	maxMangled = 16 << 10
	// demangledPower bounds the result, which can be exponentially longer, to 2 KB.
	demangledPower = 11
)

func isMangled(name string) bool {
	// LLVM names a parameter by its function's name and a suffix, which spoils the mangling.
	return (strings.HasPrefix(name, "_Z") || strings.HasPrefix(name, "_R")) && !strings.HasSuffix(strings.TrimRight(name, "0123456789"), "_param_")
}

// demangled returns the C++ or Rust name behind a mangled one, or "".
func demangled(name string, options ...demangle.Option) string {
	if len(name) > maxMangled || !isMangled(name) {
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

// DisplayName returns a name as it reads in the source language. One that is
// too long for a list loses its template arguments, and then its parameters.
func DisplayName(name string) string {
	const comfortable = 80
	var text string
	for _, options := range [][]demangle.Option{nil, {demangle.NoTemplateParams}, {demangle.NoTemplateParams, demangle.NoParams}} {
		if text = fileNamespace.ReplaceAllString(demangled(name, options...), ""); len(text) <= comfortable {
			break
		}
	}
	return cmp.Or(clip(text, 2*comfortable), name)
}

// fileNamespace is what nvcc wraps static names in. It would fill the width of a list.
var fileNamespace = regexp.MustCompile(`_INTERNAL_\w+::`)
