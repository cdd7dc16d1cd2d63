package server

import (
	"cmp"
	"context"
	"errors"
	"os"
	"slices"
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

// indexPatience is how long a request waits for the index before it makes do with a part.
const indexPatience = 2 * time.Second

func (s *server) modules(ctx context.Context) (_ modules, complete bool) {
	if !s.client.watchesFiles {
		s.workspace.Rescan()
	}
	ctx, cancel := context.WithTimeout(ctx, indexPatience)
	defer cancel()
	complete = s.workspace.Settle(ctx)
	all := modules{s.workspace.Files(), map[string]*snapshot{}}
	for _, d := range s.documents.all() {
		if doc := s.snapshotOf(d, d.latest.Load()); doc.Language() == lint.PTX {
			all.files[d.key()], all.open[d.key()] = s.symbolsOf(doc), doc
		}
	}
	return all, complete
}

// knownSymbols saves demangling a large document at each letter of a search.
type knownSymbols struct {
	source  weak.Pointer[lint.Source]
	symbols []workspace.Symbol
}

func (s *server) symbolsOf(doc *snapshot) []workspace.Symbol {
	known := doc.symbols.Load()
	if known == nil || known.source.Value() != doc.Source {
		known = &knownSymbols{weak.Make(doc.Source), workspace.Symbols(doc.Index(), s.positionUnit())}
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
