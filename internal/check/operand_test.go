package check

import (
	"iter"
	"strings"
	"testing"

	"github.com/ptx-lsp/ptx-lsp/index"
	"github.com/ptx-lsp/ptx-lsp/internal/isa"
	"github.com/ptx-lsp/ptx-lsp/syntax"
)

// plainestMatches yields the matches of the shortest spelling of every form.
func plainestMatches() iter.Seq[*isa.Match] {
	return func(yield func(*isa.Match) bool) {
		for _, name := range isa.OpNames() {
			for _, form := range isa.LookupOp(name).Forms {
				words := []string{name}
				for _, slot := range form.Slots {
					if !slot.Optional {
						words = append(words, slot.Words[0])
					}
				}
				for _, m := range isa.Lookup(strings.Join(words, ".")).Matches {
					if !yield(m) {
						return
					}
				}
			}
		}
	}
}

func TestEveryOperandRuleOfTheTableExists(t *testing.T) {
	for m := range plainestMatches() {
		for _, rule := range m.OperandRules {
			if operandRules[rule] == nil {
				t.Errorf("%s names the rule %s, which does not exist", m, rule)
			}
		}
	}
}

func TestShortcutAcceptsNothingThatTheFullCheckRefuses(t *testing.T) {
	const text = `.entry k() {
.reg .pred %p<2>; .reg .b8 %b<2>; .reg .b16 %rs<2>; .reg .f16 %h<2>; .reg .b32 %r<2>; .reg .u32 %u<2>;
.reg .f16x2 %x<2>; .reg .f32 %f<2>; .reg .s64 %sd<2>; .reg .f64 %fd<2>; .reg .b128 %q<2>; .reg .v2 .b32 %v<2>;
any %p1, %b1, %rs1, %h1, %r1, %u1, %x1, %f1, %sd1, %fd1, %q1, %v1, 0, 999, 0xffffffff, 99999999999999999999999; }`
	file := syntax.Parse(text)
	statement := file.StatementAt(strings.Index(text, "any"))
	c := &NewMatcher(index.Build(file), Options{}).c
	c.enter(statement)
	shortcuts := 0
	for m := range plainestMatches() {
		for _, want := range m.Operands {
			for n := statement.First().Next(); n.Exists(); n = n.Next() {
				fits := c.operand(n, want) // This also makes the range known.
				if c.plainlyFits(n, want) {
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
