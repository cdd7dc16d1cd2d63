package workspace

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"
)

// Files are the symbols of modules, by path.
type Files map[string][]Symbol

// A Found is a symbol with its file.
type Found struct {
	Path string
	*Symbol
	Mangled bool // a search found it by its mangled name alone
}

// Sharing returns the symbols that other modules share under a name with the
// one at a path. Those in the nearest folders come first.
func (files Files) Sharing(name, path string) []Found {
	var found []Found
	for other, symbols := range files {
		var best *Symbol // Of several modules in a file, one that defines the name.
		for i := range symbols {
			if symbol := &symbols[i]; symbol.Linked && symbol.Name == name && (best == nil || symbol.Defined && !best.Defined) {
				best = symbol
			}
		}
		if best != nil && other != path {
			found = append(found, Found{Path: other, Symbol: best})
		}
	}
	slices.SortFunc(found, func(a, b Found) int {
		return cmp.Or(sharedFolders(b.Path, path)-sharedFolders(a.Path, path), strings.Compare(a.Path, b.Path))
	})
	return found
}

func sharedFolders(a, b string) (count int) {
	for i := 0; i < min(len(a), len(b)) && a[i] == b[i]; i++ {
		if a[i] == '/' || a[i] == '\\' {
			count++
		}
	}
	return count
}

// How well a symbol fits a query, best first.
const (
	wholeWord = iota
	startOfWord
	insideWord
	inMangledName
	scattered
	noFit
)

// Search returns up to limit definitions that fit a query, best first. The query
// is a part of the demangled or the mangled name, or letters of the former in
// order. Letter case is ignored.
func (files Files) Search(ctx context.Context, query string, limit int) ([]Found, error) {
	query = strings.TrimSpace(query)
	var byFit [noFit][]Found
	for _, path := range slices.Sorted(maps.Keys(files)) {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		for i := range files[path] {
			symbol := &files[path][i]
			if rank := fit(symbol, query); rank != noFit && symbol.Defined && len(byFit[rank]) < limit {
				byFit[rank] = append(byFit[rank], Found{path, symbol, rank == inMangledName})
			}
		}
	}
	found := slices.Concat(byFit[:]...)
	return found[:min(limit, len(found))], nil
}

func fit(symbol *Symbol, query string) int {
	display := symbol.Display
	switch at := indexFold(display, query); {
	case at > 0 && isWordByte(display[at-1]):
		return insideWord
	case at >= 0 && at+len(query) < len(display) && isWordByte(display[at+len(query)]):
		return startOfWord
	case at >= 0:
		return wholeWord
	case indexFold(symbol.Name, query) >= 0:
		return inMangledName
	}
	for i := 0; i < len(display) && query != ""; i++ {
		if lower(display[i]) == lower(query[0]) {
			query = query[1:]
		}
	}
	if query == "" {
		return scattered
	}
	return noFit
}

// indexFold is strings.Index without regard to case, and without allocating.
func indexFold(text, part string) int {
	for i := 0; i+len(part) <= len(text); i++ {
		if part == "" || lower(text[i]) == lower(part[0]) && strings.EqualFold(text[i:i+len(part)], part) {
			return i
		}
	}
	return -1
}

func lower(c byte) byte {
	if 'A' <= c && c <= 'Z' {
		return c + 'a' - 'A'
	}
	return c
}

func isWordByte(c byte) bool { return 'a' <= lower(c) && lower(c) <= 'z' || '0' <= c && c <= '9' }
