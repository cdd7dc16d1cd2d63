package machine_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
	"testing"

	"github.com/ptx-lsp/ptx-lsp/internal/layout"
)

// countingWords returns 16-bit numbers from 1 on.
func countingWords(n int) (data []byte) {
	for i := range n {
		data = binary.LittleEndian.AppendUint16(data, uint16(i+1))
	}
	return data
}

// rowOf returns eight of the counting words, from an index on.
func rowOf(first int) []byte { return countingWords(first + 8)[2*first:] }

var emptyRow = make([]byte, 16)

const loadBox = "cp.async.bulk.tensor.%s.shared::cluster.global.mbarrier::complete_tx::bytes"

// boxLoader copies a box to the tile, and the tile to the output.
func boxLoader(blocks, bytes int, work string) *tensorKernel {
	k := newTensorKernel("sm_100a", 32, blocks)
	copy(k.in, countingWords(4096))
	k.add(initDone+syncCluster+"%s"+awaitDone, work)
	k.add(syncCluster)
	for at := 0; at < 1024; at += 128 {
		k.add("mad.lo.u32 %%x, %%t, 4, %d; setp.lt.u32 %%p, %%x, %d; @%%p ld.shared.b32 %%x, [%%own+%[1]d]; @%%p st.global.b32 [%%out+%[1]d], %%x;", at, bytes)
	}
	return k
}

func TestTensorLoads(t *testing.T) {
	dense := func(t layout.ElementType, dims, box []uint32, edit func(*layout.TensorMap)) *layout.TensorMap {
		m := layout.DenseTensorMap(0, t, dims, box, layout.Swizzle{})
		if edit != nil {
			edit(&m)
		}
		return &m
	}
	for name, c := range map[string]struct {
		tensorMap      *layout.TensorMap
		mode, operands string
		want           [][]byte
	}{
		"beyond the corner": {dense(layout.U16, []uint32{16, 4}, []uint32{16, 2}, nil), "2d", "{8, -1}], [done]", [][]byte{emptyRow, emptyRow, rowOf(8), emptyRow}},
		"filled with NaN": {dense(layout.F16, []uint32{8}, []uint32{16}, func(m *layout.TensorMap) { m.FillNaN = true }),
			"1d", "{0}], [done]", [][]byte{rowOf(0), bytes.Repeat([]byte{0xf7, 0x7f}, 8)}},
		"every other row": {dense(layout.U16, []uint32{8, 8, 2}, []uint32{8, 3, 2}, func(m *layout.TensorMap) { m.Steps[1] = 2 }),
			"3d", "{0, 1, 0}], [done]", [][]byte{rowOf(8), rowOf(24), rowOf(72), rowOf(88)}},
		"swizzled": {dense(layout.U16, []uint32{32, 4}, []uint32{32, 3}, func(m *layout.TensorMap) { m.Swizzle.Bytes = 64 }), "2d", "{0, 0}], [done]",
			[][]byte{rowOf(0), rowOf(8), rowOf(16), rowOf(24), rowOf(32), rowOf(40), rowOf(48), rowOf(56), rowOf(72), rowOf(64), rowOf(88), rowOf(80)}},
		"gathered": {dense(layout.U16, []uint32{16, 8}, []uint32{8, 1}, nil), "2d.tile::gather4", "{8, 5, 0, 9, 2}], [done]", [][]byte{rowOf(88), rowOf(8), emptyRow, rowOf(40)}},
		"im2col": {dense(layout.U16, []uint32{8, 3, 2}, []uint32{8, 5}, func(m *layout.TensorMap) { m.Im2col, m.Lower[0], m.Upper[0] = true, -1, -1 }),
			"3d.im2col", "{0, 0, 0}], [done], {2}", [][]byte{rowOf(16), emptyRow, rowOf(32), rowOf(40), emptyRow}},
		"rounded to tf32": {dense(layout.TF32, []uint32{4096}, []uint32{4}, nil), "1d", "{2044}], [done]",
			[][]byte{{0, 0, 0xfa, 0x0f, 0, 0, 0xfc, 0x0f, 0, 0, 0xfe, 0x0f, 0, 0, 0, 0x10}}},
	} {
		t.Run(name, func(t *testing.T) {
			want := slices.Concat(c.want...)
			k := boxLoader(1, len(want), fmt.Sprintf("@%%first mbarrier.arrive.expect_tx.shared.b64 _, [done], %d; @%%first "+loadBox+" [tile], [%%map, %s;", len(want), c.mode, c.operands))
			k.tensorMap = c.tensorMap
			if k.runClean(t); !bytes.Equal(k.out[:len(want)], want) {
				t.Errorf("got %x\nwant %x", k.out[:len(want)], want)
			}
		})
	}
}

func TestPaddedElementsCountWithoutTheirPadding(t *testing.T) {
	k := newTensorKernel("sm_100a", 32, 1)
	m := layout.DenseTensorMap(0, layout.B6x16P32, []uint32{128, 2}, []uint32{128, 1}, layout.Swizzle{})
	k.tensorMap, k.in = &m, countingWords(96)
	k.add(initDone+syncCluster+"@%%first mbarrier.arrive.expect_tx.shared.b64 _, [done], 96; @%%first "+loadBox+" [tile], [%%map, {0, 1}], [done];", "2d")
	k.add(awaitDone + "ld.shared.b32 %%x, [tile+20]; st.global.b32 [%%out], %%x;")
	if k.runClean(t); !bytes.Equal(k.out[:4], rowOf(48 + 8)[:4]) {
		t.Errorf("got %x", k.out[:4])
	}
}

func TestMulticastToAPairSignalsOneBlock(t *testing.T) {
	k := boxLoader(2, 16, `@!%leader bra OTHER; mbarrier.arrive.expect_tx.shared.b64 _, [done], 32; `+
		fmt.Sprintf(loadBox, "1d")+`.multicast::cluster.cta_group::2 [tile], [%map, {8}], [done], 3; bra WAIT;
		OTHER: @%first mbarrier.arrive.shared.b64 _, [done];`)
	m := layout.DenseTensorMap(0, layout.U16, []uint32{64}, []uint32{8}, layout.Swizzle{})
	k.tensorMap = &m
	if k.runClean(t); !bytes.Equal(k.out[:16], rowOf(8)) || !bytes.Equal(k.out[shareBytes:][:16], rowOf(8)) {
		t.Errorf("got %x and %x", k.out[:16], k.out[shareBytes:][:16])
	}
}

func TestTensorStores(t *testing.T) {
	ones, sixBits := bytes.Repeat([]byte{1, 0, 0, 0}, 4), []byte{0x01, 0x20, 0x00, 0x03, 0x40, 0x00, 0x05, 0x60, 0x00, 0x07, 0x80, 0x00}
	for name, c := range map[string]struct {
		element   layout.ElementType
		dims, box []uint32
		statement string
		want      [][]byte
	}{
		"clipped": {layout.U16, []uint32{8, 2}, []uint32{16, 2}, "cp.async.bulk.tensor.2d.global.shared::cta.bulk_group [%map, {0, 1}], [tile];", [][]byte{ones, rowOf(0), ones}},
		"scattered": {layout.U16, []uint32{8, 3}, []uint32{8, 1}, "cp.async.bulk.tensor.2d.global.shared::cta.tile::scatter4.bulk_group [%map, {0, 2, 7, 0, 9}], [tile];",
			[][]byte{rowOf(16), ones, rowOf(0), ones}},
		"added": {layout.U32, []uint32{4}, []uint32{4}, "cp.reduce.async.bulk.tensor.1d.global.shared::cta.add.bulk_group [%map, {0}], [tile];",
			[][]byte{{2, 0, 2, 0, 4, 0, 4, 0, 6, 0, 6, 0, 8, 0, 8, 0}, ones}},
		"packed": {layout.B6x16P32, []uint32{128}, []uint32{128}, "cp.async.bulk.tensor.1d.global.shared::cta.bulk_group [%map, {0}], [tile];", [][]byte{sixBits}},
	} {
		t.Run(name, func(t *testing.T) {
			k, m := newTensorKernel("sm_100a", 32, 1), layout.DenseTensorMap(0, c.element, c.dims, c.box, layout.Swizzle{})
			k.in, k.out, k.tensorMap, k.mapsOutput = countingWords(64), bytes.Repeat(ones, 8), &m, true
			k.fillTile(128)
			k.add("@%%first %s cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;", c.statement)
			want := slices.Concat(c.want...)
			if k.runClean(t); !bytes.Equal(k.out[:len(want)], want) {
				t.Errorf("got %x\nwant %x", k.out[:len(want)], want)
			}
		})
	}
}

// buildMap makes a map of 64 words in shared memory, as compilers do, and publishes it in the output.
const buildMap = `st.shared.b32 [%own+1024], 0; bar.warp.sync -1; add.u32 %rows, %tile, 1024;
@%first tensormap.replace.tile.global_address.shared::cta.b1024.b64 [%rows], %in;
@%first tensormap.replace.tile.rank.shared::cta.b1024.b32 [%rows], 0;
@%first tensormap.replace.tile.elemtype.shared::cta.b1024.b32 [%rows], 1;
@%first tensormap.replace.tile.global_dim.shared::cta.b1024.b32 [%rows], 0, 64;
@%first tensormap.replace.tile.box_dim.shared::cta.b1024.b32 [%rows], 0, 16;
@%first tensormap.replace.tile.element_stride.shared::cta.b1024.b32 [%rows], 0, 1;
ld.param.u64 %map, [output]; add.u64 %map, %map, 1024;
tensormap.cp_fenceproxy.global.shared::cta.tensormap::generic.release.gpu.sync.aligned [%map], [%rows], 128;
fence.proxy.tensormap::generic.acquire.gpu [%map], 128;
@%first mbarrier.arrive.expect_tx.shared.b64 _, [done], 32;
@%first cp.async.bulk.tensor.1d.shared::cluster.global.mbarrier::complete_tx::bytes [tile], [%map, {56}], [done];`

func TestAMapThatTheKernelBuilds(t *testing.T) {
	k := boxLoader(1, 32, buildMap)
	if k.runClean(t); !bytes.Equal(k.out[:32], slices.Concat(rowOf(56), emptyRow)) {
		t.Errorf("got %x", k.out[:32])
	}
}
