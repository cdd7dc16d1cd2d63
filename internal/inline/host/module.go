package host

import (
	"regexp"
	"strings"
)

// ModuleMark is in every text that holds a module, so that one search can rule all out.
const ModuleMark = ".version"

// moduleHeader lets holes stand for the numbers, and for any comments before them.
var moduleHeader = regexp.MustCompile(`^(?s:[\s\x1a]|//[^\n]*\n|/\*.*?\*/)*\.version(?s:[\s\d.\x1a]|//[^\n]*\n|/\*.*?\*/)*\.target\s`)

var moduleDialect = &Dialect{Register: "%"}

// IsModule reports whether a string starts with .version and .target, and has a function.
// A header alone, or a string to search for, is no module.
func IsModule(text *Text) bool {
	value := text.String()
	return strings.Contains(value, ModuleMark) && moduleHeader.MatchString(value) &&
		(strings.Contains(value, ".entry") || strings.Contains(value, ".func"))
}

// MayHoldModule rules out most sources with two searches.
func MayHoldModule(source string) bool {
	return strings.Contains(source, ModuleMark) && strings.Contains(source, ".target")
}

// ModuleSite returns the site of a text for which [IsModule] holds.
func ModuleSite(text *Text) Site {
	span := text.Source(Span{End: text.Len()})
	for _, inside := range text.Literals() {
		span = Span{Start: min(span.Start, inside.Start), End: max(span.End, inside.End)}
	}
	text = text.Shifted(-span.Start)
	read := func() []Statement {
		return []Statement{{Dialect: moduleDialect, Template: text, Reach: MaybeCompiled, IsModule: true}}
	}
	return Site{Span: span, Function: text, Read: read, Key: text.Key(), Reach: MaybeCompiled, OnDevice: true}
}
