package occupancy

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/testenv"
)

func on(arch string, b Block) Result {
	target, _ := isa.ParseTarget(arch)
	r, _ := Of(target, b)
	return r
}

func TestAgreesWithCUDAAndSavesJustEnough(t *testing.T) {
	_, rows, _ := strings.Cut(testenv.Read(t, "../../testdata/insight/occupancy.tsv"), "\n")
	for row := range strings.Lines(rows) {
		var arch, limitedBy string
		var b Block
		var blocks, warps int64
		if _, err := fmt.Sscan(row, &arch, &b.Registers, &b.SharedBytes, &b.Threads, &blocks, &warps, &limitedBy); err != nil {
			t.Fatal(err)
		}
		r := on(arch, b)
		if r.Blocks != blocks || r.Warps != warps || strings.Join(r.LimitedBy, ",") != limitedBy {
			t.Errorf("%s: got %+v", row, r)
		}
		gains := func(registers, bytes int64) bool {
			return on(arch, Block{b.Threads, b.Registers - registers, b.SharedBytes - bytes}).Blocks > blocks
		}
		switch registers, bytes := r.FewerRegisters, r.FewerSharedBytes; {
		case registers == 0 && bytes == 0:
			if gains(b.Registers, b.SharedBytes) {
				t.Errorf("%s: misses a gain", row)
			}
		case !gains(registers, bytes), registers > 0 && gains(registers-1, bytes), bytes > 0 && gains(registers, bytes-1):
			t.Errorf("%s: would save %d registers and %d bytes", row, registers, bytes)
		}
	}
}

func TestWords(t *testing.T) {
	for b, want := range map[Block]string{
		{256, 64, 0}:       "4 blocks on each SM of sm_90, 32 of 64 warps; limited by registers; 5 blocks with 16 registers less",
		{256, 129, 120000}: "1 block on each SM of sm_90, 8 of 64 warps; limited by registers and shared memory; 2 blocks with 1 register and 4288 shared bytes less",
		{1024, 0, 0}:       "2 blocks on each SM of sm_90, 64 of 64 warps; limited by the SM's warp slots; ",
		{1025, 8, 0}:       "0 blocks on each SM of sm_90, 0 of 64 warps; a block has at most 1024 threads; ",
		{32, 8, 1<<63 - 1}: "0 blocks on each SM of sm_90, 0 of 64 warps; limited by shared memory; 1 block with 9223372036854543359 shared bytes less",
	} {
		if r := on("sm_90", b); r.Fill()+"; "+r.Limit()+"; "+r.Gain() != want {
			t.Errorf("%v: got %s; %s; %s", b, r.Fill(), r.Limit(), r.Gain())
		}
	}
}
