package main_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/ptx-lsp/ptx-lsp/internal/lsptest"
)

var consoleBlock = regexp.MustCompile("(?s)```console(\n.*?)\n```")

// Each command of a console block must print what the page shows, where "..." stands for any text.
func TestTheManualsExamplesRunAsWritten(t *testing.T) {
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("sh is not on PATH")
	}
	root, _ := filepath.Abs("../..")
	scratch := t.TempDir()
	t.Setenv("PATH", scratch+string(filepath.ListSeparator)+os.Getenv("PATH"))
	if err := errors.Join(os.Symlink(lsptest.Binary(t), filepath.Join(scratch, "ptx-lsp")),
		os.CopyFS(filepath.Join(scratch, "examples"), os.DirFS(filepath.Join(root, "examples")))); err != nil {
		t.Fatal(err)
	}
	for page, folder := range map[string]string{"README.md": root, "docs/run.md": scratch, "docs/dry-run.md": scratch, "docs/profile.md": scratch} {
		text, err := os.ReadFile(filepath.Join(root, page))
		blocks := consoleBlock.FindAllStringSubmatch(string(text), -1)
		if len(blocks) == 0 {
			t.Errorf("%s has no example: %v", page, err)
		}
		for _, block := range blocks {
			for _, example := range strings.Split(block[1], "\n$ ")[1:] {
				line, shown, _ := strings.Cut(example, "\n")
				command := exec.Command("sh", "-c", line)
				command.Dir = folder
				got, _ := command.CombinedOutput() // Some are meant to fail.
				if !regexp.MustCompile(`^(?s)` + strings.ReplaceAll(regexp.QuoteMeta(shown), `\.\.\.`, ".*") + "\n$").Match(got) {
					t.Errorf("%s: %s printed\n%s", page, line, got)
				}
			}
		}
	}
}
