package server_test

import (
	"strings"
	"testing"

	"go.lsp.dev/protocol"

	"github.com/ptx-lsp/ptx-lsp/internal/lsptest"
	"github.com/ptx-lsp/ptx-lsp/internal/testenv"
)

const countdown = moduleStart + `.global .u32 sink;
.func helper() { ret; }
.visible .entry countdown(.param .u32 start)
{
	.reg .u32 left; .reg .pred more;
	ld.param.u32 left, [start];
AGAIN:
	sub.u32 left, left, 1;
	setp.ne.u32 more, left, 0;
	@more bra AGAIN;
	st.global.u32 [sink], left;
}
`

func lensesOf(c *lsptest.Client, d *lsptest.Document) (lenses []protocol.CodeLens) {
	c.Call("textDocument/codeLens", d.Params(nil), &lenses)
	return lenses
}

type graph struct {
	Name   string `json:"name"`
	Title  string `json:"title"`
	DOT    string `json:"dot"`
	Blocks []struct {
		ID    string         `json:"id"`
		Range protocol.Range `json:"range"`
	} `json:"blocks"`
}

func TestLensLeadsToTheGraph(t *testing.T) {
	c := lsptest.Start(t, lsptest.Options{})
	d := c.Open(countdown)
	lenses := lensesOf(c, d)
	const title = "Show graph · ~1 live registers (estimate before allocation) · ~8 blocks per SM if of 256 threads, limited by the SM's warp slots · " +
		"0 B shared · 0 B local · 4 B parameters · 5 instructions (1 bra, 1 ld.param 4B, 1 setp, …)"
	if len(lenses) != 2 || d.Slice(lenses[0].Range) != "countdown" || lenses[0].Command.Title != title || lenses[0].Command.Command != "ptx.showControlFlowGraph" {
		t.Fatalf("got %+v", lenses)
	}
	var location string
	var position protocol.Position
	c.Decode(lenses[0].Command.Arguments[0], &location)
	c.Decode(lenses[0].Command.Arguments[1], &position)
	var drawn *graph
	c.Call("ptx/controlFlowGraph", object{"textDocument": object{"uri": location}, "position": position}, &drawn)
	if drawn == nil || drawn.Name != "countdown" || len(drawn.Blocks) != 3 || !strings.Contains(drawn.DOT, drawn.Blocks[1].ID+" -> "+drawn.Blocks[1].ID) {
		t.Fatalf("got %+v", drawn)
	}
	if got := d.Slice(drawn.Blocks[2].Range); got != "st.global.u32 [sink], left;" {
		t.Errorf("the last block is %q", got)
	}
	d.Replace("countdown", "_Z4downj")
	if c.Call("ptx/controlFlowGraph", d.Params(object{"name": "_Z4downj", "position": protocol.Position{}}), &drawn); drawn.Title != "down(unsigned int)" {
		t.Errorf("by name: %+v", drawn)
	}
	var outside *graph
	if c.Call("ptx/controlFlowGraph", d.At(".global .u32 s‸ink"), &outside); outside != nil {
		t.Errorf("got %+v outside a function", outside)
	}
}

func TestLensesOfALargeFileAreResolvedLater(t *testing.T) {
	c := lsptest.Start(t, lsptest.Options{})
	d := c.Open(countdown + "// " + strings.Repeat("-", 300_000))
	lenses := lensesOf(c, d)
	if len(lenses) != 2 || lenses[0].Command.Title != "" {
		t.Fatalf("got %+v", lenses)
	}
	d.Replace(".func helper() { ret; }", "")
	var resolved protocol.CodeLens
	if c.Call("codeLens/resolve", lenses[0], &resolved); !strings.HasPrefix(resolved.Command.Title, "Show graph · ~1 live") {
		t.Errorf("got %+v", resolved)
	}
	d.Replace("countdown", "renamed")
	var stale protocol.CodeLens
	if c.Call("codeLens/resolve", lenses[0], &stale); stale.Command.Title != "" {
		t.Errorf("got %+v for a kernel that is gone", stale)
	}
}

func TestLensesCanBeSwitchedOff(t *testing.T) {
	c := lsptest.Start(t, lsptest.Options{Settings: `{"codeLens": false}`})
	if lenses := lensesOf(c, c.Open(countdown)); len(lenses) > 0 {
		t.Errorf("got %+v", lenses)
	}
}

func TestLensShowsTheFiguresOfTheRealPtxas(t *testing.T) {
	c := startWithPtxas(t, testenv.Program(t, "ptxas"), 60)
	for _, edit := range []struct {
		old, text string
		lasts     bool
	}{{"sm_90a", "sm_80", false}, {"{ ret; }", "{ exit; }", false}, {"left, 1", "left, 2", false}, {"[sink], left;\n}\n", "[sink], left;\n}\n\n.entry other() {}", true}} {
		d := c.Open(countdown)
		d.Save()
		c.Receive("workspace/codeLens/refresh", nil)
		if title := lensesOf(c, d)[0].Command.Title; !strings.Contains(title, "ptxas for sm_90a: ") || !strings.Contains(title, "0 B spill loads · 8 blocks per SM") {
			t.Errorf("got %q", title)
		}
		d.Replace(edit.old, edit.text)
		if title := lensesOf(c, d)[0].Command.Title; strings.Contains(title, "ptxas") != edit.lasts {
			t.Errorf("after %q: %q", edit.text, title)
		}
	}
}

func TestHazardsFollowTheErrors(t *testing.T) {
	c := lsptest.Start(t, lsptest.Options{})
	d := c.Open(strings.Replace(countdown, "ld.param.u32 left, [start];", "", 1))
	if got := d.AwaitDiagnostic("unset-register"); d.Slice(got.Range) != "left" || len(got.RelatedInformation) != 1 {
		t.Errorf("got %+v", got)
	}
}
