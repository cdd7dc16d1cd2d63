package server

import (
	"context"

	"go.lsp.dev/uri"

	"github.com/ptx-lsp/ptx-lsp/internal/lint"
)

// A snapshot is one version of an open document. Each request gets its own, so
// that it can convert positions: doc.offset(position), doc.rangeOf(span).
type snapshot struct {
	*document
	*lint.Source
	mapper
	version int32
}

// isSmall reports whether a request can afford to work on the whole text.
func (doc *snapshot) isSmall() bool { return doc.File().Len() <= 256<<10 }

// A revision is what snapshots of the same version share.
type revision struct {
	source  *lint.Source
	version int32
	// editedAt is the offset of the last edit, near which findings matter most.
	editedAt int
}

func (s *server) snapshotOf(d *document, r *revision) *snapshot {
	return &snapshot{document: d, Source: r.source, mapper: s.mapperOf(r.source.File()), version: r.version}
}

// openSnapshot returns the present version of a document, or nil if it is not open.
func (s *server) openSnapshot(location uri.URI) *snapshot {
	d := s.documents.get(string(location))
	if d == nil {
		return nil
	}
	return s.snapshotOf(d, d.latest.Load())
}

// onDocument makes a handler for a request about an open document. The request
// sees every edit sent before it and none after. For a document that is not
// open, the result is null.
func onDocument[P, R any](answer func(*server, context.Context, *snapshot, *P) (R, error)) requestHandler {
	return func(s *server, raw []byte) (work, error) {
		params, err := decode[P](raw)
		if err != nil {
			return nil, err
		}
		named, err := decode[documentParams](raw)
		if err != nil {
			return nil, err
		}
		doc := s.openSnapshot(uri.URI(named.TextDocument.URI))
		return func(ctx context.Context) (any, error) {
			if doc == nil {
				return nil, nil
			}
			return answer(s, ctx, doc, params)
		}, nil
	}
}

// onPTX is onDocument for a request that has no answer in a host language.
func onPTX[P, R any](answer func(*server, context.Context, *snapshot, *P) (R, error)) requestHandler {
	return onDocument(func(s *server, ctx context.Context, doc *snapshot, params *P) (any, error) {
		if doc.Language() != lint.PTX {
			return nil, nil
		}
		return answer(s, ctx, doc, params)
	})
}

// byLanguage is onDocument for a request that a host language answers in its own way.
func byLanguage[P, R any](
	ptx func(*server, context.Context, *snapshot, *P) (R, error),
	host func(*server, context.Context, *snapshot, *P) (any, error),
) requestHandler {
	return onDocument(func(s *server, ctx context.Context, doc *snapshot, params *P) (any, error) {
		if doc.Language() != lint.PTX {
			return host(s, ctx, doc, params)
		}
		return ptx(s, ctx, doc, params)
	})
}
