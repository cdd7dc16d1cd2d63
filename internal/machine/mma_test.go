package machine_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/layout"
	"github.com/ptx-lsp/ptx-lsp/internal/machine"
)

func TestProductsInRegisters(t *testing.T) {
	for _, opcode := range []string{
		"mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32",
		"mma.sync.aligned.m16n8k8.row.col.f16.f16.f16.f16",
		"mma.sync.aligned.m16n8k4.row.col.f32.tf32.tf32.f32",
		"mma.sync.aligned.m8n8k4.col.row.f32.f16.f16.f16",
		"mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64",
		"mma.sync.aligned.m16n8k16.row.col.rz.f64.f64.f64.f64",
		"mma.sync.aligned.m8n8k16.row.col.s32.u8.s8.s32",
		"mma.sync.aligned.m16n8k64.row.col.s32.s4.u4.s32",
		"mma.sync.aligned.m16n8k256.row.col.s32.b1.b1.s32.and.popc",
		"mma.sync.aligned.m8n8k128.row.col.s32.b1.b1.s32.xor.popc",
		"mma.sync.aligned.m16n8k32.row.col.kind::f8f6f4.f32.e2m1.e3m2.f32",
		"mma.sync.aligned.m16n8k32.row.col.kind::mxf8f6f4.block_scale.f32.e4m3.e2m3.f32.ue8m0",
		"mma.sync.aligned.m16n8k64.row.col.kind::mxf4.block_scale.f32.e2m1.e2m1.f32.ue8m0",
		"mma.sync.aligned.m16n8k64.row.col.kind::mxf4nvf4.block_scale.scale_vec::4X.f32.e2m1.e2m1.f32.ue4m3",
		"mma.sp.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32",
		"mma.sp.sync.aligned.m16n8k32.row.col.f32.bf16.bf16.f32",
		"mma.sp.sync.aligned.m16n8k16.row.col.f32.tf32.tf32.f32",
		"mma.sp.sync.aligned.m16n8k32.row.col.s32.s8.s8.s32",
		"mma.sp.sync.aligned.m16n8k128.row.col.s32.s4.s4.s32",
		"mma.sp::ordered_metadata.sync.aligned.m16n8k128.row.col.kind::mxf4.block_scale.f32.e2m1.e2m1.f32.ue8m0",
		"wmma.mma.sync.aligned.row.col.m32n8k16.f32.f16",
		"wmma.mma.sync.aligned.row.col.m8n32k16.s32.s8.s8.s32",
		"wgmma.mma_async.sync.aligned.m64n24k16.f16.f16.f16",
		"wgmma.mma_async.sync.aligned.m64n8k256.s32.b1.b1.and.popc",
		"wgmma.mma_async.sp.sync.aligned.m64n16k32.f32.bf16.bf16",
		"wgmma.mma_async.sp.sync.aligned.m64n16k16.f32.tf32.tf32",
		"wgmma.mma_async.sp.sync.aligned.m64n16k64.f32.e4m3.e5m2",
	} {
		t.Run(opcode, func(t *testing.T) {
			matches := isa.Lookup(opcode).Matches
			p := newRegisterProduct(matches[slices.IndexFunc(matches, func(m *isa.Match) bool { return m.Operand("a") != nil })])
			p.write()
			p.runClean(t)
			p.compare(t)
		})
	}
}

// A registerProduct is a kernel that loads random fragments, multiplies them and stores D.
type registerProduct struct {
	*tensorKernel
	match     *isa.Match
	fragments map[string]layout.Fragment
	values    map[string][][][]float64 // by operand, matrix, row and column
	blocks    int                      // of scale factors
	next      int                      // register
}

// The selectors name the last threads and bytes, so that ignoring them shows.
func newRegisterProduct(m *isa.Match) *registerProduct {
	p := &registerProduct{match: m, fragments: map[string]layout.Fragment{}, values: map[string][][][]float64{}, blocks: 2}
	random := rand.New(rand.NewPCG(1, 2))
	for _, f := range layout.Fragments(m) {
		p.fragments[f.Operand] = f
		for range f.Matrices {
			values := smallMatrix(random, f.Type, f.Rows, f.Columns)
			if f.Operand == "metadata" {
				values = sparsePatterns(random, p.fragments["a"].Bits, f.Rows, f.Columns)
			}
			p.values[f.Operand] = append(p.values[f.Operand], values)
		}
	}
	if m.Has("kind::mxf8f6f4") {
		p.blocks = 1
	} else if m.Has("scale_vec::4X") {
		p.blocks = 4
	}
	if p.tensorKernel = newTensorKernel("sm_120a", 32, 1); m.Action == isa.DoWgmma {
		p.tensorKernel = newTensorKernel("sm_90a", 128, 1)
		_, n, k, _ := isa.ParseShape(m.Word("S"))
		p.values["b"], p.values["c"] = [][][]float64{smallMatrix(random, m.Type("B"), k, n)}, p.values["d"]
		for i := range k * n {
			putPlain(p.in, m.Type("B"), m.Type("B").Bits(), i%n, i/n, p.values["b"][0][i/n][i%n])
		}
		p.fillTile(fragmentsStart)
		p.describe("%descB", 0, plainFields)
	}
	return p
}

// fragmentsStart is where the fragments lie in the input, after B.
const fragmentsStart = 2048

// bitOf returns where an element of a fragment lies in a buffer, if its registers start at some word.
func (p *registerProduct) bitOf(f layout.Fragment, word, thread, element int) int {
	at := element * f.Bits
	return ((word+at/32)*p.threads+thread)*32 + at%32
}

// load fills registers with a fragment, and returns the operand.
func (p *registerProduct) load(f layout.Fragment) string {
	first, words := p.next, f.Elements*f.Bits/32
	for i := range p.threads * f.Elements {
		at := f.At(i/f.Elements, i%f.Elements)
		bits := encodeElement(f.Type, f.Bits, p.values[f.Operand][at.Matrix][at.Row][at.Column])
		for low := 0; low < f.Bits; low += 32 {
			putBits(p.in[fragmentsStart:], p.bitOf(f, first+low/32, i/f.Elements, i%f.Elements), min(f.Bits, 32), bits>>low)
		}
	}
	for ; p.next < first+words; p.next++ {
		p.add("ld.global.b32 %%r%d, [%%in+%d];", p.next, fragmentsStart+4*p.next*p.threads)
		if f.Bits == 64 && p.next%2 == 1 {
			p.add("mov.b64 %%d%d, {%%r%d, %%r%d};", p.next/2, p.next-1, p.next)
		}
	}
	switch {
	case f.Bits == 64:
		return registerList("%d", first/2, words/2)
	case len(f.Operand) > 1:
		return fmt.Sprint("%r", first)
	}
	return registerList("%r", first, words)
}

func (p *registerProduct) write() {
	others := map[string]string{
		"bdesc": "%descB", "scaleD": "1", "scaleA": "1", "scaleB": "1", "transB": "0", "selector": fmt.Sprint(len(p.values["metadata"]) - 1),
		"selectA": fmt.Sprintf("{%d, 1}", 4-p.blocks), "selectB": fmt.Sprintf("{%d, 3}", 4-p.blocks),
	}
	match := p.match
	var operands []string
	for _, o := range match.Operands {
		if f, ok := p.fragments[o.Name]; ok {
			operands = append(operands, p.load(f))
		} else {
			operands = append(operands, others[o.Name])
		}
	}
	if p.add("%s %s;", match, strings.Join(operands, ", ")); match.Action == isa.DoWgmma {
		p.add("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;")
	}
	d := p.fragments["d"]
	for i := range d.Elements * d.Bits / 32 {
		if d.Bits == 64 && i%2 == 0 {
			p.add("mov.b64 {%%r%d, %%r%d}, %%d%d;", i, i+1, i/2)
		}
		p.add("st.global.b32 [%%out+%d], %%r%d;", 4*i*p.threads, i)
	}
}

func (p *registerProduct) expected(at layout.Place) float64 {
	a, b, sum := p.values["a"][at.Matrix][at.Row], p.values["b"][at.Matrix], p.values["c"][at.Matrix][at.Row][at.Column]
	if metadata := p.values["metadata"]; metadata != nil {
		a = expandSparse(a, metadata[len(metadata)-1][at.Row], p.fragments["a"].Bits)
	}
	for k := range a {
		term := a[k] * b[k][at.Column]
		if scale := 4 - p.blocks + k*p.blocks/len(a); p.match.Has("block_scale") {
			term *= p.values["scaleA"][1][at.Row][scale] * p.values["scaleB"][3][scale][at.Column]
		} else if p.match.Has("xor") {
			term = math.Abs(a[k] - b[k][at.Column])
		}
		sum += term
	}
	return sum
}

func (p *registerProduct) compare(t *testing.T) {
	d := p.fragments["d"]
	for i := range p.threads * d.Elements {
		thread, element, got := i/d.Elements, i%d.Elements, uint64(0)
		for low := 0; low < d.Bits; low += 32 {
			got |= getBits(p.out, p.bitOf(d, low/32, thread, element), min(d.Bits, 32)) << low
		}
		if want := p.expected(d.At(thread, element)); got != encodeElement(d.Type, d.Bits, want) {
			t.Fatalf("element %d of thread %d is %#x, want %v", element, thread, got, want)
		}
	}
}

func TestMatrixMoves(t *testing.T) {
	// The tile starts with the bytes 0 to 255, twice, and lane i names the 16 bytes of row i.
	for _, c := range []struct {
		body string
		want [2]uint64 // %r0 and %r1 in lane 5
	}{
		{"ldmatrix.sync.aligned.m8n8.x2.shared.b16 {%r0, %r1}, [%rows];", [2]uint64{0x17161514, 0x97969594}},
		{"ldmatrix.sync.aligned.m8n8.x2.trans.shared.b16 {%r0, %r1}, [%rows];", [2]uint64{0x33322322, 0xb3b2a3a2}},
		{"ldmatrix.sync.aligned.m16n16.x1.trans.shared.b8 {%r0, %r1}, [%rows];", [2]uint64{0x71615141, 0x79695949}},
		{"ldmatrix.sync.aligned.m8n16.x2.shared.b8x16.b4x16_p64 {%r0, %r1}, [%rows];", [2]uint64{0x01030102, 0x09030902}},
		{"ldmatrix.sync.aligned.m8n16.x2.shared.b8x16.b6x16_p32 {%r0, %r1}, [%rows];", [2]uint64{0x05111013, 0x25191213}},
		{`ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%r1}, [%rows]; movmatrix.sync.aligned.m8n8.trans.b16 %r0, %r1;`, [2]uint64{0x33322322, 0x17161514}},
		{`ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%r1}, [%rows]; stmatrix.sync.aligned.m8n8.x1.trans.shared.b16 [%rows], {%r1};
		  ld.shared.b32 %r0, [%own];`, [2]uint64{0x33322322, 0x17161514}},
		{`wmma.load.c.sync.aligned.row.m8n8k32.shared.s32 {%r2, %r3}, [%tile], 12; wmma.store.d.sync.aligned.col.m8n8k32.shared.s32 [%tile], {%r2, %r3};
		  ld.shared.b32 %r0, [%own]; ld.shared.b32 %r1, [%own+32];`, [2]uint64{0xf3f2f1f0, 0xf7f6f5f4}},
	} {
		k := newTensorKernel("sm_100a", 32, 1)
		for i := range 512 {
			k.in[i] = byte(i)
		}
		k.fillTile(512)
		k.add("mad.lo.u32 %%rows, %%t, 16, %%tile; %s st.global.b32 [%%out], %%r0; st.global.b32 [%%out+128], %%r1;", c.body)
		k.runClean(t)
		if got := [2]uint64{getBits(k.out, 5*32, 32), getBits(k.out, 37*32, 32)}; got != c.want {
			t.Errorf("%s\ngot %#x, want %#x", c.body, got, c.want)
		}
	}
}

// BenchmarkWgmma is the main loop of a GEMM: 64 steps of 128x128x64, with their tensor copies.
func BenchmarkWgmma(b *testing.B) {
	for name, guess := range map[string]*machine.Guess{"with data": nil, "without": {}} {
		k, m := newTensorKernel("sm_90a", 256, 1), layout.DenseTensorMap(0, layout.F16, []uint32{512, 128}, []uint32{64, 128}, layout.Swizzle{Bytes: 128})
		k.tensorMap, k.guess = &m, guess
		k.add(initDone+"bar.sync 0; mov.u32 %%rows, 0; AGAIN: @%%first mbarrier.arrive.expect_tx.shared.b64 _, [done], 16384; @%%first "+loadBox+" [tile], [%%map, {0, 0}], [done];", "2d")
		k.add("WAIT: and.b32 %%x, %%rows, 1; mbarrier.try_wait.parity.shared.b64 %%p, [done], %%x; @!%%p bra WAIT; setp.ne.u32 %%p, %%rows, 0;")
		for offset := 0; offset < 128; offset += 32 {
			k.describe("%descA", offset, 0x4000004000010000)
			k.add("wgmma.mma_async.sync.aligned.m64n128k16.f32.f16.f16 %s, %%descA, %%descA, %%p, 1, 1, 0, 0;", registerList("%r", 0, 64))
		}
		k.add("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0; bar.sync 0; add.u32 %%rows, %%rows, 1; setp.lt.u32 %%p, %%rows, 64; @%%p bra AGAIN;")
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				k.runClean(b)
			}
		})
	}
}
