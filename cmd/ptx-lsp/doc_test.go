package main_test

import (
	"strings"
	"testing"

	"github.com/ptx-lsp/ptx-lsp/internal/lsptest"
)

func TestDoc(t *testing.T) {
	for topic, want := range map[string]string{
		"":         "\nadd: d = a + b.\n",
		"mma.sync": "\nmma.sync.aligned",
		"mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32": "matrix B, 16x8 f16, 2 registers",
		"ld.global":    "- .nc: Reads through",
		"tcgen05.wait": "- tcgen05.wait::ld: ",
		"mbarrier":     "- mbarrier.init: ",
		".maxntid":     ".maxntid x, y, z",
		"shared":       ".shared .type name;",
		"%tid.x":       ".sreg .v4 .u32 %tid",
		"sm_90a":       "Hopper",
		"7.8":          "CUDA 11.8",
	} {
		outcome := lsptest.Run(t, "", strings.Fields("doc "+topic)...)
		if outcome.ExitCode != 0 || !strings.Contains(outcome.Stdout, want) || strings.Contains(outcome.Stdout, "`") {
			t.Errorf("doc %s: %+v", topic, outcome)
		}
	}
}

func TestDocOfAnUnknownTopic(t *testing.T) {
	for topic, want := range map[string]string{"ldmatirx": "did you mean ldmatrix?", "add.i32": `no form of add is spelt "add.i32"`, "zzzzzz": `"zzzzzz"`} {
		if outcome := lsptest.Run(t, "", "doc", topic); outcome.ExitCode != 2 || outcome.Stdout != "" || !strings.Contains(outcome.Stderr, want) {
			t.Errorf("doc %s: %+v", topic, outcome)
		}
	}
}
