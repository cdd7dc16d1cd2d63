package server_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"go.lsp.dev/protocol"

	"github.com/ptx-lsp/ptx-lsp/internal/lsptest"
	"github.com/ptx-lsp/ptx-lsp/internal/testenv"
)

func startWithPtxas(t *testing.T, path string, timeoutSeconds float64) *lsptest.Client {
	settings, _ := json.Marshal(object{"dryRun": false, "ptxas": object{"enabled": true, "path": path, "timeoutSeconds": timeoutSeconds}})
	return lsptest.Start(t, lsptest.Options{Settings: string(settings)})
}

func awaitProgress(c *lsptest.Client, kind string) (token protocol.ProgressToken) {
	var params protocol.ProgressParams
	c.Decode(c.Await("progress "+kind, func(m lsptest.Message) bool {
		return m.Method == "$/progress" && strings.Contains(string(m.Params), `"kind":"`+kind+`"`)
	}).Params, &params)
	return params.Token
}

// scriptedPtxas lists one GPU, and runs a shell command in place of assembling.
func scriptedPtxas(t *testing.T, command string) string {
	if runtime.GOOS == "windows" {
		t.Skip("needs a POSIX shell")
	}
	path := filepath.Join(t.TempDir(), "ptxas")
	script := "#!/bin/sh\nif [ \"$1\" = --help ]; then echo \"'sm_90a'\"; exit; fi\n" + command + "\n"
	if err := os.WriteFile(path, []byte(script), 0o755); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestRealPtxasAddsWhatOnlyACompileFinds(t *testing.T) {
	c := startWithPtxas(t, testenv.Program(t, "ptxas"), 60)
	d := c.Open(moduleStart + `.global .u32 sink;
.visible .entry k() .maxnreg 8 { st.global.u32 [sink], 1; ret; }
`)
	d.Diagnostics()
	d.Save()
	if diagnostic := d.AwaitDiagnostic("ptxas"); !strings.Contains(string(diagnostic.Message.(protocol.String)), "register") {
		t.Errorf("got %+v", diagnostic)
	}
	awaitProgress(c, "end")
	c.Receive("workspace/codeLens/refresh", nil)
}

func TestRealPtxasRepeatsNothing(t *testing.T) {
	c := startWithPtxas(t, testenv.Program(t, "ptxas"), 60)
	for statements, want := range map[string]string{
		"mov.u32\n%r4,\n1;":     "register-out-of-range %r4",
		"mov.u32 %r1, 77\n\n\n": "missing-semicolon 77",
	} {
		d := c.Open(kernelWith(statements))
		d.Save()
		c.Receive("workspace/codeLens/refresh", nil)
		d.Change() // The next version has all that is known.
		expectDiagnostics(t, d, want)
	}
}

func TestPtxasFindingsLastUntilTheirFunctionIsEdited(t *testing.T) {
	c := startWithPtxas(t, scriptedPtxas(t, "echo 'ptxas input.ptx, line 8; error   : No good'; exit 255"), 60)
	d := c.Open(moduleStart + ".entry first()\n{ ret; }\n.entry second()\n{\n\texit;\n}\n")
	d.Save()
	d.AwaitDiagnostic("ptxas")

	d.Replace("ret;", "ret;\n\n")
	expectDiagnostics(t, d, "ptxas exit;")
	d.Replace("second", "other")
	expectDiagnostics(t, d)

	d.Replace("ret;\n\n", "ret;")
	d.Save()
	d.AwaitDiagnostic("ptxas")
	c.Notify("workspace/didChangeConfiguration", object{"settings": object{"ptx": object{"ptxas": object{"enabled": false}}}})
	for len(d.Diagnostics()) > 0 {
		t.Log("not yet withdrawn")
	}
}

func TestPtxasTroubleIsToldOnce(t *testing.T) {
	c := startWithPtxas(t, filepath.Join(t.TempDir(), "ptxas"), 60)
	d := c.Open(kernelWith(""))
	for range 2 {
		d.Save()
		c.Receive("workspace/codeLens/refresh", nil)
	}
	expectMessage(t, c, "ptxas.path names no program")
	expectNoMessage(t, c)
}

func TestPtxasHasATimeLimit(t *testing.T) {
	c := startWithPtxas(t, scriptedPtxas(t, "exec sleep 600"), 0.05)
	c.Open(kernelWith("")).Save()
	expectMessage(t, c, "ptxas did not finish")
}

func TestPtxasStopsWhenCancelledOrOvertaken(t *testing.T) {
	c := startWithPtxas(t, scriptedPtxas(t, "exec sleep 600"), 600)
	d := c.Open(kernelWith(""))
	for _, stop := range []func(token protocol.ProgressToken){
		func(token protocol.ProgressToken) { c.Notify("window/workDoneProgress/cancel", object{"token": token}) },
		func(protocol.ProgressToken) { d.Close() },
	} {
		d.Save()
		first := awaitProgress(c, "begin")
		d.Save()
		second := awaitProgress(c, "begin")
		if ended := awaitProgress(c, "end"); ended != first {
			t.Errorf("%v ended, not %v", ended, first)
		}
		stop(second)
		awaitProgress(c, "end")
	}
	expectNoMessage(t, c)
}
