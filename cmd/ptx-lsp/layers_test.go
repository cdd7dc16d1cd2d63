package main

import (
	"go/build"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/ptx-lsp/ptx-lsp/internal/testenv"
)

func TestPackagesImportOnlyThoseBelowThem(t *testing.T) {
	_, table, _ := strings.Cut(testenv.Read(t, "../../docs/architecture.md"), "| Package |")
	table, _, _ = strings.Cut(table, "\n## ")
	var layers []string
	for _, row := range regexp.MustCompile("(?m)^\\| `([a-z/-]+)`").FindAllStringSubmatch(table, -1) {
		if name := row[1]; slices.Contains([]string{"cmd/ptx-lsp", "server", "ptxcheck", "syntax", "index"}, name) {
			layers = append(layers, name)
		} else {
			layers = append(layers, "internal/"+name)
		}
	}
	if len(layers) == 0 {
		t.Fatal("the table of packages is gone")
	}
	for i, layer := range layers {
		found, err := build.ImportDir(path.Join("../..", layer), 0)
		if err != nil {
			t.Fatal(err)
		}
		for _, imported := range found.Imports {
			if name, ours := strings.CutPrefix(imported, "github.com/ptx-lsp/ptx-lsp/"); ours && slices.Contains(layers[:i], name) {
				t.Errorf("%s imports %s, which is above it", layer, name)
			}
		}
	}
}
