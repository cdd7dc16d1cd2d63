package main

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"sync"

	"github.com/ptx-lsp/ptx-lsp/internal/baseline"
	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/files"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// maxBaselined is the most findings of one file that a baseline is held to.
const maxBaselined = 100_000

// A baselineFile is what --baseline reads, or --write-baseline writes.
type baselineFile struct {
	path    string
	writing bool

	mu      sync.Mutex // guards entries while writing
	entries baseline.Baseline
}

// load also reads a file that is to be written, so that no other kind of file is overwritten.
func (f *baselineFile) load(searched []string) error {
	text, err := files.Read(f.path)
	if f.writing && (errors.Is(err, fs.ErrNotExist) || err == nil && text == "") {
		f.entries = baseline.Baseline{}
		return files.CheckWritable(f.path)
	}
	if err != nil {
		return fmt.Errorf("%w (--write-baseline makes one)", err)
	}
	if f.entries, err = baseline.Parse(text); err != nil {
		return fmt.Errorf("%s: %w", f.path, err)
	}
	if f.writing {
		f.forget(searched)
	}
	return nil
}

// forget keeps only the entries of files that still exist, and that this run does not search.
func (f *baselineFile) forget(searched []string) {
	roots := map[string]bool{}
	for _, path := range searched {
		roots[f.nameOf(path)] = true
	}
	maps.DeleteFunc(f.entries, func(name string, _ []baseline.Entry) bool {
		path, _ := filepath.Abs(filepath.Join(filepath.Dir(f.path), name))
		_, err := os.Stat(path)
		for !roots[f.nameOf(path)] && path != filepath.Dir(path) {
			path = filepath.Dir(path)
		}
		return errors.Is(err, fs.ErrNotExist) || roots[f.nameOf(path)]
	})
}

// nameOf gives a file the same name wherever the command is run from.
func (f *baselineFile) nameOf(path string) string {
	dir, _ := filepath.Abs(filepath.Dir(f.path))
	path, _ = filepath.Abs(path)
	if relative, err := filepath.Rel(dir, path); err == nil {
		path = relative
	}
	return filepath.ToSlash(path)
}

// sift returns the findings that are new. When writing, it records them all, and none is.
func (f *baselineFile) sift(path string, text *syntax.File, findings []diag.Finding) []diag.Finding {
	name := f.nameOf(path)
	if f.writing {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.entries.Record(name, text, findings)
		return nil
	}
	return f.entries.New(name, text, findings)
}
