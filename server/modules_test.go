package server_test

import (
	"strings"
	"testing"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/ptx-lsp/ptx-lsp/internal/lsptest"
	"github.com/ptx-lsp/ptx-lsp/internal/testenv"
)

func openDump(t *testing.T, c *lsptest.Client) *lsptest.Document {
	return c.Open(testenv.Read(t, "../testdata/cuobjdump.ptx"))
}

func TestEachModuleOfADumpIsCheckedForItsOwnTarget(t *testing.T) {
	c := lsptest.Start(t, lsptest.Options{})
	d := openDump(t, c)
	expectDiagnostics(t, d)
	for _, at := range []int{strings.LastIndex(d.Text, "ret;"), strings.Index(d.Text, "ret;")} {
		d.Edit(at, at, "barrier.cluster.arrive; ")
	}
	if found := d.Diagnostics(); len(found) != 1 || found[0].Range.Start.Line != d.Range("barrier.cluster").Start.Line {
		t.Errorf("got %+v, want one error, in the module for sm_80", found)
	}
}

func TestEachModuleOfADumpIsNavigated(t *testing.T) {
	c := lsptest.Start(t, lsptest.Options{})
	d := openDump(t, c)
	lineOf := func(at protocol.Location) string { return strings.Split(d.Text, "\n")[at.Range.Start.Line] }
	expectList(t, definitionsOf(c, d, "\n‸twice, "), lineOf, ".visible .func (.param .b32 func_retval0) twice(")
	if uses := referencesTo(c, d, "[‸k_param_0]", true); len(uses) != 2 {
		t.Errorf("a parameter has the references %+v", uses)
	}
	var symbols []protocol.DocumentSymbol
	c.Call("textDocument/documentSymbol", d.Params(nil), &symbols)
	expectList(t, symbols, func(s protocol.DocumentSymbol) string { return s.Name + ": " + s.Children[len(s.Children)-1].Name },
		"module for sm_80: k", "module for sm_90: k", "module for sm_90: twice")
	if lenses := lensesOf(c, d); len(lenses) != 4 || lenses[1].Command.Title != lenses[0].Command.Title {
		t.Errorf("got %+v", lenses)
	}
	var edit protocol.WorkspaceEdit
	c.Call("textDocument/rename", renameParams(d, "\n‸twice, ", "double"), &edit)
	if got := d.Applied(edit.Changes[uri.URI(d.URI)]); strings.Count(got, "double") != 5 {
		t.Errorf("the rename gives\n%s", got)
	}
	var edits []protocol.TextEdit
	c.Call("textDocument/formatting", d.Params(nil), &edits)
	if got := d.Applied(edits); !strings.Contains(got, "code version = [9,2]\n") || strings.Count(got, "\tret;") != 3 {
		t.Errorf("formatting gives\n%s", got)
	}
}

func TestCommandsTakeEachModuleOfADump(t *testing.T) {
	dump := testenv.Read(t, "../testdata/cuobjdump.ptx")
	for command, want := range map[string]struct {
		part  string
		times int
	}{"check -": {"error", 0}, "parse -": {"target: sm_90", 2}, "stats -": {"kernel k\n", 2}, "cfg - wic": {`digraph "twice"`, 1}} {
		if got := lsptest.Run(t, dump, strings.Fields(command)...); got.ExitCode != 0 || strings.Count(got.Stdout, want.part) != want.times {
			t.Errorf("%s: %+v", command, got)
		}
	}
}

func TestPtxasTakesEachModuleOfADump(t *testing.T) {
	c := startWithPtxas(t, testenv.Program(t, "ptxas"), 60)
	d := openDump(t, c)
	at := strings.LastIndex(d.Text, "{\n.reg .b32 %r<3>;\n.reg .b64")
	d.Edit(at, at, ".maxnreg 8\n")
	d.Save()
	if got := d.AwaitDiagnostic("ptxas"); got.Range != d.Range(".target sm_90") {
		t.Errorf("got %+v", got)
	}
	expectList(t, lensesOf(c, d), func(lens protocol.CodeLens) string { return strings.Split(lens.Command.Title, ":")[0] },
		"Show graph · ptxas for sm_80, before linking", "Show graph · ptxas for sm_90, before linking")
}
