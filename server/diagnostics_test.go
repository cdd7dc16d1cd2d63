package server_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/ptx-lsp/ptx-lsp/internal/lsptest"
)

const moduleStart = ".version 8.6\n.target sm_90a\n.address_size 64\n"

// kernelWith puts statements on line 6 and after, counting from 0.
func kernelWith(statements string) string {
	return moduleStart + ".visible .entry k()\n{\n\t.reg .b32 %r<4>;\n" + statements + "\n\tret;\n}\n"
}

// expectDiagnostics compares the next errors and warnings, each written as its
// code and the text that it underlines.
func expectDiagnostics(t *testing.T, d *lsptest.Document, want ...string) []protocol.Diagnostic {
	t.Helper()
	diagnostics := d.Diagnostics()
	var got []string
	for _, diagnostic := range diagnostics {
		if diagnostic.Severity <= protocol.DiagnosticSeverityWarning {
			got = append(got, fmt.Sprint(diagnostic.Code, " ", d.Slice(diagnostic.Range)))
		}
	}
	if !slices.Equal(got, want) {
		t.Fatalf("version %d has %q, want %q", d.Version, got, want)
	}
	return diagnostics
}

func expectMessage(t *testing.T, c *lsptest.Client, part string) {
	t.Helper()
	var shown protocol.ShowMessageParams
	if c.Receive("window/showMessage", &shown); !strings.Contains(shown.Message, part) {
		t.Errorf("the user was told %q, want %q", shown.Message, part)
	}
}

func expectNoMessage(t *testing.T, c *lsptest.Client) {
	t.Helper()
	expectAlive(t, c)
	if message, ok := c.Take(func(m lsptest.Message) bool { return m.Method == "window/showMessage" }); ok {
		t.Errorf("the user was told %s", message.Params)
	}
}

func TestDiagnosticsFollowEdits(t *testing.T) {
	c := lsptest.Start(t, lsptest.Options{})
	d := c.Open(kernelWith("\t/* é😀 */ mov.u32 %r4, 1;"))
	diagnostic := expectDiagnostics(t, d, "register-out-of-range %r4")[0]
	if related := diagnostic.RelatedInformation; len(related) != 1 || related[0].Location.Range.Start.Line != 5 || string(related[0].Location.URI) != d.URI {
		t.Errorf("the related information is %+v", related)
	}

	d.Replace("%r4", "%r3")
	expectDiagnostics(t, d)
	d.Replace("%r<4>", "%r<3>")
	expectDiagnostics(t, d, "register-out-of-range %r3")

	d.Text = strings.ReplaceAll(kernelWith("\tbra nowhere;"), "\n", "\r\n")
	d.Change(object{"text": "replaced at once"}, object{"range": nil, "text": d.Text})
	expectDiagnostics(t, d, "undeclared-name nowhere")

	d.Close()
	c.Await("empty diagnostics", func(m lsptest.Message) bool {
		return m.Method == "textDocument/publishDiagnostics" && string(m.Params) == `{"uri":"`+d.URI+`","diagnostics":[]}`
	})
}

func TestPositionsInUTF8ForABareClient(t *testing.T) {
	c := lsptest.Start(t, lsptest.Options{Capabilities: `{"general": {"positionEncodings": ["utf-8", "utf-16"]}}`})
	d := c.Open(kernelWith("/*😀*/mov.u32 %r3, 1;"))
	d.Change(object{"range": protocol.Range{Start: protocol.Position{Line: 6, Character: 18}, End: protocol.Position{Line: 6, Character: 19}}, "text": "44"})
	diagnostic := d.AwaitDiagnostic("register-out-of-range")
	if at := diagnostic.Range; c.Server.Capabilities.PositionEncoding != "utf-8" || at.Start.Character != 16 || at.End.Character != 20 {
		t.Errorf("in %s the error is at %+v", c.Server.Capabilities.PositionEncoding, at)
	}
	if diagnostic.RelatedInformation != nil {
		t.Errorf("the client did not ask for %+v", diagnostic.RelatedInformation)
	}
}

func TestBadEditsLeaveTheDocumentAlone(t *testing.T) {
	at := func(line, character any) object { return object{"line": line, "character": character} }
	for name, change := range map[string]object{
		"reversed":    {"range": object{"start": at(8, 0), "end": at(0, 0)}, "text": ""},
		"negative":    {"range": object{"start": at(-1, 0), "end": at(8, 0)}, "text": ""},
		"too large":   {"range": object{"start": at(0, 0), "end": at(1e15, 0)}, "text": ""},
		"with no end": {"range": object{"start": at(0, 0)}, "text": ""},
		"ill-typed":   {"range": "all", "text": ""},
		"empty":       {},
	} {
		t.Run(name, func(t *testing.T) {
			c := lsptest.Start(t, lsptest.Options{})
			d := c.Open(kernelWith("bra nowhere;"))
			for range 2 {
				d.Change(object{"range": d.Range("bra"), "text": "good, but sent with a bad one"}, change)
				expectDiagnostics(t, d, "undeclared-name nowhere")
			}
			expectMessage(t, c, "Untitled-1: an edit was ignored")
			expectNoMessage(t, c)
		})
	}
}

func TestEditsPastTheEndAreClamped(t *testing.T) {
	c := lsptest.Start(t, lsptest.Options{})
	d := c.Open(kernelWith("bra nowhere"))
	insert := func(line, character uint32, text string) {
		at := protocol.Position{Line: line, Character: character}
		d.Change(object{"range": protocol.Range{Start: at, End: at}, "text": text})
	}
	insert(6, 999, ";")
	expectNoMessage(t, c)
	insert(999, 0, ";")
	d.Text = kernelWith("bra nowhere;") + ";"
	expectDiagnostics(t, d, "undeclared-name nowhere", "syntax-error ;")
	expectMessage(t, c, "past the end")
}

func TestDocumentsThatAreNotOpen(t *testing.T) {
	c := lsptest.Start(t, lsptest.Options{})
	d := c.Open(kernelWith("bra nowhere;"))
	expectDiagnostics(t, d, "undeclared-name nowhere")
	d.Close()
	d.Replace("nowhere", "elsewhere")
	d.Save()
	if response := c.Response(c.Send("textDocument/codeAction", d.Params(nil))); string(response.Result) != "null" {
		t.Errorf("got %+v", response)
	}
	if message, ok := c.Take(func(m lsptest.Message) bool { return strings.Contains(string(m.Params), "elsewhere") }); ok {
		t.Errorf("got %s", message.Params)
	}
}

func TestURIsAreEchoedAsTheClientSpeltThem(t *testing.T) {
	c := lsptest.Start(t, lsptest.Options{})
	for opened, respelt := range map[string]string{
		"file:///C:/My%20Code/k%C3%A9+%231.PTX": "file:///c%3A/My%20Code/k%C3%A9%2B%231.PTX",
		"file://server/share/a.ptx":             "file://server/share/%61.ptx",
		"file:///caf%E9.ptx":                    "file:///caf%E9.ptx",
		"git:/a.ptx?%7B%22ref%22%3A%22~%22%7D":  "git:/a.ptx?%7B%22ref%22%3A%22~%22%7D",
		"file://":                               "file://",
	} {
		d := c.OpenAs(opened, "ptx", kernelWith("mov.u32 %r4, 1;"))
		diagnostic := expectDiagnostics(t, d, "register-out-of-range %r4")[0]
		var actions []protocol.CodeAction
		response := c.Response(c.Send("textDocument/codeAction", object{"textDocument": object{"uri": respelt}, "range": diagnostic.Range}))
		if c.Decode(response.Result, &actions); len(actions) == 0 || !strings.Contains(string(response.Result), `"changes":{"`+opened+`"`) {
			t.Errorf("%s: got %s", opened, response.Result)
		}
	}
}

func TestAtMost500DiagnosticsNearestTheEdit(t *testing.T) {
	var statements strings.Builder
	for i := range 2000 {
		fmt.Fprintf(&statements, "bra L%d;\n", i)
	}
	d := lsptest.Start(t, lsptest.Options{}).Open(kernelWith(statements.String()))
	d.Replace("L1999", "last")
	diagnostics := d.Diagnostics()
	if len(diagnostics) != 500 || d.Slice(diagnostics[498].Range) != "last" || diagnostics[499].Message != protocol.String("1501 more findings are not shown") {
		t.Errorf("%d diagnostics, ending in %+v", len(diagnostics), diagnostics[len(diagnostics)-2:])
	}
}

func TestProjectSettingsAreReloaded(t *testing.T) {
	dir := lsptest.WriteFiles(t, map[string]string{"ptx-lsp.toml": "[levels]\nundeclared-name = 'off'"})
	rewrite := func(text string) {
		if err := os.WriteFile(filepath.Join(dir, "ptx-lsp.toml"), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	c := lsptest.Start(t, lsptest.Options{})
	c.Await("file watcher", func(m lsptest.Message) bool { return strings.Contains(string(m.Params), "**/ptx-lsp.toml") })
	d := c.OpenAs(uri.File(filepath.Join(dir, "a b", "é#.ptx")).String(), "ptx", kernelWith("bra nowhere;"))
	expectDiagnostics(t, d)

	rewrite("[levels]\nundeclared-name = 'hint'")
	c.Notify("workspace/didChangeWatchedFiles", object{"changes": []object{{"uri": uri.File(filepath.Join(dir, "ptx-lsp.toml")), "type": 2}}})
	if diagnostic := d.AwaitDiagnostic("undeclared-name"); diagnostic.Severity != protocol.DiagnosticSeverityHint {
		t.Errorf("got %+v", diagnostic)
	}

	rewrite("[levels]\n\nundeclared = 'off'")
	d.Save()
	d.Save()
	expectMessage(t, c, `ptx-lsp.toml:3: unknown code "undeclared"`)
	expectNoMessage(t, c)
	for d.AwaitDiagnostic("undeclared-name").Severity != protocol.DiagnosticSeverityError {
		t.Log("the earlier level was published once more")
	}
}

func TestHazardsFollowAPauseAndOutlastEditsElsewhere(t *testing.T) {
	const body = "{\n\t.reg .b32 %r<2>;\n\tnanosleep.u32 %r1;\n\t.reg .pred spare;\n}\n"
	d := lsptest.Start(t, lsptest.Options{}).Open(moduleStart + ".entry first()\n{ ret; }\n.entry second()\n" + body)
	expectDiagnostics(t, d)
	diagnostics := expectDiagnostics(t, d, "unset-register %r1")
	if hint := diagnostics[len(diagnostics)-1]; d.Slice(hint.Range) != "spare" || !slices.Contains(hint.Tags.Slice(), protocol.DiagnosticTagUnnecessary) {
		t.Errorf("the last diagnostic is %+v", hint)
	}

	d.Replace("ret;", "\n\nexit;")
	expectDiagnostics(t, d, "unset-register %r1")
	d.Replace("\tnanosleep", "\tmov.u32 %r1, 1;\n\tnanosleep")
	expectDiagnostics(t, d)
}
