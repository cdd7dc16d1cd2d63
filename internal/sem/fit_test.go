package sem

import (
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
