package server

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"unsafe"

	"github.com/go-json-experiment/json/jsontext"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/ptx-lsp/ptx-lsp/internal/files"
	"github.com/ptx-lsp/ptx-lsp/internal/lint"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// documentParams are the params of all four notifications about a document.
// Those of protocol would respell the URI, copy a large text once more, and take
// an edit with a negative position for a new text of the whole document.
type documentParams struct {
	TextDocument struct {
		URI        string       `json:"uri"`
		LanguageID string       `json:"languageId"`
		Version    int32        `json:"version"`
		Text       documentText `json:"text"`
	} `json:"textDocument"`
	// ContentChanges is decoded apart, so that a bad one can be blamed on its document.
	ContentChanges protocol.LSPAny `json:"contentChanges"`
}

// documentText is a string that is not copied again after it is unquoted.
type documentText string

func (t *documentText) UnmarshalJSON(quoted []byte) error {
	if quoted[0] != '"' {
		return protocol.Unmarshal(quoted, (*string)(t))
	}
	// The decoder has checked the syntax. What is left to object to becomes U+FFFD, as in any other string.
	text, _ := jsontext.AppendUnquote(make([]byte, 0, len(quoted)), quoted)
	*t = documentText(unsafe.String(unsafe.SliceData(text), len(text)))
	return nil
}

type contentChange struct {
	Range *struct {
		Start *protocol.Position `json:"start"`
		End   *protocol.Position `json:"end"`
	} `json:"range"`
	Text *string `json:"text"`
}

// largeDocument is the size from which closing is worth a garbage collection.
const largeDocument = 1 << 20

func (s *server) didOpen(params *documentParams) error {
	item := params.TextDocument
	if item.URI == "" {
		return errors.New("the document has no URI")
	}
	if earlier := s.documents.get(item.URI); earlier != nil {
		s.forget(earlier)
		s.forgetCompilation(earlier)
	}
	if len(item.Text) > files.MaxSize {
		s.refuseAsTooLarge(item.URI)
		return nil
	}
	s.workspace.Yield()
	d := &document{uri: uri.URI(item.URI), path: pathOf(item.URI), changed: make(chan struct{}, 1), assemblies: make(chan *assembly)}
	d.recompiled = make(chan struct{}, 1)
	d.ctx, d.close = context.WithCancel(s.ctx)
	source := lint.NewSource(syntax.Parse(string(item.Text)), languageOf(item.LanguageID, item.URI), s.configFor(d.path))
	d.update(&revision{source: source, version: item.Version})
	s.documents.add(d)
	s.inBackground("diagnostics", func() { s.publishUntilClosed(d) })
	s.compileIfSource(d)
	return nil
}

func languageOf(languageID, location string) lint.Language {
	switch languageID {
	case "ptx":
		return lint.PTX
	case "cuda-cpp", "cuda", "cpp", "c":
		return lint.CPP
	case "opencl":
		return lint.OpenCL
	case "python":
		return lint.Python
	case "rust":
		return lint.Rust
	default:
		return lint.LanguageOf(location)
	}
}

// didChange applies all changes or none. Either way the version moves on, so
// that the client gets the diagnostics that it waits for.
func (s *server) didChange(params *documentParams) error {
	d := s.documents.get(params.TextDocument.URI)
	if d == nil {
		return fmt.Errorf("%.200s is not open", params.TextDocument.URI)
	}
	s.workspace.Yield()
	next := *d.latest.Load()
	next.version = params.TextDocument.Version
	switch err := s.containPanic("parsing", func() error { return s.applyChanges(d, &next, params.ContentChanges) }); {
	case errors.Is(err, files.ErrTooLarge):
		s.closeDocument(d)
		s.refuseAsTooLarge(string(d.uri))
		return nil
	case err != nil:
		s.reportOutOfStep(d, "an edit was ignored because "+err.Error())
	}
	d.update(&next)
	runtime.Gosched() // The publisher takes over this thread, where another would first have to wake.
	return nil
}

func (s *server) applyChanges(d *document, r *revision, raw []byte) error {
	file, editedAt := r.source.File(), r.editedAt
	var changes []contentChange
	if protocol.Unmarshal(raw, &changes) != nil {
		return errors.New("it has a negative position or is otherwise malformed")
	}
	for _, change := range changes {
		span, err := s.changedSpan(d, file, change)
		if err != nil {
			return err
		}
		if file.Len()-(span.End-span.Start)+len(*change.Text) > files.MaxSize {
			return files.ErrTooLarge
		}
		file, editedAt = file.Edit(span.Start, span.End, *change.Text), span.Start
	}
	r.source, r.editedAt = r.source.Edited(file), editedAt
	return nil
}

func (s *server) changedSpan(d *document, file *syntax.File, change contentChange) (syntax.Span, error) {
	if change.Text == nil {
		return syntax.Span{}, errors.New("it has no text")
	}
	if change.Range == nil {
		return syntax.Span{End: file.Len()}, nil
	}
	start, end := change.Range.Start, change.Range.End
	switch {
	case start == nil || end == nil:
		return syntax.Span{}, errors.New("its range lacks a start or an end")
	case start.Line > end.Line || start.Line == end.Line && start.Character > end.Character:
		return syntax.Span{}, errors.New("its range is reversed")
	case int(end.Line) > file.NumLines():
		s.reportOutOfStep(d, "an edit reached past the end of the text")
	}
	return s.mapperOf(file).span(protocol.Range{Start: *start, End: *end}), nil
}

// reportOutOfStep speaks once for each document, however many edits are bad.
func (s *server) reportOutOfStep(d *document, cause string) {
	if !d.outOfStep {
		d.outOfStep = true
		s.warnUser("%s: %s. If findings look misplaced, close the file and open it again.", nameOf(string(d.uri)), cause)
	}
}

func (s *server) refuseAsTooLarge(location string) {
	s.warnUser("%s is %v, and is not checked.", nameOf(location), files.ErrTooLarge)
}

func nameOf(location string) string { return uri.Basename(normalize(location)) }

func (s *server) didSave(params *documentParams) error {
	if d := s.documents.get(params.TextDocument.URI); d != nil {
		s.reloadConfig(d) // Not every client watches files.
		s.workspace.Changed(d.path)
		s.assemble(d)
		s.compileAfterSave(d)
		if d.latest.Load().source.Language() == lint.PTX {
			s.inBackground("view", func() { s.refreshView(d.ctx, d) })
		}
	}
	return nil
}

func (s *server) didClose(params *documentParams) error {
	if d := s.documents.get(params.TextDocument.URI); d != nil {
		s.closeDocument(d)
	}
	return nil
}

func (s *server) closeDocument(d *document) {
	s.forget(d)
	s.notify(protocol.MethodTextDocumentPublishDiagnostics, &protocol.PublishDiagnosticsParams{URI: d.uri})
	s.forgetCompilation(d)
}

// forget ends all work on a document. Nothing is published for it afterwards.
func (s *server) forget(d *document) {
	s.documents.remove(d)
	s.offered.Store(nil)
	d.publishing.Lock()
	defer d.publishing.Unlock()
	d.close()
}

// releaseMemory gives the memory of a closed document back to the system. An
// idle server would otherwise keep it for minutes.
func (s *server) releaseMemory(documentSize int) {
	if documentSize >= largeDocument {
		s.inBackground("releasing memory", debug.FreeOSMemory)
	}
}
