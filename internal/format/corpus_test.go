package format

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/ptx-lsp/ptx-lsp/internal/testenv"
)

func TestCorpusKeepsItsMeaning(t *testing.T) {
	ptxas := testenv.Program(t, "ptxas")
	invalid, _ := filepath.Glob(filepath.Join(testenv.Corpus(t), "invalid", "*", "*.ptx"))
	if len(invalid) == 0 {
		t.Fatal("the corpus has no invalid files")
	}
	for _, path := range append(testenv.ValidFiles(t), invalid...) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			t.Parallel()
			text := testenv.Read(t, path)
			if before, after := verdict(t, ptxas, text), verdict(t, ptxas, formatSafely(t, text)); before != after {
				t.Errorf("ptxas said\n%s\nand now says\n%s", before, after)
			}
		})
	}
}

var targetLine = regexp.MustCompile(`(?m)^\s*\.target\s+sm_(\d+)([af]?)`)

// verdict is all that ptxas prints when it only checks, line numbers included.
func verdict(t *testing.T, ptxas, text string) string {
	t.Helper()
	architecture := "75"
	if target := targetLine.FindStringSubmatch(text); target != nil {
		if number, _ := strconv.Atoi(target[1]); number >= 75 {
			architecture = strings.Replace(target[1], "101", "110", 1) + target[2]
		}
	}
	command := exec.CommandContext(t.Context(), ptxas, "-arch", "compute_"+architecture, "-o", os.DevNull, "input.ptx")
	command.Dir = t.TempDir()
	if err := os.WriteFile(filepath.Join(command.Dir, "input.ptx"), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	output, err := command.CombinedOutput()
	if exit := new(exec.ExitError); err != nil && !errors.As(err, &exit) {
		t.Fatal(err)
	}
	return string(output) + command.ProcessState.String()
}
