package facts

import (
	"cmp"
	"fmt"
	"slices"
	"testing"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/ir"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/sem"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

func TestEvaluate(t *testing.T) {
	for _, c := range []struct {
		opcode        string
		a, b, c, want int64
	}{
		{"add.u32", 0x7fffffff, 1, 0, -0x80000000},
		{"mul.wide.u32", -1, 2, 0, 0x1fffffffe},
		{"mul.wide.s32", -1, 2, 0, -2},
		{"mad.wide.u16", 0xffff, 2, 1, 0x1ffff},
		{"shr.u32", -16, 28, 0, 15},
		{"shr.s32", -16, 40, 0, -1},
		{"shl.b32", 1, 32, 0, 0},
		{"bfe.u32", 0x1234, 4, 8, 0x23},
		{"min.u32", -1, 5, 0, 5},
		{"min.s32", -1, 5, 0, -1},
		{"rem.u32", 17, 5, 0, 2},
		{"cvt.u64.u32", -1, 0, 0, 0xffffffff},
		{"cvt.s64.s32", -1, 0, 0, -1},
		{"setp.lt.u64", -1, 0, 0, 0},
		{"setp.lt.and.s32", -1, 0, 1, 1},
		{"mul24.lo.u32", 0x1000001, 4, 0, 4},
		{"mul.hi.u32", -1, 4, 0, 3},
		{"popc.b64", -1, 0, 0, 64},
		{"not.pred", 1, 0, 0, 0},
	} {
		if got := fold(t, c.opcode, c.a, c.b, c.c); got != KnownAs(c.want) {
			t.Errorf("%s of %d, %d, %d = %v, want %d", c.opcode, c.a, c.b, c.c, got, c.want)
		}
	}
	if fold(t, "div.u32", 1, 0, 0).OK {
		t.Error("division by zero has a value")
	}
}

// fold returns the value that an instruction is found to make of constants.
func fold(t *testing.T, opcode string, sources ...int64) Known {
	t.Helper()
	operands := isa.Lookup(opcode).Matches[0].Layouts[0]
	text := fmt.Sprintf(".entry k() { .reg .%v d; %s d", cmp.Or(operands[0].Type, isa.Pred), opcode)
	for _, n := range sources[:len(operands)-1] {
		text += fmt.Sprint(", ", n)
	}
	ix := index.Build(syntax.Parse(text + "; }"))
	f := ir.Lower(t.Context(), sem.NewModule(ix, sem.Options{}), slices.Collect(ix.Functions())[0])
	if !f.Link() || f.Incomplete {
		t.Fatalf("cannot link %s", text)
	}
	v := Of(f).ValueOfDef(f.Operand(0, 0).Def)
	return Known{v.Offset, v.IsConstant()}
}
