// Package workspace knows the files around an open document: the functions and
// variables of every PTX file in some folders, and the sources that .file
// names. It keeps no text and no tree, only names and their positions.
package workspace

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/ptx-lsp/ptx-lsp/internal/position"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// An Index holds the symbols of the PTX files in some folders. Its methods only
// note what to do and return at once; [Index.Run] does the work. It is safe for
// concurrent use.
type Index struct {
	unit   position.Unit
	budget int
	load   func(path string) (*syntax.File, error)
	wake   chan struct{}

	mu        sync.Mutex
	folders   []string
	files     map[string]file // by path
	size      int             // of all symbols, in bytes
	pending   map[string]bool // files and folders to look at again
	settled   chan struct{}   // closed while nothing is pending or being read
	quietFrom time.Time       // when the user will have stopped typing
	restUntil time.Time       // see Rested
}

type file struct {
	stamp   stamp
	symbols []Symbol
	leftOut bool
}

// A stamp changes when a file does.
type stamp struct{ size, modified int64 }

// memoryBudget bounds the symbols of a workspace, in bytes.
const memoryBudget = 128 << 20

// NewIndex returns an empty Index whose columns count in unit.
func NewIndex(unit position.Unit) *Index {
	x := &Index{
		unit: unit, budget: memoryBudget, load: Load, wake: make(chan struct{}, 1),
		files: map[string]file{}, pending: map[string]bool{}, settled: make(chan struct{}),
	}
	close(x.settled)
	return x
}

// AddFolder starts to index the files below a folder.
func (x *Index) AddFolder(folder string) {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.folders = append(x.folders, filepath.Clean(folder))
	x.enqueue(filepath.Clean(folder))
}

// RemoveFolder forgets the files that only this folder held.
func (x *Index) RemoveFolder(folder string) {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.folders = slices.DeleteFunc(x.folders, func(have string) bool { return have == filepath.Clean(folder) })
	x.forget(func(path string) bool { return !x.covers(path) })
}

// Changed notes that a file or folder may have been created, changed or deleted.
func (x *Index) Changed(path string) {
	x.mu.Lock()
	defer x.mu.Unlock()
	if path = filepath.Clean(path); x.covers(path) {
		x.enqueue(path)
	}
}

// Rescan looks for changes in all folders.
func (x *Index) Rescan() {
	x.mu.Lock()
	defer x.mu.Unlock()
	for _, folder := range x.folders {
		x.enqueue(folder)
	}
}

// Rested reports whether a Rescan now keeps scanning within a tenth of the time.
func (x *Index) Rested() bool {
	x.mu.Lock()
	defer x.mu.Unlock()
	return !time.Now().Before(x.restUntil)
}

// LeftOut returns a file whose symbols are missing because the index is full or
// the user cancelled, or "" if there is none.
func (x *Index) LeftOut() string {
	x.mu.Lock()
	defer x.mu.Unlock()
	for path, f := range x.files {
		if f.leftOut {
			return path
		}
	}
	return ""
}

// Yield notes that the user is typing. Large files wait for a pause, since
// parsing one takes every processor.
func (x *Index) Yield() {
	const pause = 300 * time.Millisecond
	x.mu.Lock()
	defer x.mu.Unlock()
	x.quietFrom = time.Now().Add(pause)
}

// Settle waits until all changes so far are indexed, and reports false if ctx ends first.
func (x *Index) Settle(ctx context.Context) bool {
	x.mu.Lock()
	settled := x.settled
	x.mu.Unlock()
	select {
	case <-settled:
		return true
	case <-ctx.Done():
		return false
	}
}

// Files returns the symbols of each file, by path. The map is the caller's to change.
func (x *Index) Files() Files {
	x.mu.Lock()
	defer x.mu.Unlock()
	all := make(Files, len(x.files))
	for path, f := range x.files {
		all[path] = f.symbols
	}
	return all
}

// The methods below need x.mu.

func (x *Index) enqueue(path string) {
	x.pending[path] = true
	select {
	case <-x.settled:
		x.settled = make(chan struct{})
	default:
	}
	select {
	case x.wake <- struct{}{}:
	default:
	}
}

func (x *Index) covers(path string) bool {
	return slices.ContainsFunc(x.folders, func(folder string) bool { return isWithin(path, folder) })
}

func (x *Index) forget(gone func(path string) bool) {
	maps.DeleteFunc(x.files, func(path string, f file) bool {
		if !gone(path) {
			return false
		}
		x.size -= sizeOf(f.symbols)
		return true
	})
}

// isWithin reports whether path is folder or lies below it. Both are clean.
func isWithin(path, folder string) bool {
	rest, ok := strings.CutPrefix(path, strings.TrimSuffix(folder, string(os.PathSeparator)))
	return ok && (rest == "" || rest[0] == os.PathSeparator)
}
