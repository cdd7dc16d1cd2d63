package server

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"
	"time"
	"weak"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"
	"go.uber.org/zap"

	"github.com/ptx-lsp/ptx-lsp/internal/lint"
	"github.com/ptx-lsp/ptx-lsp/internal/workspace"
)

// indexWorkspace keeps the symbols of the workspace's PTX files up to date, in the background.
func (s *server) indexWorkspace() {
	for _, folder := range s.folders {
		s.workspace.AddFolder(folder)
	}
	s.inBackground("indexing the workspace", func() {
		s.workspace.Run(s.ctx, workspace.Observer{
			Progress: func(ctx context.Context, task func(context.Context, func(done, total int))) {
				s.withProgress(ctx, "Indexing PTX files", task)
			},
			Trouble: func(err error) {
				if errors.Is(err, workspace.ErrFull) {
					s.warnUserOnce("PTX: " + err.Error() + ".")
				} else {
					s.log.Info("not indexed", zap.Error(err))
				}
			},
		})
	})
}

func (s *server) didChangeWorkspaceFolders(params *protocol.DidChangeWorkspaceFoldersParams) error {
	for _, folder := range params.Event.Removed {
		s.workspace.RemoveFolder(pathOf(string(folder.URI)))
	}
	for _, folder := range params.Event.Added {
		if path := pathOf(string(folder.URI)); path != "" {
			s.workspace.AddFolder(path)
		}
	}
	return nil
}

// modules are all PTX modules that the server knows. What is open in the editor hides what is on disk.
type modules struct {
	files workspace.Files
	open  map[string]*snapshot // by key
}

// key names a document among the files of the workspace.
func (d *document) key() string { return cmp.Or(d.path, string(d.uri)) }

// How long a request waits for the index. Then it makes do with a part, and a rename is refused.
const (
	indexPatience  = 2 * time.Second
	renamePatience = 30 * time.Second
)

// knownModules returns a function that waits for the index when it is first called.
func (s *server) knownModules(ctx context.Context) func() modules {
	return sync.OnceValue(func() modules {
		if !s.client.watchesFiles && s.workspace.Rested() {
			s.workspace.Rescan()
		}
		all, _ := s.modulesWithin(ctx, indexPatience)
		return all
	})
}

// everyModule looks at the disk whatever that costs. Even an editor that watches
// files is silent about a folder that was moved in, or that its settings exclude.
func (s *server) everyModule(ctx context.Context) (modules, error) {
	s.workspace.Rescan()
	all, settled := s.modulesWithin(ctx, renamePatience)
	if !settled {
		return all, cmp.Or(ctx.Err(), errors.New("the workspace is still being indexed; try again shortly"))
	}
	if path := s.workspace.LeftOut(); path != "" {
		return all, fmt.Errorf("%s was left out of the index", path)
	}
	return all, nil
}

func (s *server) modulesWithin(ctx context.Context, patience time.Duration) (_ modules, settled bool) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	settled = s.workspace.Settle(ctx)
	all := modules{s.workspace.Files(), map[string]*snapshot{}}
	for _, d := range s.documents.all() {
		if doc := s.snapshotOf(d, d.latest.Load()); doc.Language() == lint.PTX {
			all.files[d.key()], all.open[d.key()] = s.symbolsOf(doc), doc
		}
	}
	return all, settled
}

// knownSymbols saves demangling a large document at each letter of a search.
type knownSymbols struct {
	source  weak.Pointer[lint.Source]
	symbols []workspace.Symbol
}

func (s *server) symbolsOf(doc *snapshot) []workspace.Symbol {
	known := doc.symbols.Load()
	if known == nil || known.source.Value() != doc.Source {
		known = &knownSymbols{weak.Make(doc.Source), workspace.Symbols(doc.File(), doc.Modules(), s.positionUnit())}
		doc.symbols.Store(known)
	}
	return known.symbols
}

// sharing returns the other modules that define a linked name, and those that only declare it.
func (all modules) sharing(name, key string) (definers, users []workspace.Found) {
	for _, found := range all.present(all.files.Sharing(name, key)) {
		if found.Defined {
			definers = append(definers, found)
		} else {
			users = append(users, found)
		}
	}
	return definers, users
}

// present drops files that went with their folder, of which watchers of *.ptx hear nothing.
func (all modules) present(found []workspace.Found) []workspace.Found {
	return slices.DeleteFunc(found, func(f workspace.Found) bool {
		if all.open[f.Path] != nil {
			return false
		}
		_, err := os.Stat(f.Path)
		return err != nil
	})
}

func (all modules) locationOf(found workspace.Found) protocol.Location {
	start := protocol.Position{Line: found.Line, Character: found.Column}
	end := protocol.Position{Line: found.Line, Character: found.Column + uint32(len(found.Name))}
	location := protocol.Location{URI: uri.File(found.Path), Range: protocol.Range{Start: start, End: end}}
	if doc := all.open[found.Path]; doc != nil {
		location.URI = doc.uri
	}
	return location
}
