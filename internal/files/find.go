package files

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"
)

// Find expands paths into files. A path that is not a directory stands for
// itself, whether or not it exists. A directory stands for the files below it
// that wanted admits, in order of name. Each file is listed once.
//
// Links to directories are followed only when named in paths, so no loop of
// links can trap the search. Find returns what it found even with an error,
// which joins one error for each unreadable directory. It calls wanted from
// several goroutines.
func Find(ctx context.Context, paths []string, wanted func(path string) bool) ([]string, error) {
	return FindExcept(ctx, paths, wanted, func(string, string, bool) bool { return false })
}

// FindExcept is Find without the files and whole directories that are skipped.
// Root is the one of paths that is being searched.
func FindExcept(ctx context.Context, paths []string, wanted func(path string) bool, skipped func(root, path string, isDir bool) bool) ([]string, error) {
	var found []string
	var failures []error
	for _, path := range paths {
		if info, err := os.Stat(path); err != nil || !info.IsDir() {
			found = append(found, path)
			continue
		}
		s := search{root: path, wanted: wanted, skipped: skipped}
		s.workers.SetLimit(runtime.GOMAXPROCS(0))
		s.visit(ctx, path)
		_ = s.workers.Wait() // Workers record their failures and go on.
		slices.Sort(s.found)
		found = append(found, s.found...)
		failures = append(failures, s.failures...)
	}
	return withoutRepeats(found), errors.Join(append(failures, ctx.Err())...)
}

// HasExtension reports whether path ends in one of the extensions, in any
// letter case.
func HasExtension(path string, extensions ...string) bool {
	return slices.ContainsFunc(extensions, func(extension string) bool {
		return strings.EqualFold(filepath.Ext(path), extension)
	})
}

type search struct {
	root    string
	wanted  func(path string) bool
	skipped func(root, path string, isDir bool) bool
	workers errgroup.Group

	mu       sync.Mutex // guards the fields below
	found    []string
	failures []error
}

func (s *search) visit(ctx context.Context, dir string) {
	if ctx.Err() != nil {
		return
	}
	entries, err := os.ReadDir(dir)
	var found []string
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		switch {
		case entry.Name() == ".git", s.skipped(s.root, path, entry.IsDir()):
		case entry.IsDir():
			descend := func() error { s.visit(ctx, path); return nil }
			if !s.workers.TryGo(descend) {
				s.visit(ctx, path)
			}
		case s.wanted(path) && isSource(path, entry):
			found = append(found, path)
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.found = append(s.found, found...)
	if err != nil {
		s.failures = append(s.failures, failure(dir, err))
	}
}

// isSource leaves out pipes and devices, which could block a reader forever.
// A broken link stays in, so that reading it tells the user.
func isSource(path string, entry fs.DirEntry) bool {
	if entry.Type()&fs.ModeSymlink == 0 {
		return entry.Type().IsRegular()
	}
	info, err := os.Stat(path)
	return err != nil || info.Mode().IsRegular()
}

func withoutRepeats(paths []string) []string {
	seen := make(map[string]bool, len(paths))
	return slices.DeleteFunc(paths, func(path string) bool {
		clean := filepath.Clean(path)
		repeated := seen[clean]
		seen[clean] = true
		return repeated
	})
}
