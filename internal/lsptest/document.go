package lsptest

import (
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"

	"go.lsp.dev/protocol"
)

// A Document is the client's side of an open document. It counts in UTF-16.
type Document struct {
	URI     string
	Text    string
	Version int32

	client *Client
}

// Open opens a PTX document that has no file.
func (c *Client) Open(text string) *Document {
	c.t.Helper()
	c.untitled++
	return c.OpenAs("untitled:Untitled-"+strconv.Itoa(c.untitled), "ptx", text)
}

// OpenAs opens a document with the given URI and language id.
func (c *Client) OpenAs(uri, language, text string) *Document {
	c.t.Helper()
	c.Notify("textDocument/didOpen", Object{"textDocument": Object{"uri": uri, "languageId": language, "version": 1, "text": text}})
	return &Document{URI: uri, Text: text, Version: 1, client: c}
}

// Edit replaces the bytes from start to end.
func (d *Document) Edit(start, end int, text string) {
	d.client.t.Helper()
	d.Change(Object{"range": protocol.Range{Start: d.Position(start), End: d.Position(end)}, "text": text})
	d.Text = d.Text[:start] + text + d.Text[end:]
}

// Replace replaces the first occurrence of old.
func (d *Document) Replace(old, text string) {
	d.client.t.Helper()
	start := d.find(old)
	d.Edit(start, start+len(old), text)
}

// Change sends content changes as they are, and leaves Text to the caller.
func (d *Document) Change(changes ...Object) {
	d.client.t.Helper()
	d.Version++
	d.client.Notify("textDocument/didChange", Object{"textDocument": Object{"uri": d.URI, "version": d.Version}, "contentChanges": changes})
}

// Save tells the server that the document was saved. It writes no file.
func (d *Document) Save() { d.client.Notify("textDocument/didSave", d.Params(nil)) }

// Close closes the document.
func (d *Document) Close() { d.client.Notify("textDocument/didClose", d.Params(nil)) }

// Diagnostics waits for the next diagnostics of the present version. The first
// for each version has all the errors; later ones add what takes longer.
func (d *Document) Diagnostics() []protocol.Diagnostic {
	d.client.t.Helper()
	message := d.client.Await("diagnostics", func(m Message) bool {
		var params struct {
			URI     string `json:"uri"`
			Version int32  `json:"version"`
		}
		return m.Method == "textDocument/publishDiagnostics" && protocol.Unmarshal(m.Params, &params) == nil &&
			params.URI == d.URI && params.Version == d.Version
	})
	var params protocol.PublishDiagnosticsParams
	d.client.Decode(message.Params, &params)
	return params.Diagnostics
}

// AwaitDiagnostic waits until the present version has a diagnostic with the code.
func (d *Document) AwaitDiagnostic(code string) protocol.Diagnostic {
	d.client.t.Helper()
	for {
		for _, diagnostic := range d.Diagnostics() {
			if diagnostic.Code == protocol.String(code) {
				return diagnostic
			}
		}
	}
}

// Params returns params that name the document, with more members.
func (d *Document) Params(more Object) Object {
	params := Object{"textDocument": Object{"uri": d.URI}}
	maps.Copy(params, more)
	return params
}

// At returns params for a position, which is given as a piece of the text with
// "‸" at the cursor, such as "add.s32 %r‸1". The first occurrence counts.
func (d *Document) At(marked string) Object {
	d.client.t.Helper()
	before, after, _ := strings.Cut(marked, "‸")
	return d.Params(Object{"position": d.Position(d.find(before+after) + len(before))})
}

// Range returns the range of the first occurrence of text.
func (d *Document) Range(text string) protocol.Range {
	d.client.t.Helper()
	start := d.find(text)
	return protocol.Range{Start: d.Position(start), End: d.Position(start + len(text))}
}

// Slice returns the text of a range.
func (d *Document) Slice(r protocol.Range) string {
	return d.Text[d.offset(r.Start):d.offset(r.End)]
}

// Applied returns the text as the edits would leave it.
func (d *Document) Applied(edits []protocol.TextEdit) string {
	edits = slices.Clone(edits)
	slices.SortStableFunc(edits, func(a, b protocol.TextEdit) int { return d.offset(a.Range.Start) - d.offset(b.Range.Start) })
	text := d.Text
	for _, edit := range slices.Backward(edits) {
		text = text[:d.offset(edit.Range.Start)] + edit.NewText + text[d.offset(edit.Range.End):]
	}
	return text
}

// Position converts a byte offset.
func (d *Document) Position(offset int) protocol.Position {
	before := d.Text[:offset]
	line := before[strings.LastIndexByte(before, '\n')+1:]
	return protocol.Position{Line: uint32(strings.Count(before, "\n")), Character: uint32(len(utf16.Encode([]rune(line))))}
}

func (d *Document) offset(position protocol.Position) int {
	lines := strings.SplitAfter(d.Text, "\n")
	units := utf16.Encode([]rune(lines[position.Line]))
	return len(strings.Join(lines[:position.Line], "")) + len(string(utf16.Decode(units[:position.Character:len(units)])))
}

func (d *Document) find(text string) int {
	d.client.t.Helper()
	offset := strings.Index(d.Text, text)
	if offset < 0 {
		d.client.t.Fatalf("the document has no %q", text)
	}
	return offset
}
