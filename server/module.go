package server

import (
	"context"
	"fmt"

	"go.lsp.dev/uri"

	"github.com/ptx-lsp/ptx-lsp/internal/ide"
	"github.com/ptx-lsp/ptx-lsp/internal/lint"
	"github.com/ptx-lsp/ptx-lsp/internal/workspace"
)

// A module is a PTX text that a request reads, whether or not it is open.
type module struct {
	ide.Document
	mapper
	uri uri.URI
	key string
}

func (doc *snapshot) module() module { return module{doc.ide(), doc.mapper, doc.uri, doc.key()} }

// moduleAt returns an open document, or else reads the file.
func (s *server) moduleAt(location uri.URI) (module, error) {
	doc, path := s.openSnapshot(location), pathOf(string(location))
	if doc != nil && doc.Language() == lint.PTX {
		return doc.module(), nil
	}
	if doc != nil || path == "" {
		return module{}, fmt.Errorf("%s is neither an open PTX document nor a PTX file", nameOf(string(location)))
	}
	ix, err := workspace.Load(path)
	if err != nil {
		return module{}, err
	}
	return module{ide.NewDocument(ix), s.mapperOf(ix.File()), location, path}, nil
}

// visitLinked calls visit with the name at offset, and then with the same
// function or variable in each other module: where it is declared .extern and,
// if here is such a place, where it is defined.
func (s *server) visitLinked(ctx context.Context, here module, offset int, visit func(m module, offset int) error) error {
	linkage, linked := here.LinkageAt(offset)
	if err := visit(here, offset); err != nil || !linked {
		return err
	}
	all, _ := s.modules(ctx)
	definers, others := all.sharing(linkage.Name, here.key)
	if !linkage.Defined {
		others = append(definers, others...)
	}
	for _, found := range others {
		there, err := s.moduleAt(all.locationOf(found).URI)
		if err != nil {
			return err
		}
		if at, ok := there.LinkedName(linkage.Name); ok {
			if err := visit(there, at); err != nil {
				return err
			}
		}
	}
	return nil
}
