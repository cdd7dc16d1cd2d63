package server

import (
	"context"
	"fmt"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"
)

// renameProvider has options only for a client that can prepare, as LSP demands.
func (s *server) renameProvider() protocol.RenameProvider {
	if s.client.preparesRename {
		return &protocol.RenameOptions{PrepareProvider: new(true)}
	}
	return protocol.Boolean(true)
}

func (s *server) prepareRename(ctx context.Context, doc *snapshot, params *protocol.PrepareRenameParams) (*protocol.PrepareRenamePlaceholder, error) {
	at := doc.place(params.Position)
	span, err := at.PrepareRename(at.offset)
	if linkage, linked := at.LinkageAt(at.offset); linked && err == nil && s.client.watchesFiles {
		// An early refusal saves typing a name, but only rename itself needs to be sure.
		if all, settled := s.modulesWithin(ctx, indexPatience); settled {
			err = requireOneDefinition(doc, linkage.Name, all)
		}
	}
	if err != nil {
		return nil, err
	}
	return &protocol.PrepareRenamePlaceholder{Range: doc.rangeOf(span), Placeholder: doc.File().Slice(span)}, nil
}

func (s *server) rename(ctx context.Context, doc *snapshot, params *protocol.RenameParams) (*protocol.WorkspaceEdit, error) {
	here := doc.place(params.Position)
	var all modules
	if linkage, linked := here.LinkageAt(here.offset); linked {
		var err error
		if all, err = s.everyModule(ctx); err != nil {
			return nil, fmt.Errorf("other modules may use %s, but %w", linkage.Name, err)
		}
		if err := requireOneDefinition(doc, linkage.Name, all); err != nil {
			return nil, err
		}
	}
	changes := map[uri.URI][]protocol.TextEdit{}
	err := s.visitLinked(here, func() modules { return all }, func(at place) error {
		edits, err := at.Rename(ctx, at.offset, params.NewName)
		if err != nil && at.doc != doc {
			return fmt.Errorf("in %s, %w", nameOf(string(at.doc.uri)), err)
		}
		changes[at.doc.uri] = append(changes[at.doc.uri], at.doc.textEdits(edits)...)
		return err
	})
	if err != nil {
		return nil, err
	}
	return &protocol.WorkspaceEdit{Changes: changes}, nil
}

// requireOneDefinition refuses to rename a linked name unless every .extern of it is sure to follow its definition.
func requireOneDefinition(doc *snapshot, name string, all modules) error {
	definers, users := all.sharing(name, doc.key())
	switch defined := len(doc.defining(name)) > 0; {
	case !defined && len(definers) == 0:
		return fmt.Errorf("%s is defined outside the workspace, so a new name would no longer link", name)
	case !defined && len(definers) > 1:
		return fmt.Errorf("%s is defined in both %s and %s, so it is not clear which one is meant", name, definers[0].Path, definers[1].Path)
	case defined && len(definers) > 0 && len(users) > 0:
		return fmt.Errorf("%s is also defined in %s, so it is not clear which one %s uses", name, definers[0].Path, users[0].Path)
	}
	return nil
}
