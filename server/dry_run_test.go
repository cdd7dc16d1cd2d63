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

func ring(t *testing.T) string {
	t.Helper()
	text, err := os.ReadFile("../testdata/editors/ring.ptx")
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func lensTitles(c *lsptest.Client, d *lsptest.Document) (titles []string) {
	for _, lens := range lensesOf(c, d) {
		titles = append(titles, lens.Command.Title)
	}
	return titles
}

// awaitLens waits until a lens has some words.
func awaitLens(c *lsptest.Client, d *lsptest.Document, words string) protocol.CodeLens {
	for {
		for _, lens := range lensesOf(c, d) {
			if strings.Contains(lens.Command.Title, words) {
				return lens
			}
		}
		c.Receive("workspace/codeLens/refresh", nil)
	}
}

func markdownAt(c *lsptest.Client, d *lsptest.Document, place string) string {
	var hover struct {
		Contents protocol.MarkupContent `json:"contents"`
	}
	c.Call("textDocument/hover", d.At(place), &hover)
	return hover.Contents.Value
}

func TestAHangIsFoundExplainedAndWithdrawn(t *testing.T) {
	c := lsptest.Start(t, lsptest.Options{})
	d := c.Open(ring(t))
	awaitLens(c, d, "Dry run: no fault, with --block 160, reaching 55 of 55 instructions")

	d.Replace("[empty], 128", "[empty], 129")
	if hang := d.AwaitDiagnostic("deadlock"); len(hang.RelatedInformation) == 0 {
		t.Errorf("got %+v", hang)
	}
	if got := markdownAt(c, d, "‸mbarrier.try_wait.parity.shared.b64"); !strings.HasPrefix(got, "[Show the timeline of this fault](command:ptx.showPicture?") ||
		!strings.Contains(got, "- Thread 128 waits for ever at line 37, for phase 0 of `empty[0]`.") {
		t.Errorf("the hover is\n%s", got)
	}

	var position protocol.Position
	c.Decode(awaitLens(c, d, "Show timeline · Dry run: hangs at line ").Command.Arguments[1], &position)
	var drawn struct {
		SVG   string `json:"svg"`
		Marks []struct {
			Range protocol.Range `json:"range"`
		} `json:"marks"`
	}
	c.Call("ptx/picture", d.Params(object{"position": position, "picture": "timeline"}), &drawn)
	if !strings.Contains(drawn.SVG, "37 STUCK empty[0] #0") || d.Slice(drawn.Marks[0].Range) != "@p mbarrier.init.shared.b64 [full], 1;" {
		t.Errorf("got %+v", drawn)
	}

	d.Replace("[empty], 129", "[empty], 128")
	if left := d.Diagnostics(); len(left) > 0 {
		t.Errorf("got %+v after the repair", left)
	}
}

func TestHoversTellWhatTheDryRunDid(t *testing.T) {
	c := lsptest.Start(t, lsptest.Options{})
	d := c.Open(ring(t) + `
.func (.reg .b32 twice) double(.reg .b32 x) { add.u32 twice, x, x; }
// ptx-lsp: launch --block 128
.entry other()
{
	.reg .b32 n; .reg .b64 desc; .reg .f32 d<4>;
	.shared .align 1024 .b8 tile[16384];
	mov.u32 n, %tid.x;
	call (n), double, (n);
	mov.u64 desc, tile;
	shr.u64 desc, desc, 4;
	or.b64 desc, desc, 0x4000004000010000;
	wgmma.fence.sync.aligned;
	wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 {d0, d1, d2, d3}, desc, desc, 0, 1, 1, 0, 0;
}`)
	d.Replace("sm_90", "sm_90a")
	awaitLens(c, d, "--block 128")
	for place, want := range map[string]string{
		"4, ‸at":        "- Passes 1 to 6 of 6: `stages + c` for threads 0 to 127, with `c` = `0, 512` over and over",
		"‸CONSUME:":     "- Warps 0 to 3 come 6 times.",
		"bra ‸PRODUCE":  "- Thread 128 takes it 5 times.",
		"‸bar.sync":     "Who uses barrier 0:\n\n- Warps 0 to 4 wait at line 22",
		".b64 ‸full[2]": "- Thread 128 starts work that completes on it at line 44.",
		"‸ld.shared":    "- 24 wavefronts in 24 requests to shared memory, which is ideal.",
		"u32 ‸twice, x": "- `2 × tid.x`: 0, 2, 4 … 254 for threads 0 to 127\n\nDry run of other: ",
		"}, ‸desc":      "- start address: 1024 (0x400)",
	} {
		if got := markdownAt(c, d, place); !strings.Contains(got, want) {
			t.Errorf("at %q, want %q in\n%s", place, want, got)
		}
	}
}

func TestTheDryRunCanBeSwitchedOff(t *testing.T) {
	c := lsptest.Start(t, lsptest.Options{})
	d := c.Open(strings.Replace(ring(t), "[empty], 128", "[empty], 129", 1))
	d.AwaitDiagnostic("deadlock")
	c.Notify("workspace/didChangeConfiguration", object{"settings": object{"dryRun": false}})
	for len(d.Diagnostics()) > 0 {
	}
	if got := strings.Join(append(lensTitles(c, d), markdownAt(c, d, "4, ‸at")), "\n"); strings.Contains(got, "Dry run") {
		t.Errorf("got\n%s", got)
	}
}

func TestAnActionStatesTheLaunchAndALensRunsIt(t *testing.T) {
	c := lsptest.Start(t, lsptest.Options{})
	d := c.OpenAs(string(uri.File(filepath.Join(t.TempDir(), "ring.ptx"))), "ptx", ring(t))
	offered := func(place string) (actions []protocol.CodeAction) {
		c.Call("textDocument/codeAction", d.Params(object{"range": d.Range(place), "context": object{"diagnostics": []any{}, "only": []string{"refactor"}}}), &actions)
		return actions
	}
	actions := offered("sum_rows")
	if len(actions) != 1 || len(offered("bar.sync")) > 0 || slices.Contains(lensTitles(c, d), "Run with this launch") {
		t.Fatalf("got %+v", actions)
	}
	edit := actions[0].Edit.Changes[uri.URI(d.URI)][0]
	if edit.NewText != "// ptx-lsp: launch --block 160\n" || edit.Range.End != d.Range(".visible").Start {
		t.Fatalf("got %+v", edit)
	}
	d.Replace(".visible", edit.NewText+"// ptx-lsp: launch --arg missing.npy --arg u32[8]\n.visible")
	lens := awaitLens(c, d, "Run with this launch")
	if lens.Command.Command != "ptx.runKernel" || string(lens.Command.Arguments[1]) != `"sum_rows"` || string(lens.Command.Arguments[2]) != `["--print=1:0..8"]` || len(offered("sum_rows")) > 0 {
		t.Errorf("got %+v", lens)
	}
}

func TestADeeperRunFollowsWhenIdle(t *testing.T) {
	c := lsptest.Start(t, lsptest.Options{})
	// The hang is some 200,000 steps away.
	d := c.Open(strings.NewReplacer("lt.u32 p, row, 6", "lt.u32 p, row, 2000", "ne.u32 p, row, 6", "ne.u32 p, row, 2001").Replace(ring(t)))
	d.AwaitDiagnostic("deadlock")
}

// TestEditsCancelDryRuns edits whenever a run may be under way. Under go test -race, the server is built with the race detector too.
func TestEditsCancelDryRuns(t *testing.T) {
	const internalError = -32603
	header, kernel, _ := strings.Cut(strings.ReplaceAll(ring(t), "row, 6", "row, 200"), ".visible")
	for i := range 6 {
		header += ".visible" + strings.Replace(kernel, "sum_rows", fmt.Sprint("sum_rows", i), 1)
	}
	c := lsptest.Start(t, lsptest.Options{})
	documents := []*lsptest.Document{c.Open(header), c.Open(header)}
	var sent []int
	for round := range 6 {
		c.Receive("workspace/codeLens/refresh", nil) // The first kernel has run, and the others follow.
		d := documents[round%2]
		for i, method := range []string{"textDocument/hover", "ptx/picture", "textDocument/codeLens", "textDocument/hover"} {
			id := c.Send(method, d.Params(object{"position": d.Range("at];").Start, "picture": "timeline"}))
			if sent = append(sent, id); (i+round)%3 == 0 {
				c.Notify("$/cancelRequest", object{"id": id})
			}
		}
		d.Replace("[empty], 128", "[empty], 129")
	}
	for _, id := range sent {
		if refusal := c.Response(id).Error; refusal != nil && refusal.Code == internalError {
			t.Errorf("request %d: %+v", id, *refusal)
		}
	}
	for _, d := range documents {
		for hangs := 0; hangs != 3; {
			hangs = len(slices.DeleteFunc(d.Diagnostics(), func(d protocol.Diagnostic) bool { return d.Code != protocol.String("deadlock") }))
		}
	}
}
