package workspace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/files"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// An Observer hears how indexing goes. Both functions are required.
type Observer struct {
	// Progress must run task, which reads several files. Ending its context skips the rest.
	Progress func(ctx context.Context, task func(ctx context.Context, report func(done, total int)))
	// Trouble is told why a file or folder was left out.
	Trouble func(error)
}

// ErrFull is the trouble when a workspace has more symbols than an [Index] will hold.
var ErrFull = fmt.Errorf("the symbols of the workspace take more than %d MB, so some files are left out of searches", memoryBudget>>20)

// Run keeps the index up to date until ctx ends. It reads one file at a time.
func (x *Index) Run(ctx context.Context, observer Observer) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-x.wake:
		}
		for paths := x.takePending(); paths != nil && ctx.Err() == nil; paths = x.takePending() {
			x.update(ctx, paths, observer)
		}
	}
}

// takePending returns nil, and settles the index, if there is nothing to do.
func (x *Index) takePending() []string {
	x.mu.Lock()
	defer x.mu.Unlock()
	paths := slices.Sorted(maps.Keys(x.pending))
	clear(x.pending)
	select {
	case <-x.settled:
	default:
		if paths == nil {
			close(x.settled)
		}
	}
	return paths
}

func (x *Index) update(ctx context.Context, paths []string, observer Observer) {
	present := x.survey(ctx, paths, observer.Trouble)
	stale := x.reconcile(paths, present)
	task := func(ctx context.Context, report func(done, total int)) {
		for i, path := range stale {
			if x.awaitTurn(ctx, present[path].size); ctx.Err() != nil {
				x.skip(stale[i:])
				return
			}
			if err := x.read(path, present[path]); err != nil {
				observer.Trouble(err)
			}
			report(i+1, len(stale))
		}
	}
	if len(stale) > 1 {
		observer.Progress(ctx, task)
	} else {
		task(ctx, func(int, int) {})
	}
}

// skip notes files as left out. They have no stamp, so the next survey takes them up again.
func (x *Index) skip(paths []string) {
	x.mu.Lock()
	defer x.mu.Unlock()
	for _, path := range paths {
		if x.covers(path) {
			x.files[path] = file{symbols: x.files[path].symbols, leftOut: true}
		}
	}
}

// survey finds the PTX files at and below some paths.
func (x *Index) survey(ctx context.Context, paths []string, trouble func(error)) map[string]stamp {
	const brief, restFactor = 50 * time.Millisecond, 10
	started := time.Now()
	isPTX := func(path string) bool { return files.HasExtension(path, ".ptx") }
	found, err := files.Find(ctx, paths, isPTX)
	if err != nil && ctx.Err() == nil {
		trouble(err)
	}
	present := make(map[string]stamp, len(found))
	for _, path := range found {
		if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && isPTX(path) {
			present[path] = stamp{info.Size(), info.ModTime().UnixNano()}
		}
	}
	if took := time.Since(started); took > brief {
		x.mu.Lock()
		defer x.mu.Unlock()
		x.restUntil = time.Now().Add(restFactor * took)
	}
	return present
}

// reconcile forgets the files that are gone from the sorted paths, and returns those that must be read.
func (x *Index) reconcile(paths []string, present map[string]stamp) (stale []string) {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.forget(func(path string) bool {
		_, isPresent := present[path]
		for ; !isPresent && path != filepath.Dir(path); path = filepath.Dir(path) {
			if _, surveyed := slices.BinarySearch(paths, path); surveyed {
				return true
			}
		}
		return false
	})
	for path, now := range present {
		if x.files[path].stamp != now {
			stale = append(stale, path)
		}
	}
	slices.Sort(stale)
	return stale
}

// awaitTurn holds back a file that would take more than about a millisecond while the user types.
func (x *Index) awaitTurn(ctx context.Context, size int64) {
	const small = 128 << 10
	for size > small && ctx.Err() == nil {
		x.mu.Lock()
		wait := time.Until(x.quietFrom)
		x.mu.Unlock()
		if wait <= 0 {
			return
		}
		select {
		case <-ctx.Done():
		case <-time.After(wait):
		}
	}
}

// read records even a file that it cannot use, so that it is not tried again until it changes.
func (x *Index) read(path string, at stamp) error {
	symbols, err := x.symbolsIn(path)
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	x.mu.Lock()
	defer x.mu.Unlock()
	if !x.covers(path) {
		return nil
	}
	x.size -= sizeOf(x.files[path].symbols)
	if x.size+sizeOf(symbols) > x.budget {
		symbols, err = nil, ErrFull
	}
	x.files[path], x.size = file{at, symbols, errors.Is(err, ErrFull)}, x.size+sizeOf(symbols)
	return err
}

// symbolsIn turns a panic into an error, so that it costs one file and not the index.
func (x *Index) symbolsIn(path string) (_ []Symbol, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%s: indexing failed, which is a bug in ptx-lsp: %v\n%s", path, cause, debug.Stack())
		}
	}()
	file, err := x.load(path)
	if err != nil {
		return nil, err
	}
	var modules []*index.Index
	for _, module := range file.Modules() {
		modules = append(modules, index.Build(module))
	}
	return Symbols(file, modules, x.unit), nil
}

// Load parses a PTX file.
func Load(path string) (*syntax.File, error) {
	text, err := readText(path)
	if err != nil {
		return nil, err
	}
	return syntax.Parse(text), nil
}

// readText refuses pipes and devices, on which a read can block for ever.
func readText(path string) (string, error) {
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return "", fmt.Errorf("%s: not a regular file", path)
	}
	text, err := files.Read(path)
	if err != nil {
		return "", err
	}
	if err := files.RequireText(text); err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	return strings.TrimPrefix(text, "\uFEFF"), nil // Editors do not count a byte order mark.
}
