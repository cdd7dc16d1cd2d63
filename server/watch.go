package server

import (
	"path"
	"reflect"
	"slices"

	"go.lsp.dev/protocol"

	"github.com/ptx-lsp/ptx-lsp/internal/config"
	"github.com/ptx-lsp/ptx-lsp/internal/lint"
)

// watchFiles asks the client to report changes on disk, if it can.
func (s *server) watchFiles() {
	if !s.client.watchesFiles {
		return
	}
	watchers := []protocol.FileSystemWatcher{
		{GlobPattern: protocol.Pattern("**/" + config.FileName)},
		{GlobPattern: protocol.Pattern("**/*.[pP][tT][xX]")},
	}
	s.ask(protocol.MethodClientRegisterCapability, &protocol.RegistrationParams{Registrations: []protocol.Registration{{
		ID:              "watched-files",
		Method:          protocol.MethodWorkspaceDidChangeWatchedFiles,
		RegisterOptions: rawJSON(&protocol.DidChangeWatchedFilesRegistrationOptions{Watchers: watchers}),
	}}})
}

func (s *server) didChangeWatchedFiles(params *protocol.DidChangeWatchedFilesParams) error {
	for _, event := range params.Changes {
		s.workspace.Changed(pathOf(string(event.URI)))
	}
	if slices.ContainsFunc(params.Changes, func(event protocol.FileEvent) bool { return path.Base(event.URI.Path()) == config.FileName }) {
		s.warned.Clear() // A mistake that is still there after a change is worth another message.
		for _, d := range s.documents.all() {
			s.reloadConfig(d)
		}
	}
	return nil
}

// configFor reads the project's settings for a document. One that is not a
// file has the defaults.
func (s *server) configFor(path string) config.Config {
	if path == "" {
		return config.Config{}
	}
	found, err := new(config.Finder).For(path)
	if err != nil {
		s.warnUserOnce(err.Error())
	}
	return found
}

func (s *server) reloadConfig(d *document) {
	next := *d.latest.Load()
	if found := s.configFor(d.path); !reflect.DeepEqual(found, next.source.Config()) {
		next.source = lint.NewSource(next.source.File(), next.source.Language(), found)
		d.update(&next)
	}
}
