package server_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/ptx-lsp/ptx-lsp/internal/lsptest"
	"github.com/ptx-lsp/ptx-lsp/internal/testenv"
)

const racingKernel = `__global__ void __launch_bounds__(64) exchange(float* p) {
    __shared__ float s[64];
    s[threadIdx.x] = *p;
    // barrier
    p[1 + threadIdx.x] = s[threadIdx.x ^ 32];
}
`

// A cudaProject is a server with the files of a folder.
type cudaProject struct {
	*lsptest.Client
	t    *testing.T
	root string
}

func startCompiling(t *testing.T, settings object, capabilities string, files map[string]string) cudaProject {
	t.Setenv("PTX_LSP_CACHE", t.TempDir())
	root := lsptest.WriteFiles(t, files)
	encoded, _ := json.Marshal(object{"compile": settings})
	return cudaProject{lsptest.Start(t, lsptest.Options{Settings: string(encoded), Capabilities: capabilities, Root: root}), t, root}
}

func withRealNvcc(t *testing.T) object {
	return object{"enabled": true, "nvcc": testenv.Program(t, "nvcc"), "flags": []string{"-arch=sm_80", "-Iinclude"}}
}

func (p cudaProject) open(name string) *lsptest.Document {
	path := filepath.Join(p.root, name)
	return p.OpenAs(string(uri.File(path)), "cuda-cpp", testenv.Read(p.t, path))
}

func (p cudaProject) save(d *lsptest.Document) {
	if err := os.WriteFile(uri.URI(d.URI).FsPath(), []byte(d.Text), 0o600); err != nil {
		p.t.Fatal(err)
	}
	d.Save()
}

// awaitPublished waits for diagnostics of a file that have a text in them.
func (p cudaProject) awaitPublished(name, text string) {
	p.t.Helper()
	p.Await(text+" in "+name, func(m lsptest.Message) bool {
		return m.Method == "textDocument/publishDiagnostics" && strings.Contains(string(m.Params), `/`+name+`","`) && strings.Contains(string(m.Params), text)
	})
}

func TestSavingCompiles(t *testing.T) {
	p := startCompiling(t, withRealNvcc(t), "", map[string]string{"a b/k.cu": racingKernel})
	d := p.open("a b/k.cu")
	race := d.AwaitDiagnostic("shared-race")
	inPTX := race.RelatedInformation[len(race.RelatedInformation)-1].Location
	ptx := strings.Split(testenv.Read(t, inPTX.URI.FsPath()), "\n")
	if !strings.HasPrefix(d.Slice(race.Range), "p[1 + ") || !strings.Contains(ptx[inPTX.Range.Start.Line], "ld.shared") {
		t.Errorf("got %+v", race)
	}
	awaitProgress(p.Client, "end")

	d.Edit(0, 0, "\n")
	if moved := d.AwaitDiagnostic("shared-race"); moved.Range.Start.Line != race.Range.Start.Line+1 {
		t.Errorf("after an edit above it, the finding is at %v", moved.Range)
	}
	d.Replace("// barrier", "__syncthread();")
	p.save(d)
	p.awaitPublished("k.cu", `\"__syncthread\" is undefined`)
	awaitProgress(p.Client, "end")

	d.Replace("__syncthread(", "__syncthreads(")
	p.save(d)
	for len(d.Diagnostics()) > 0 { // The remark stays until the compile is done.
	}
	expectNoMessage(t, p.Client)
}

func TestFindingsInAHeaderComeAndGoWithItsSource(t *testing.T) {
	p := startCompiling(t, withRealNvcc(t), "", map[string]string{"k.cu": "#include <kernel.h>\n", "include/kernel.h": racingKernel})
	source := p.open("k.cu")
	p.awaitPublished("kernel.h", "shared-race")
	header := p.open("include/kernel.h")
	header.AwaitDiagnostic("shared-race")
	header.Replace("// barrier", "if (threadIdx.x < 32) __syncthreads();")
	p.save(header)
	header.AwaitDiagnostic("divergent-barrier")

	header.Close()
	p.awaitPublished("kernel.h", `"diagnostics":[]`)
	p.awaitPublished("kernel.h", "divergent-barrier")
	source.Close()
	p.awaitPublished("kernel.h", `"diagnostics":[]`)
}

func TestViewsThroughACodeAction(t *testing.T) {
	testenv.Program(t, "nvdisasm")
	const capabilities = `{"window": {"showDocument": {"support": true}},
		"textDocument": {"codeAction": {"codeActionLiteralSupport": {"codeActionKind": {"valueSet": ["source"]}}}}}`
	p := startCompiling(t, withRealNvcc(t), capabilities, map[string]string{"k.cu": strings.Replace(racingKernel, "// barrier", "__syncthreads();", 1)})
	d := p.open("k.cu")
	var actions []protocol.CodeAction
	p.Call("textDocument/codeAction", d.Params(object{"range": d.Range("__syncthreads"), "context": object{"diagnostics": []any{}}}), &actions)
	if len(actions) != 2 {
		t.Fatalf("got %+v", actions)
	}
	var shown protocol.ShowDocumentParams
	for i, want := range []string{"bar.sync", "BAR.SYNC"} {
		p.Call("workspace/executeCommand", actions[i].Command, new(any))
		p.Receive("window/showDocument", &shown)
		lines := strings.Split(testenv.Read(t, shown.URI.FsPath()), "\n")[shown.Selection.Start.Line:]
		if !strings.Contains(strings.Join(lines[:3], "\n"), want) {
			t.Errorf("%s opens at %q", actions[i].Title, lines[:3])
		}
	}

	var related []struct {
		URI   string `json:"uri"`
		Lines []int  `json:"lines"`
	}
	p.Call("ptx/relatedLines", object{"textDocument": object{"uri": shown.URI}, "position": shown.Selection.Start}, &related)
	if len(related) != 3 || related[2].URI != d.URI || !slices.Equal(related[2].Lines, []int{3}) {
		t.Errorf("the barrier's SASS goes with %+v", related)
	}
}

// scriptedNvcc leaves a file named "ran" beside itself, and then never ends.
func scriptedNvcc(t *testing.T) (path, ran string) {
	ran = filepath.Join(t.TempDir(), "ran")
	return scriptedPtxas(t, ": >'"+ran+"'; exec sleep 900"), ran
}

func TestNothingIsCompiledWithoutTheSetting(t *testing.T) {
	nvcc, ran := scriptedNvcc(t)
	p := startCompiling(t, object{"nvcc": nvcc}, "", map[string]string{"k.cu": racingKernel})
	d := p.open("k.cu")
	p.save(d)
	refusal := p.Refusal("ptx/compiled", d.Params(object{"position": d.Position(0), "kind": "ptx"}))
	if _, err := os.Stat(ran); err == nil || !strings.Contains(refusal.Message, "ptx.compile.enabled") {
		t.Errorf("nvcc ran, or the refusal is %q", refusal.Message)
	}
}

func TestACompileCanBeCancelledOrTimeOut(t *testing.T) {
	nvcc, _ := scriptedNvcc(t)
	p := startCompiling(t, object{"enabled": true, "nvcc": nvcc}, "", map[string]string{"k.cu": racingKernel})
	p.open("k.cu")
	p.Notify("window/workDoneProgress/cancel", object{"token": awaitProgress(p.Client, "begin")})
	awaitProgress(p.Client, "end")

	p.Notify("workspace/didChangeConfiguration", object{"settings": object{"compile": object{"timeoutSeconds": 0.01}}})
	p.awaitPublished("k.cu", "raise compile.timeoutSeconds")
}
