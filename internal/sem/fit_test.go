package sem

import (
	"slices"
	"strings"
	"testing"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/testenv"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

func TestShortcutAcceptsNothingThatTheFullCheckRefuses(t *testing.T) {
	const text = `.entry k() {
.reg .pred %p<2>; .reg .b8 %b<2>; .reg .b16 %rs<2>; .reg .f16 %h<2>; .reg .b32 %r<2>; .reg .u32 %u<2>;
.reg .f16x2 %x<2>; .reg .f32 %f<2>; .reg .s64 %sd<2>; .reg .f64 %fd<2>; .reg .b128 %q<2>; .reg .v2 .b32 %v<2>;
any %p1, %b1, %rs1, %h1, %r1, %u1, %x1, %f1, %sd1, %fd1, %q1, %v1, 0, -1, -%r1, -99999999999999999999999, 999, 0xffffffff, 99999999999999999999999; }`
	file := syntax.Parse(text)
	statement := file.StatementAt(strings.Index(text, "any"))
	r := NewReader(NewModule(index.Build(file), Options{}))
	r.Instruction(statement) // This enters its scope.
	shortcuts := 0
	for m := range testenv.PlainestMatches() {
		for _, want := range m.Operands {
			for n := statement.First().Next(); n.Exists(); n = n.Next() {
				fits := r.operand(n, want) // This also makes the range known.
				if r.plainlyFits(n, want) {
					if shortcuts++; !fits {
						t.Errorf("the shortcut takes %s as %s of %s", n.Text(), want, m)
					}
				}
			}
		}
	}
	if shortcuts == 0 {
		t.Error("the shortcut was never taken")
	}
}

func TestKnownRangesResolveAsTheIndexDoes(t *testing.T) {
	const text = `.reg .b16 %g<2>; .entry k() {
use %r1, r1; .reg .b32 %r<4>, r<4>; use %r1, r1, %r4, %g1;
{ use %r1, r1; .reg .b64 r1; use %r1, r1, r2; { use %r1, r1, %g1; } }
{ use %r1, %r2; .reg .b64 %r1; use %r2, %r1; { use %r2, %r1; } }
{ use %r1; .reg .b8 %r<2>, r<2>; use %r3, %r1, r3, r1; { use %r3, %r1; } }
{ use %r1, %r2; %r2: use %r1, %r2; }
use %r1, r1, %r2; } .entry j() { use %r1, r1; }`
	file := syntax.Parse(text)
	ix := index.Build(file)
	r := NewReader(NewModule(ix, Options{}))
	statements := slices.DeleteFunc(slices.Collect(file.Statements()), func(s syntax.Node) bool { return s.Kind() != syntax.Instruction })
	for _, first := range statements {
		for _, second := range statements {
			for _, s := range []syntax.Node{first, second} {
				for _, o := range r.Instruction(s).Operands() {
					if want, _ := ix.Resolve(o.Text(), o.Span().Start); o.Name().Symbol != want {
						t.Fatalf("%s at %d resolves wrongly after the statement at %d", o.Text(), o.Span().Start, first.Span().Start)
					}
				}
			}
		}
	}
}
