package server_test

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/ptx-lsp/ptx-lsp/internal/lsptest"
)

const navigable = moduleStart + `// é
// 😀
.func _Z4leafv()
{
	ret;
}
.entry k()
{
	/*😀*/ .reg .b32 %r<4>;
TOP:
	{
		/*é*/ add.s32 %r1, %r1, %r2;
	}
	call _Z4leafv;
	bra TOP;
}
`

func expectList[T any](t *testing.T, items []T, describe func(T) string, want ...string) {
	t.Helper()
	var got []string
	for _, item := range items {
		got = append(got, describe(item))
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func startOf(r protocol.Range) string { return fmt.Sprintf("%d:%d", r.Start.Line, r.Start.Character) }

func placeOf(location protocol.Location) string {
	return uri.Basename(location.URI) + ":" + startOf(location.Range)
}

func definitionsOf(c *lsptest.Client, d *lsptest.Document, at string) (locations []protocol.Location) {
	c.Call("textDocument/definition", d.At(at), &locations)
	return locations
}

func TestDefinitionIsALinkOnlyForClientsThatTakeOne(t *testing.T) {
	c := lsptest.Start(t, bareClient)
	d := c.Open(navigable)
	if found := definitionsOf(c, d, "%r‸2"); len(found) != 1 || found[0].Range != d.Range("%r") || string(found[0].URI) != d.URI {
		t.Errorf("got %+v", found)
	}
	expectList(t, definitionsOf(c, d, "r‸et"), placeOf)

	c = lsptest.Start(t, lsptest.Options{Capabilities: `{"textDocument": {"definition": {"linkSupport": true}}}`})
	d = c.Open(navigable)
	var links []protocol.LocationLink
	c.Call("textDocument/definition", d.At("%r‸2"), &links)
	expectList(t, links, func(link protocol.LocationLink) string {
		return d.Slice(*link.OriginSelectionRange) + " is " + d.Slice(link.TargetSelectionRange) + " in " + d.Slice(link.TargetRange)
	}, "%r2 is %r in .reg .b32 %r<4>;")
}

func TestLocLeadsToItsSource(t *testing.T) {
	dir := lsptest.WriteFiles(t, map[string]string{"src/near.cu": "one\r\n/*é*/ two();\r\n", "kit/far.h": "far *text*\n"})
	c := lsptest.Start(t, lsptest.Options{Settings: fmt.Sprintf(`{"sourceMap": {"/build": %q}}`, filepath.Join(dir, "kit"))})
	d := c.OpenAs(uri.File(filepath.Join(dir, "out", "a.ptx")).String(), "ptx",
		kernelWith(".loc 1 2 8\n.loc 2 1 1, function_name f, inlined_at 1 2 8\n.loc 3 5 5")+
			".file 1 \"../src/near.cu\"\n.file 2 \"/build/far.h\"\n.file 3 \"gone.cu\"\n")

	expectList(t, definitionsOf(c, d, ".loc 1 ‸2"), placeOf, "near.cu:1:6")
	expectList(t, definitionsOf(c, d, "/bu‸ild"), placeOf, "far.h:0:0")
	if contents, _ := hoverOver(c, d, ".loc 2 ‸1"); contents.Value != "`far.h:1:1`\n```cpp\nfar *text*\n```\n\n---\n\ninlined at `near.cu:2:8`\n```cpp\n/*é*/ two();\n```" {
		t.Errorf("got %q", contents.Value)
	}
	expectNoMessage(t, c)

	expectList(t, definitionsOf(c, d, ".loc 3 ‸5"), placeOf)
	expectMessage(t, c, "gone.cu was not found")
}

func referencesTo(c *lsptest.Client, d *lsptest.Document, at string, includeDeclaration bool) (locations []protocol.Location) {
	params := d.At(at)
	params["context"] = object{"includeDeclaration": includeDeclaration}
	c.Call("textDocument/references", params, &locations)
	return locations
}

func TestReferencesAndHighlights(t *testing.T) {
	c := lsptest.Start(t, lsptest.Options{})
	d := c.Open(navigable)
	start := func(location protocol.Location) string { return startOf(location.Range) }
	expectList(t, referencesTo(c, d, "%r‸1", true), start, "11:18", "14:16", "14:21")
	expectList(t, referencesTo(c, d, "%r‸1", false), start, "14:16", "14:21")

	var highlights []protocol.DocumentHighlight
	c.Call("textDocument/documentHighlight", d.At("%r‸1"), &highlights)
	expectList(t, highlights, func(h protocol.DocumentHighlight) string {
		return d.Slice(h.Range) + [...]string{1: " text", " read", " write"}[h.Kind]
	}, "%r text", "%r1 write", "%r1 read")
}

func renameParams(d *lsptest.Document, at, name string) object {
	params := d.At(at)
	params["newName"] = name
	return params
}

func TestRename(t *testing.T) {
	c := lsptest.Start(t, lsptest.Options{})
	d := c.Open(navigable)
	var prepared protocol.PrepareRenamePlaceholder
	if c.Call("textDocument/prepareRename", d.At("%r‸2"), &prepared); prepared.Placeholder != "%r2" || prepared.Range != d.Range("%r2") {
		t.Errorf("got %+v", prepared)
	}
	if refusal := c.Refusal("textDocument/prepareRename", d.At("a‸dd")); !strings.Contains(refusal.Message, "no register") {
		t.Errorf("on an opcode: %+v", refusal)
	}
	if refusal := c.Refusal("textDocument/rename", renameParams(d, "%r‸2", "TOP")); refusal.Message != "TOP is already declared on line 13" {
		t.Errorf("on a clash: %+v", refusal)
	}

	var edit protocol.WorkspaceEdit
	c.Call("textDocument/rename", renameParams(d, "%r‸1", "sum"), &edit)
	want := strings.NewReplacer("%r1", "sum", "%r<4>;", "%r<4>; .reg .b32 sum;").Replace(navigable)
	if got := d.Applied(edit.Changes[uri.URI(d.URI)]); got != want {
		t.Errorf("got\n%s", got)
	}
}

func TestOutlineIsATreeOnlyForClientsThatTakeOne(t *testing.T) {
	c := lsptest.Start(t, lsptest.Options{})
	d := c.Open(navigable)
	var tree []protocol.DocumentSymbol
	c.Call("textDocument/documentSymbol", d.Params(nil), &tree)
	describe := func(s protocol.DocumentSymbol) string {
		return fmt.Sprint(s.Name, " at ", d.Slice(s.SelectionRange), " to ", s.Range.End.Line)
	}
	expectList(t, tree, describe, "leaf() at _Z4leafv to 8", "k at k to 18")
	expectList(t, tree[1].Children, describe, "%r<4> at %r to 11", "TOP at TOP to 12")

	c = lsptest.Start(t, bareClient)
	var flat []protocol.SymbolInformation
	c.Call("textDocument/documentSymbol", c.Open(navigable).Params(nil), &flat)
	expectList(t, flat, func(s protocol.SymbolInformation) string {
		if s.ContainerName != nil {
			return *s.ContainerName + "/" + s.Name
		}
		return s.Name
	}, "leaf()", "k", "k/%r<4>", "k/TOP")
}

func TestFoldingKeepsFunctionsWithinTheClientsLimit(t *testing.T) {
	for capabilities, want := range map[string][]string{
		"{}": {"3-4comment", "5-7", "9-17", "13-14"},
		`{"textDocument": {"foldingRange": {"rangeLimit": 2}}}`: {"5-7", "9-17"},
	} {
		c := lsptest.Start(t, lsptest.Options{Capabilities: capabilities})
		var folds []protocol.FoldingRange
		c.Call("textDocument/foldingRange", c.Open(navigable).Params(nil), &folds)
		expectList(t, folds, func(f protocol.FoldingRange) string { return fmt.Sprintf("%d-%d%s", f.StartLine, f.EndLine, f.Kind) }, want...)
	}
}

func TestSelectionRanges(t *testing.T) {
	c := lsptest.Start(t, lsptest.Options{})
	d := c.Open(navigable)
	var selections []protocol.SelectionRange
	c.Call("textDocument/selectionRange", d.Params(object{"positions": []any{d.Range("%r2").Start, d.Range("// é").End}}), &selections)
	expectList(t, selections, func(s protocol.SelectionRange) (starts string) {
		for level := &s; level != nil; level = level.Parent {
			starts += startOf(level.Range) + " "
		}
		return starts
	}, "14:26 14:8 13:1 10:0 9:0 0:0 ", "0:0 ")
}

func TestSemanticTokens(t *testing.T) {
	for capabilities, label := range map[string]string{
		"{}": "enumMember",
		`{"textDocument": {"semanticTokens": {"tokenTypes": ["label"]}}}`: "label",
	} {
		c := lsptest.Start(t, lsptest.Options{Capabilities: capabilities})
		d, legend := c.Open(navigable), c.Server.Capabilities.SemanticTokensProvider.(*protocol.SemanticTokensOptions).Legend
		expect := func(method string, params object, want string) {
			var tokens protocol.SemanticTokens
			c.Call(method, d.Params(params), &tokens)
			var at protocol.Position
			expectList(t, slices.Collect(slices.Chunk(tokens.Data, 5)), func(token []uint32) string {
				if token[0] > 0 {
					at = protocol.Position{Line: at.Line + token[0]}
				}
				at.Character += token[1]
				text := d.Slice(protocol.Range{Start: at, End: protocol.Position{Line: at.Line, Character: at.Character + token[2]}})
				return text + "=" + legend.TokenTypes[token[3]]
			}, strings.Fields(want)...)
		}
		const add = "add=function .s32=type %r1=variable %r1=variable %r2=variable"
		expect("textDocument/semanticTokens/range", object{"range": d.Range("%r1, %r2")}, add)
		expect("textDocument/semanticTokens/full", nil,
			"_Z4leafv=function ret=keyword k=function .b32=type %r=variable TOP="+label+" "+add+" call=keyword _Z4leafv=function bra=keyword TOP="+label)
	}
}
