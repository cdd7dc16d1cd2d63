package main_test

import (
	"strings"
	"testing"

	"github.com/ptx-lsp/ptx-lsp/internal/lsptest"
)

func TestLayoutAndDecode(t *testing.T) {
	const mma = "layout mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32"
	for command, want := range map[string]string{
		mma + " --operand a":                                    "\n 8  T0.r1  T1.r1  T2.r1  T3.r1  T0.r3",
		mma + " --operand b --format json":                      `{"operand":"b","thread":5,"element":3,"register":1,"bit":16,"matrix":0,"row":11,"column":1},`,
		mma + " --format svg":                                   "<title>row 8, column 2-3: thread 1, register 1, bits 0-31</title>",
		"layout --swizzle 128":                                  "\n128  r1+16   r1+0  r1+48",
		"decode wgmma 0x4000004000010040":                       "stride offset     1024 bytes",
		"decode wgmma -- -4611685949707845568":                  "32-byte swizzle",
		"decode wgmma 0x4000004000010048":                       "warning: the start is 128 bytes into",
		"decode wgmma 0x4000404000010040":                       "warning: reserved bits are set: 46\n",
		"decode tcgen05-smem 0x4000004000010040":                "warning: bits 46 to 48 hold 0",
		"decode tcgen05-instruction 0x08410490 --kind f16":      "B                 bf16, N-major\n",
		"decode tcgen05-instruction 0x02060010 --kind f16":      "warning: no form of tcgen05.mma with these types has an M of 32 and an N of 24",
		"decode tcgen05-instruction 0x08410490 --kind kind::i8": "warning: the type of D is 1",
	} {
		outcome := lsptest.Run(t, "", strings.Fields(command)...)
		if outcome.ExitCode != 0 || !strings.Contains(outcome.Stdout, want) || strings.Contains(outcome.Stdout, "warning") != strings.Contains(want, "warning") {
			t.Errorf("%s: %+v", command, outcome)
		}
	}
}

func TestLayoutAndDecodeRefuse(t *testing.T) {
	for command, want := range map[string]string{
		"layout":                         "either an instruction",
		"layout zzz":                     "not an instruction",
		"layout mma.sync":                "ptx-lsp doc mma",
		"layout add.f32":                 "no known layout",
		"layout --swizzle 48":            "not 48",
		"layout --swizzle 64 --atom 32":  "only the 128-byte swizzle",
		"layout --swizzle 64 --format x": "text, json, svg",
		"layout wgmma.mma_async.sync.aligned.m64n8k16.f32.f16.f16 --operand b": "only d, a",
		"decode tma 1":                 "unknown descriptor",
		"decode wgmma x":               "not an integer of 64 bits",
		"decode tcgen05-instruction 1": "needs --kind",
		"decode tcgen05-instruction 0x100000000 --kind f16": "not an integer of 32 bits",
	} {
		if outcome := lsptest.Run(t, "", strings.Fields(command)...); outcome.ExitCode != 2 || outcome.Stdout != "" || !strings.Contains(outcome.Stderr, want) {
			t.Errorf("%s: %+v", command, outcome)
		}
	}
}
