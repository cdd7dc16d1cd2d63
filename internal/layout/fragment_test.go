package layout

import (
	"strings"
	"testing"

	"github.com/ptx-lsp/ptx-lsp/internal/isa"
)

// spellings returns every spelling of a form, with its optional words or without.
func spellings(f *isa.Form) []string {
	texts := []string{f.Op.Name}
	for _, slot := range f.Slots {
		var longer []string
		if slot.Optional {
			longer = append(longer, texts...)
		}
		for _, text := range texts {
			for i, word := range slot.Words {
				if i < 2 || !slot.Optional && !strings.HasPrefix(word, "m64") || strings.HasPrefix(word, "m64n256") {
					longer = append(longer, text+"."+word)
				}
			}
		}
		texts = longer
	}
	return texts
}

func TestEveryFragmentCoversItsMatricesEvenly(t *testing.T) {
	for name := range strings.FieldsSeq(`mma wgmma.mma_async wmma.mma wmma.load.a wmma.load.b wmma.load.c wmma.store.d
		ldmatrix stmatrix movmatrix tcgen05.ld tcgen05.ld.red tcgen05.st`) {
		checked := 0
		for _, form := range isa.Lookup(name).Op.DocumentedForms() {
			for _, text := range spellings(form) {
				for _, m := range isa.Lookup(text).Matches {
					for _, f := range Fragments(m) {
						checked++
						checkCover(t, text, &f)
					}
				}
			}
		}
		if checked == 0 {
			t.Errorf("%s has no fragment", name)
		}
	}
}

func checkCover(t *testing.T, text string, f *Fragment) {
	held := make([]int, f.Matrices*f.Rows*f.Columns)
	for thread := range f.Threads {
		for element := range f.Elements {
			p := f.At(thread, element)
			if p.Matrix >= f.Matrices || p.Row >= f.Rows || p.Column >= f.Columns {
				t.Fatalf("%s: %s has %+v", text, f.Operand, p)
			}
			held[(p.Matrix*f.Rows+p.Row)*f.Columns+p.Column]++
		}
	}
	for i, times := range held {
		if times == 0 || times != held[0] || times > 1 && !strings.HasPrefix(text, "wmma") {
			t.Fatalf("%s: element %d of %s is held %d times", text, i, f.Operand, times)
		}
	}
}

// The places were worked out from the manual's formulas, and from CuTe's layouts where it has only figures.
func TestPlaces(t *testing.T) {
	const mma, sparse = "mma.sync.aligned.", "mma.sp.sync.aligned."
	for _, c := range []struct {
		opcode, operand string
		thread, element int
		want            Place
	}{
		{mma + "m8n8k4.row.col.f32.f16.f16.f16", "a", 22, 3, Place{1, 6, 3}},
		{mma + "m8n8k4.col.row.f32.f16.f16.f16", "a", 22, 3, Place{1, 7, 2}},
		{mma + "m8n8k4.col.row.f32.f16.f16.f16", "b", 22, 3, Place{1, 2, 7}},
		{mma + "m8n8k4.row.col.f32.f16.f16.f16", "b", 22, 3, Place{1, 3, 6}},
		{mma + "m8n8k4.row.col.f32.f16.f16.f16", "c", 22, 5, Place{1, 6, 5}},
		{mma + "m8n8k4.row.col.f32.f16.f16.f16", "d", 22, 5, Place{1, 4, 7}},
		{mma + "m16n8k256.row.col.s32.b1.b1.s32.xor.popc", "a", 6, 97, Place{0, 9, 193}},
		{mma + "m16n8k32.row.col.kind::f8f6f4.f32.e2m1.e3m2.f32", "a", 6, 9, Place{0, 1, 25}},
		{mma + "m16n8k64.row.col.kind::mxf4.block_scale.f32.e2m1.e2m1.f32.ue8m0", "b", 6, 9, Place{0, 49, 1}},
		{mma + "m16n8k64.row.col.kind::mxf4.block_scale.f32.e2m1.e2m1.f32.ue8m0", "scaleA", 7, 1, Place{1, 9, 1}},
		{sparse + "m16n8k16.row.col.f32.f16.f16.f32", "metadata", 7, 5, Place{3, 9, 1}},
		{sparse + "m16n8k32.row.col.f32.f16.f16.f32", "metadata", 7, 5, Place{1, 9, 5}},
		{sparse + "m16n8k32.row.col.s32.s8.s8.s32", "metadata", 7, 5, Place{1, 9, 5}},
		{sparse + "m16n8k64.row.col.s32.s8.s8.s32", "metadata", 6, 5, Place{0, 1, 13}},
		{"wmma.load.c.sync.aligned.row.m16n16k16.f32", "c", 5, 6, Place{0, 9, 10}},
		{"ldmatrix.sync.aligned.m8n8.x4.trans.b16", "r", 6, 5, Place{2, 5, 1}},
		{"ldmatrix.sync.aligned.m16n16.x2.trans.b8", "r", 6, 13, Place{1, 9, 9}},
		{"stmatrix.sync.aligned.m16n8.x2.trans.b8", "r", 6, 6, Place{1, 4, 9}},
		{"tcgen05.ld.sync.aligned.16x64b.x4.b32", "r", 7, 2, Place{0, 9, 5}},
		{"tcgen05.ld.sync.aligned.16x128b.x2.pack::16b.b32", "r", 6, 7, Place{0, 9, 13}},
	} {
		got := Place{-1, -1, -1}
		for _, f := range Fragments(isa.Lookup(c.opcode).Matches[0]) {
			if f.Operand == c.operand {
				got = f.At(c.thread, c.element)
			}
		}
		if got != c.want {
			t.Errorf("%+v: got %+v", c, got)
		}
	}
}
