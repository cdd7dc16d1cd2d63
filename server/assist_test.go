package server_test

import (
	"reflect"
	"slices"
	"strings"
	"testing"

	"go.lsp.dev/protocol"

	"github.com/ptx-lsp/ptx-lsp/internal/lsptest"
)

// bareClient declares no capability at all.
var bareClient = lsptest.Options{Capabilities: "{}"}

func hoverOver(c *lsptest.Client, d *lsptest.Document, at string) (contents protocol.MarkupContent, underlined string) {
	var hover struct {
		Contents protocol.MarkupContent `json:"contents"`
		Range    protocol.Range         `json:"range"`
	}
	c.Call("textDocument/hover", d.At(at), &hover)
	return hover.Contents, d.Slice(hover.Range)
}

func TestHoverIsInTheClientsFormat(t *testing.T) {
	text := kernelWith("\t/*😀*/ add.sat.s32 %r1, %r2,")
	c := lsptest.Start(t, lsptest.Options{})
	contents, underlined := hoverOver(c, c.Open(text), "a‸dd.sat")
	if contents.Kind != "markdown" || !strings.HasPrefix(contents.Value, "```ptx\nadd.sat.s32 d, a, b\n```") || underlined != "add" {
		t.Errorf("over %q: %+v", underlined, contents)
	}

	c = lsptest.Start(t, bareClient)
	d := c.Open(text)
	contents, underlined = hoverOver(c, d, "%r‸2")
	if contents.Kind != "plaintext" || !strings.HasPrefix(contents.Value, ".reg .b32 %r<") || strings.Contains(contents.Value, "`") || underlined != "%r2" {
		t.Errorf("over %q: %+v", underlined, contents)
	}
	if contents, _ = hoverOver(c, d, "/*‸😀"); contents.Value != "" {
		t.Errorf("over a comment: %+v", contents)
	}
}

// accepted returns an item of the completion at a place, and the text after accepting it.
func accepted(t *testing.T, c *lsptest.Client, d *lsptest.Document, at, label string) (protocol.CompletionItem, string) {
	t.Helper()
	var list protocol.CompletionList
	c.Call("textDocument/completion", d.At(at), &list)
	i := slices.IndexFunc(list.Items, func(item protocol.CompletionItem) bool { return item.Label == label })
	if i < 0 {
		t.Fatalf("%s is not among %d items at %s", label, len(list.Items), at)
	}
	return list.Items[i], d.Applied([]protocol.TextEdit{*list.Items[i].TextEdit.(*protocol.TextEdit)})
}

func TestSelectionsInDeepBlocksStayShallow(t *testing.T) {
	c := lsptest.Start(t, lsptest.Options{})
	d := c.Open(kernelWith(strings.Repeat("{", 900) + "exit;" + strings.Repeat("}", 900)))
	var selections []*protocol.SelectionRange
	c.Call("textDocument/selectionRange", d.Params(object{"positions": []any{d.Range("exit").Start}}), &selections)
	outermost, depth := selections[0], 1
	for ; outermost.Parent != nil; depth++ {
		outermost = outermost.Parent
	}
	if depth > 100 || d.Slice(selections[0].Range) != "exit" || d.Slice(outermost.Range) != d.Text {
		t.Errorf("%d selections lead from %v to %v", depth, selections[0].Range, outermost.Range)
	}
}

func TestResolvingACompletionDocumentsIt(t *testing.T) {
	c := lsptest.Start(t, lsptest.Options{})
	for _, test := range []struct{ typed, label, want string }{
		{"fm‸", "fma", "```ptx\nfma"},
		{"mbar‸", "mbarrier", "`mbarrier.init`: "},
		{"ld.g‸", ".global", "[PTX manual]("},
		{".sh‸", ".shared", "```ptx\n.shared"},
		{"mov.u32 %r1, %la‸", "%laneid", ".sreg .u32 %laneid"},
		{"\n// The sum so far.\n.reg .b32 sum;\nmov.u32 su‸", "sum", "// The sum so far.\n.reg .b32 sum"},
	} {
		d := c.Open(kernelWith("/**/" + strings.Replace(test.typed, "‸", "", 1)))
		item, _ := accepted(t, c, d, "/**/"+test.typed, test.label)
		var resolved protocol.CompletionItem
		c.Call("completionItem/resolve", item, &resolved)
		doc, _ := resolved.Documentation.(*protocol.MarkupContent)
		if resolved.Documentation = nil; doc == nil || !strings.Contains(doc.Value, test.want) || !reflect.DeepEqual(resolved, item) {
			t.Errorf("%s resolves to %+v with %+v", test.label, resolved, doc)
		}
	}

	c = lsptest.Start(t, bareClient)
	item, _ := accepted(t, c, c.Open(kernelWith("fm")), "fm‸", "fma")
	c.Call("completionItem/resolve", item, &item)
	if doc, _ := item.Documentation.(protocol.String); doc == "" || strings.Contains(string(doc), "`") {
		t.Errorf("a client without Markdown gets %+v", item.Documentation)
	}
}

func TestCompletionEditsWholeWords(t *testing.T) {
	c := lsptest.Start(t, lsptest.Options{})
	for _, test := range []struct{ typed, label, want string }{
		{"mov.u32 %‸", "%r1", "mov.u32 %r1"},
		{"mov.u32 %r1, %ti‸", "%tid.x", "mov.u32 %r1, %tid.x"},
		{"$L_1: bra $‸", "$L_1", "$L_1: bra $L_1"},
		{"ld.shared::‸", ".shared::cta", "ld.shared::cta"},
		{".re‸", ".reg", ".reg"},
	} {
		d := c.Open(kernelWith("/*é😀*/ " + strings.Replace(test.typed, "‸", "", 1)))
		if _, text := accepted(t, c, d, "*/ "+test.typed, test.label); text != kernelWith("/*é😀*/ "+test.want) {
			t.Errorf("%s became\n%s", test.typed, text)
		}
	}
}

func TestSnippetsNeedTheCapability(t *testing.T) {
	for options, want := range map[lsptest.Options]string{{}: ".entry ${1:name}(", bareClient: ".entry name("} {
		c := lsptest.Start(t, options)
		item, text := accepted(t, c, c.Open(moduleStart+"kern"), "kern‸", "kernel")
		if isSnippet := item.InsertTextFormat == protocol.InsertTextFormatSnippet; !strings.Contains(text, want) || isSnippet != strings.Contains(text, "$") {
			t.Errorf("in format %d:\n%s", item.InsertTextFormat, text)
		}
	}
}

func TestSignatureHelpMarksTheOperand(t *testing.T) {
	for options, want := range map[lsptest.Options]protocol.ParameterInformationLabel{
		{}:         protocol.ParameterInformationLabelTuple{11, 12},
		bareClient: protocol.String("a"),
	} {
		c := lsptest.Start(t, options)
		var help protocol.SignatureHelp
		c.Call("textDocument/signatureHelp", c.Open(kernelWith("add.s32 %r1, ")).At("%r1, ‸"), &help)
		active, _ := help.ActiveParameter.Get()
		if signature := help.Signatures[*help.ActiveSignature]; signature.Label != "add.s32 d, a, b" || signature.Parameters[active].Label != want {
			t.Errorf("operand %d of %+v", active, signature)
		}
	}
}

func TestEachKindOfHintHasItsSwitch(t *testing.T) {
	c := lsptest.Start(t, lsptest.Options{})
	d := c.Open(kernelWith(".loc 1 7 2\nmov.b32 %r1, 0f40000000;\ncall _Z1fi;") + `.file 1 "/src/a.cu"`)
	for switchedOff, want := range map[string]string{
		"asmOperands":     "a.cu:7:2|= 2.0|f(int)|",
		"sourcePositions": "= 2.0|f(int)|",
		"floatValues":     "a.cu:7:2|f(int)|",
		"demangledNames":  "a.cu:7:2|= 2.0|",
	} {
		c.Notify("workspace/didChangeConfiguration", object{"settings": object{"inlayHints": object{switchedOff: false}}})
		var hints []protocol.InlayHint
		c.Call("textDocument/inlayHint", d.Params(object{"range": d.Range(d.Text)}), &hints)
		got := ""
		for _, hint := range hints {
			got += string(hint.Label.(protocol.String)) + "|"
		}
		if got != want {
			t.Errorf("without %s: %s", switchedOff, got)
		}
	}
}
