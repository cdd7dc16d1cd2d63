package isa

import (
	"slices"
	"testing"
)

func TestFragments(t *testing.T) {
	for opcode, want := range map[string][]string{
		"mma.sync.aligned.m16n8k8.row.col.f32.bf16.bf16.f32": {
			"D: 16x8 f32, 4 registers of 32 bits in each thread",
			"A: 16x8 bf16, 2 registers of 32 bits in each thread",
			"B: 8x8 bf16, 1 register of 32 bits in each thread",
			"C: 16x8 f32, 4 registers of 32 bits in each thread",
		},
		"wgmma.mma_async.sp.sync.aligned.m64n128k32.f16.f16.f16": {
			"D: 64x128 f16, 32 registers of 32 bits in each thread",
			"A: 64x32 f16, sparse, in shared memory",
			"B: 32x128 f16, in shared memory",
		},
		"wmma.mma.sync.aligned.row.col.m8n32k16.f32.f16": {
			"D: 8x32 f32, 8 registers of 32 bits in each thread",
			"A: 8x16 f16, 8 registers of 32 bits in each thread",
			"B: 16x32 f16, 8 registers of 32 bits in each thread",
			"C: 8x32 f16, 4 registers of 32 bits in each thread",
		},
		"wmma.store.d.sync.aligned.row.m8n8k4.f64": {"D: 8x8 f64, 2 registers of 64 bits in each thread"},
		"ldmatrix.sync.aligned.m8n8.x4.b16":        nil,
		"vadd.u32.u32.u32":                         nil,
	} {
		var got []string
		for _, fragment := range Lookup(opcode).Matches[0].Fragments() {
			got = append(got, fragment.String())
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s has the fragments %q, want %q", opcode, got, want)
		}
	}
}
