package config

import (
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

// Patterns match paths below a directory.
type Patterns []string

// Match reports whether a pattern matches a path that is at or below dir. Both are absolute.
func (patterns Patterns) Match(dir, path string) bool {
	if len(patterns) == 0 {
		return false
	}
	relative, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(relative) && slices.ContainsFunc(patterns, func(pattern string) bool {
		return doublestar.MatchUnvalidated(pattern, filepath.ToSlash(relative))
	})
}

func parsePattern(text string) (string, error) {
	pattern := path.Clean(text)
	if !doublestar.ValidatePattern(pattern) || path.IsAbs(pattern) || strings.HasPrefix(pattern, "../") {
		return "", fmt.Errorf("bad pattern %q: use a relative one without .., such as include/**/*.hpp", text)
	}
	return pattern, nil
}

// ParseExclude reads a pattern for what a search skips. As in .gitignore, a bare name matches at any depth.
func ParseExclude(text string) (string, error) {
	pattern, err := parsePattern(text)
	if !strings.Contains(strings.TrimRight(text, "/"), "/") {
		pattern = "**/" + pattern
	}
	return pattern, err
}
