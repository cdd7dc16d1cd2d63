package server

import (
	"context"
	"math"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/ptx-lsp/ptx-lsp/internal/ide"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// maxDefinitions bounds the list for a weak name, which every module of a project may define.
const maxDefinitions = 20

func (s *server) definition(ctx context.Context, doc *snapshot, params *protocol.DefinitionParams) (any, error) {
	at := doc.place(params.Position)
	link, ok := at.Definition(at.offset)
	if !ok {
		return s.toDefinitions(s.sourceLinks(at)...), nil
	}
	var links []protocol.LocationLink
	for _, target := range definitionsElsewhere(at, s.knownModules(ctx)) {
		links = append(links, protocol.LocationLink{
			OriginSelectionRange: new(doc.rangeOf(link.Origin)), TargetURI: target.URI, TargetRange: target.Range, TargetSelectionRange: target.Range,
		})
	}
	if links != nil {
		return s.toDefinitions(links...), nil
	}
	return s.toDefinitions(toLocationLink(doc, link)), ctx.Err()
}

// definitionsElsewhere returns where other modules define an .extern name. Those of the same file hide the rest.
func definitionsElsewhere(at place, known func() modules) (locations []protocol.Location) {
	linkage, linked := at.LinkageAt(at.offset)
	if !linked || linkage.Defined {
		return nil
	}
	for _, sibling := range at.doc.defining(linkage.Name) {
		name := syntax.Span{Start: sibling.offset, End: sibling.offset + len(linkage.Name)}
		locations = append(locations, protocol.Location{URI: at.doc.uri, Range: at.doc.rangeOf(name)})
	}
	if locations == nil {
		definers, _ := known().sharing(linkage.Name, at.doc.key())
		for _, found := range definers {
			locations = append(locations, known().locationOf(found))
		}
	}
	return locations[:min(len(locations), maxDefinitions)]
}

func toLocationLink(doc *snapshot, link ide.Link) protocol.LocationLink {
	return protocol.LocationLink{
		OriginSelectionRange: new(doc.rangeOf(link.Origin)),
		TargetURI:            doc.uri,
		TargetRange:          doc.rangeOf(link.Whole),
		TargetSelectionRange: doc.rangeOf(link.Name),
	}
}

// sourceLinks leads from a .loc or .file to the source.
func (s *server) sourceLinks(from place) []protocol.LocationLink {
	doc := from.doc
	source, origin, ok := from.SourceAt(from.offset)
	if !ok {
		return nil
	}
	sources := s.sourcesOf(doc)
	path, err := sources.Find(source.File)
	if err != nil {
		// Only once, since VS Code asks whenever the mouse passes with a key held.
		s.warnUserOnce("Cannot go there: " + err.Error() + ".")
		return nil
	}
	at := protocol.Position{Line: uint32(min(max(0, source.Line-1), math.MaxInt32))}
	if line, err := sources.Line(source); err == nil && source.Column > 0 {
		at.Character = uint32(s.positionUnit().Count(line[:min(source.Column-1, len(line))]))
	}
	target := protocol.Range{Start: at, End: at}
	return []protocol.LocationLink{{OriginSelectionRange: new(doc.rangeOf(origin)), TargetURI: uri.File(path), TargetRange: target, TargetSelectionRange: target}}
}

// toDefinitions gives links to a client that takes them, and otherwise locations.
func (s *server) toDefinitions(links ...protocol.LocationLink) any {
	if len(links) == 0 {
		return nil
	}
	if s.client.definitionLinks {
		return links
	}
	locations := make([]protocol.Location, len(links))
	for i, link := range links {
		locations[i] = protocol.Location{URI: link.TargetURI, Range: link.TargetSelectionRange}
	}
	return locations
}
