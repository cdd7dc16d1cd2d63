package cost

import (
	"encoding/binary"
	"fmt"
	"strings"
	"testing"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/machine"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// count runs statements in 16 warps. They find the lane in x, and the addresses of the arrays in s and g.
func count(t *testing.T, statements string) *Counter {
	t.Helper()
	text := `.version 8.6
.target sm_90a
.address_size 64
.entry k(.param .u64 data) {
.shared .align 128 .b8 tile[16384];
.reg .b32 x, y, s, a, v<4>; .reg .b64 g, p, wide; .reg .pred some;
mov.u32 x, %laneid; mov.u32 s, tile; ld.param.u64 g, [data];
` + statements + "\n}"
	module := sem.NewModule(index.Build(syntax.Parse(text)), sem.Options{})
	kernel, _ := module.Function("k")
	program, err := machine.Load(t.Context(), module, kernel)
	if err != nil {
		t.Fatal(err)
	}
	memory, counter := machine.NewMemory(program), NewCounter(program, Options{})
	data := binary.LittleEndian.AppendUint64(nil, memory.Allocate(machine.Buffer{Name: "data", Data: make([]byte, 1<<16)}))
	launch := machine.Launch{Grid: sem.Extent{1, 1, 1}, Block: sem.Extent{warps * machine.WarpSize, 1, 1}, Arguments: [][]byte{data}}
	if result := program.Run(t.Context(), memory, launch, machine.Options{Observers: []func() machine.Hooks{counter.Hooks}}); result.Faults != nil || result.Incomplete != nil {
		t.Fatalf("%s: %v, %v", statements, result.Faults, result.Incomplete)
	}
	return counter
}

const warps = 16

func shared(stride int) string { return fmt.Sprintf("mad.lo.u32 a, x, %d, s; ", stride) }
func global(stride int) string { return fmt.Sprintf("mad.wide.u32 p, x, %d, g; ", stride) }

const ldmatrix = "ldmatrix.sync.aligned.m8n8.x4.shared.b16 {v0, v1, v2, v3}, [a];"

func TestCostOfOneRequest(t *testing.T) {
	for statements, want := range map[string]string{
		shared(4) + "ld.shared.b32 v0, [a];":                                                   "1 wavefront for 1",
		shared(0) + "ld.shared.b32 v0, [a];":                                                   "1 wavefront for 1",
		shared(1) + "ld.shared.u8 v0, [a];":                                                    "1 wavefront for 1",
		shared(8) + "ld.shared.b32 v0, [a];":                                                   "2 wavefront for 1",
		shared(132) + "ld.shared.b32 v0, [a];":                                                 "1 wavefront for 1",
		shared(128) + "setp.lt.u32 some, x, 5; @some st.shared.b32 [a], 1;":                    "5 wavefront for 1",
		shared(8) + "ld.shared.b64 wide, [a];":                                                 "2 wavefront for 2",
		shared(32) + "ld.shared.v4.b32 {v0, v1, v2, v3}, [a];":                                 "8 wavefront for 4",
		shared(128) + ldmatrix:                                                                 "32 wavefront for 4",
		shared(144) + ldmatrix:                                                                 "4 wavefront for 4",
		shared(16) + "cvt.u64.u32 p, a; cvta.shared.u64 p, p; st.b32 [p], 1;":                  "4 wavefront for 1",
		global(4) + "ld.global.b32 v0, [p];":                                                   "4 sector for 4",
		global(4) + "ld.global.b32 v0, [p+4];":                                                 "5 sector for 4",
		global(0) + "red.global.add.u32 [p], 1;":                                               "1 sector for 1",
		global(64) + "ld.global.b32 v0, [p];":                                                  "32 sector for 4",
		global(16) + shared(32) + "cp.async.cg.shared.global [a], [p], 16; cp.async.wait_all;": "8 wavefront for 4, 16 sector for 16",
	} {
		var got []string
		for _, a := range count(t, statements).Accesses() {
			got = append(got, fmt.Sprintf("%d %s for %d", a.Cost/warps, a.Unit(), a.Ideal/warps))
		}
		if strings.Join(got, ", ") != want {
			t.Errorf("%s costs %q, want %s", statements, got, want)
		}
	}
}

func TestWastes(t *testing.T) {
	const load, loadGlobal = "ld.shared.b32 v0, [a];", "ld.global.b32 v0, [p];"
	for statements, want := range map[string]string{
		shared(32) + load:                 "8-way bank conflict in tile: lanes 0, 4, 8... hit different words of bank 0; to remove it, pad each row of 32 bytes to 36, or swizzle each byte offset x to x ^ (x >> 5 & 0x1c)",
		swizzled(32, 5, 0x1c) + load:      "",
		shared(128) + ldmatrix:            "8-way bank conflict in tile: lanes 0 to 7 hit different words of bank 0; to remove it, pad each row of 128 bytes to 144, or swizzle each byte offset x to x ^ (x >> 3 & 0x70)",
		swizzled(128, 3, 0x70) + ldmatrix: "",
		// Padding by a word would misalign the vector.
		shared(128) + load + shared(16) + "st.shared.v4.b32 [a], {1, 2, 3, 4};": "32-way bank conflict in tile: lanes 0 to 31 hit different words of bank 0",
		shared(0) + "ld.shared.v4.b32 {v0, v1, v2, v3}, [a];":                   "",
		global(512) + loadGlobal + "ld.global.b32 v1, [p+4];":                   "scattered access to data: neighbouring lanes are 512 bytes apart, so one request takes 32 sectors where 4 would do",
		global(12) + loadGlobal: "",
	} {
		var got []string
		for _, waste := range count(t, statements).Wastes() {
			got = append(got, waste.Message)
		}
		if strings.Join(got, "\n") != want {
			t.Errorf("%s draws %q, want %s", statements, got, want)
		}
	}
}

func TestNoRemedyIsNamedForAnArrayWhoseLayoutIsDictated(t *testing.T) {
	const wmma = "wmma.load.c.sync.aligned.row.m16n16k16.shared.f16 {v0, v1, v2, v3}, [s], 64;"
	if got := count(t, shared(128)+"ld.shared.b32 v0, [a];"+wmma).Wastes()[0].Message; strings.Contains(got, "to remove it") {
		t.Error(got)
	}
}

func TestFindingsAreTheWorstOfEachArray(t *testing.T) {
	const load = "ld.shared.b32 v0, [a];"
	for statements, want := range map[string]string{
		shared(16) + load + shared(64) + load: "16-way",
		shared(8) + load:                      "2-way",
		shared(8) + load + shared(16) + "st.shared.v4.b32 [a], {1, 2, 3, 4};": "",
	} {
		var got string
		for _, f := range count(t, statements).Findings() {
			got += strings.Fields(f.Message)[0]
		}
		if got != want {
			t.Errorf("%s draws %q, want %q", statements, got, want)
		}
	}
}

// swizzled follows the advice of a finding.
func swizzled(stride, shift, mask int) string {
	return fmt.Sprintf("mul.lo.u32 a, x, %d; shr.u32 y, a, %d; and.b32 y, y, %d; xor.b32 a, a, y; add.u32 a, a, s; ", stride, shift, mask)
}

func TestDrawings(t *testing.T) {
	for statements, want := range map[string]string{
		shared(64) + "setp.lt.u32 some, x, 3; @some st.shared.b32 [a+4], 1;": "" +
			"lane   .  0  .  .  .  .  .  .  .  .  .  .  .  .  .  .  .  1  .  .  .  .  .  .  .  .  .  .  .  .  .  .\n" +
			"lane   .  2  .  .  .  .  .  .  .  .  .  .  .  .  .  .  .  .  .  .  .  .  .  .  .  .  .  .  .  .  .  .\n",
		global(72) + "setp.lt.u32 some, x, 3; @some st.global.b64 [p], 1;": "" +
			"        +0  [##......]          [..##....]            0, 1\n" +
			"      +128  [....##..]                                2\n",
	} {
		if _, got, _ := strings.Cut(count(t, statements).Accesses()[0].Draw(false), "\n"); got != want {
			t.Errorf("%s is drawn as\n%s", statements, got)
		}
	}
}
