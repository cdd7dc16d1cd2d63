package server_test

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"go.lsp.dev/protocol"

	"github.com/ptx-lsp/ptx-lsp/internal/lsptest"
	"github.com/ptx-lsp/ptx-lsp/server"
)

// TestStormOfEditsAndCancellations never waits for the server until the end.
// Under go test -race, the server is built with the race detector too.
func TestStormOfEditsAndCancellations(t *testing.T) {
	const internalError = -32603
	random := rand.New(rand.NewPCG(7, 7))
	fragments := []string{"", ";", "\n", "{", "}", "%r9", ".reg .b32 %r<2>;\n", "L: bra L;\n", "ld.global.", ".entry k()", "[", "\"", "// x"}
	module := moduleStart
	for i := range 12 {
		module += fmt.Sprintf(".visible .entry k%d()\n{\n\t.reg .b32 %%r<4>;\n%s}\n", i, strings.Repeat("\tadd.s32 %r1, %r2, %r3;\n", 60))
	}
	c := lsptest.Start(t, lsptest.Options{})
	documents := []*lsptest.Document{c.Open(module), c.Open(module)}
	methods := server.RequestMethods()

	var sent []int
	for range 1500 {
		i := random.IntN(len(documents))
		d := documents[i]
		offset := random.IntN(len(d.Text) + 1)
		switch dice := random.IntN(100); {
		case dice < 40:
			d.Edit(offset, min(len(d.Text), offset+random.IntN(8)), fragments[random.IntN(len(fragments))])
		case dice < 95:
			id := c.Send(methods[random.IntN(len(methods))], server.ParamsForAnyRequest(d.URI, d.Position(offset)))
			if sent = append(sent, id); dice%2 == 0 {
				c.Notify("$/cancelRequest", object{"id": id})
			}
		case dice < 97:
			d.Save()
		case dice < 99:
			c.Notify("workspace/didChangeConfiguration", object{"settings": object{"codeLens": dice%2 == 0}})
		default:
			d.Close()
			documents[i] = c.Open(d.Text)
		}
	}

	for _, id := range sent {
		if refusal := c.Response(id).Error; refusal != nil && (refusal.Code == internalError || refusal.Code == invalidParams) {
			t.Errorf("request %d: %+v", id, *refusal)
		}
	}
	errorsOf := func(d *lsptest.Document) []protocol.Diagnostic {
		return slices.DeleteFunc(d.Diagnostics(), func(d protocol.Diagnostic) bool { return d.Severity != protocol.DiagnosticSeverityError })
	}
	for _, d := range documents {
		edited := errorsOf(d)
		d.Close()
		reopened := c.OpenAs(d.URI, "ptx", d.Text+" ")
		reopened.Version = d.Version // So that no diagnostics from before the close can match.
		reopened.Edit(len(d.Text), len(d.Text)+1, "")
		if fresh := errorsOf(reopened); len(fresh) == 0 || !reflect.DeepEqual(edited, fresh) {
			t.Errorf("%d errors after the edits, but %d in a fresh copy", len(edited), len(fresh))
		}
	}
}
