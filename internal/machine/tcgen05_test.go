package machine_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/layout"
)

// The input of a tensorMemoryKernel is the tile, and then the columns of tensor memory. Its output is those columns.
const (
	tileBytes     = 16384
	usedColumns   = 128
	tcgen05Fields = plainFields | 1<<46
)

// tensorMemoryKernel wraps work that the leader starts.
func tensorMemoryKernel(blocks int, work string) *tensorKernel {
	k := newTensorKernel("sm_100a", 128, blocks)
	k.add(initDone+"@%%warp0 tcgen05.alloc.cta_group::%d.sync.aligned.shared::cta.b32 [where], %d;", blocks, usedColumns)
	k.fillTile(tileBytes)
	k.add("ld.shared.b32 %%tmem, [where]; shr.u32 %%rows, %%t, 5; mad.lo.u32 %%rows, %%rows, 0x200000, %%tmem;")
	for i := range usedColumns {
		k.add("ld.global.b32 %%r%d, [%%in+%d];", i, tileBytes+512*i)
	}
	k.add("tcgen05.st.sync.aligned.32x32b.x128.b32 [%%rows], %s; tcgen05.wait::st.sync.aligned;"+syncCluster, registerList("%r", 0, usedColumns))
	k.describe("%descA", 0, tcgen05Fields)
	k.describe("%descB", tileBytes/2, tcgen05Fields)
	k.add("@!%%leader bra WAIT; %s", work)
	k.add("{ .reg .b16 all; mov.b16 all, %d; tcgen05.commit.cta_group::%d.mbarrier::arrive::one.shared::cluster.multicast::cluster.b64 [done], all; }", 1<<blocks-1, blocks)
	k.add(awaitDone+"tcgen05.ld.sync.aligned.32x32b.x128.b32 %s, [%%rows];", registerList("%r", 0, usedColumns))
	for i := range usedColumns {
		k.add("st.global.b32 [%%out+%d], %%r%d;", 512*i, i)
	}
	k.add(syncCluster+"@%%warp0 tcgen05.dealloc.cta_group::%d.sync.aligned.b32 %%tmem, %d;", blocks, usedColumns)
	return k
}

func cellBit(lane, column int) int { return (column*layout.TensorLanes + lane) * 32 }

// The columns of the operands in tensor memory. D starts at 0.
const (
	columnOfA = 96 + 8*iota
	columnOfMetadata
	columnOfScaleA
	columnOfScaleB
)

// A tensorProductCase is a tcgen05.mma, and where the manual's pictures have each element of D.
type tensorProductCase struct {
	work, kind string
	descriptor uint32
	blocks     int
	place      func(row, column int) (lane, tensorColumn int) // within a block
	scales     int
	factorD    float64                      // of the old D, if it is not 1
	keeps      func(row int) bool           // the lane is disabled
	columnOfB  func(column int) (int, bool) // false if it is masked
}

func inOrder(row, column int) (int, int)   { return row, column }
func halfLanes(row, column int) (int, int) { return row/16*32 + row%16, column }

// folded is for fewer than 128 rows, with each part of so many columns in the next lanes.
func folded(rows, columns int) func(row, column int) (int, int) {
	return func(row, column int) (int, int) { return column/columns*rows + row, column % columns }
}

func shapeBits(m, n uint32) uint32 { return m>>4<<24 | n>>3<<17 }

func TestProductsInTensorMemory(t *testing.T) {
	const f32, s32, sparse, ue8m0 = 1 << 4, 2 << 4, 1 << 2, 1 << 23
	types := func(a, b uint32) uint32 { return a<<7 | b<<10 }
	for name, c := range map[string]tensorProductCase{
		"f16":         {work: "tcgen05.mma.cta_group::1.kind::f16 [%tmem], %descA, %descB, %x, 1;", kind: "f16", descriptor: shapeBits(128, 24)},
		"64 rows":     {work: "tcgen05.mma.cta_group::1.kind::tf32 [%tmem], %descA, %descB, %x, 1;", kind: "tf32", descriptor: shapeBits(64, 16) | f32 | types(2, 2) | 1<<13, place: halfLanes},
		"padded":      {work: "tcgen05.mma.cta_group::1.kind::f8f6f4 [%tmem], %descA, %descB, %x, 1;", kind: "f8f6f4", descriptor: shapeBits(128, 16) | f32 | types(4, 5)},
		"A in lanes":  {work: "tcgen05.mma.cta_group::1.kind::f8f6f4 [%tmem], [%tmem+96], %descB, %x, 1;", kind: "f8f6f4", descriptor: shapeBits(128, 16) | f32 | types(5, 0)},
		"integers":    {work: "tcgen05.mma.cta_group::1.kind::i8 [%tmem], [%tmem+96], %descB, %x, 1;", kind: "i8", descriptor: shapeBits(64, 16) | s32 | types(1, 0), place: halfLanes},
		"pair":        {work: "tcgen05.mma.cta_group::2.kind::f16 [%tmem], %descA, %descB, %x, 1;", kind: "f16", descriptor: shapeBits(256, 32) | f32 | types(1, 1), blocks: 2},
		"folded pair": {work: "tcgen05.mma.cta_group::2.kind::f16 [%tmem], %descA, %descB, %x, 1;", kind: "f16", descriptor: shapeBits(128, 64) | f32, blocks: 2, place: folded(64, 32)},
		"shifted D":   {work: "tcgen05.mma.cta_group::1.kind::f16 [%tmem], %descA, %descB, %x, 1, 2;", kind: "f16", descriptor: shapeBits(128, 16) | f32, factorD: 0.25},
		"disabled lanes": {work: `mov.b32 %r0, 0; mov.b32 %r1, 2; mov.b32 %r2, 0xffff;
			tcgen05.mma.cta_group::2.kind::f16 [%tmem], %descA, %descB, %x, {%r1, %r0, %r0, %r0, %r0, %r2, %r0, %r0}, 1;`, kind: "f16", descriptor: shapeBits(256, 16) | f32, blocks: 2,
			keeps: func(row int) bool { return row == 1 || row/16 == 10 }},
		"weights stay": {work: "tcgen05.mma.ws.cta_group::1.kind::f16 [%tmem], %descA, %descB, %x, 1;", kind: "f16", descriptor: shapeBits(32, 64) | f32, place: folded(32, 16)},
		"zero columns": {work: "tcgen05.mma.ws.cta_group::1.kind::f16 [%tmem], %descA, %descB, %x, 1, 0x0203028100000000;", kind: "f16", descriptor: shapeBits(128, 64) | f32 | 1<<30,
			columnOfB: func(column int) (int, bool) { return column + 2, column%7 >= 3 }},
		"sparse f16":  {work: "tcgen05.mma.sp.cta_group::1.kind::f16 [%tmem], %descA, %descB, [%tmem+104], %x, 1;", kind: "f16", descriptor: shapeBits(128, 16) | f32 | sparse | 1},
		"sparse i8":   {work: "tcgen05.mma.sp.cta_group::2.kind::i8 [%tmem], %descA, %descB, [%tmem+104], %x, 1;", kind: "i8", descriptor: shapeBits(128, 32) | s32 | sparse | types(1, 1), blocks: 2, place: halfLanes},
		"one scale":   {work: "tcgen05.mma.cta_group::1.kind::mxf8f6f4.block_scale [%tmem], %descA, %descB, %x, [%tmem+112], [%tmem+120], 1;", kind: "mxf8f6f4", descriptor: shapeBits(128, 48) | ue8m0 | 3<<29 | 1<<4, scales: 1},
		"four scales": {work: "tcgen05.mma.cta_group::2.kind::mxf4nvf4.block_scale.block16 [%tmem], %descA, %descB, %x, [%tmem+112], [%tmem+120], 1;", kind: "mxf4nvf4", descriptor: shapeBits(256, 64) | types(1, 1), blocks: 2, scales: 4},
	} {
		t.Run(name, func(t *testing.T) {
			if c.blocks = max(c.blocks, 1); c.place == nil {
				c.place = inOrder
			}
			d, err := layout.DecodeInstruction(c.descriptor, c.kind)
			if err != nil {
				t.Fatal(err)
			}
			k := tensorMemoryKernel(c.blocks, fmt.Sprintf("mov.b32 %%x, %#x; %s", c.descriptor, c.work))
			want := c.fill(k, &d)
			k.runClean(t)
			for row := range want {
				for column, value := range want[row] {
					block, rows := row*c.blocks/d.M, d.M/c.blocks
					if got := getBits(k.out[block*shareBytes:], cellBit(c.place(row%rows, column)), 32); got != encodeElement(d.D, 32, value) {
						t.Fatalf("row %d, column %d is %#x, want %v", row, column, got, value)
					}
				}
			}
		})
	}
}

// fill writes random operands to the input, and returns D.
func (c *tensorProductCase) fill(k *tensorKernel, d *layout.InstructionDescriptor) [][]float64 {
	random, stored := rand.New(rand.NewPCG(3, 4)), 256/d.Bits
	a, b, sums := smallMatrix(random, d.A, d.M, stored), smallMatrix(random, d.B, d.N+8, d.K), smallMatrix(random, d.D, d.M, d.N)
	scaleA, scaleB := smallMatrix(random, d.Scale, d.M, c.scales), smallMatrix(random, d.Scale, d.N, c.scales)
	patterns := sparsePatterns(random, d.Bits, d.M, stored/layout.StoredPerPattern(d.Bits))
	for block := range c.blocks {
		tile, rows := k.in[block*shareBytes:], d.M/c.blocks
		cells := tile[tileBytes:]
		putScales := func(factors [][]float64, column, firstByte int) {
			for i := range 4 * len(factors) * c.scales { // a copy in the lanes of each warp
				warp, line, n := i%4, i/4/c.scales, i/4%c.scales
				putBits(cells, cellBit(32*warp+line%32, column+line/32)+8*(firstByte+n), 8, encodeElement(d.Scale, 8, factors[line][n]))
			}
		}
		putScales(scaleA[block*rows:][:rows], columnOfScaleA, d.ScaleIDA)
		putScales(scaleB, columnOfScaleB, d.ScaleIDB)
		for line, column := range b[block*d.N/c.blocks:] {
			for i, value := range column {
				putPlain(tile[tileBytes/2:], d.B, d.Bits, line, i, value)
			}
		}
		for line := range rows {
			row := block*rows + line
			lane, _ := c.place(line, 0)
			for i, value := range a[row] {
				putPlain(tile, d.A, d.Bits, line, i, value)
				putBits(cells, cellBit(lane, columnOfA+i*d.Bits/32)+i*d.Bits%32, d.Bits, encodeElement(d.A, d.Bits, value))
			}
			for i, pattern := range patterns[row] {
				cell := layout.Panel{Lane: lane &^ 15}.Pattern(d, lane%16, i)
				putBits(cells, cellBit(cell.Lane, columnOfMetadata+cell.Column)+cell.Bit, 4, uint64(pattern))
			}
			for column, value := range sums[row] {
				putBits(cells, cellBit(c.place(line, column)), 32, encodeElement(d.D, 32, value))
			}
		}
	}
	for row := range sums {
		if d.Sparse {
			a[row] = expandSparse(a[row], patterns[row], d.Bits)
		}
		for column := 0; column < d.N && (c.keeps == nil || !c.keeps(row)); column++ {
			from, counts := column, true
			if c.columnOfB != nil {
				from, counts = c.columnOfB(column)
			}
			sums[row][column] *= cmp.Or(c.factorD, 1)
			for i := 0; counts && i < d.K; i++ {
				term := a[row][i] * b[from][i]
				if c.scales > 0 {
					term *= scaleA[row][i*c.scales/d.K] * scaleB[column][i*c.scales/d.K]
				} else if d.NegateA {
					term = -term
				}
				sums[row][column] += term
			}
		}
	}
	return sums
}

func TestCopiesToTensorMemory(t *testing.T) {
	for _, c := range []struct {
		shape        string
		lane, column int
		row          int // that the lane receives
		element      isa.Type
	}{
		{"128x256b", 77, 6, 77, isa.U8},
		{"64x128b.warpx2::02_13", 77, 3, 13, isa.U8},
		{"64x128b.warpx2::01_23", 77, 3, 45, isa.U8},
		{"32x128b.warpx4", 109, 2, 13, isa.U8},
		{"4x256b", 64, 5, 2, isa.U8},
		{"128x128b.b8x16.b6x16_p32", 9, 1, 9, isa.E3M2},
		{"128x128b.b8x16.b4x16_p64", 9, 3, 9, isa.E2M1},
	} {
		k := tensorMemoryKernel(2, "tcgen05.cp.cta_group::2."+c.shape+" [%tmem+8], %descA;")
		var want uint64
		for i, value := range []float64{1, 2, 3, 4} {
			putPlain(k.in[shareBytes:], c.element, 8, c.row, 4*c.column+i, value)
			want |= encodeElement(c.element, 8, value) << (8 * i)
		}
		k.runClean(t)
		if own, peer := getBits(k.out, cellBit(c.lane, 8+c.column), 32), getBits(k.out[shareBytes:], cellBit(c.lane, 8+c.column), 32); own != 0 || peer != want {
			t.Errorf("%s: the blocks have %#x and %#x, want 0 and %#x", c.shape, own, peer, want)
		}
	}
}

func TestShiftedRows(t *testing.T) {
	for _, work := range []string{
		"tcgen05.shift.cta_group::1.down [%tmem+96];",
		"tcgen05.mma.cta_group::1.kind::f16.ashift [%tmem], [%tmem+96], %descB, 0x08020010, 0;",
	} {
		k := tensorMemoryKernel(1, work)
		for i := range layout.TensorLanes * 9 {
			putBits(k.in[tileBytes:], cellBit(i/9, columnOfA+i%9), 32, uint64(i/9))
		}
		k.runClean(t)
		for _, c := range [][3]int{{0, 0, 1}, {62, 7, 63}, {63, 7, 63}, {96, 3, 97}, {5, 8, 5}} {
			if got := getBits(k.out, cellBit(c[0], columnOfA+c[1]), 32); got != uint64(c[2]) {
				t.Errorf("%s: lane %d of column %d has the row of lane %d, want %d", work, c[0], c[1], got, c[2])
			}
		}
	}
}

func TestLoadsThatReduce(t *testing.T) {
	const minusThree, two, nan = 0xc0400000, 0x40000000, 0x7fffffff
	for form, want := range map[string]uint64{
		"max.f32": two, "min.f32": minusThree, "max.abs.f32": minusThree &^ (1 << 31), "min.NaN.f32": nan, "max.u32": minusThree, "max.s32": 0x7fc00001, "min.u32": 0,
	} {
		k := newTensorKernel("sm_103a", 32, 1)
		k.add(`tcgen05.alloc.cta_group::1.sync.aligned.shared::cta.b32 [where], 32; ld.shared.b32 %%tmem, [where];
			mov.b32 %%r0, 0x7fc00001; mov.b32 %%r1, %d; mov.b32 %%r2, %d; mov.b32 %%r3, 0;
			tcgen05.st.sync.aligned.32x32b.x4.b32 [%%tmem], {%%r0, %%r1, %%r2, %%r3}; tcgen05.wait::st.sync.aligned;
			tcgen05.ld.red.sync.aligned.32x32b.x4.%s {%%r0, %%r1, %%r2, %%r3}, %%x, [%%tmem]; st.global.b32 [%%out], %%x;
			tcgen05.dealloc.cta_group::1.sync.aligned.b32 %%tmem, 32;`, minusThree, two, form)
		if k.runClean(t); getBits(k.out, 7*32, 32) != want {
			t.Errorf("%s gives %#x, want %#x", form, getBits(k.out, 7*32, 32), want)
		}
	}
}
