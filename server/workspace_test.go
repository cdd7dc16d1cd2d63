package server_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/ptx-lsp/ptx-lsp/internal/lsptest"
)

const (
	userModule    = moduleStart + ".extern .func _Z5scalef();\n.extern .func vprintf();\n.entry main() { call _Z5scalef; call vprintf; }\n"
	libraryModule = moduleStart + ".func inner() { ret; }\n/*😀*/ .visible .func _Z5scalef() { call inner; }\n"
)

// A project is a workspace in which user.ptx, which is open, calls lib/library.PTX.
type project struct {
	*lsptest.Client
	t    *testing.T
	root string
	user *lsptest.Document
}

func startProject(t *testing.T, capabilities string) project {
	p := project{t: t, root: lsptest.WriteFiles(t, map[string]string{
		"user.ptx":        userModule,
		"lib/library.PTX": libraryModule,
		"private.ptx":     moduleStart + ".func _Z5scalef() { ret; }\n",
		"notes.txt":       ".entry notPTX() {}",
	})}
	p.Client = lsptest.Start(t, lsptest.Options{Root: p.root, Capabilities: capabilities})
	p.user = p.OpenAs(string(p.uriOf("user.ptx")), "ptx", userModule)
	return p
}

func (p project) uriOf(name string) uri.URI { return uri.File(filepath.Join(p.root, name)) }

func (p project) write(name, text string) {
	if err := os.WriteFile(filepath.Join(p.root, name), []byte(text), 0o600); err != nil {
		p.t.Fatal(err)
	}
}

func (p project) report(name string, change protocol.FileChangeType) {
	p.Notify("workspace/didChangeWatchedFiles", object{"changes": []object{{"uri": p.uriOf(name), "type": change}}})
}

func (p project) expectSymbols(query string, want ...string) {
	p.t.Helper()
	var symbols []protocol.SymbolInformation
	p.Call("workspace/symbol", object{"query": query}, &symbols)
	expectList(p.t, symbols, func(s protocol.SymbolInformation) string { return s.Name + " " + placeOf(s.Location) }, want...)
}

func TestWorkspaceSymbolsFollowFilesAndDocuments(t *testing.T) {
	p := startProject(t, "")
	awaitProgress(p.Client, "end")
	p.expectSymbols("scale(fl", "scale(float) library.PTX:4:22", "scale(float) private.ptx:3:6")
	p.expectSymbols("_Z5", "_Z5scalef library.PTX:4:22", "_Z5scalef private.ptx:3:6")
	p.expectSymbols("notPTX")

	p.user.Replace("main", "unsaved")
	p.expectSymbols("main")
	p.expectSymbols("unsaved", "unsaved user.ptx:5:7")
	p.user.Close()
	p.expectSymbols("main", "main user.ptx:5:7")

	p.write("new.ptx", ".entry fresh() {}")
	p.report("new.ptx", protocol.FileChangeTypeCreated)
	p.expectSymbols("fresh", "fresh new.ptx:0:7")

	// No watcher of *.ptx reports this.
	if err := os.RemoveAll(filepath.Join(p.root, "lib")); err != nil {
		t.Fatal(err)
	}
	p.expectSymbols("inner")

	other := uri.File(lsptest.WriteFiles(t, map[string]string{"b.ptx": ".entry freshToo() {}"}))
	p.Notify("workspace/didChangeWorkspaceFolders", object{"event": object{
		"added": []object{{"uri": other, "name": "other"}}, "removed": []object{{"uri": uri.File(p.root), "name": "root"}},
	}})
	p.expectSymbols("fresh", "freshToo b.ptx:0:7")
}

func TestExternLeadsToItsBodyInAnotherFile(t *testing.T) {
	p := startProject(t, "{}")
	expectList(t, definitionsOf(p.Client, p.user, "call _Z‸5"), placeOf, "library.PTX:4:22")
	expectList(t, definitionsOf(p.Client, p.user, "call vp‸rintf"), placeOf, "user.ptx:4:14")
	expectList(t, referencesTo(p.Client, p.user, "call _Z‸5", true), placeOf, "user.ptx:3:14", "user.ptx:5:21", "library.PTX:4:22")

	p.OpenAs(string(p.uriOf("lib/library.PTX")), "ptx", "\n"+libraryModule)
	expectList(t, definitionsOf(p.Client, p.user, "call _Z‸5"), placeOf, "library.PTX:5:22")
}

func TestRenameKeepsModulesLinked(t *testing.T) {
	p := startProject(t, "")
	var edit protocol.WorkspaceEdit
	p.Call("textDocument/rename", renameParams(p.user, "call _Z‸5", "grow"), &edit)
	library := p.OpenAs(string(p.uriOf("lib/library.PTX")), "ptx", libraryModule)
	for _, d := range []*lsptest.Document{p.user, library} {
		if got := d.Applied(edit.Changes[uri.URI(d.URI)]); got != strings.ReplaceAll(d.Text, "_Z5scalef", "grow") || len(edit.Changes) != 2 {
			t.Errorf("one of %d files became\n%s", len(edit.Changes), got)
		}
	}

	expectRefused := func(d *lsptest.Document, at, name, want string) {
		t.Helper()
		if refusal := p.Refusal("textDocument/rename", renameParams(d, at, name)); !strings.Contains(refusal.Message, want) {
			t.Errorf("%s as %s: %s", at, name, refusal.Message)
		}
	}
	expectRefused(p.user, "call _Z‸5", "inner", "in library.PTX, inner is already declared on line 4")
	expectRefused(p.user, "call vp‸rintf", "print", "vprintf is defined outside the workspace")
	p.write("copy.ptx", libraryModule)
	p.report("copy.ptx", protocol.FileChangeTypeCreated)
	expectRefused(p.user, "call _Z‸5", "grow", "is defined in both")
	expectRefused(library, "_Z‸5", "grow", "copy.ptx, so it is not clear")
}

func TestCallHierarchyCrossesFiles(t *testing.T) {
	p := startProject(t, "")
	var items []protocol.CallHierarchyItem
	p.Call("textDocument/prepareCallHierarchy", p.user.At("ma‸in"), &items)
	describe := func(item protocol.CallHierarchyItem, sites []protocol.Range) string {
		return item.Name + " in " + uri.Basename(item.URI) + " from " + startOf(sites[0])
	}
	callees := func(item protocol.CallHierarchyItem, want ...string) (calls []protocol.CallHierarchyOutgoingCall) {
		p.Call("callHierarchy/outgoingCalls", &protocol.CallHierarchyOutgoingCallsParams{Item: item}, &calls)
		expectList(t, calls, func(call protocol.CallHierarchyOutgoingCall) string { return describe(call.To, call.FromRanges) }, want...)
		return calls
	}
	p.user.Edit(0, 0, "\n") // The item outlives an edit.
	scale := callees(items[0], "scale(float) in library.PTX from 6:21", "vprintf in user.ptx from 6:37")[0].To
	callees(scale, "inner in library.PTX from 4:41")

	var callers []protocol.CallHierarchyIncomingCall
	p.Call("callHierarchy/incomingCalls", &protocol.CallHierarchyIncomingCallsParams{Item: scale}, &callers)
	expectList(t, callers, func(call protocol.CallHierarchyIncomingCall) string { return describe(call.From, call.FromRanges) }, "main in user.ptx from 6:21")
}
