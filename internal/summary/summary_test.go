package summary

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/testenv"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

func describe(t *testing.T, text string) *Stats {
	t.Helper()
	ix := index.Build(syntax.Parse(text))
	stats, err := Describe(t.Context(), ix, slices.Collect(ix.Functions())...)
	if err != nil || len(stats) != 1 {
		t.Fatalf("got %v, %v", stats, err)
	}
	return stats[0]
}

func TestLiveRegisters(t *testing.T) {
	for body, want := range map[string]Live{
		"mov.u32 a, 1; mov.u32 b, 2; add.u32 a, a, b; st.u32 [v], a;":                                  {2, 0},
		"mov.u32 a, 1; st.u32 [v], a; mov.u32 b, 2; st.u32 [v], b;":                                    {1, 0},
		"mov.u64 d, v; mov.u32 a, 1; st.u32 [d], a;":                                                   {3, 0},
		"mov.u32 a, 1; mov.u32 b, 1;":                                                                  {0, 0},
		"mov.u32 a, 1; L: st.u32 [v], a; ld.u32 b, [v]; setp.eq.u32 p, b, 0; @p bra L;":                {2, 1},
		"ld.u32 a, [v]; setp.eq.u32 p, a, 0; @p mov.u32 b, 1; @p st.u32 [v], b;":                       {1, 1},
		"mov.u32 b, 0; ld.u32 a, [v]; setp.eq.u32 p, a, 0; @p mov.u32 b, 1; st.u32 [v], b;":            {2, 1},
		"ld.u32 a, [v]; setp.eq.u32 p, a, 0; @p bra L; mov.u64 d, v; ld.u32 a, [d]; L: st.u32 [v], a;": {2, 1},
	} {
		text := ".global .u32 v; .entry k() { .reg .b32 a, b; .reg .b64 d; .reg .pred p; " + body + " }"
		if got := describe(t, text).Live; *got != want {
			t.Errorf("%s: got %v, want %v", body, got, want)
		}
	}
}

func TestMemoryAndMix(t *testing.T) {
	got := describe(t, `.extern .shared .b8 pool[]; .shared .b8 flag[3]; .shared .b8 elsewhere[64]; .func f();
		.entry k(.param .u8 small, .param .u64 wide) {
			.shared .align 16 .b8 tile[16]; .local .u32 depot[5];
			st.shared.u8 [tile], 0; st.shared.u8 [flag], 0; st.shared.u8 [pool], 0; st.local.u32 [depot], 0; oops; ret;
		}`)
	want := &Stats{
		Function: got.Function, Incomplete: true, Live: &Live{}, SharedBytes: 32, DynamicShared: true, LocalBytes: 20, ParameterBytes: 16,
		Instructions: 6, module: got.module,
		Mix: []Count{{Kind{"st", "shared", "", 1}, 3}, {Kind{Name: "ret"}, 1}, {Kind{"st", "local", "", 4}, 1}},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestMixSplitsMemoryBySpaceAndWidth(t *testing.T) {
	for statement, want := range map[string]string{
		"ld.global.v2.u32 {r, r}, [d];":                            "ld.global 8B",
		"atom.add.u32 r, [d], 1;":                                  "atom.generic 4B",
		"cp.async.ca.shared.global [r], [d], 8;":                   "cp.async.shared.global 8B",
		"cp.async.bulk.global.shared::cta.bulk_group [d], [r], r;": "cp.async.bulk.global.shared",
		"ldmatrix.sync.aligned.m8n8.x1.shared.b16 {r}, [r];":       "ldmatrix.shared 16B",
		"mbarrier.init.shared.b64 [r], 1;":                         "mbarrier.init",
	} {
		if got := describe(t, ".entry k() { .reg .b32 r; .reg .b64 d; "+statement+" }").Mix[0].String(); got != want {
			t.Errorf("%s counts as %s", statement, got)
		}
	}
}

func TestOccupancySaysWhatItAssumes(t *testing.T) {
	body := "{ .reg .b32 r<40>; st.shared.u8 [pool], 0;"
	for _, access := range []string{"ld.shared.u32 r%d, [pool];", "st.shared.u32 [pool], r%d;"} {
		for i := range 40 {
			body += fmt.Sprintf(access, i)
		}
	}
	for header, want := range map[string]string{
		".entry k()":                               "6 with 256 threads (assumed) of 40 registers (estimated), and no dynamic shared memory",
		".entry k() .reqntid 32, 4 .maxnreg 32":    "16 with 128 threads of 32 registers (estimated), and no dynamic shared memory",
		".entry k() .maxntid 1024 .minnctapersm 2": "2 with 1024 threads of 32 registers (estimated), and no dynamic shared memory",
		"// ptx-lsp: launch --block 64 --shared 50000\n.entry k() .maxntid 512": "4 with 64 threads of 40 registers (estimated)",
		".func k()": "",
	} {
		got := ""
		if o := describe(t, ".version 8.0\n.target sm_90\n.extern .shared .b8 pool[];\n"+header+body+"}").Occupancy(); o != nil {
			got = fmt.Sprint(o.Blocks, " ", o.Basis())
		}
		if got != want {
			t.Errorf("%s: got %q", header, got)
		}
	}
}

func drawingOf(t *testing.T, text string) *Drawing {
	t.Helper()
	ix := index.Build(syntax.Parse(text))
	drawing, err := Draw(t.Context(), ix, slices.Collect(ix.Functions())[0])
	if err != nil {
		t.Fatal(err)
	}
	return drawing
}

func TestDrawingNestsLoops(t *testing.T) {
	text := testenv.Read(t, "../hazard/testdata/gemm-tile.ptx")
	drawing := drawingOf(t, text)
	var outline []string
	for line := range strings.Lines(drawing.DOT) {
		line, _, _ = strings.Cut(strings.TrimSpace(line), " [")
		if strings.HasPrefix(line, "b") || strings.HasPrefix(line, "subgraph") || line == "}" {
			outline = append(outline, strings.TrimSuffix(line, ";"))
		}
	}
	const want = "b1, subgraph cluster_b2 {, b2, subgraph cluster_b3 {, b3, }, b4, }, b5, b1 -> b2, b2 -> b3, b3 -> b3, b3 -> b4, b4 -> b2, b4 -> b5, }"
	if got := strings.Join(outline, ", "); got != want {
		t.Errorf("got %s", got)
	}
	wait := drawing.Blocks[2]
	if shown := text[wait.Span.Start:wait.Span.End]; wait.ID != "b3" || !strings.HasPrefix(shown, "WAIT:") || !strings.HasSuffix(shown, "bra WAIT;") {
		t.Errorf("%s is %q", wait.ID, shown)
	}
	if !strings.Contains(drawing.DOT, `WAIT: line 44\llive registers: 22 on entry, peak 22\l`) {
		t.Errorf("got %s", drawing.DOT)
	}
}

func TestDrawingKeepsTextAsText(t *testing.T) {
	dot := drawingOf(t, ".entry k() { exit; ret /* \"]; \\N &lt; \x1b\n */; }").DOT
	if !strings.Contains(dot, `unreachable\l\lret /* \"]; \\N &amp;lt; */;\l", style=dashed];`) {
		t.Errorf("got %s", dot)
	}
}
