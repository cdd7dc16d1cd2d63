package server_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ptx-lsp/ptx-lsp/internal/lsptest"
)

func TestMain(m *testing.M) { lsptest.Main(m) }

type object = lsptest.Object

const (
	parseError           = -32700
	invalidRequest       = -32600
	methodNotFound       = -32601
	invalidParams        = -32602
	serverNotInitialized = -32002
)

func expectRefusal(t *testing.T, c *lsptest.Client, method string, params any, code int) {
	t.Helper()
	if refusal := c.Refusal(method, params); refusal.Code != code {
		t.Errorf("%s was refused with %+v, want code %d", method, refusal, code)
	}
}

// expectAlive also waits until the server has read all that was sent before.
func expectAlive(t *testing.T, c *lsptest.Client) {
	t.Helper()
	expectRefusal(t, c, "no/suchMethod", nil, methodNotFound)
}

func TestLifecycle(t *testing.T) {
	log := filepath.Join(t.TempDir(), "log")
	c := lsptest.Launch(t, "--stdio", "--log-file", log)
	initialize := object{"capabilities": object{}, "clientInfo": object{"name": "some editor"}}

	expectRefusal(t, c, "shutdown", nil, serverNotInitialized)
	c.Call("initialize", initialize, &c.Server)
	expectRefusal(t, c, "initialize", initialize, invalidRequest)
	c.Call("shutdown", nil, nil)
	expectRefusal(t, c, "textDocument/codeAction", object{}, invalidRequest)
	c.Notify("exit", nil)

	if code := c.ExitCode(); code != 0 {
		t.Errorf("exit code %d after shutdown", code)
	}
	if info := c.Server.ServerInfo; info.Name != "ptx-lsp" || c.Server.Capabilities.PositionEncoding != "utf-16" {
		t.Errorf("the server introduced itself as %+v", c.Server)
	}
	if logged, _ := os.ReadFile(log); !strings.Contains(string(logged), "some editor") {
		t.Errorf("the log file holds %q", logged)
	}
}

func TestExitWithoutShutdownFails(t *testing.T) {
	c := lsptest.Start(t, lsptest.Options{})
	c.Notify("exit", nil)
	if code := c.ExitCode(); code != 1 {
		t.Errorf("exit code %d", code)
	}
}

func TestServerEndsWhenTheClientStopsListening(t *testing.T) {
	c := lsptest.Start(t, lsptest.Options{Capabilities: "{}"})
	c.StopListening()
	c.Send("no/suchMethod", nil)
	if code := c.ExitCode(); code != 1 {
		t.Errorf("exit code %d", code)
	}
}

func TestBadFramesFailOneMessage(t *testing.T) {
	c := lsptest.Start(t, lsptest.Options{})
	for frame, code := range map[string]int{
		lsptest.Frame(`{"jsonrpc": "2.0", "id": `):                      parseError,
		lsptest.Frame(``):                                               parseError,
		lsptest.Frame("\xff\x00"):                                       parseError,
		lsptest.Frame(`[1, 2]`):                                         invalidRequest,
		lsptest.Frame(`{"id": 7, "method": "shutdown"}`):                invalidRequest,
		"Content-Length: 99999999999999999999999\r\n\r\n{}":             parseError,
		"Content-Length: 1000000000\r\n\r\n" + strings.Repeat("x", 1e6): parseError,
		"Content-Length: -5\r\n\r\n":                                    parseError,
		"Content-Length: many\r\n\r\n":                                  parseError,
	} {
		c.Write(frame)
		response := c.Await("error", func(m lsptest.Message) bool { return string(m.ID) == "null" })
		if response.Error.Code != code {
			t.Errorf("%.50q gave %+v, want code %d", frame, response.Error, code)
		}
		expectAlive(t, c)
	}
}

func TestHeadersInAnyCaseAndOrder(t *testing.T) {
	c := lsptest.Start(t, lsptest.Options{})
	c.Write("Content-Type: x\r\ncontent-length:38\r\nOther: y\r\n\r\n" + `{"jsonrpc":"2.0","id":99,"method":"x"}`)
	if response := c.Response(99); response.Error.Code != methodNotFound {
		t.Errorf("got %+v", response.Error)
	}
}

func TestBadParamsFailOneMessage(t *testing.T) {
	c := lsptest.Start(t, lsptest.Options{})
	c.Notify("$/unknown", nil)
	c.Notify("$/cancelRequest", object{"id": nil})
	c.Notify("$/cancelRequest", object{"id": 12345})
	c.Notify("textDocument/didOpen", object{"textDocument": 3})
	c.Notify("textDocument/didChange", nil)
	c.Notify("textDocument/didClose", object{})
	expectRefusal(t, c, "textDocument/codeAction", object{"range": "all"}, invalidParams)
	expectAlive(t, c)
}
