package main_test

import (
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/ptx-lsp/ptx-lsp/internal/lsptest"
)

const twoKernels = moduleHeader + `.func unseen();
.entry spin_once(.param .u64 flag) {
	.reg .b64 at; .reg .pred set; .shared .u32 cell;
	ld.param.u64 at, [flag];
AGAIN:
	st.shared.u32 [cell], 0;
	setp.eq.u64 set, at, 0;
	@set bra AGAIN;
}
.func spin_twice() { ret; }
`

func TestStatsAsText(t *testing.T) {
	const want = `kernel spin_once
  live registers   2 at the peak, an estimate before allocation
  live predicates  1
  shared bytes     4
  local bytes      0
  parameter bytes  8
  occupancy        8 blocks on each SM of sm_90a, 64 of 64 warps
                   limited by the SM's warp slots
                   with 256 threads (assumed) of 2 registers (estimated)
  lowest version   1.4, for a kernel's parameter list on line 5
  lowest target    sm_10
  dry run          no fault, with a guessed --block 1, reaching 4 of 4 instructions
  instructions     4
                   1 bra, 1 ld.param 8B, 1 setp, 1 st.shared 4B

function spin_twice
`
	if outcome := lsptest.Run(t, twoKernels, "stats", "-"); !strings.HasPrefix(outcome.Stdout, want) || outcome.ExitCode != 0 {
		t.Errorf("got %+v", outcome)
	}
}

func TestStatsAsJSON(t *testing.T) {
	var got []map[string]any
	if err := json.Unmarshal([]byte(lsptest.Run(t, twoKernels, "stats", "--json", "-").Stdout), &got); err != nil || len(got) != 2 {
		t.Fatalf("got %v, %v", got, err)
	}
	want := map[string]any{
		"name": "spin_twice", "kind": "function", "line": 13.0, "incomplete": false, "peakLiveRegisters": 0.0, "peakLivePredicates": 0.0,
		"sharedBytes": 0.0, "dynamicShared": false, "localBytes": 0.0, "parameterBytes": 0.0,
		"instructions": 1.0, "instructionMix": map[string]any{"ret": 1.0},
		"memoryMix": []any{}, "occupancy": nil, "lowestVersion": "1.0", "lowestTarget": "sm_10",
	}
	const kernel = `[map[bytes:8 count:1 instruction:ld space:param] map[bytes:4 count:1 instruction:st space:shared]] ` +
		`map[line:5 what:a kernel's parameter list] map[arch:sm_90a assumedThreads:true blocksPerSM:8 estimatedRegisters:true fewerRegisters:0 ` +
		`fewerSharedBytes:0 limitedBy:[warps] maxWarpsPerSM:64 registers:2 sharedBytes:4 threads:256 warpsPerSM:64 withoutDynamicShared:false]`
	if added := fmt.Sprint(got[0]["memoryMix"], got[0]["lowestVersionFor"], got[0]["occupancy"]); added != kernel {
		t.Errorf("got %s", added)
	}
	if !reflect.DeepEqual(got[1], want) {
		t.Errorf("got %v", got[1])
	}
	if outcome := lsptest.Run(t, moduleHeader, "stats", "--json", "-"); outcome.Stdout != "[]\n" {
		t.Errorf("got %+v for no functions", outcome)
	}
}

func TestStatsOfABrokenFile(t *testing.T) {
	outcome := lsptest.Run(t, moduleHeader+".entry k() { mov.u32 1 2; ret; }", "stats", "-")
	if outcome.ExitCode != 1 || !strings.Contains(outcome.Stdout, "incomplete") || !strings.Contains(outcome.Stderr, "<stdin>:4:") {
		t.Errorf("got %+v", outcome)
	}
}

func TestCfg(t *testing.T) {
	for _, name := range []string{"spin_once", "once"} {
		outcome := lsptest.Run(t, twoKernels, "cfg", "-", name)
		if !strings.HasPrefix(outcome.Stdout, `digraph "spin_once" {`) || !strings.Contains(outcome.Stdout, "b2 -> b2") || outcome.ExitCode != 0 {
			t.Errorf("%s: got %+v", name, outcome)
		}
	}
	for name, want := range map[string]string{
		"spin":      `"spin" is a part of 2 names`,
		"spin_onse": "did you mean spin_once?",
		"unseen":    `no function "unseen" is defined`,
	} {
		if outcome := lsptest.Run(t, twoKernels, "cfg", "-", name); outcome.ExitCode != 2 || !strings.Contains(outcome.Stderr, want) {
			t.Errorf("%s: got %+v", name, outcome)
		}
	}
}
