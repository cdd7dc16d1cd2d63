// Package testenv finds what some tests need from outside the repository, and
// skips them, saying why, where it is missing.
package testenv

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Dir returns the directory that an environment variable names.
func Dir(t testing.TB, variable string) string {
	t.Helper()
	dir := os.Getenv(variable)
	if dir == "" {
		t.Skipf("%s is not set", variable)
	}
	return dir
}

// Corpus returns the directory of real PTX files, which holds valid/ and invalid/.
func Corpus(t testing.TB) string {
	t.Helper()
	return Dir(t, "PTX_CORPUS")
}

// ValidFiles returns the path of every correct file of the corpus.
func ValidFiles(t testing.TB) []string {
	t.Helper()
	var paths []string
	err := filepath.WalkDir(filepath.Join(Corpus(t), "valid"), func(path string, _ fs.DirEntry, err error) error {
		if filepath.Ext(path) == ".ptx" {
			paths = append(paths, path)
		}
		return err
	})
	if err != nil || len(paths) == 0 {
		t.Fatalf("found %d files in the corpus: %v", len(paths), err)
	}
	return paths
}

// Program returns the path of a program on PATH.
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		t.Skipf("%s is not on PATH", name)
	}
	return path
}

// Read returns the text of a file.
func Read(t testing.TB, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}
