package main_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
)

// columnModule stores a column of a tile on line 10.
const columnModule = moduleHeader + `.entry column(.param .u32 unused) {
	.shared .align 4 .f32 tile[32][32];
	.reg .b32 %lane, %at;
	mov.u32 %lane, %laneid;
	mov.u32 %at, tile;
	mad.lo.u32 %at, %lane, 128, %at;
	st.shared.f32 [%at], 1.0;
}
`

func TestProfileSumsOverTheLaunch(t *testing.T) {
	inTree(t, map[string]string{"k.ptx": columnModule})
	type entry struct{ Line, Executions, Lanes, Requests, Wavefronts, Ideal int }
	for flags, want := range map[string]entry{
		"--grid 3 --block 40 --arg 0": {10, 6, 120, 6, 120, 6},
		"--grid 3 --block 40":         {10, 4, 80, 4, 80, 4}, // two blocks, since the argument is guessed
	} {
		var got []entry
		if err := json.Unmarshal([]byte(expectCommand(t, "profile k.ptx --format json "+flags, 0).Stdout), &got); err != nil || !slices.Contains(got, want) {
			t.Errorf("%s: got %v, %v", flags, got, err)
		}
	}
	expectCommand(t, "profile k.ptx", 0, "with a guessed --block ", "line 10: 32-way bank conflict in tile")
}

func TestProfileOfAPartOfARunSaysSo(t *testing.T) {
	inTree(t, map[string]string{"k.ptx": scaleModule, "odd.ptx": oddKernels})
	expectCommand(t, "profile k.ptx --block 8 --arg f32[4] --arg 1", 1, "[out-of-bounds]", "the counts are of a part of the run")
	expectCommand(t, "profile odd.ptx count", 2, "unfinished", "the counts are of a part of the run")
}

func TestCheckFindsBankConflictsInTheDryRun(t *testing.T) {
	stated := strings.Replace(columnModule, ") {", ") .reqntid 32 {", 1)
	inTree(t, map[string]string{
		"k.ptx": stated, "padded.ptx": strings.NewReplacer("[32];", "[33];", "128", "132").Replace(stated),
		"off/k.ptx": stated, "off/ptx-lsp.toml": "levels.performance = 'off'",
	})
	expectCheck(t, "--severity info .", 0, "k.ptx:10:2 info bank-conflict")
	expectCheck(t, "--severity info --no-run .", 0)
}

func TestAGuessedStrideCountsOnlyIfItSpansARow(t *testing.T) {
	kernel := func(index string) string {
		return moduleHeader + `.entry k(.param .u64 out, .param .u32 size) {
	.reg .b32 x, y, n, i; .reg .b64 p;
	mov.u32 x, %tid.x; mov.u32 y, %tid.y; ld.param.u32 n, [size]; ld.param.u64 p, [out];
	` + index + `
	mad.wide.u32 p, i, 4, p;
	st.global.f32 [p], 1.0;
}`
	}
	inTree(t, map[string]string{
		"transpose.ptx": kernel("mad.lo.u32 i, x, n, y;"),
		"copy.ptx":      kernel("mad.lo.u32 i, y, n, x;"),
		"increment.ptx": kernel("mad.lo.u32 i, y, 32, x; mul.lo.u32 i, i, n;"),
	})
	expectCheck(t, "--severity info .", 0, "transpose.ptx:9:2 info scattered-access")
}

func TestStatsTellOfTheDryRun(t *testing.T) {
	inTree(t, map[string]string{"odd.ptx": oddKernels})
	expectCommand(t, "stats odd.ptx", 0, "unfinished: the run took all its steps", "hangs at line 15, with a guessed --block 1, reaching 1 of 1 instruction\n")
	type run struct {
		Launch            string
		Guessed, Finished bool
		StopLine          int
	}
	var got []struct{ DryRun run }
	if err := json.Unmarshal([]byte(expectCommand(t, "stats --json odd.ptx", 0).Stdout), &got); err != nil ||
		got[1].DryRun != (run{"--block 1", true, false, 15}) || got[5].DryRun != (run{"--block 1", true, true, 0}) {
		t.Errorf("got %+v, %v", got, err)
	}
	if got := expectCommand(t, "stats --no-run odd.ptx", 0).Stdout; strings.Contains(got, "dry run") {
		t.Errorf("--no-run gave\n%s", got)
	}
}
