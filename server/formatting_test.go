package server

import (
	"strings"
	"testing"

	"go.lsp.dev/protocol"

	"github.com/ptx-lsp/ptx-lsp/internal/lsptest"
)

func TestFormatting(t *testing.T) {
	const text = ".entry k()\n{\n  /* 😀 */  ret ;\n  exit ;\n}\n"
	client := lsptest.Start(t, lsptest.Options{})
	if client.Server.Capabilities.DocumentFormattingProvider != protocol.Boolean(true) {
		t.Error("a client that cannot register formatting must get it as a capability")
	}
	doc := client.Open(text)
	var edits []protocol.TextEdit

	client.Call("textDocument/formatting", doc.Params(nil), &edits)
	if got, want := doc.Applied(edits), ".entry k()\n{\n\t/* 😀 */ ret;\n\texit;\n}\n"; got != want {
		t.Errorf("the document becomes %q, want %q", got, want)
	}

	edits = nil
	client.Call("textDocument/rangeFormatting", doc.Params(lsptest.Object{"range": doc.Range("exit")}), &edits)
	if got, want := doc.Applied(edits), strings.Replace(text, "  exit ;", "\texit;", 1); got != want {
		t.Errorf("the range becomes %q, want %q", got, want)
	}

	edits = nil
	client.Call("textDocument/formatting", client.OpenAs("untitled:cuda", "cuda-cpp", text).Params(nil), &edits)
	if len(edits) > 0 {
		t.Errorf("a CUDA file got %d edits", len(edits))
	}
}

func TestFormattingIsRegisteredForPTXAlone(t *testing.T) {
	client := lsptest.Start(t, lsptest.Options{Capabilities: `{"textDocument": {
		"formatting": {"dynamicRegistration": true}, "rangeFormatting": {"dynamicRegistration": true}}}`})
	if client.Server.Capabilities.DocumentFormattingProvider == protocol.Boolean(true) {
		t.Error("formatting is offered for every language")
	}
	var params protocol.RegistrationParams
	client.Receive("client/registerCapability", &params)
	if len(params.Registrations) != 2 {
		t.Fatalf("got %+v, want document and range formatting", params)
	}
	for _, registration := range params.Registrations {
		if options := string(registration.RegisterOptions); !strings.Contains(options, `"ptx"`) {
			t.Errorf("%s is registered with %s", registration.Method, options)
		}
	}
}
