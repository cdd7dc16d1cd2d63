package server_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ptx-lsp/ptx-lsp/internal/lsptest"
	"github.com/ptx-lsp/ptx-lsp/server"
)

const hostCode = `// é😀
int add(int a, int b) { return a + b; }
__device__ int negate(int a) {
	int r;
	asm("neg.s32 %0, %1" : "=r"(r) : "r"(a));
	return r;
}
`

func TestAsmStatementsAreCheckedInEveryCPPLanguage(t *testing.T) {
	c := lsptest.Start(t, lsptest.Options{})
	for location, language := range map[string]string{
		"untitled:1": "cuda-cpp", "untitled:2": "cuda", "untitled:3": "cpp", "untitled:4": "c", "file:///a.CUH": "unheard-of",
	} {
		d := c.OpenAs(location, language, hostCode)
		expectDiagnostics(t, d, "missing-semicolon %1")
		actions, _ := quickFixes(c, d, "%1", nil)
		if len(actions) == 0 {
			t.Fatalf("no quick fix in %s", language)
		}
		applyQuickFix(d, actions[0])
		expectDiagnostics(t, d)
	}
}

func TestNoRequestHasAnAnswerOutsideAsmStatements(t *testing.T) {
	c := lsptest.Start(t, lsptest.Options{})
	d := c.OpenAs("untitled:1", "cuda-cpp", hostCode)
	for _, method := range server.RequestMethods() {
		if method == "completionItem/resolve" {
			continue // It names no place, and echoes its item.
		}
		for offset := range strings.Index(hostCode, "asm") {
			response := c.Response(c.Send(method, server.ParamsForAnyRequest(d.URI, d.Position(offset))))
			if result := string(response.Result); result != "null" && result != "[]" {
				t.Fatalf("%s at offset %d gave %s, %+v", method, offset, result, response.Error)
			}
		}
	}
}

func TestAnOpenCommentEndsFindingsFarBelowIt(t *testing.T) {
	const correct, wrong = "__device__ void f() { asm(\"exit;\"); }\n", "__device__ void g() { asm(\"exitt;\"); }\n"
	doc := lsptest.Start(t, lsptest.Options{}).OpenAs("untitled:header", "cuda-cpp", strings.Repeat(correct, 3000)+wrong)
	code := doc.Diagnostics()[0].Code
	doc.Edit(len(correct), len(correct), "/*")
	for len(doc.Diagnostics()) > 0 {
		t.Log("the finding stays until all is scanned")
	}
	doc.Replace("/*", "")
	doc.AwaitDiagnostic(fmt.Sprint(code))
}
