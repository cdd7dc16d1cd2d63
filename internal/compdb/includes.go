package compdb

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/ptx-lsp/ptx-lsp/internal/toolchain"
)

var includeLine = regexp.MustCompile(`^\s*#\s*include\s*["<]([^">]+)`)

// An includeGraph remembers the names that each file includes. It follows no
// condition or macro, so it only says which source is worth a compile.
type includeGraph map[string][]string

func (g includeGraph) reaches(build toolchain.Build, header os.FileInfo) bool {
	folders := slices.Concat([]string{""}, build.Includes, build.SystemIncludes)
	queue, seen := []string{build.Source}, map[string]bool{}
	for ; len(queue) > 0; queue = queue[1:] {
		folders[0] = filepath.Dir(queue[0])
		for _, name := range g.namesIn(queue[0]) {
			for _, folder := range folders {
				path := absolute(folder, name)
				if seen[path] {
					break
				}
				if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() {
					if os.SameFile(info, header) {
						return true
					}
					queue, seen[path] = append(queue, path), true
					break
				}
			}
		}
	}
	return false
}

func (g includeGraph) namesIn(path string) []string {
	names, known := g[path]
	if !known {
		text, _ := readFile(path)
		for line := range strings.Lines(text) {
			if !strings.Contains(line, "include") {
				continue
			}
			if match := includeLine.FindStringSubmatch(line); match != nil {
				names = append(names, strings.Clone(match[1]))
			}
		}
		g[path] = names
	}
	return names
}
