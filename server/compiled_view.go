package server

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/ptx-lsp/ptx-lsp/internal/compiled"
	"github.com/ptx-lsp/ptx-lsp/internal/files"
	"github.com/ptx-lsp/ptx-lsp/internal/lint"
	"github.com/ptx-lsp/ptx-lsp/internal/toolchain"
)

const (
	methodCompiled     = "ptx/compiled"
	methodRelatedLines = "ptx/relatedLines"
	// openCompiledCommand serves the editors that have no showPtxCommand of their own.
	openCompiledCommand = "ptx.openCompiled"
	showPtxCommand      = "ptx.showPtx"
)

// A view is the files that show what a document compiles to. It is immutable.
type view struct {
	ptx, sass uri.URI // sass is "" until it is asked for
	lines     *compiled.LineMap
	listing   compiled.Listing
	module    int // an offset in it, for a document that has several
}

type compiledParams struct {
	TextDocument protocol.TextDocumentIdentifier `json:"textDocument"`
	Position     protocol.Position               `json:"position"`
	Kind         string                          `json:"kind"` // "ptx" or "sass"
}

// compiledLocation writes the PTX or SASS of a document, and returns where the code of a position starts in it.
func (s *server) compiledLocation(ctx context.Context, params *compiledParams) (*protocol.Location, error) {
	if params.Kind != "ptx" && params.Kind != "sass" {
		return nil, jsonrpc2.Errorf(jsonrpc2.InvalidParams, `the kind must be "ptx" or "sass"`)
	}
	from, line := normalize(string(params.TextDocument.URI)), int(params.Position.Line)
	d := s.ownerOfView(from)
	if d == nil {
		return nil, fmt.Errorf("open the source of %s first", uri.Basename(from))
	}
	var v *view
	var err error
	s.withProgress(ctx, "Compiling "+nameOf(string(d.uri)), func(ctx context.Context, _ func(int, int)) {
		v, err = s.makeView(ctx, d, params.Kind == "sass", d.latest.Load().source.File().LineStart(line))
	})
	if err != nil {
		return nil, err
	}
	first := line
	if related := v.ptxLines(from, line); related != nil {
		first = related[0]
	} else if from != v.ptx {
		first = v.lines.Nearest(compiled.Line{Path: pathOf(string(from)), Number: line})
	}
	location := &protocol.Location{URI: v.ptx}
	if params.Kind == "sass" {
		location.URI, first = v.sass, v.listing.Nearest(first)
	}
	location.Range.Start.Line, location.Range.End.Line = uint32(first), uint32(first)
	return location, nil
}

// ownerOfView returns the document that a file is a view of, or else that file's own.
func (s *server) ownerOfView(location uri.URI) *document {
	for _, d := range s.documents.all() {
		if v := d.view.Load(); v != nil && (v.ptx == location || v.sass == location) {
			return d
		}
	}
	return s.documents.get(string(location))
}

func (s *server) makeView(ctx context.Context, d *document, withSASS bool, module int) (*view, error) {
	wanted, source, own := s.settings(), d.latest.Load().source, normalize(string(d.uri))
	v, tools := &view{ptx: own, module: module}, wanted.ptxasOptions()
	switch {
	case source.Language() != lint.PTX && source.Language() != lint.CPP:
		return nil, errors.New("only PTX and CUDA C++ can be compiled")
	case !wanted.compiles(source.Language()):
		return nil, errors.New("this runs the CUDA toolkit; switch on ptx.compile.enabled in your own settings, in a workspace that you trust")
	case source.Language() != lint.PTX && d.path == "":
		return nil, errors.New("save the file first, since nvcc reads it from disk")
	case source.Language() != lint.PTX:
		unit, err := s.runNvcc(ctx, d)
		if err != nil {
			return nil, err
		}
		if unit.StoreErr != nil {
			return nil, unit.StoreErr
		}
		source, tools, v.ptx = unit.PTX, unit.Tools, uri.File(unit.PTXPath)
	}
	v.lines = compiled.MapLines(source.Modules())
	if old := d.view.Load(); withSASS || old != nil && old.sass != "" {
		tools.Cache = toolchain.UserCache()
		if err := v.addSASS(ctx, source, tools); err != nil && withSASS {
			return nil, err
		}
	}
	d.view.Store(v)
	return v, nil
}

// addSASS writes the reason in place of the code if there is none, so that an open view never shows an old one.
func (v *view) addSASS(ctx context.Context, ptx *lint.Source, tools toolchain.Options) error {
	listing, listErr := compiled.List(ctx, ptx.ModuleAt(v.module), "", tools)
	if listErr != nil {
		listing = &compiled.Listing{Text: "// " + listErr.Error() + "\n"}
	}
	name := uri.Basename(v.ptx)
	stored, err := tools.Cache.Store(v.ptx, strings.TrimSuffix(name, path.Ext(name))+".nvsass", listing.Text)
	v.sass, v.listing = uri.File(stored), *listing
	return errors.Join(listErr, err)
}

// refreshView follows a save, if the user has asked for a view of the document.
func (s *server) refreshView(ctx context.Context, d *document) {
	if old := d.view.Load(); old != nil && ctx.Err() == nil {
		_, _ = s.makeView(ctx, d, false, old.module) // The findings tell of a failure.
	}
}

// ptxLines returns the lines of PTX for a line of any file.
func (v *view) ptxLines(location uri.URI, line int) []int {
	switch {
	case location == v.ptx:
		return []int{line}
	case location != v.sass:
		return v.lines.PTX(compiled.Line{Path: pathOf(string(location)), Number: line})
	case line < len(v.listing.PTXLines) && v.listing.PTXLines[line] >= 0:
		return []int{v.listing.PTXLines[line]}
	}
	return nil
}

type relatedLines struct {
	URI   uri.URI `json:"uri"`
	Lines []int   `json:"lines"`
}

// relatedLines returns the lines of source, PTX and SASS that go with a line of any of them, in the views made so far.
func (s *server) relatedLines(_ context.Context, params *protocol.TextDocumentPositionParams) ([]relatedLines, error) {
	from, line := normalize(string(params.TextDocument.URI)), int(params.Position.Line)
	related := []relatedLines{}
	for _, d := range s.documents.all() {
		v := d.view.Load()
		if v == nil {
			continue
		}
		ptx := v.ptxLines(from, line)
		if ptx == nil {
			continue
		}
		related = append(related, relatedLines{v.ptx, ptx})
		if sass := v.listing.LinesOf(ptx); sass != nil {
			related = append(related, relatedLines{v.sass, sass})
		}
		if from != v.ptx && from != v.sass {
			related = append(related, relatedLines{from, []int{line}})
			continue
		}
		for _, origin := range slices.Backward(v.lines.Sources(ptx[0])) {
			related = append(related, relatedLines{uri.File(origin.Path), []int{origin.Number}})
		}
	}
	return related, nil
}

// viewCommands are the code actions that open a view.
func (s *server) viewCommands(doc *snapshot, at protocol.Position) (commands []protocol.Command) {
	kinds := []string{"sass"}
	if doc.Language() != lint.PTX {
		kinds = []string{"ptx", "sass"}
	}
	if s.client.showsCompiled || !s.settings().compiles(doc.Language()) || doc.Language() != lint.PTX && !files.HasExtension(doc.path, ".cu", ".cuh") {
		return nil
	}
	for _, kind := range kinds {
		params := compiledParams{protocol.TextDocumentIdentifier{URI: doc.uri}, at, kind}
		commands = append(commands, protocol.Command{
			Title: "Show the " + strings.ToUpper(kind) + " of this line", Command: openCompiledCommand, Arguments: []protocol.LSPAny{rawJSON(params)},
		})
	}
	return commands
}

func (s *server) openCompiled(ctx context.Context, argument protocol.LSPAny) error {
	params, err := decode[compiledParams](argument)
	if err != nil {
		return err
	}
	location, err := s.compiledLocation(ctx, params)
	if err != nil {
		return err
	}
	if !s.client.showsDocuments {
		message := fmt.Sprintf("The %s is in %s, from line %d.", strings.ToUpper(params.Kind), pathOf(string(location.URI)), location.Range.Start.Line+1)
		s.notify(protocol.MethodWindowShowMessage, &protocol.ShowMessageParams{Type: protocol.MessageTypeInfo, Message: message})
		return nil
	}
	_, err = s.conn.Call(ctx, protocol.MethodWindowShowDocument, &protocol.ShowDocumentParams{URI: location.URI, TakeFocus: new(true), Selection: &location.Range}, nil)
	return err
}
