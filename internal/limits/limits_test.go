package limits_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/diag"
	"github.com/ptx-lsp/ptx-lsp/internal/limits"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
	"github.com/ptx-lsp/ptx-lsp/internal/testenv"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// A limitCase marks the start of its one warning with ^.
type limitCase struct{ target, module, header, body, message string }

func (c limitCase) marked() string {
	return fmt.Sprintf(".version 8.8\n.target %s\n.address_size 64\n%s\n.visible .entry k() %s\n{\n"+
		".reg .b32 %%r<200>; .reg .b64 a;\n%s\nret;\n}\n", c.target, c.module, c.header, c.body)
}

func (c limitCase) text() string { return strings.Replace(c.marked(), "^", "", 1) }

func repeat(count int, format, separator string) string {
	var parts []string
	for i := range count {
		parts = append(parts, fmt.Sprintf(format, i))
	}
	return strings.Join(parts, separator)
}

func use(name string) string {
	return "{ .reg .b64 p; mov.u64 p, " + name + "; st.global.u64 [p], p; }"
}

func wgmma(n int) string {
	return fmt.Sprintf("wgmma.mma_async.sync.aligned.m64n%dk16.f32.f16.f16 {%s}, a, a, 0, 1, 1, 0, 0;", n, repeat(n/2, "%%r%d", ","))
}

func inc(count int) string { return fmt.Sprintf("setmaxnreg.inc.sync.aligned.u32 %d;", count) }
func dec(count int) string { return fmt.Sprintf("setmaxnreg.dec.sync.aligned.u32 %d;", count) }

const threeWarpgroups = ".reqntid 384 .minnctapersm 1"

var (
	tensorLoad = "tcgen05.ld.sync.aligned.32x32b.x64.b32 {" + repeat(64, "%%r%d", ",") + "}, [%r99];"

	compileCases = []limitCase{
		{"sm_80", "", "", ".shared .b8 s[49152];", ""},
		{"sm_80", "", "", ".shared .b8 s[49152], ^t[1], u[1];", "take 49154 bytes"},
		{"sm_80", "", "", "{ .shared .b8 s[30000]; } { .shared .b8 ^s[30000]; }", "take 60000 bytes"},
		{"sm_80", "", "", ".shared .b8 s[1]; .shared .align 1024 .b8 ^t[49000];" + use("s") + use("t"), "take 50024 bytes"},
		{"sm_80", "", "", ".shared .b8 s[1]; .shared .align 1024 .b8 t[49000];" + use("t"), ""},
		{"sm_80", ".shared .b8 s[1]; .visible .shared .align 1024 .b8 t[49000];", "", use("s") + use("t"), ""},
		{"sm_80", ".shared .b8 s[60000];", "", "", ""},
		{"sm_80", ".shared .b8 ^s[60000]; .entry j() {" + use("s") + "}", "", use("s"), "of j take 60000 bytes"},
		{"sm_80", ".func f() { .shared .b8 s[30000]; ret; }", "", ".shared .b8 t[30000];", ""},
		{"sm_80", ".func f() { .shared .b8 s[30000]; call f; ret; }", "", ".shared .b8 ^t[30000]; call f;", "take 60000 bytes"},
		{"sm_80", ".extern .shared .b8 e[];", "", ".shared .b8 s[49152];" + use("e"), ""},
		{"sm_90a", "", "", ".shared .b8 s[232448];", ""},
		{"sm_90a", "", "", ".shared .b8 ^s[232449];", "can declare 232448"},
		{"sm_100f", "", "", ".shared .b8 ^s[49153];", "can declare 49152"},
		{"sm_120a", "", "", ".shared .b8 ^s[101377];", "can declare 101376"},
		{"sm_80", ".const .b8 c[65536];", "", "", ""},
		{"sm_80", ".const .b8 c[40000];", "", ".const .b8 ^d[40000];", "take 80000 bytes"},
		{"sm_80", ".const .b8 c[1]; .visible .const .align 1024 .b8 d[65000];", "", "", ""},
		{"sm_80", repeat(40, ".global .surfref s%d;", ""), "", repeat(32, "mov.u64 a, s%d;", ""), ""},
		{"sm_80", repeat(40, ".global .surfref s%d;", "") + ".entry ^j() { .reg .b64 a;" + repeat(33, "mov.u64 a, s%d;", "") + "}", "", "", "33 surfaces"},

		{"sm_86", "", ".maxntid 512 .minnctapersm 3", "", ""},
		{"sm_86", "", ".maxntid 512 ^.minnctapersm 4", "", "holds only 48"},
		{"sm_90", "", ".maxntid 65 .minnctapersm 21", "", ""},
		{"sm_90", "", ".maxntid 65 ^.minnctapersm 22", "", "66 warps"},
		{"sm_89", "", ".maxntid 32 ^.minnctapersm 25", "", "only 24 blocks"},
		{"sm_90", "", ".maxntid 2048", "", ""},
		{"sm_90", "", "^.maxntid 2049", "", "only 2048 threads"},
		{"sm_90", "", "^.maxnreg 256", "", "at most 255"},
		{"sm_90", "", "^.maxnreg 23", "", "raises this to 24"},

		{"sm_90a", "", ".reqntid 384", wgmma(256), ""},
		{"sm_90a", "", ".reqntid 385", "^" + wgmma(256), "needs 154 registers at once, but the header of k leaves a thread 128"},
		{"sm_90a", "", ".maxntid 256 .minnctapersm 2", wgmma(200), ""},
		{"sm_90a", "", ".maxntid 256 .minnctapersm 2", inc(232) + wgmma(8) + "^" + wgmma(208), "whatever setmaxnreg"},
		{"sm_90a", "", ".maxntid 512 .maxnreg 154", wgmma(256), ""},
		{"sm_90a", "", ".maxnreg 153", "^" + wgmma(256), "leaves a thread 153"},
		{"sm_100a", "", ".maxnreg 82", tensorLoad, ""},
		{"sm_100a", ".func f() { .reg .b32 %r<100>; ^" + tensorLoad + " ret; }", ".maxnreg 81", "call f;", "needs 82"},
		{"sm_90a", "", threeWarpgroups, dec(40) + inc(232), ""},
		{"sm_90a", "", ".maxnreg 168", inc(232) + dec(200), ""},
		{"sm_90a", "", threeWarpgroups, "^" + dec(176), "never has more than 168"},
		{"sm_90a", "", ".reqntid 384", "^" + dec(40) + inc(232), "starts with"},
		{"sm_90a", ".func f() { ^" + inc(232) + " ret; }", "", "call f;", "starts with"},
		{"sm_90a", "", threeWarpgroups, "^" + inc(128) + wgmma(256), "an instruction needs 154"},
	}

	// ptxas compiles all of these.
	launchCases = []limitCase{
		{"sm_90", "", ".reqntid 16, 1, 64 .reqnctapercluster 4, 4", "", ""},
		{"sm_90", "", "^.reqntid 33, 32", "", "1056 threads"},
		{"sm_90", "", "^.reqntid 1, 1, 65", "", "65 threads in z"},
		{"sm_90", "", "^.reqnctapercluster 4, 4, 2", "", "32 blocks"},
		{"sm_90a", "", ".reqntid 512 .maxnreg 200", "^" + wgmma(256), "leaves a thread 128"},
		{"sm_80", "", "", ".local .b8 l[524288], unused[8];" + use("l"), ""},
		{"sm_80", "", "", ".local .b8 ^l[524289];" + use("l"), "take 524289 bytes"},
	}
)

func findingsIn(t *testing.T, text string) []diag.Finding {
	t.Helper()
	findings, err := limits.Findings(t.Context(), sem.NewModule(index.Build(syntax.Parse(text)), sem.Options{}))
	if err != nil {
		t.Fatal(err)
	}
	return findings
}

func TestWarnsJustPastEachLimit(t *testing.T) {
	for _, cases := range [][]limitCase{compileCases, launchCases} {
		for _, c := range cases {
			found := findingsIn(t, c.text())
			if c.message == "" && len(found) == 0 {
				continue
			}
			if len(found) != 1 || found[0].Span.Start != strings.Index(c.marked(), "^") || !strings.Contains(found[0].Message, c.message) {
				t.Errorf("%.300v: got %v", c, found)
			}
		}
	}
}

func TestPtxasObjectsToTheSameCases(t *testing.T) {
	ptxas, path := testenv.Program(t, "ptxas"), filepath.Join(t.TempDir(), "case.ptx")
	objection := regexp.MustCompile(`too much|More than|ignored|Insufficient registers|adjusting|larger than`)
	for _, c := range compileCases {
		if err := os.WriteFile(path, []byte(c.text()), 0o600); err != nil {
			t.Fatal(err)
		}
		said, err := exec.CommandContext(t.Context(), ptxas, "-arch", c.target, "-o", path+".cubin", path).CombinedOutput()
		if objects := objection.Match(said); objects != (c.message != "") || err != nil && !objects {
			t.Errorf("%.300v: ptxas says %s", c, said)
		}
	}
}
