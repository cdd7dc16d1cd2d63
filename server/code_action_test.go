package server_test

import (
	"path/filepath"
	"slices"
	"testing"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/ptx-lsp/ptx-lsp/internal/lsptest"
)

func quickFixes(c *lsptest.Client, d *lsptest.Document, at string, context object) (actions []protocol.CodeAction, titles []string) {
	c.Call("textDocument/codeAction", d.Params(object{"range": d.Range(at), "context": context}), &actions)
	for _, action := range actions {
		titles = append(titles, action.Title)
	}
	return actions, titles
}

func applyQuickFix(d *lsptest.Document, action protocol.CodeAction) {
	for _, edits := range action.Edit.Changes {
		d.Edit(0, len(d.Text), d.Applied(edits))
	}
}

func TestQuickFixMendsTheError(t *testing.T) {
	c := lsptest.Start(t, lsptest.Options{})
	if commands := c.Server.Capabilities.ExecuteCommandProvider.Commands; commands != nil {
		t.Errorf("a client that takes edits is offered %q", commands)
	}
	d := c.Open(kernelWith("\t/*😀*/ mov.u32 %r1, 77\n\tmov.u32 %r4, 1;"))
	diagnostics := expectDiagnostics(t, d, "missing-semicolon 77", "register-out-of-range %r4")

	if _, titles := quickFixes(c, d, "ret", nil); titles != nil {
		t.Errorf("away from the errors: %q", titles)
	}
	if _, titles := quickFixes(c, d, "77", object{"only": []string{"refactor"}}); titles != nil {
		t.Errorf("as a refactoring: %q", titles)
	}
	actions, titles := quickFixes(c, d, "/*", object{"diagnostics": diagnostics[:1]})
	if len(actions) != 1 || !*actions[0].IsPreferred || actions[0].Diagnostics[0].Range != diagnostics[0].Range {
		t.Fatalf("for the line's diagnostic: %q", titles)
	}
	applyQuickFix(d, actions[0])
	expectDiagnostics(t, d, "register-out-of-range %r4")
}

func TestQuickFixSilencesAWarning(t *testing.T) {
	dir := lsptest.WriteFiles(t, map[string]string{"ptx-lsp.toml": "levels.register-out-of-range = 'warning'"})
	c := lsptest.Start(t, lsptest.Options{})
	d := c.OpenAs(uri.File(filepath.Join(dir, "a.ptx")).String(), "ptx", kernelWith("\tmov.u32 %r4, 1; // why not"))

	actions, titles := quickFixes(c, d, "%r4", nil)
	if !slices.Equal(titles, []string{"Grow the range to %r<5>", "Ignore register-out-of-range on this line"}) {
		t.Fatalf("got %q", titles)
	}
	applyQuickFix(d, actions[1])
	expectDiagnostics(t, d)
}
