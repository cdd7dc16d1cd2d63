package server

import (
	"context"
	"maps"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"go.lsp.dev/uri"

	"github.com/ptx-lsp/ptx-lsp/internal/lint"
	"github.com/ptx-lsp/ptx-lsp/internal/rerun"
)

// A document is a text that the editor has open.
type document struct {
	// uri is spelt as the client spelt it, for some clients know it by no other.
	uri uri.URI
	// path is "" if the document is not a file.
	path string

	// latest is stored on the read loop only.
	latest atomic.Pointer[revision]
	// deferred, assembled and compiled are stored by the document's publisher only.
	deferred  atomic.Pointer[lint.Deferred]
	assembled atomic.Pointer[assembly]
	compiled  atomic.Pointer[lint.Deferred]

	// These are stored by whichever request needs them.
	view    atomic.Pointer[view]
	symbols atomic.Pointer[knownSymbols]
	runs    atomic.Pointer[runs]

	earlierRuns rerun.Memory

	// These belong to the read loop.
	outOfStep    bool
	stopAssembly context.CancelFunc
	stopCompile  context.CancelFunc

	// ctx ends when the document is closed.
	ctx        context.Context
	close      context.CancelFunc
	changed    chan struct{}
	assemblies chan *assembly
	recompiled chan struct{}
	publishing sync.Mutex // keeps diagnostics from following the empty ones of didClose
}

// update makes a revision the latest and wakes the publisher.
func (d *document) update(r *revision) {
	d.latest.Store(r)
	select {
	case d.changed <- struct{}{}:
	default: // It has yet to see the last change, and will find this one instead.
	}
}

// documents are keyed by normalized URI: file:///C:/a and file:///c%3A/a are one.
type documents struct {
	mu   sync.Mutex
	open map[uri.URI]*document
}

func normalize(location string) uri.URI {
	if parsed, err := uri.Parse(location); err == nil {
		return parsed
	}
	return uri.URI(location)
}

// pathOf returns the file that a URI names, or "".
func pathOf(location string) string {
	if runtime.GOOS == "windows" {
		return pathOn(uri.PlatformWindows, location)
	}
	return pathOn(uri.PlatformPOSIX, location)
}

func pathOn(platform uri.Platform, location string) string {
	// Neovim calls a buffer with no name "file://".
	if parsed := normalize(location); parsed.IsFile() && parsed.Path() != "/" {
		return uri.FsPathFor(parsed, platform, false)
	}
	return ""
}

func (ds *documents) get(location string) *document {
	ds.mu.Lock()
	defer ds.mu.Unlock()
	return ds.open[normalize(location)]
}

func (ds *documents) add(d *document) {
	ds.mu.Lock()
	defer ds.mu.Unlock()
	if ds.open == nil {
		ds.open = map[uri.URI]*document{}
	}
	ds.open[normalize(string(d.uri))] = d
}

func (ds *documents) remove(d *document) {
	ds.mu.Lock()
	defer ds.mu.Unlock()
	delete(ds.open, normalize(string(d.uri)))
}

func (ds *documents) all() []*document {
	ds.mu.Lock()
	defer ds.mu.Unlock()
	return slices.Collect(maps.Values(ds.open))
}
