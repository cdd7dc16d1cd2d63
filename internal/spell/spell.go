// Package spell finds what a misspelt word was meant to be.
package spell

import (
	"iter"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Nearest returns the candidates that are closest to word, if a slip of the
// fingers could explain the difference. It returns at most three.
func Nearest(word string, candidates iter.Seq[string]) []string {
	const longest = 200 // Comparing takes quadratic time.
	if len(word) > longest {
		return nil
	}
	allowed := min(2, 1+len(word)/6)
	best := allowed
	var nearest []string
	for candidate := range candidates {
		if candidate == word || len(candidate) > len(word)+allowed || len(word) > len(candidate)+allowed {
			continue
		}
		switch d := distance(word, candidate); {
		case d >= len(word):
		case d < best:
			best, nearest = d, append(nearest[:0], candidate)
		case d == best && len(nearest) < 3 && !slices.Contains(nearest, candidate):
			nearest = append(nearest, candidate)
		}
	}
	return nearest
}

// distance counts edits. Letter case is free, and swapping neighbours is one edit.
func distance(a, b string) int {
	a, b = strings.ToLower(a), strings.ToLower(b)
	same := 0
	for same < min(len(a), len(b)) && a[same] == b[same] {
		same++
	}
	a, b = a[same:], b[same:]
	if len(a) >= 2 && len(a) == len(b) && a[0] == b[1] && a[1] == b[0] && a[2:] == b[2:] {
		return 1
	}
	return levenshtein.ComputeDistance(a, b)
}
