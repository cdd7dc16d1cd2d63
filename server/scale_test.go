package server_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"go.lsp.dev/protocol"

	"github.com/ptx-lsp/ptx-lsp/internal/lsptest"
	"github.com/ptx-lsp/ptx-lsp/internal/testenv"
)

// These benchmarks drive the built binary. Run each once, with -benchtime 1x.

func reportTime(b *testing.B, what string, action func()) {
	start := time.Now()
	action()
	b.ReportMetric(time.Since(start).Seconds()*1000, what+"-ms")
}

// BenchmarkSession opens one huge kernel, waits for its warnings, types 10,000
// keys all over it, and closes it.
func BenchmarkSession(b *testing.B) {
	for _, megabytes := range []int{1, 10, 100} {
		b.Run(fmt.Sprint(megabytes, "MB"), func(b *testing.B) {
			// The comment draws a warning, which shows when the analysis has ended.
			text := "// é\n" + testenv.LargeModule(megabytes*1e6)
			client := lsptest.Start(b, lsptest.Options{})
			var document *lsptest.Document
			reportTime(b, "open", func() {
				document = client.Open(text)
				document.Diagnostics()
			})
			reportTime(b, "warnings", func() { document.AwaitDiagnostic("non-ascii-comment") })
			_, peak := client.Memory()
			b.ReportMetric(peak, "peak-MB")

			b.ReportMetric(medianKeystroke(document, strings.Count(text, "\n")), "key-ms")
			edited, _ := client.Memory()
			b.ReportMetric(edited, "edited-MB")

			document.Close()
			time.Sleep(3 * time.Second) // The server returns memory in the background.
			closed, _ := client.Memory()
			b.ReportMetric(closed, "closed-MB")
		})
	}
}

// BenchmarkHeader types into 5 MB of different asm statements, and takes each key back.
// It rests in between, so that what is far from the key has been checked too.
func BenchmarkHeader(b *testing.B) {
	const functions, linesEach, places = 42_000, 5, 5
	var text strings.Builder
	for i := range functions {
		fmt.Fprintf(&text, "__device__ unsigned f%d(unsigned x) {\n  unsigned r;\n  asm(\"add.u32 %%0, %%1, %[1]d;\" : \"=r\"(r) : \"r\"(x));\n  return r;\n}\n", i)
	}
	document := lsptest.Start(b, lsptest.Options{}).OpenAs("untitled:header", "cuda-cpp", text.String())
	document.Diagnostics()
	for name, key := range map[string]string{"letter": "x", "brace": "{", "quote": `"`, "comment": "/*", "if": "#if 0 //"} {
		var times []float64
		for i := range 2 * places {
			line := uint32((i/2+1)*functions/(places+1)*linesEach + 2)
			typed := protocol.Range{Start: protocol.Position{Line: line}, End: protocol.Position{Line: line, Character: uint32(i % 2 * len(key))}}
			time.Sleep(2 * time.Second)
			times = append(times, timeChange(document, typed, []string{key, ""}[i%2]))
		}
		b.ReportMetric(median(times), name+"-ms")
	}
}

func timeChange(document *lsptest.Document, replaced protocol.Range, text string) (milliseconds float64) {
	start := time.Now()
	document.Change(lsptest.Object{"range": replaced, "text": text})
	document.Diagnostics()
	return time.Since(start).Seconds() * 1000
}

func median(values []float64) float64 { return slices.Sorted(slices.Values(values))[len(values)/2] }

func medianKeystroke(document *lsptest.Document, lines int) (milliseconds float64) {
	const header, scatter = 20, 7919
	times := make([]float64, 10_000)
	for i := range times {
		at := protocol.Position{Line: uint32(header + i*scatter%(lines-2*header))}
		times[i] = timeChange(document, protocol.Range{Start: at, End: at}, " ")
	}
	return median(times)
}

// BenchmarkWorkspace indexes 5,000 files of 20 KB and searches their symbols.
func BenchmarkWorkspace(b *testing.B) {
	files, module := map[string]string{}, testenv.LargeModule(20_000)
	for i := range 5000 {
		files[fmt.Sprintf("%d/%d.ptx", i%50, i)] = strings.Replace(module, "large(", fmt.Sprintf("kernel%d(", i), 1)
	}
	root := lsptest.WriteFiles(b, files)
	var client *lsptest.Client
	reportTime(b, "index", func() {
		client = lsptest.Start(b, lsptest.Options{Root: root})
		awaitProgress(client, "end")
	})
	var found []protocol.SymbolInformation
	reportTime(b, "search", func() { client.Call("workspace/symbol", lsptest.Object{"query": "kernel4999"}, &found) })
	if len(found) != 1 {
		b.Fatalf("found %d symbols, want 1", len(found))
	}
	_, peak := client.Memory()
	b.ReportMetric(peak, "peak-MB")
}

// BenchmarkLongRequests times the requests that read all of a kernel of 10 MB.
func BenchmarkLongRequests(b *testing.B) {
	client := lsptest.Start(b, lsptest.Options{})
	document := client.Open(testenv.LargeModule(10e6))
	document.Diagnostics()
	references, rename := document.At("%r‸0, %tid"), document.At("%r‸0, %tid")
	references["context"], rename["newName"] = lsptest.Object{"includeDeclaration": true}, "%thread"
	for method, params := range map[string]lsptest.Object{
		"references": references, "rename": rename, "documentSymbol": document.Params(nil), "semanticTokens/full": document.Params(nil),
		"formatting": document.Params(lsptest.Object{"options": lsptest.Object{"tabSize": 8, "insertSpaces": false}}),
	} {
		b.Run(method, func(b *testing.B) {
			for b.Loop() {
				if answer := client.Response(client.Send("textDocument/"+method, params)); answer.Error != nil {
					b.Fatal(answer.Error)
				}
			}
		})
	}
}
