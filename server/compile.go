package server

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/ptx-lsp/ptx-lsp/internal/compdb"
	"github.com/ptx-lsp/ptx-lsp/internal/compiled"
	"github.com/ptx-lsp/ptx-lsp/internal/files"
	"github.com/ptx-lsp/ptx-lsp/internal/lint"
	"github.com/ptx-lsp/ptx-lsp/internal/toolchain"
)

// A compilation is what came of compiling one open document. Its findings may lie in any file.
type compilation struct {
	of    *document
	unit  *compiled.Unit // nil if the compiler failed
	files []compiled.File
	err   error
}

type compilations struct {
	mu   sync.Mutex
	done []*compilation // the latest first
}

// compileSlots keeps "save all" from starting a compiler for each file at once.
var compileSlots = make(chan struct{}, 2)

// compileAfterSave compiles a document, and those that it may be a header of.
func (s *server) compileAfterSave(saved *document) {
	if saved.latest.Load().source.Language() != lint.CPP {
		return
	}
	for _, d := range s.documents.all() {
		if last := s.compilations.of(d); d == saved || last != nil && (last.unit == nil || last.unit.Reads(saved.path)) {
			s.compile(d)
		}
	}
}

// compileIfSource leaves a header alone until it is saved, since people open many on their way.
func (s *server) compileIfSource(d *document) {
	if files.HasExtension(d.path, ".cu") || s.compilations.of(d) != nil {
		s.compile(d)
	}
}

// compile checks a document through nvcc in the background if the user has
// switched that on, and otherwise withdraws what that found. It ends any earlier run.
func (s *server) compile(d *document) {
	if d.stopCompile != nil {
		d.stopCompile()
	}
	if !s.settings().Compile.Enabled || d.path == "" || d.latest.Load().source.Language() != lint.CPP {
		s.record(s.ctx, d, nil)
		return
	}
	ctx, cancel := context.WithCancel(d.ctx)
	d.stopCompile = cancel
	s.inBackground("compile", func() {
		defer cancel()
		s.withProgress(ctx, "nvcc "+filepath.Base(d.path), func(ctx context.Context, _ func(int, int)) {
			done := &compilation{of: d}
			if done.unit, done.err = s.runNvcc(ctx, d); done.err == nil {
				done.files, done.err = done.unit.Findings(ctx, !s.settings().DryRun)
			}
			switch {
			case errors.Is(done.err, compdb.ErrNotCUDA):
				done = nil
			case errors.Is(done.err, toolchain.ErrMissing):
				s.warnUserOnce(done.err.Error())
				done.err = nil
			}
			if s.record(ctx, d, done); done != nil && done.unit != nil {
				s.refreshView(ctx, d)
			}
		})
	})
}

func (s *server) runNvcc(ctx context.Context, d *document) (*compiled.Unit, error) {
	select {
	case compileSlots <- struct{}{}:
		defer func() { <-compileSlots }()
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	wanted := s.settings().Compile
	flags := compdb.Flags{Words: wanted.Flags, Folder: filepath.Dir(d.path)}
	for _, folder := range s.folders {
		if relative, err := filepath.Rel(folder, d.path); err == nil && filepath.IsLocal(relative) {
			flags.Folder = folder
		}
	}
	return compiled.Compile(ctx, d.path, compiled.Options{Flags: flags, Config: d.latest.Load().source.Config(), Tools: toolchain.Options{
		Nvcc: wanted.Nvcc, Timeout: seconds(wanted.TimeoutSeconds), TimeoutName: "compile.timeoutSeconds", Cache: toolchain.UserCache(),
	}})
}

func seconds(n float64) time.Duration { return time.Duration(min(n, 1e9) * float64(time.Second)) }

// record replaces a document's compilation, unless ctx has ended, and publishes each file that either speaks of.
func (s *server) record(ctx context.Context, d *document, done *compilation) {
	c := &s.compilations
	c.mu.Lock()
	defer c.mu.Unlock()
	if ctx.Err() != nil {
		return
	}
	var changed []*compilation
	if i := slices.IndexFunc(c.done, func(old *compilation) bool { return old.of == d }); i >= 0 {
		changed = append(changed, c.done[i])
		c.done = slices.Delete(c.done, i, i+1)
	}
	if done != nil {
		changed, c.done = append(changed, done), slices.Insert(c.done, 0, done)
	}
	var paths []string
	for _, one := range changed {
		paths = append(paths, d.path)
		for _, file := range one.files {
			paths = append(paths, file.Path)
		}
	}
	slices.Sort(paths)
	for _, path := range slices.Compact(paths) {
		s.publishCompiled(path)
	}
}

// forgetCompilation follows the close of a document. What other compiles found in its file is still shown.
func (s *server) forgetCompilation(d *document) {
	s.record(s.ctx, d, nil)
	s.compilations.mu.Lock()
	defer s.compilations.mu.Unlock()
	if len(s.compilations.in(d.path).Findings) > 0 {
		s.publishCompiled(d.path)
	}
}

// publishCompiled needs the lock of the compilations.
func (s *server) publishCompiled(path string) {
	location := uri.File(path)
	if d := s.documents.get(string(location)); d != nil {
		select {
		case d.recompiled <- struct{}{}:
		default: // Its publisher has yet to look.
		}
		return
	}
	params := &protocol.PublishDiagnosticsParams{URI: location}
	if file := s.compilations.in(path); file.Source != nil {
		findings, _ := file.Source.Defer(file.Findings, lint.Query{}).Findings()
		params.Diagnostics = s.toDiagnostics(s.snapshotOf(&document{uri: location}, &revision{source: file.Source}), findings)
	}
	s.notify(protocol.MethodTextDocumentPublishDiagnostics, params)
}

// in needs the lock.
func (c *compilations) in(path string) compiled.File {
	var all []compiled.File
	for _, one := range c.done {
		if i := slices.IndexFunc(one.files, func(f compiled.File) bool { return f.Path == path }); i >= 0 {
			all = append(all, one.files[i])
		}
	}
	if all == nil {
		return compiled.File{}
	}
	return compiled.Merge(all)[0]
}

// findingsIn returns what all compiles found in a file.
func (c *compilations) findingsIn(path string) *lint.Deferred {
	c.mu.Lock()
	defer c.mu.Unlock()
	if file := c.in(path); file.Source != nil {
		return file.Source.Defer(file.Findings, lint.Query{})
	}
	return nil
}

func (c *compilations) of(d *document) *compilation {
	c.mu.Lock()
	defer c.mu.Unlock()
	if i := slices.IndexFunc(c.done, func(one *compilation) bool { return one.of == d }); i >= 0 {
		return c.done[i]
	}
	return nil
}
