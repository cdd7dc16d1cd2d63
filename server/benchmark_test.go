package server

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"go.lsp.dev/jsonrpc2"
)

// BenchmarkKeystroke goes from didChange to diagnostics in a module of 10 MB.
func BenchmarkKeystroke(b *testing.B) {
	b.Run("clean", func(b *testing.B) { benchmarkKeystroke(b, "", 1) })
	b.Run("500 hints", func(b *testing.B) { benchmarkKeystroke(b, ".reg .pred unused;", 2) })
}

func benchmarkKeystroke(b *testing.B, declaration string, pushesAfterOpening int) {
	type object = map[string]any
	var text strings.Builder
	text.WriteString(".version 8.6\n.target sm_90a\n.address_size 64\n")
	body := strings.Repeat("\tadd.s32 \t%r1, %r2, %r3;\n", 400)
	for i := 0; text.Len() < 10<<20; i++ {
		fmt.Fprintf(&text, ".visible .entry k%d()\n{\n\t.reg .b32 %%r<4>; mov.u32 %%r2, 0; mov.u32 %%r3, 0;%s\n%s}\n", i, declaration, body)
	}
	published := make(chan struct{}, 2)
	conn := connect(b, func(_ context.Context, message *jsonrpc2.Request) (any, error) {
		if message.Method() == "textDocument/publishDiagnostics" {
			published <- struct{}{}
		}
		return nil, nil
	})
	send := func(method string, params object) {
		if err := conn.Notify(b.Context(), method, params); err != nil {
			b.Fatal(err)
		}
		<-published
	}
	document := object{"uri": "untitled:large", "version": 1}
	send("textDocument/didOpen", object{"textDocument": object{"uri": document["uri"], "text": text.String()}})
	for range pushesAfterOpening - 1 {
		<-published
	}

	semicolon := object{"start": object{"line": 200_000, "character": 23}, "end": object{"line": 200_000, "character": 24}}
	b.ReportAllocs()
	for i := 0; b.Loop(); i++ {
		send("textDocument/didChange", object{"textDocument": document, "contentChanges": []object{{"range": semicolon, "text": " ;"[i%2 : i%2+1]}}})
	}
}
