package server

import (
	"fmt"
	"slices"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/ptx-lsp/ptx-lsp/internal/config"
	"github.com/ptx-lsp/ptx-lsp/internal/ide"
	"github.com/ptx-lsp/ptx-lsp/internal/lint"
	"github.com/ptx-lsp/ptx-lsp/internal/workspace"
)

// A place is an offset in a PTX text, with the editor features of the module around it.
type place struct {
	ide.Document
	doc    *snapshot
	offset int
}

func (doc *snapshot) place(position protocol.Position) place {
	offset := doc.offset(position)
	return place{ide.Of(doc.ViewAt(offset)), doc, offset}
}

// fromModules joins what each module of a document gives.
func fromModules[T any](doc *snapshot, give func(ide.Document) ([]T, error)) (all []T, err error) {
	for _, module := range doc.Modules() {
		given, err := give(ide.NewDocument(module))
		if err != nil {
			return nil, err
		}
		if all == nil {
			all = given // Spares the usual single module a copy of millions of tokens.
		} else {
			all = append(all, given...)
		}
	}
	return all, nil
}

// read returns an open PTX document, or else the file.
func (s *server) read(location uri.URI) (*snapshot, error) {
	doc, path := s.openSnapshot(location), pathOf(string(location))
	if doc != nil && doc.Language() == lint.PTX {
		return doc, nil
	}
	if doc != nil || path == "" {
		return nil, fmt.Errorf("%s is neither an open PTX document nor a PTX file", nameOf(string(location)))
	}
	file, err := workspace.Load(path)
	if err != nil {
		return nil, err
	}
	return s.snapshotOf(&document{uri: location, path: path}, &revision{source: lint.NewSource(file, lint.PTX, config.Config{})}), nil
}

// linking returns where each module of a document has a name that it shares with others.
func (doc *snapshot) linking(name string) (places []place) {
	for _, module := range doc.Modules() {
		features := ide.NewDocument(module)
		if offset, ok := features.LinkedName(name); ok {
			places = append(places, place{features, doc, offset})
		}
	}
	return places
}

// defining returns where the modules of a document define a name that they share with others.
func (doc *snapshot) defining(name string) []place {
	return slices.DeleteFunc(doc.linking(name), func(at place) bool {
		linkage, _ := at.LinkageAt(at.offset)
		return !linkage.Defined
	})
}

// visitLinked calls visit with here, and then with the same function or
// variable in each other module: in those of the same file, where it is declared
// .extern and, unless this file defines it, where it is defined.
func (s *server) visitLinked(here place, known func() modules, visit func(place) error) error {
	linkage, linked := here.LinkageAt(here.offset)
	if !linked {
		return visit(here)
	}
	all := known()
	definers, others := all.sharing(linkage.Name, here.doc.key())
	if len(here.doc.defining(linkage.Name)) == 0 {
		others = append(definers, others...)
	}
	places := []place{here}
	for _, sibling := range here.doc.linking(linkage.Name) {
		if sibling.Index != here.Index {
			places = append(places, sibling)
		}
	}
	if err := visitEach(places, visit); err != nil {
		return err
	}
	for _, found := range others {
		there, err := s.read(all.locationOf(found).URI)
		if err == nil {
			err = visitEach(there.linking(linkage.Name), visit)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func visitEach(places []place, visit func(place) error) error {
	for _, at := range places {
		if err := visit(at); err != nil {
			return err
		}
	}
	return nil
}
