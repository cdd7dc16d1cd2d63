package server_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"

	"go.lsp.dev/protocol"

	"github.com/ptx-lsp/ptx-lsp/internal/lsptest"
	"github.com/ptx-lsp/ptx-lsp/internal/testenv"
)

func TestRootPathNamesTheWorkspace(t *testing.T) {
	c := lsptest.Launch(t)
	c.Call("initialize", object{"rootPath": lsptest.WriteFiles(t, map[string]string{"a.ptx": ".entry found() {}"}), "capabilities": object{}}, nil)
	c.Notify("initialized", object{})
	project{Client: c, t: t}.expectSymbols("found", "found a.ptx:0:7")
}

func TestServerEndsWithTheClientsProcess(t *testing.T) {
	parent := exec.Command(testenv.Program(t, "sleep"), "600")
	if err := parent.Start(); err != nil {
		t.Fatal(err)
	}
	initialize := object{"processId": parent.Process.Pid, "capabilities": object{}}
	c := lsptest.Launch(t)
	c.Call("initialize", initialize, nil)
	_ = parent.Process.Kill()
	_ = parent.Wait()
	if code := c.ExitCode(); code != 1 {
		t.Errorf("exit code %d", code)
	}

	// From a container the client's process was never in sight.
	c = lsptest.Launch(t)
	c.Call("initialize", initialize, nil)
	expectDiagnostics(t, c.Open(kernelWith("")))
}

func TestFixesAreCommandsForAClientWithoutLiterals(t *testing.T) {
	c := lsptest.Start(t, lsptest.Options{Capabilities: `{"workspace": {"applyEdit": true}}`})
	d := c.Open(kernelWith("mov.u32 %r1, 77\nret;"))
	var commands []protocol.Command
	c.Call("textDocument/codeAction", d.Params(object{"range": d.Range("77")}), &commands)
	if offered := c.Server.Capabilities.ExecuteCommandProvider.Commands; len(commands) != 1 || !slices.Contains(offered, commands[0].Command) {
		t.Fatalf("got %+v, and the server has %q", commands, offered)
	}
	execute := object{"command": commands[0].Command, "arguments": commands[0].Arguments}
	c.Call("workspace/executeCommand", execute, nil)
	var asked protocol.ApplyWorkspaceEditParams
	c.Receive("workspace/applyEdit", &asked)
	applyQuickFix(d, protocol.CodeAction{Edit: &asked.Edit})
	if !strings.Contains(d.Text, "77;") {
		t.Errorf("the text became\n%s", d.Text)
	}
	if refusal := c.Refusal("workspace/executeCommand", execute); !strings.Contains(refusal.Message, "has changed") {
		t.Errorf("a second time: %+v", refusal)
	}
}

func TestLensHasNoCommandThatTheClientLacks(t *testing.T) {
	c := lsptest.Start(t, bareClient)
	if command := lensesOf(c, c.Open(countdown))[0].Command; command.Command != "" || !strings.HasPrefix(command.Title, "~1 live") {
		t.Errorf("got %+v", command)
	}
}

func TestRenameFindsAFileThatNobodyReported(t *testing.T) {
	for _, capabilities := range []string{"{}", lsptest.FullCapabilities} {
		p := startProject(t, capabilities)
		p.expectSymbols("inner", "inner library.PTX:3:6")
		p.write("new.ptx", userModule)
		var edit protocol.WorkspaceEdit
		if p.Call("textDocument/rename", renameParams(p.user, "call _Z‸5", "grow"), &edit); len(edit.Changes[p.uriOf("new.ptx")]) != 2 {
			t.Errorf("got %+v", edit.Changes)
		}
	}
}

func TestFormattingTakesTheEditorsOptions(t *testing.T) {
	c := lsptest.Start(t, lsptest.Options{})
	ends := object{"tabSize": 2, "insertSpaces": true, "insertFinalNewline": true, "trimFinalNewlines": true}
	for _, test := range []struct {
		options    object
		text, want string
	}{
		{object{"tabSize": 4, "insertSpaces": true}, "{\n{\n\tret;\n}\n}\n\n", "{\n    {\n        ret;\n    }\n}\n\n"},
		{object{"tabSize": 4, "insertSpaces": false}, "{\n  ret;\n}", "{\n\tret;\n}"},
		{ends, "{\r\nret;\r\n} ", "{\r\n  ret;\r\n}\r\n"},
		{ends, "ret; \n \n\n", "ret;\n"},
		{ends, "", ""},
	} {
		var edits []protocol.TextEdit
		d := c.Open(test.text)
		if c.Call("textDocument/formatting", d.Params(object{"options": test.options}), &edits); d.Applied(edits) != test.want {
			t.Errorf("%q became %q", test.text, d.Applied(edits))
		}
	}
}

func TestOutlineRangesFollowTheText(t *testing.T) {
	c := lsptest.Start(t, lsptest.Options{})
	d := c.Open(".global .u32 z, y[2], x;\n.const .u32 w;")
	var symbols []protocol.DocumentSymbol
	c.Call("textDocument/documentSymbol", d.Params(nil), &symbols)
	expectList(t, symbols, func(s protocol.DocumentSymbol) string { return d.Slice(s.Range) }, ".global .u32 z", "y[2]", "x;", ".const .u32 w;")
}
