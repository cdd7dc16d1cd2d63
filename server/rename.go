package server

import (
	"cmp"
	"context"
	"errors"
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
	offset := doc.offset(params.Position)
	span, err := doc.ide().PrepareRename(offset)
	if err == nil {
		err = s.requireOneDefinition(ctx, doc, offset)
	}
	if err != nil {
		return nil, err
	}
	return &protocol.PrepareRenamePlaceholder{Range: doc.rangeOf(span), Placeholder: doc.File().Slice(span)}, nil
}

func (s *server) rename(ctx context.Context, doc *snapshot, params *protocol.RenameParams) (*protocol.WorkspaceEdit, error) {
	offset := doc.offset(params.Position)
	if err := s.requireOneDefinition(ctx, doc, offset); err != nil {
		return nil, err
	}
	changes := map[uri.URI][]protocol.TextEdit{}
	err := s.visitLinked(ctx, doc.module(), offset, func(m module, offset int) error {
		edits, err := m.Rename(ctx, offset, params.NewName)
		if err != nil && m.key != doc.key() {
			return fmt.Errorf("in %s, %w", nameOf(string(m.uri)), err)
		}
		changes[m.uri] = m.textEdits(edits)
		return err
	})
	if err != nil {
		return nil, err
	}
	return &protocol.WorkspaceEdit{Changes: changes}, nil
}

// requireOneDefinition refuses to rename a linked name unless every .extern of it is sure to follow its definition.
func (s *server) requireOneDefinition(ctx context.Context, doc *snapshot, offset int) error {
	linkage, linked := doc.ide().LinkageAt(offset)
	if !linked {
		return nil
	}
	all, complete := s.modules(ctx)
	definers, users := all.sharing(linkage.Name, doc.key())
	switch {
	case !complete:
		return cmp.Or(ctx.Err(), errors.New("other modules may use this name, and the workspace is still being indexed; try again shortly"))
	case !linkage.Defined && len(definers) == 0:
		return fmt.Errorf("%s is defined outside the workspace, so a new name would no longer link", linkage.Name)
	case !linkage.Defined && len(definers) > 1:
		return fmt.Errorf("%s is defined in both %s and %s, so it is not clear which one is meant", linkage.Name, definers[0].Path, definers[1].Path)
	case linkage.Defined && len(definers) > 0 && len(users) > 0:
		return fmt.Errorf("%s is also defined in %s, so it is not clear which one %s uses", linkage.Name, definers[0].Path, users[0].Path)
	}
	return nil
}
