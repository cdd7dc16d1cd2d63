package server_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/ptx-lsp/ptx-lsp/internal/lsptest"
)

const cudaText = "__device__ unsigned add(unsigned x, unsigned *p) {\r\n" +
	"  unsigned r; /* 😀 */ asm(\"add.u32 %0, %1, %2;\" : \"=r\"(r) : \"r\"(x), \"r\"(p[0] * *p));\r\n" +
	"  return r;\r\n}\r\n"

func TestAsmDiagnosticsFollowEdits(t *testing.T) {
	c := lsptest.Start(t, lsptest.Options{})
	d := c.OpenAs("untitled:a", "cuda-cpp", cudaText)
	expectDiagnostics(t, d)

	d.Replace(`"r"(x)`, `"l"(x)`)
	diagnostics := expectDiagnostics(t, d, "asm-wrong-constraint %1")
	actions, _ := quickFixes(c, d, "%1", object{"diagnostics": diagnostics})
	applyQuickFix(d, actions[0])
	if expectDiagnostics(t, d); d.Text != cudaText {
		t.Errorf("the fix gives %s", d.Text)
	}

	d.Replace("%2;", "%1;")
	expectDiagnostics(t, d, `asm-unused-operand "r"(p[0] * *p)`)
	d.Replace("*p));", "*p)); // ptx-lsp: ignore asm-unused-operand")
	expectDiagnostics(t, d)
}

func TestAsmTargetComesFromTheProject(t *testing.T) {
	root := t.TempDir()
	if err := os.WriteFile(filepath.Join(root, "ptx-lsp.toml"), []byte("[inline-asm]\ntarget = \"sm_80\"\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	c := lsptest.Start(t, lsptest.Options{Root: root})
	const text = `__device__ void f() { asm volatile("fence.proxy.async;"); }`
	expectDiagnostics(t, c.OpenAs("untitled:a", "cpp", text))
	c.OpenAs(string(uri.File(filepath.Join(root, "a.h"))), "cpp", text).AwaitDiagnostic("needs-target")
}

func TestAsmAssists(t *testing.T) {
	c := lsptest.Start(t, lsptest.Options{})
	d := c.OpenAs("untitled:a", "cuda", cudaText)

	var hover protocol.Hover
	c.Call("textDocument/hover", d.At("%‸2"), &hover)
	if text := hover.Contents.(*protocol.MarkupContent).Value; !strings.HasPrefix(text, "```cpp\n\"r\"(p[0] * *p)\n```") || d.Slice(*hover.Range) != "%2" {
		t.Errorf("hover on %s: %s", d.Slice(*hover.Range), text)
	}

	var locations []protocol.Location
	if c.Call("textDocument/definition", d.At("%‸2"), &locations); len(locations) != 1 || d.Slice(locations[0].Range) != "p[0] * *p" {
		t.Errorf("definition: %+v", locations)
	}

	var highlights []protocol.DocumentHighlight
	c.Call("textDocument/documentHighlight", d.At("%‸0"), &highlights)
	if len(highlights) != 2 || highlights[0].Kind != protocol.DocumentHighlightKindWrite || d.Slice(highlights[1].Range) != `"=r"(r)` {
		t.Errorf("highlights: %+v", highlights)
	}

	var help protocol.SignatureHelp
	if c.Call("textDocument/signatureHelp", d.At("%1, ‸"), &help); len(help.Signatures) == 0 || !strings.HasPrefix(help.Signatures[0].Label, "add.u32") {
		t.Errorf("signature help: %+v", help)
	}

	d.Replace("add.u32 %0, %1, %2;", "mov.u32 %0, %%lan")
	var list protocol.CompletionList
	c.Call("textDocument/completion", d.At("%%lan‸"), &list)
	i := slices.IndexFunc(list.Items, func(item protocol.CompletionItem) bool { return item.Label == "%%laneid" })
	if i < 0 || !strings.Contains(d.Applied([]protocol.TextEdit{*list.Items[i].TextEdit.(*protocol.TextEdit)}), `"mov.u32 %0, %%laneid"`) {
		t.Errorf("completion: %+v", list)
	}
}

func TestAsmInlayHintsHaveASwitch(t *testing.T) {
	for settings, want := range map[string][]protocol.String{
		`{}`:                                     {"r", "x", "p[0] * *p"},
		`{"inlayHints": {"asmOperands": false}}`: nil,
	} {
		c := lsptest.Start(t, lsptest.Options{Settings: settings})
		d := c.OpenAs("untitled:a", "cuda", cudaText)
		var hints []protocol.InlayHint
		c.Call("textDocument/inlayHint", d.Params(object{"range": d.Range(cudaText)}), &hints)
		var got []protocol.String
		for _, hint := range hints {
			got = append(got, hint.Label.(protocol.String))
		}
		if !slices.Equal(got, want) || len(hints) > 0 && hints[0].Position != d.Range("%0").End {
			t.Errorf("with %s: %+v", settings, hints)
		}
	}
}

func TestNothingOutsideAsm(t *testing.T) {
	c := lsptest.Start(t, lsptest.Options{})
	d := c.OpenAs("untitled:a", "cuda-cpp", cudaText)
	params := d.At("unsigned a‸dd")
	params["range"], params["newName"], params["options"] = d.Range("return r;"), "b", object{"tabSize": 4, "insertSpaces": true}
	for _, method := range []string{
		"hover", "completion", "signatureHelp", "definition", "documentHighlight", "inlayHint",
		"references", "rename", "documentSymbol", "foldingRange", "semanticTokens/full", "formatting",
	} {
		if result := c.Response(c.Send("textDocument/"+method, params)); result.Error != nil || string(result.Result) != "null" {
			t.Errorf("%s: %s %+v", method, result.Result, result.Error)
		}
	}
}
