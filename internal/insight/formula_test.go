package insight

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"strconv"
	"strings"
	"testing"

	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/internal/layout"
	"github.com/ptx-lsp/ptx-lsp/internal/testenv"
)

func TestFormulaOfAFragment(t *testing.T) {
	for _, test := range []struct {
		opcode, operand string
		register        int
		want            Formula
	}{
		{"mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32", "a", 3, Formula{"0", "t/4 + 8", "t%4*2 + e + 8"}},
		{"wgmma.mma_async.sync.aligned.m64n24k16.f32.f16.f16", "d", AnyRegister, Formula{"0", "t/4%8 + t/32*16 + r/2%2*8", "t%4*2 + r%2 + r/4*8"}},
		{"ldmatrix.sync.aligned.m8n8.x4.trans.b16", "r", AnyRegister, Formula{"r", "t%4*2 + e", "t/4"}},
	} {
		fragments, err := Fragments(test.opcode, test.operand)
		if err != nil {
			t.Fatal(err)
		}
		if got := FormulaOf(&fragments[0], test.register); got != test.want {
			t.Errorf("%s: got %q", test.opcode, got)
		}
	}
}

func TestFormulasPlaceEveryElement(t *testing.T) {
	seen := map[string]bool{}
	for _, opcode := range strings.Fields(testenv.Read(t, "../../testdata/forms/forms.tsv")) {
		if !strings.Contains(opcode, ".sync.") {
			continue
		}
		for _, m := range isa.Lookup(opcode).Matches {
			for _, f := range layout.Fragments(m) {
				seen[m.Form.Op.Name+" checked"] = true
				formula := FormulaOf(&f, AnyRegister)
				if key := fmt.Sprint(formula, f.Threads, f.Elements); !seen[key] {
					seen[key] = true
					checkFormula(t, opcode, &f, formula)
				}
			}
		}
	}
	for name := range strings.FieldsSeq("mma wgmma.mma_async wmma.mma ldmatrix stmatrix movmatrix tcgen05.ld") {
		if !seen[name+" checked"] {
			t.Errorf("no form of %s was checked", name)
		}
	}
}

func checkFormula(t *testing.T, opcode string, f *layout.Fragment, formula Formula) {
	matrix, row, column := compile(t, formula.Matrix), compile(t, formula.Row), compile(t, formula.Column)
	for _, e := range Elements(f) {
		if v := [3]int{e.Thread, e.Register, e.Bit / f.Bits}; matrix(v) != e.Matrix || row(v) != e.Row || column(v) != e.Column {
			t.Fatalf("%s: %q misplaces %+v", opcode, formula, e)
		}
	}
}

// compile makes a function of t, r and e.
func compile(t *testing.T, text string) func([3]int) int {
	root, err := parser.ParseExpr(text)
	if err != nil {
		t.Fatal(err)
	}
	return func(values [3]int) int { return evaluate(root, values) }
}

func evaluate(n ast.Expr, values [3]int) int {
	switch n := n.(type) {
	case *ast.Ident:
		return values[strings.Index("tre", n.Name)]
	case *ast.BasicLit:
		value, _ := strconv.Atoi(n.Value)
		return value
	}
	binary := n.(*ast.BinaryExpr)
	x, y := evaluate(binary.X, values), evaluate(binary.Y, values)
	switch binary.Op {
	case token.ADD:
		return x + y
	case token.MUL:
		return x * y
	case token.QUO:
		return x / y
	default:
		return x % y
	}
}
